//! Thin adapters that give the peers Tokio's names, so that they run the same workloads.

pub mod crossfire;
pub mod executor;
pub mod monoio;
pub mod tachyonix;

/// The `oneshot` crate, for the peers that have no such channel of their own.
pub mod oneshot {
    pub use oneshot::{Sender, async_channel as channel};
}
