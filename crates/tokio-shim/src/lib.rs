//! Tachio under Tokio's name.
//!
//! With this package in `[patch.crates-io]`, every crate in a build that depends on `tokio` gets
//! Tachio instead. The items are re-exports, so code that names `tachio::` shares their types and
//! their runtime.

pub use tachio::*;
// An attribute macro has no `$crate`. These two expand to `tokio::` paths, and shadow the facade's.
#[cfg(feature = "macros")]
pub use tachio_macros::{shim_main as main, shim_test as test};
// The dependency exists to enable that crate's `enabled` feature.
#[cfg(all(tokio_unstable, feature = "tracing"))]
use tachio_tracing as _;

/// The version of Tachio that stands in for Tokio.
///
/// Cargo only warns when a patch goes unused. Tokio has no such constant, so this line turns that
/// warning into a compile error:
///
/// ```
/// const _: &str = tokio::TACHIO_VERSION;
/// ```
pub const TACHIO_VERSION: &str = env!("CARGO_PKG_VERSION").split_at(VERSION_PREFIX.len()).1;

const VERSION_PREFIX: &str = "1.55.1+tachio.";
