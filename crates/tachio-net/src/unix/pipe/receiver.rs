//! The read end of a pipe.

use std::fmt;
use std::fs::File;
use std::io::{self, IoSliceMut, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::BufMut;
use rustix::fs::OFlags;
use tachio_io::{AsyncRead, ReadBuf, fill_buf_mut, read_fd};
use tachio_reactor::{Interest, Ready, Source};

use super::descriptor::{make_blocking, prepare_pipe};
use crate::debug::PollEvented;
use crate::sys;

/// The read end of a pipe or FIFO. It implements `AsyncRead`, and reads EOF whenever the pipe is
/// empty and has no writer.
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
/// sender.write_all(b"ping").await?;
/// drop(sender);
///
/// let mut text = String::new();
/// receiver.read_to_string(&mut text).await?;
/// assert_eq!(text, "ping");
/// # Ok(())
/// # }
/// ```
pub struct Receiver {
    inner: Source<File>,
}

impl Receiver {
    /// Registers `file` with the current runtime, and makes it non-blocking. That mode also applies
    /// to all duplicates of the descriptor.
    ///
    /// # Errors
    ///
    /// Fails with `InvalidInput` if the descriptor is not a pipe that is open for reading.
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
    /// assert!(pipe::Receiver::from_file(OwnedFd::from(reader).into()).is_ok());
    /// assert!(pipe::Receiver::from_file(OwnedFd::from(writer).into()).is_err());
    /// # Ok(())
    /// # }
    /// ```
    #[track_caller]
    pub fn from_file(file: File) -> io::Result<Self> {
        prepare_pipe(&file, OFlags::RDONLY)?;
        Self::from_file_unchecked(file)
    }

    /// Like [`from_file`](Self::from_file), for a descriptor.
    ///
    /// # Errors
    ///
    /// Fails with `InvalidInput` if the descriptor is not a pipe that is open for reading.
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
    /// assert!(pipe::Receiver::from_owned_fd(reader.into()).is_ok());
    /// # Ok(())
    /// # }
    /// ```
    #[track_caller]
    pub fn from_owned_fd(owned_fd: OwnedFd) -> io::Result<Self> {
        Self::from_file(owned_fd.into())
    }

    /// Registers `file` without checking or changing it. It can be any pollable descriptor that is
    /// open for reading, such as a socket.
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
    /// let file = std::fs::File::from(receiver.into_nonblocking_fd()?);
    /// assert!(pipe::Receiver::from_file_unchecked(file).is_ok());
    /// # Ok(())
    /// # }
    /// ```
    #[track_caller]
    pub fn from_file_unchecked(file: File) -> io::Result<Self> {
        Source::new(file, Interest::READABLE).map(|inner| Self { inner })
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
    /// assert!(pipe::Receiver::from_owned_fd_unchecked(receiver.into_nonblocking_fd()?).is_ok());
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
    /// Fails if the OS reports an error.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::AsyncWriteExt;
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// sender.write_all(b"ping").await?;
    /// drop(sender);
    /// let file = std::fs::File::from(receiver.into_blocking_fd()?);
    /// assert_eq!(std::io::read_to_string(file)?, "ping");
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
    /// It does not fail on the supported platforms.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// let fd = receiver.into_nonblocking_fd()?;
    /// assert!(pipe::Receiver::from_owned_fd(fd).is_ok());
    /// # Ok(())
    /// # }
    /// ```
    pub fn into_nonblocking_fd(self) -> io::Result<OwnedFd> {
        Ok(self.inner.into_inner().into())
    }

    /// Waits until any of `interest` is ready, and returns the readiness.
    ///
    /// Follow it with a `try_` method. Readiness can be spurious, so that method may still return
    /// `WouldBlock`. The result can include a closed direction, which stays set: check for it in a
    /// loop. Any number of tasks can wait at once.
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
    /// # use tachio::io::AsyncWriteExt;
    /// # use tachio::io::Interest;
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// sender.write_all(b"ping").await?;
    /// let ready = receiver.ready(Interest::READABLE).await?;
    /// assert!(ready.is_readable());
    /// # Ok(())
    /// # }
    /// ```
    pub async fn ready(&self, interest: Interest) -> io::Result<Ready> {
        Ok(self.inner.ready(interest).await?.ready)
    }

    /// Waits until [`try_read`](Self::try_read) is likely to succeed. It is [`ready`](Self::ready)
    /// with `Interest::READABLE`.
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
    /// # use tachio::io::AsyncWriteExt;
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// sender.write_all(b"ping").await?;
    /// receiver.readable().await?;
    /// assert_eq!(receiver.try_read(&mut [0; 16])?, 4);
    /// # Ok(())
    /// # }
    /// ```
    pub async fn readable(&self) -> io::Result<()> {
        self.ready(Interest::READABLE).await.map(drop)
    }

    /// Polls for read readiness. It is the `poll` form of [`readable`](Self::readable).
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
    /// # use tachio::io::AsyncWriteExt;
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// sender.write_all(b"ping").await?;
    /// poll_fn(|cx| receiver.poll_read_ready(cx)).await?;
    /// assert_eq!(receiver.try_read(&mut [0; 16])?, 4);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    pub fn poll_read_ready(&self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.inner.poll_ready(cx, Interest::READABLE).map_ok(drop)
    }

    /// Reads the available data into `buf` without waiting, and returns the byte count.
    ///
    /// A count of 0 means EOF, or that `buf` is empty. Wait for [`readable`](Self::readable) first:
    /// no system call is made while the cached readiness is clear.
    ///
    /// # Errors
    ///
    /// Returns `WouldBlock` if no data is available, and otherwise any error that the OS reports.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::AsyncWriteExt;
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// sender.write_all(b"ping").await?;
    /// receiver.readable().await?;
    /// let mut buf = [0; 16];
    /// let byte_count = receiver.try_read(&mut buf)?;
    /// assert_eq!(&buf[..byte_count], b"ping");
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    pub fn try_read(&self, buf: &mut [u8]) -> io::Result<usize> {
        self.inner
            .try_io(Interest::READABLE, |mut file| file.read(buf))
    }

    /// Like [`try_read`](Self::try_read), but fills `bufs` in order with one system call.
    ///
    /// # Errors
    ///
    /// Returns `WouldBlock` if no data is available, and otherwise any error that the OS reports.
    ///
    /// # Examples
    ///
    /// ```
    /// # use std::io::IoSliceMut;
    /// # use tachio::io::AsyncWriteExt;
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// sender.write_all(b"ping").await?;
    /// receiver.readable().await?;
    /// let (mut header, mut body) = ([0; 1], [0; 3]);
    /// receiver.try_read_vectored(&mut [IoSliceMut::new(&mut header), IoSliceMut::new(&mut body)])?;
    /// assert_eq!((&header, &body), (b"p", b"ing"));
    /// # Ok(())
    /// # }
    /// ```
    pub fn try_read_vectored(&self, bufs: &mut [IoSliceMut<'_>]) -> io::Result<usize> {
        self.inner
            .try_io(Interest::READABLE, |mut file| file.read_vectored(bufs))
    }

    /// Like [`try_read`](Self::try_read), but appends to `buf`, whose spare capacity need not be
    /// initialized.
    ///
    /// # Errors
    ///
    /// Returns `WouldBlock` if no data is available, and otherwise any error that the OS reports.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::AsyncWriteExt;
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// sender.write_all(b"ping").await?;
    /// receiver.readable().await?;
    /// let mut buf = Vec::with_capacity(16);
    /// receiver.try_read_buf(&mut buf)?;
    /// assert_eq!(buf, b"ping");
    /// # Ok(())
    /// # }
    /// ```
    pub fn try_read_buf<B: BufMut>(&self, buf: &mut B) -> io::Result<usize> {
        self.inner.try_io(Interest::READABLE, |file| {
            fill_buf_mut(buf, |buf| read_fd(file.as_fd(), buf))
        })
    }

    /// Calls `f` once if the pipe is readable.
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
    /// # use tachio::io::AsyncWriteExt;
    /// # use tachio::net::unix::pipe;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut sender, mut receiver) = pipe::pipe()?;
    /// sender.write_all(b"ping").await?;
    /// receiver.readable().await?;
    /// let read = || Ok(rustix::io::read(&receiver, &mut [0; 16])?);
    /// assert_eq!(receiver.try_io(read)?, 4);
    /// # Ok(())
    /// # }
    /// ```
    pub fn try_io<R>(&self, f: impl FnOnce() -> io::Result<R>) -> io::Result<R> {
        self.inner.try_io(Interest::READABLE, |_| f())
    }
}

impl AsyncRead for Receiver {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        // A pipe in packet mode returns one write per read, so a short read does not mean drained.
        let read = |file: &File| read_fd(file.as_fd(), buf);
        self.inner
            .poll_io(cx, Interest::READABLE, read)
            .map_ok(drop)
    }
}

impl fmt::Debug for Receiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let io = fmt::from_fn(|f| {
            f.debug_struct("Receiver")
                .field("inner", &self.inner)
                .finish()
        });
        f.debug_struct("Receiver")
            .field("io", &PollEvented::new(io))
            .finish()
    }
}

sys::impl_borrow_descriptor!(Receiver);
