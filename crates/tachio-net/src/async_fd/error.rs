//! The errors of [`AsyncFd`](super::AsyncFd) and its guards.

use std::{error, fmt, io};

/// The error of a guard's `try_io` when the operation returned `WouldBlock`. The readiness has been
/// cleared, so wait for it again.
///
/// ```
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// use std::io::{self, ErrorKind};
///
/// # let (socket, _peer) = std::os::unix::net::UnixStream::pair()?;
/// # socket.set_nonblocking(true)?;
/// # #[allow(deprecated)]
/// # let socket = tachio::io::unix::AsyncFd::new(socket)?;
/// // `socket` is an `AsyncFd`.
/// let mut guard = socket.writable().await?;
/// let result = guard.try_io(|_| io::Result::<()>::Err(ErrorKind::WouldBlock.into()));
/// assert!(result.is_err());
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct TryIoError(pub(super) ());

/// The error of a failed registration. It returns the I/O object to the caller, and converts to
/// [`io::Error`].
///
/// # Examples
///
/// ```
/// # use tachio::io::unix::AsyncFd;
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// let invalid_fd = -1;
/// // SAFETY: the registration fails, so no descriptor is ever used.
/// let error = unsafe { AsyncFd::register(invalid_fd) }.unwrap_err();
/// let (fd, cause) = error.into_parts();
/// assert_eq!(fd, invalid_fd);
/// # Ok(())
/// # }
/// ```
pub struct AsyncFdRegisterError<T> {
    pub(super) inner: T,
    pub(super) cause: io::Error,
}

/// The error type's name in the signatures of the deprecated constructors.
#[doc(hidden)]
pub type AsyncFdTryNewError<T> = AsyncFdRegisterError<T>;

impl<T> AsyncFdRegisterError<T> {
    /// Returns the I/O object and the OS error.
    pub fn into_parts(self) -> (T, io::Error) {
        (self.inner, self.cause)
    }
}

impl<T> fmt::Debug for AsyncFdRegisterError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.cause, f)
    }
}

impl<T> fmt::Display for AsyncFdRegisterError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.cause, f)
    }
}

impl<T> error::Error for AsyncFdRegisterError<T> {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        Some(&self.cause)
    }
}

impl<T> From<AsyncFdRegisterError<T>> for io::Error {
    fn from(error: AsyncFdRegisterError<T>) -> Self {
        error.cause
    }
}
