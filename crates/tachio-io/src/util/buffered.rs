//! Wrappers that turn many small reads or writes into a few large ones.

mod read_buffer;
mod reader;
mod stream;
mod writer;

pub(super) use read_buffer::ReadBuffer;
pub use reader::BufReader;
pub use stream::BufStream;
pub use writer::BufWriter;

/// Large enough to amortize the cost of a system call, and small enough to allocate per connection.
pub(super) const DEFAULT_CAPACITY: usize = 8 * 1024;
