//! The errors of timers. [`Elapsed`] is the only one that Tachio returns.

use std::{fmt, io};

use tachio_context::names::RUNTIME_NAME;

/// The deadline of a [`Timeout`](crate::Timeout) passed before its future completed.
///
/// It converts to an [`io::Error`] of kind `TimedOut`, so `?` works in I/O code.
///
/// ```
/// use std::{future, io};
/// use tachio::time::{Duration, timeout};
///
/// # #[tachio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() {
/// let error = timeout(Duration::from_secs(1), future::pending::<()>()).await.unwrap_err();
/// assert_eq!(io::Error::from(error).kind(), io::ErrorKind::TimedOut);
/// # }
/// ```
#[derive(Debug, PartialEq, Eq)]
pub struct Elapsed(pub(crate) ());

impl fmt::Display for Elapsed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("deadline has elapsed")
    }
}

impl std::error::Error for Elapsed {}

impl From<Elapsed> for io::Error {
    fn from(_: Elapsed) -> Self {
        io::ErrorKind::TimedOut.into()
    }
}

/// A failure of a timer. Tachio's own timers never return one; it is for libraries that
/// implement timers of their own.
///
/// ```
/// use tachio::time::error::Error;
///
/// assert!(Error::shutdown().is_shutdown());
/// assert!(Error::at_capacity().is_at_capacity());
/// assert!(Error::invalid().is_invalid());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Error(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Shutdown,
    AtCapacity,
    Invalid,
}

impl Error {
    /// Creates the error of a timer that has shut down. A retry cannot succeed.
    ///
    /// ```
    /// assert!(tachio::time::error::Error::shutdown().is_shutdown());
    /// ```
    pub fn shutdown() -> Self {
        Self(Kind::Shutdown)
    }

    /// Returns whether this is [`Error::shutdown`].
    pub fn is_shutdown(&self) -> bool {
        self.0 == Kind::Shutdown
    }

    /// Creates the error of a timer that has too many entries. A later retry may succeed.
    ///
    /// ```
    /// assert!(tachio::time::error::Error::at_capacity().is_at_capacity());
    /// ```
    pub fn at_capacity() -> Self {
        Self(Kind::AtCapacity)
    }

    /// Returns whether this is [`Error::at_capacity`].
    pub fn is_at_capacity(&self) -> bool {
        self.0 == Kind::AtCapacity
    }

    /// Creates the error of a duration that exceeds the timer's maximum.
    ///
    /// ```
    /// assert!(tachio::time::error::Error::invalid().is_invalid());
    /// ```
    pub fn invalid() -> Self {
        Self(Kind::Invalid)
    }

    /// Returns whether this is [`Error::invalid`].
    pub fn is_invalid(&self) -> bool {
        self.0 == Kind::Invalid
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Kind::Shutdown => write!(
                f,
                "the timer is shutdown, must be called from the context of {RUNTIME_NAME} runtime"
            ),
            Kind::AtCapacity => f.write_str("timer is at capacity and cannot create a new entry"),
            Kind::Invalid => f.write_str("timer duration exceeds maximum duration"),
        }
    }
}

impl std::error::Error for Error {}
