//! Waiting for the readiness of an [`AsyncFd`], and the guards that clear it.

use std::os::fd::{AsRawFd, RawFd};
use std::task::{Context, Poll, ready};
use std::{fmt, io};

use tachio_reactor::{Event, Interest, Ready, Source};

use super::descriptor::AsyncFd;
use super::error::TryIoError;

impl<T: AsRawFd> AsyncFd<T> {
    /// Waits until any of `interest` is ready. Any number of tasks can wait at once.
    ///
    /// With several interests, call
    /// [`clear_ready_matching`](AsyncFdReadyGuard::clear_ready_matching) for only the direction
    /// that returned `WouldBlock`.
    ///
    /// # Errors
    ///
    /// Fails if the runtime has shut down.
    ///
    /// # Cancel safety
    ///
    /// This method is cancel safe. Waiting does not consume the readiness.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::Interest;
    /// # use tachio::io::Ready;
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// let guard = fd.ready(Interest::READABLE | Interest::WRITABLE).await?;
    /// assert_eq!(guard.ready(), Ready::WRITABLE);
    /// # Ok(())
    /// # }
    /// ```
    pub async fn ready(&self, interest: Interest) -> io::Result<AsyncFdReadyGuard<'_, T>> {
        let event = self.source.ready(interest).await?;
        Ok(AsyncFdReadyGuard {
            async_fd: self,
            event,
        })
    }

    /// Waits until the descriptor is readable. It is [`ready`](Self::ready) with
    /// `Interest::READABLE`.
    ///
    /// # Errors
    ///
    /// Fails if the runtime has shut down.
    ///
    /// # Cancel safety
    ///
    /// This method is cancel safe. Waiting does not consume the readiness.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// peer.write_all(b"ping")?;
    /// assert!(fd.readable().await?.ready().is_readable());
    /// # Ok(())
    /// # }
    /// ```
    pub async fn readable<'a>(&'a self) -> io::Result<AsyncFdReadyGuard<'a, T>> {
        self.ready(Interest::READABLE).await
    }

    /// The `poll` form of [`readable`](Self::readable).
    ///
    /// Only the waker of the most recent poll in the read direction is woken.
    ///
    /// # Errors
    ///
    /// Fails if the runtime has shut down.
    ///
    /// # Examples
    ///
    /// ```
    /// # use std::future::poll_fn;
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// peer.write_all(b"ping")?;
    /// let ready = poll_fn(|cx| fd.poll_read_ready(cx).map_ok(|guard| guard.ready())).await?;
    /// assert!(ready.is_readable());
    /// # Ok(())
    /// # }
    /// ```
    pub fn poll_read_ready<'a>(
        &'a self,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<AsyncFdReadyGuard<'a, T>>> {
        let event = ready!(self.source.poll_ready(cx, Interest::READABLE))?;
        Poll::Ready(Ok(AsyncFdReadyGuard {
            async_fd: self,
            event,
        }))
    }

    /// Waits until the descriptor is writable. It is [`ready`](Self::ready) with
    /// `Interest::WRITABLE`.
    ///
    /// # Errors
    ///
    /// Fails if the runtime has shut down.
    ///
    /// # Cancel safety
    ///
    /// This method is cancel safe. Waiting does not consume the readiness.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// assert!(fd.writable().await?.ready().is_writable());
    /// # Ok(())
    /// # }
    /// ```
    pub async fn writable<'a>(&'a self) -> io::Result<AsyncFdReadyGuard<'a, T>> {
        self.ready(Interest::WRITABLE).await
    }

    /// The `poll` form of [`writable`](Self::writable).
    ///
    /// Only the waker of the most recent poll in the write direction is woken.
    ///
    /// # Errors
    ///
    /// Fails if the runtime has shut down.
    ///
    /// # Examples
    ///
    /// ```
    /// # use std::future::poll_fn;
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// let ready = poll_fn(|cx| fd.poll_write_ready(cx).map_ok(|guard| guard.ready())).await?;
    /// assert!(ready.is_writable());
    /// # Ok(())
    /// # }
    /// ```
    pub fn poll_write_ready<'a>(
        &'a self,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<AsyncFdReadyGuard<'a, T>>> {
        let event = ready!(self.source.poll_ready(cx, Interest::WRITABLE))?;
        Poll::Ready(Ok(AsyncFdReadyGuard {
            async_fd: self,
            event,
        }))
    }

    /// Like [`ready`](Self::ready), but the guard borrows the `AsyncFd` mutably.
    ///
    /// # Errors
    ///
    /// Fails if the runtime has shut down.
    ///
    /// # Cancel safety
    ///
    /// This method is cancel safe. Waiting does not consume the readiness.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::Interest;
    /// # use tachio::io::Ready;
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// let guard = fd.ready_mut(Interest::READABLE | Interest::WRITABLE).await?;
    /// assert_eq!(guard.ready(), Ready::WRITABLE);
    /// # Ok(())
    /// # }
    /// ```
    pub async fn ready_mut(
        &mut self,
        interest: Interest,
    ) -> io::Result<AsyncFdReadyMutGuard<'_, T>> {
        let event = self.source.ready(interest).await?;
        Ok(AsyncFdReadyMutGuard {
            async_fd: self,
            event,
        })
    }

    /// Like [`readable`](Self::readable), but the guard borrows the `AsyncFd` mutably.
    ///
    /// # Errors
    ///
    /// Fails if the runtime has shut down.
    ///
    /// # Cancel safety
    ///
    /// This method is cancel safe. Waiting does not consume the readiness.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// peer.write_all(b"ping")?;
    /// assert!(fd.readable_mut().await?.ready().is_readable());
    /// # Ok(())
    /// # }
    /// ```
    pub async fn readable_mut<'a>(&'a mut self) -> io::Result<AsyncFdReadyMutGuard<'a, T>> {
        self.ready_mut(Interest::READABLE).await
    }

    /// The `poll` form of [`readable_mut`](Self::readable_mut).
    ///
    /// Only the waker of the most recent poll in the read direction is woken.
    ///
    /// # Errors
    ///
    /// Fails if the runtime has shut down.
    ///
    /// # Examples
    ///
    /// ```
    /// # use std::future::poll_fn;
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// peer.write_all(b"ping")?;
    /// let ready = poll_fn(|cx| fd.poll_read_ready_mut(cx).map_ok(|guard| guard.ready())).await?;
    /// assert!(ready.is_readable());
    /// # Ok(())
    /// # }
    /// ```
    pub fn poll_read_ready_mut<'a>(
        &'a mut self,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<AsyncFdReadyMutGuard<'a, T>>> {
        let event = ready!(self.source.poll_ready(cx, Interest::READABLE))?;
        Poll::Ready(Ok(AsyncFdReadyMutGuard {
            async_fd: self,
            event,
        }))
    }

    /// Like [`writable`](Self::writable), but the guard borrows the `AsyncFd` mutably.
    ///
    /// # Errors
    ///
    /// Fails if the runtime has shut down.
    ///
    /// # Cancel safety
    ///
    /// This method is cancel safe. Waiting does not consume the readiness.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// assert!(fd.writable_mut().await?.ready().is_writable());
    /// # Ok(())
    /// # }
    /// ```
    pub async fn writable_mut<'a>(&'a mut self) -> io::Result<AsyncFdReadyMutGuard<'a, T>> {
        self.ready_mut(Interest::WRITABLE).await
    }

    /// The `poll` form of [`writable_mut`](Self::writable_mut).
    ///
    /// Only the waker of the most recent poll in the write direction is woken.
    ///
    /// # Errors
    ///
    /// Fails if the runtime has shut down.
    ///
    /// # Examples
    ///
    /// ```
    /// # use std::future::poll_fn;
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// let ready = poll_fn(|cx| fd.poll_write_ready_mut(cx).map_ok(|guard| guard.ready())).await?;
    /// assert!(ready.is_writable());
    /// # Ok(())
    /// # }
    /// ```
    pub fn poll_write_ready_mut<'a>(
        &'a mut self,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<AsyncFdReadyMutGuard<'a, T>>> {
        let event = ready!(self.source.poll_ready(cx, Interest::WRITABLE))?;
        Poll::Ready(Ok(AsyncFdReadyMutGuard {
            async_fd: self,
            event,
        }))
    }
}

/// Clears the flags of `event` that are in `ready`, both in `source` and in `event`.
fn clear_matching(source: &Source<RawFd>, event: &mut Event, ready: Ready) {
    source.clear_readiness(event.without(Ready::ALL - ready));
    *event = event.without(ready);
}

/// Converts a `WouldBlock` in `result` to a [`TryIoError`].
fn check_would_block<R>(result: io::Result<R>) -> Result<io::Result<R>, TryIoError> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Err(TryIoError(())),
        result => Ok(result),
    }
}

/// The readiness that a wait on an [`AsyncFd`] observed.
///
/// Dropping the guard leaves the readiness set. Perform the operation through
/// [`try_io`](Self::try_io), which clears the readiness on `WouldBlock`.
///
/// # Examples
///
/// ```
/// # use tachio::io::unix::AsyncFd;
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// # use std::io::{Read, Write};
/// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
/// # socket.set_nonblocking(true)?;
/// # // SAFETY: `socket` owns its descriptor, and is never replaced.
/// # let mut fd = unsafe { AsyncFd::register(socket) }?;
/// peer.write_all(b"ping")?;
/// let byte_count = loop {
///     let mut guard = fd.readable().await?;
///     if let Ok(result) = guard.try_io(|fd| fd.get_ref().read(&mut [0; 16])) {
///         break result?;
///     }
/// };
/// assert_eq!(byte_count, 4);
/// # Ok(())
/// # }
/// ```
#[must_use = "the descriptor stays ready unless you call `try_io` or `clear_ready`"]
pub struct AsyncFdReadyGuard<'a, T: AsRawFd> {
    async_fd: &'a AsyncFd<T>,
    event: Event,
}

impl<'a, T: AsRawFd> AsyncFdReadyGuard<'a, T> {
    /// Returns the observed readiness, without the flags that this guard has cleared.
    pub fn ready(&self) -> Ready {
        self.event.ready
    }

    /// Clears the observed readiness, so that the next wait lasts until a new event. Call it only
    /// after an operation returned `WouldBlock`.
    ///
    /// An event that arrived after this guard was created is kept, and so is a closed direction.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// peer.write_all(b"ping")?;
    /// let mut guard = fd.readable().await?;
    /// while guard.get_inner().read(&mut [0; 16]).is_ok() {}
    /// guard.clear_ready();
    /// assert!(guard.ready().is_empty());
    /// # Ok(())
    /// # }
    /// ```
    pub fn clear_ready(&mut self) {
        self.clear_ready_matching(Ready::ALL);
    }

    /// Like [`clear_ready`](Self::clear_ready), for only the flags in `ready`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::Interest;
    /// # use tachio::io::Ready;
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// peer.write_all(b"ping")?;
    /// let mut guard = fd.ready(Interest::READABLE | Interest::WRITABLE).await?;
    /// while guard.get_inner().read(&mut [0; 16]).is_ok() {}
    /// guard.clear_ready_matching(Ready::READABLE);
    /// assert_eq!(guard.ready(), Ready::WRITABLE);
    /// # Ok(())
    /// # }
    /// ```
    pub fn clear_ready_matching(&mut self, ready: Ready) {
        clear_matching(&self.async_fd.source, &mut self.event, ready);
    }

    /// Leaves the readiness set. It has no effect other than to mark the guard as used.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::Interest;
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// fd.writable().await?.retain_ready();
    /// assert!(fd.try_io(Interest::WRITABLE, |_| Ok(())).is_ok());
    /// # Ok(())
    /// # }
    /// ```
    pub fn retain_ready(&mut self) {}

    /// Calls `f`, and clears the readiness if it returns `WouldBlock`.
    ///
    /// # Errors
    ///
    /// Returns [`TryIoError`] if `f` returned `WouldBlock`. Any other result of `f` is returned
    /// inside `Ok`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// peer.write_all(b"ping")?;
    /// let mut guard = fd.readable().await?;
    /// assert_eq!(guard.try_io(|fd| fd.get_ref().read(&mut [0; 16])).unwrap()?, 4);
    /// assert!(guard.try_io(|fd| fd.get_ref().read(&mut [0; 16])).is_err());
    /// # Ok(())
    /// # }
    /// ```
    pub fn try_io<R>(
        &mut self,
        f: impl FnOnce(&'a AsyncFd<T>) -> io::Result<R>,
    ) -> Result<io::Result<R>, TryIoError> {
        check_would_block(f(self.async_fd)).inspect_err(|_| self.clear_ready())
    }

    /// Returns a shared reference to the `AsyncFd`.
    pub fn get_ref(&self) -> &'a AsyncFd<T> {
        self.async_fd
    }

    /// Returns a shared reference to the registered I/O object.
    pub fn get_inner(&self) -> &'a T {
        self.async_fd.get_ref()
    }
}

impl<T: AsRawFd + fmt::Debug> fmt::Debug for AsyncFdReadyGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ReadyGuard")
            .field("async_fd", &self.async_fd)
            .finish()
    }
}

/// The readiness that a wait on an [`AsyncFd`] observed, with mutable access to the `AsyncFd`.
///
/// Dropping the guard leaves the readiness set. Perform the operation through
/// [`try_io`](Self::try_io), which clears the readiness on `WouldBlock`.
///
/// # Examples
///
/// ```
/// # use tachio::io::unix::AsyncFd;
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// # use std::io::{Read, Write};
/// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
/// # socket.set_nonblocking(true)?;
/// # // SAFETY: `socket` owns its descriptor, and is never replaced.
/// # let mut fd = unsafe { AsyncFd::register(socket) }?;
/// peer.write_all(b"ping")?;
/// let byte_count = loop {
///     let mut guard = fd.readable_mut().await?;
///     if let Ok(result) = guard.try_io(|fd| fd.get_mut().read(&mut [0; 16])) {
///         break result?;
///     }
/// };
/// assert_eq!(byte_count, 4);
/// # Ok(())
/// # }
/// ```
#[must_use = "the descriptor stays ready unless you call `try_io` or `clear_ready`"]
pub struct AsyncFdReadyMutGuard<'a, T: AsRawFd> {
    async_fd: &'a mut AsyncFd<T>,
    event: Event,
}

impl<T: AsRawFd> AsyncFdReadyMutGuard<'_, T> {
    /// Returns the observed readiness, without the flags that this guard has cleared.
    pub fn ready(&self) -> Ready {
        self.event.ready
    }

    /// Clears the observed readiness, so that the next wait lasts until a new event. Call it only
    /// after an operation returned `WouldBlock`.
    ///
    /// An event that arrived after this guard was created is kept, and so is a closed direction.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// peer.write_all(b"ping")?;
    /// let mut guard = fd.readable_mut().await?;
    /// while guard.get_inner().read(&mut [0; 16]).is_ok() {}
    /// guard.clear_ready();
    /// assert!(guard.ready().is_empty());
    /// # Ok(())
    /// # }
    /// ```
    pub fn clear_ready(&mut self) {
        self.clear_ready_matching(Ready::ALL);
    }

    /// Like [`clear_ready`](Self::clear_ready), for only the flags in `ready`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::Interest;
    /// # use tachio::io::Ready;
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// peer.write_all(b"ping")?;
    /// let mut guard = fd.ready_mut(Interest::READABLE | Interest::WRITABLE).await?;
    /// while guard.get_inner().read(&mut [0; 16]).is_ok() {}
    /// guard.clear_ready_matching(Ready::READABLE);
    /// assert_eq!(guard.ready(), Ready::WRITABLE);
    /// # Ok(())
    /// # }
    /// ```
    pub fn clear_ready_matching(&mut self, ready: Ready) {
        clear_matching(&self.async_fd.source, &mut self.event, ready);
    }

    /// Leaves the readiness set. It has no effect other than to mark the guard as used.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::Interest;
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// fd.writable_mut().await?.retain_ready();
    /// assert!(fd.try_io(Interest::WRITABLE, |_| Ok(())).is_ok());
    /// # Ok(())
    /// # }
    /// ```
    pub fn retain_ready(&mut self) {}

    /// Calls `f`, and clears the readiness if it returns `WouldBlock`.
    ///
    /// # Errors
    ///
    /// Returns [`TryIoError`] if `f` returned `WouldBlock`. Any other result of `f` is returned
    /// inside `Ok`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::unix::AsyncFd;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # use std::io::{Read, Write};
    /// # let (socket, mut peer) = std::os::unix::net::UnixStream::pair()?;
    /// # socket.set_nonblocking(true)?;
    /// # // SAFETY: `socket` owns its descriptor, and is never replaced.
    /// # let mut fd = unsafe { AsyncFd::register(socket) }?;
    /// peer.write_all(b"ping")?;
    /// let mut guard = fd.readable_mut().await?;
    /// assert_eq!(guard.try_io(|fd| fd.get_mut().read(&mut [0; 16])).unwrap()?, 4);
    /// assert!(guard.try_io(|fd| fd.get_mut().read(&mut [0; 16])).is_err());
    /// # Ok(())
    /// # }
    /// ```
    pub fn try_io<R>(
        &mut self,
        f: impl FnOnce(&mut AsyncFd<T>) -> io::Result<R>,
    ) -> Result<io::Result<R>, TryIoError> {
        check_would_block(f(self.async_fd)).inspect_err(|_| self.clear_ready())
    }

    /// Returns a shared reference to the `AsyncFd`.
    pub fn get_ref(&self) -> &AsyncFd<T> {
        self.async_fd
    }

    /// Returns a shared reference to the registered I/O object.
    pub fn get_inner(&self) -> &T {
        self.async_fd.get_ref()
    }

    /// Returns a mutable reference to the `AsyncFd`.
    pub fn get_mut(&mut self) -> &mut AsyncFd<T> {
        self.async_fd
    }

    /// Returns a mutable reference to the registered I/O object.
    pub fn get_inner_mut(&mut self) -> &mut T {
        self.async_fd.get_mut()
    }
}

impl<T: AsRawFd + fmt::Debug> fmt::Debug for AsyncFdReadyMutGuard<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MutReadyGuard")
            .field("async_fd", &self.async_fd)
            .finish()
    }
}
