//! Readiness of any descriptor that the OS can poll.

mod descriptor;
mod error;
mod guard;

pub use descriptor::AsyncFd;
pub use error::{AsyncFdRegisterError, AsyncFdTryNewError, TryIoError};
pub use guard::{AsyncFdReadyGuard, AsyncFdReadyMutGuard};
