//! A hierarchical time wheel: values with `u64` deadlines are inserted and removed in constant time,
//! and popped in order of deadline. It knows nothing of clocks or threads.
#![forbid(unsafe_code)]

mod arena;
mod wheel;

pub use arena::Key;
pub use wheel::Wheel;
