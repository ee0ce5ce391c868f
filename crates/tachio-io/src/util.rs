//! Extension traits, adapters, copying and in-memory streams.

mod buffered;
mod chain;
mod constant;
mod copy;
mod ext;
mod join;
mod lines;
mod pipe;
mod poll;
mod split;
mod take;

pub use buffered::{BufReader, BufStream, BufWriter};
pub use chain::Chain;
pub use constant::{Empty, Repeat, Sink, empty, repeat, sink};
pub use copy::{copy, copy_bidirectional, copy_bidirectional_with_sizes, copy_buf};
pub use ext::{AsyncBufReadExt, AsyncReadExt, AsyncSeekExt, AsyncWriteExt};
pub use join::{Join, join};
pub use lines::{Lines, Split};
#[expect(deprecated, reason = "part of the API")]
pub use pipe::simplex;
pub use pipe::{DuplexStream, SimplexStream, duplex};
pub use split::{ReadHalf, WriteHalf, split};
pub use take::Take;
