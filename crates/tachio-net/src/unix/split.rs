//! The borrowed halves of a [`UnixStream`].

use std::io::{self, IoSlice, IoSliceMut};
use std::pin::Pin;
use std::task::{Context, Poll};

use bytes::BufMut;
use tachio_io::{AsyncRead, AsyncWrite, ReadBuf};
use tachio_reactor::{Interest, Ready};

use super::address::SocketAddr;
use super::stream::UnixStream;

impl UnixStream {
    /// Borrows the stream as two halves, so that one task can read and write concurrently. It does
    /// not allocate. To use the halves in different tasks, call [`into_split`](Self::into_split).
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::io::AsyncWriteExt;
    /// # use tachio::net::UnixStream;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut stream, mut peer) = UnixStream::pair()?;
    /// peer.write_all(b"ping").await?;
    /// peer.shutdown().await?;
    ///
    /// let (mut reader, mut writer) = stream.split();
    /// assert_eq!(tachio::io::copy(&mut reader, &mut writer).await?, 4);
    /// # Ok(())
    /// # }
    /// ```
    pub fn split<'a>(&'a mut self) -> (ReadHalf<'a>, WriteHalf<'a>) {
        (ReadHalf(self), WriteHalf(self))
    }
}

/// The read half of a [`UnixStream`], returned by [`UnixStream::split`]. It implements `AsyncRead`.
///
/// # Examples
///
/// ```
/// # use tachio::io::AsyncReadExt;
/// # use tachio::io::AsyncWriteExt;
/// # use tachio::net::UnixStream;
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// # let (mut stream, mut peer) = UnixStream::pair()?;
/// let (mut reader, mut writer) = stream.split();
/// peer.write_u8(7).await?;
/// assert_eq!(reader.read_u8().await?, 7);
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct ReadHalf<'a>(&'a UnixStream);

impl ReadHalf<'_> {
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
    /// # use tachio::net::UnixStream;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut stream, mut peer) = UnixStream::pair()?;
    /// # let (mut reader, mut writer) = stream.split();
    /// peer.write_all(b"ping").await?;
    /// let ready = reader.ready(Interest::READABLE).await?;
    /// assert!(ready.is_readable());
    /// # Ok(())
    /// # }
    /// ```
    pub async fn ready(&self, interest: Interest) -> io::Result<Ready> {
        self.0.ready(interest).await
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
    /// # use tachio::net::UnixStream;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut stream, mut peer) = UnixStream::pair()?;
    /// # let (mut reader, mut writer) = stream.split();
    /// peer.write_all(b"ping").await?;
    /// reader.readable().await?;
    /// assert_eq!(reader.try_read(&mut [0; 16])?, 4);
    /// # Ok(())
    /// # }
    /// ```
    pub async fn readable(&self) -> io::Result<()> {
        self.0.readable().await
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
    /// # use tachio::net::UnixStream;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut stream, mut peer) = UnixStream::pair()?;
    /// # let (mut reader, mut writer) = stream.split();
    /// peer.write_all(b"ping").await?;
    /// reader.readable().await?;
    /// let mut buf = [0; 16];
    /// let byte_count = reader.try_read(&mut buf)?;
    /// assert_eq!(&buf[..byte_count], b"ping");
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    pub fn try_read(&self, buf: &mut [u8]) -> io::Result<usize> {
        self.0.try_read(buf)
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
    /// # use tachio::net::UnixStream;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut stream, mut peer) = UnixStream::pair()?;
    /// # let (mut reader, mut writer) = stream.split();
    /// peer.write_all(b"ping").await?;
    /// reader.readable().await?;
    /// let (mut header, mut body) = ([0; 1], [0; 3]);
    /// reader.try_read_vectored(&mut [IoSliceMut::new(&mut header), IoSliceMut::new(&mut body)])?;
    /// assert_eq!((&header, &body), (b"p", b"ing"));
    /// # Ok(())
    /// # }
    /// ```
    pub fn try_read_vectored(&self, bufs: &mut [IoSliceMut<'_>]) -> io::Result<usize> {
        self.0.try_read_vectored(bufs)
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
    /// # use tachio::net::UnixStream;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut stream, mut peer) = UnixStream::pair()?;
    /// # let (mut reader, mut writer) = stream.split();
    /// peer.write_all(b"ping").await?;
    /// reader.readable().await?;
    /// let mut buf = Vec::with_capacity(16);
    /// reader.try_read_buf(&mut buf)?;
    /// assert_eq!(buf, b"ping");
    /// # Ok(())
    /// # }
    /// ```
    pub fn try_read_buf<B: BufMut>(&self, buf: &mut B) -> io::Result<usize> {
        self.0.try_read_buf(buf)
    }

    /// Returns the address that the socket is bound to.
    ///
    /// # Errors
    ///
    /// Fails if the OS reports an error.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }

    /// Returns the address that the socket is connected to.
    ///
    /// # Errors
    ///
    /// Fails if the socket is not connected.
    pub fn peer_addr(&self) -> io::Result<SocketAddr> {
        self.0.peer_addr()
    }
}

impl AsyncRead for ReadHalf<'_> {
    #[inline]
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.0.inner.poll_read(cx, buf)
    }
}

/// The write half of a [`UnixStream`], returned by [`UnixStream::split`]. It implements
/// `AsyncWrite`.
///
/// Dropping it has no effect on the connection. Call `shutdown` to send EOF.
///
/// # Examples
///
/// ```
/// # use tachio::io::AsyncReadExt;
/// # use tachio::io::AsyncWriteExt;
/// # use tachio::net::UnixStream;
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// # let (mut stream, mut peer) = UnixStream::pair()?;
/// let (mut reader, mut writer) = stream.split();
/// writer.write_u8(7).await?;
/// assert_eq!(peer.read_u8().await?, 7);
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct WriteHalf<'a>(&'a UnixStream);

impl WriteHalf<'_> {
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
    /// # use tachio::io::Interest;
    /// # use tachio::net::UnixStream;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut stream, mut peer) = UnixStream::pair()?;
    /// # let (mut reader, mut writer) = stream.split();
    /// let ready = writer.ready(Interest::WRITABLE).await?;
    /// assert!(ready.is_writable());
    /// # Ok(())
    /// # }
    /// ```
    pub async fn ready(&self, interest: Interest) -> io::Result<Ready> {
        self.0.ready(interest).await
    }

    /// Waits until [`try_write`](Self::try_write) is likely to succeed. It is
    /// [`ready`](Self::ready) with `Interest::WRITABLE`.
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
    /// # use tachio::net::UnixStream;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut stream, mut peer) = UnixStream::pair()?;
    /// # let (mut reader, mut writer) = stream.split();
    /// writer.writable().await?;
    /// assert_eq!(writer.try_write(b"ping")?, 4);
    /// # Ok(())
    /// # }
    /// ```
    pub async fn writable(&self) -> io::Result<()> {
        self.0.writable().await
    }

    /// Writes as much of `buf` as fits without waiting, and returns the byte count.
    ///
    /// Wait for [`writable`](Self::writable) first: no system call is made while the cached
    /// readiness is clear.
    ///
    /// # Errors
    ///
    /// Returns `WouldBlock` if the send buffer is full, and otherwise any error that the OS
    /// reports.
    ///
    /// # Examples
    ///
    /// ```
    /// # use tachio::net::UnixStream;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut stream, mut peer) = UnixStream::pair()?;
    /// # let (mut reader, mut writer) = stream.split();
    /// writer.writable().await?;
    /// assert_eq!(writer.try_write(b"ping")?, 4);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    pub fn try_write(&self, buf: &[u8]) -> io::Result<usize> {
        self.0.try_write(buf)
    }

    /// Like [`try_write`](Self::try_write), but writes the slices of `bufs` in order with one
    /// system call.
    ///
    /// # Errors
    ///
    /// Returns `WouldBlock` if the send buffer is full, and otherwise any error that the OS
    /// reports.
    ///
    /// # Examples
    ///
    /// ```
    /// # use std::io::IoSlice;
    /// # use tachio::net::UnixStream;
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// # let (mut stream, mut peer) = UnixStream::pair()?;
    /// # let (mut reader, mut writer) = stream.split();
    /// writer.writable().await?;
    /// let slices = [IoSlice::new(b"pi"), IoSlice::new(b"ng")];
    /// assert_eq!(writer.try_write_vectored(&slices)?, 4);
    /// # Ok(())
    /// # }
    /// ```
    pub fn try_write_vectored(&self, bufs: &[IoSlice<'_>]) -> io::Result<usize> {
        self.0.try_write_vectored(bufs)
    }

    /// Returns the address that the socket is bound to.
    ///
    /// # Errors
    ///
    /// Fails if the OS reports an error.
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.0.local_addr()
    }

    /// Returns the address that the socket is connected to.
    ///
    /// # Errors
    ///
    /// Fails if the socket is not connected.
    pub fn peer_addr(&self) -> io::Result<SocketAddr> {
        self.0.peer_addr()
    }
}

impl AsyncWrite for WriteHalf<'_> {
    #[inline]
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.0.inner.poll_write(cx, &[IoSlice::new(buf)])
    }

    #[inline]
    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.0.inner.poll_write(cx, bufs)
    }

    #[inline]
    fn is_write_vectored(&self) -> bool {
        true
    }

    #[inline]
    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(self.0.inner.shutdown_write())
    }
}

impl AsRef<UnixStream> for ReadHalf<'_> {
    #[inline]
    fn as_ref(&self) -> &UnixStream {
        self.0
    }
}

impl AsRef<UnixStream> for WriteHalf<'_> {
    #[inline]
    fn as_ref(&self) -> &UnixStream {
        self.0
    }
}
