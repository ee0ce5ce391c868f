//! The write end of a pipe.

use std::fmt;
use std::fs::File;
use std::io::{self, IoSlice, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::pin::Pin;
use std::task::{Context, Poll};

use rustix::fs::OFlags;
use tachio_io::AsyncWrite;
use tachio_reactor::{Interest, Ready, Source};

use super::descriptor::{make_blocking, prepare_pipe};
use crate::debug::PollEvented;

const SHUT_DOWN_MESSAGE: &str = "pipe sender has been shut down";

/// The write end of a pipe or FIFO. It implements `AsyncWrite`, and a write fails with `BrokenPipe`
/// if the pipe has no reader.
///
/// `shutdown` closes the descriptor. After that, the methods fail with `BrokenPipe`, and `as_fd`
/// and `as_raw_fd` panic.
///
/// # Examples
///
/// ```
/// # use tachio::io::AsyncReadExt;
/// # use tachio::io::AsyncWriteExt;
/// # use tachio::net::unix::pipe;
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// let (mut sender, mut receiver) = pipe::pipe()?;
/// sender.shutdown().await?;
/// assert_eq!(receiver.read(&mut [0; 16]).await?, 0);
/// # Ok(())
/// # }
/// ```
pub struct Sender {
    /// `None` after `poll_shutdown`.
    inner: Option<Source<File>>,
}

impl Sender {
    /// Registers `file` with the current runtime, and makes it non-blocking. That mode also applies
    /// to all duplicates of the descriptor.
    ///
    /// # Errors
    ///
    /// Fails with `InvalidInput` if the descriptor is not a pipe that is open for writing.
    ///
    /// # Panics
    ///
    /// Panics outside a runtime, or in a runtime that was built without I/O.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::unix::pipe;
    /// use std::os::fd::OwnedFd;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let (reader, writer) = std::io::pipe()?;
    /// assert!(pipe::Sender::from_file(OwnedFd::from(writer).into()).is_ok());
    /// assert!(pipe::Sender::from_file(OwnedFd::from(reader).into()).is_err());
    /// # Ok(())
    /// # }
    /// ```
    #[track_caller]
    pub fn from_file(file: File) -> io::Result<Self> {
        prepare_pipe(&file, OFlags::WRONLY)?;
        Self::from_file_unchecked(file)
    }

    /// Like [`from_file`](Self::from_file), for a descriptor.
    ///
    /// # Errors
    ///
    /// Fails with `InvalidInput` if the descriptor is not a pipe that is open for writing.
    ///
    /// # Panics
    ///
    /// Panics outside a runtime, or in a runtime that was built without I/O.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let (reader, writer) = std::io::pipe()?;
    /// assert!(pipe::Sender::from_owned_fd(writer.into()).is_ok());
    /// # Ok(())
    /// # }
    /// ```
    #[track_caller]
    pub fn from_owned_fd(owned_fd: OwnedFd) -> io::Result<Self> {
        Self::from_file(owned_fd.into())
    }

    /// Registers `file` without checking or changing it. It can be any pollable descriptor that is
    /// open for writing, such as a socket.
    ///
    /// It must already be non-blocking, or its operations block the thread.
    ///
    /// # Errors
    ///
    /// Fails if the reactor cannot register the descriptor.
    ///
    /// # Panics
    ///
    /// Panics outside a runtime, or in a runtime that was built without I/O.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// let file = std::fs::File::from(sender.into_nonblocking_fd()?);
    /// assert!(pipe::Sender::from_file_unchecked(file).is_ok());
    /// # Ok(())
    /// # }
    /// ```
    #[track_caller]
    pub fn from_file_unchecked(file: File) -> io::Result<Self> {
        let inner = Some(Source::new(file, Interest::WRITABLE)?);
        Ok(Self { inner })
    }

    /// Like [`from_file_unchecked`](Self::from_file_unchecked), for a descriptor.
    ///
    /// # Errors
    ///
    /// Fails if the reactor cannot register the descriptor.
    ///
    /// # Panics
    ///
    /// Panics outside a runtime, or in a runtime that was built without I/O.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// assert!(pipe::Sender::from_owned_fd_unchecked(sender.into_nonblocking_fd()?).is_ok());
    /// # Ok(())
    /// # }
    /// ```
    #[track_caller]
    pub fn from_owned_fd_unchecked(owned_fd: OwnedFd) -> io::Result<Self> {
        Self::from_file_unchecked(owned_fd.into())
    }

    /// Deregisters the descriptor and makes it blocking, as a child process expects of its standard
    /// streams.
    ///
    /// # Errors
    ///
    /// Fails if the OS reports an error. Returns `BrokenPipe` after `shutdown`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::AsyncReadExt;
    /// # use tachio::net::unix::pipe;
    /// use std::io::Write;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// std::fs::File::from(sender.into_blocking_fd()?).write_all(&[7])?;
    /// assert_eq!(receiver.read_u8().await?, 7);
    /// # Ok(())
    /// # }
    /// ```
    pub fn into_blocking_fd(self) -> io::Result<OwnedFd> {
        make_blocking(self.into_nonblocking_fd()?)
    }

    /// Deregisters the descriptor, and leaves it non-blocking.
    ///
    /// # Errors
    ///
    /// Returns `BrokenPipe` after `shutdown`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// let fd = sender.into_nonblocking_fd()?;
    /// assert!(pipe::Sender::from_owned_fd(fd).is_ok());
    /// # Ok(())
    /// # }
    /// ```
    pub fn into_nonblocking_fd(self) -> io::Result<OwnedFd> {
        Ok(self
            .inner
            .ok_or_else(new_shutdown_error)?
            .into_inner()
            .into())
    }

    /// Waits until any of `interest` is ready, and returns the readiness.
    ///
    /// Follow it with a `try_` method. Readiness can be spurious, so that method may still return
    /// `WouldBlock`. The result can include a closed direction, which stays set: check for it in a
    /// loop. Any number of tasks can wait at once.
    ///
    /// # Errors
    ///
    /// Returns `BrokenPipe` after `shutdown`, or fails if the runtime has shut down.
    ///
    /// # Cancel safety
    ///
    /// This method is cancel safe. Waiting does not consume the readiness.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::Interest;
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// let ready = sender.ready(Interest::WRITABLE).await?;
    /// assert!(ready.is_writable());
    /// # Ok(())
    /// # }
    /// ```
    pub async fn ready(&self, interest: Interest) -> io::Result<Ready> {
        Ok(self.get_source()?.ready(interest).await?.ready)
    }

    /// Waits until [`try_write`](Self::try_write) is likely to succeed. It is
    /// [`ready`](Self::ready) with `Interest::WRITABLE`.
    ///
    /// # Errors
    ///
    /// Returns `BrokenPipe` after `shutdown`, or fails if the runtime has shut down.
    ///
    /// # Cancel safety
    ///
    /// This method is cancel safe. Waiting does not consume the readiness.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// sender.writable().await?;
    /// assert_eq!(sender.try_write(b"ping")?, 4);
    /// # Ok(())
    /// # }
    /// ```
    pub async fn writable(&self) -> io::Result<()> {
        self.ready(Interest::WRITABLE).await.map(drop)
    }

    /// Polls for write readiness. It is the `poll` form of [`writable`](Self::writable).
    ///
    /// Only the waker of the most recent poll in the write direction is woken.
    ///
    /// # Errors
    ///
    /// Returns `BrokenPipe` after `shutdown`, or fails if the runtime has shut down.
    ///
    /// # Examples
    ///
    /// ```
    /// # use std::future::poll_fn;
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// poll_fn(|cx| sender.poll_write_ready(cx)).await?;
    /// assert_eq!(sender.try_write(b"ping")?, 4);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    pub fn poll_write_ready(&self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.get_source()?
            .poll_ready(cx, Interest::WRITABLE)
            .map_ok(drop)
    }

    /// Writes as much of `buf` as fits without waiting, and returns the byte count.
    ///
    /// Wait for [`writable`](Self::writable) first: no system call is made while the cached
    /// readiness is clear.
    ///
    /// # Errors
    ///
    /// Returns `WouldBlock` if the pipe is full, and otherwise any error that the OS
    /// reports.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// sender.writable().await?;
    /// assert_eq!(sender.try_write(b"ping")?, 4);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    pub fn try_write(&self, buf: &[u8]) -> io::Result<usize> {
        self.get_source()?
            .try_io(Interest::WRITABLE, |mut file| file.write(buf))
    }

    /// Like [`try_write`](Self::try_write), but writes the slices of `buf` in order with one system
    /// call.
    ///
    /// # Errors
    ///
    /// Returns `WouldBlock` if the pipe is full, and otherwise any error that the OS
    /// reports.
    ///
    /// # Examples
    ///
    /// ```
    /// # use std::io::IoSlice;
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// sender.writable().await?;
    /// let slices = [IoSlice::new(b"pi"), IoSlice::new(b"ng")];
    /// assert_eq!(sender.try_write_vectored(&slices)?, 4);
    /// # Ok(())
    /// # }
    /// ```
    pub fn try_write_vectored(&self, buf: &[IoSlice<'_>]) -> io::Result<usize> {
        self.get_source()?
            .try_io(Interest::WRITABLE, |mut file| file.write_vectored(buf))
    }

    /// Calls `f` once if the pipe is writable.
    ///
    /// `f` should make one non-blocking system call on the descriptor, and must return `WouldBlock`
    /// only if that call did: `WouldBlock` clears the readiness until the OS reports a new event.
    ///
    /// # Errors
    ///
    /// Returns `WouldBlock` without calling `f` if the pipe is not ready, and otherwise the error
    /// of `f`.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// sender.writable().await?;
    /// let write = || Ok(rustix::io::write(&sender, b"ping")?);
    /// assert_eq!(sender.try_io(write)?, 4);
    /// # Ok(())
    /// # }
    /// ```
    pub fn try_io<R>(&self, f: impl FnOnce() -> io::Result<R>) -> io::Result<R> {
        self.get_source()?.try_io(Interest::WRITABLE, |_| f())
    }

    fn get_source(&self) -> io::Result<&Source<File>> {
        self.inner.as_ref().ok_or_else(new_shutdown_error)
    }
}

fn new_shutdown_error() -> io::Error {
    io::Error::new(io::ErrorKind::BrokenPipe, SHUT_DOWN_MESSAGE)
}

impl AsyncWrite for Sender {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.get_source()?
            .poll_io(cx, Interest::WRITABLE, |mut file| file.write(buf))
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.get_source()?
            .poll_io(cx, Interest::WRITABLE, |mut file| file.write_vectored(bufs))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.inner = None;
        Poll::Ready(Ok(()))
    }
}

impl AsFd for Sender {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.inner.as_ref().expect(SHUT_DOWN_MESSAGE).as_fd()
    }
}

impl AsRawFd for Sender {
    fn as_raw_fd(&self) -> RawFd {
        self.as_fd().as_raw_fd()
    }
}

impl fmt::Debug for Sender {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let io = self.inner.as_ref().map(|source| {
            PollEvented::new(fmt::from_fn(|f| {
                f.debug_struct("Sender").field("inner", source).finish()
            }))
        });
        f.debug_struct("Sender").field("io", &io).finish()
    }
}
