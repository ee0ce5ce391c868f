//! Files and directories, in the driver's current directory.
//!
//! On Tokio, a job of the blocking pool can finish before its first poll, so whether one of these
//! operations suspends is a race, and is not recorded.

mod file;
mod path;

use tokio::runtime::{Builder, Runtime};

pub(crate) use file::Files;
pub(crate) use path::Paths;

/// Builds a runtime whose blocking pool runs its jobs one at a time, in order.
fn build_serial_runtime() -> Option<Runtime> {
    let mut builder = Builder::new_current_thread();
    Some(builder.max_blocking_threads(1).build().unwrap())
}
