//! The I/O error of an operation whose runtime has shut down.

use std::{error, fmt, io};

use crate::names::RUNTIME_NAME;

/// The cause inside the `io::Error`. It also formats the panic message of a timer after shutdown.
pub struct ShutdownError;

impl fmt::Display for ShutdownError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "A {RUNTIME_NAME} 1.x context was found, but it is being shutdown."
        )
    }
}

/// Prints like a string, as the cause of Tokio's error does.
impl fmt::Debug for ShutdownError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string(), f)
    }
}

impl error::Error for ShutdownError {}

/// Creates the error.
#[cold]
pub fn error() -> io::Error {
    io::Error::other(ShutdownError)
}

/// Returns whether an I/O operation failed because its runtime had shut down.
pub fn is_error(error: &io::Error) -> bool {
    let cause = error.get_ref();
    cause.is_some_and(|cause| cause.is::<ShutdownError>())
}
