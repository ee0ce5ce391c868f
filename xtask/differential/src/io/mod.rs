//! The I/O utilities, over in-memory streams.

mod adapters;
mod duplex;
mod mock;

pub(crate) use adapters::Adapters;
pub(crate) use duplex::Duplex;
