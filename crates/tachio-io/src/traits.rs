//! The four I/O traits.

use std::io::{self, IoSlice, SeekFrom};
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::ReadBuf;

/// A source of bytes that never blocks the thread: the asynchronous [`std::io::Read`].
///
/// Implement this trait to define a reader. To use a reader, call the methods of `AsyncReadExt`.
///
/// # Examples
///
/// ```
/// use std::pin::Pin;
/// use std::task::{Context, Poll, ready};
/// use tachio::io::{self, AsyncRead, AsyncReadExt, ReadBuf};
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// struct Uppercase<R>(R);
///
/// impl<R: AsyncRead + Unpin> AsyncRead for Uppercase<R> {
///     fn poll_read(
///         mut self: Pin<&mut Self>,
///         cx: &mut Context<'_>,
///         buf: &mut ReadBuf<'_>,
///     ) -> Poll<io::Result<()>> {
///         // `buf` may already contain bytes from an earlier read.
///         let start = buf.filled().len();
///         ready!(Pin::new(&mut self.0).poll_read(cx, buf))?;
///         buf.filled_mut()[start..].make_ascii_uppercase();
///         Poll::Ready(Ok(()))
///     }
/// }
///
/// let mut text = String::new();
/// Uppercase(&b"warn"[..]).read_to_string(&mut text).await?;
/// assert_eq!(text, "WARN");
/// # Ok(())
/// # }
/// ```
pub trait AsyncRead {
    /// Tries to read, and appends the bytes to the filled part of `buf`.
    ///
    /// `Ready(Ok(()))` with nothing appended means EOF, unless `buf` was full. `Pending` means that nothing
    /// was read, and that the waker of `cx` is woken when a read may succeed.
    ///
    /// # Errors
    ///
    /// Any I/O error except `WouldBlock`, which is reported as `Pending`. Nothing was read then.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::future::poll_fn;
    /// use std::pin::Pin;
    /// use tachio::io::{AsyncRead, ReadBuf};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let (mut reader, mut storage) = (&b"abc"[..], [0; 2]);
    /// let mut buf = ReadBuf::new(&mut storage);
    /// poll_fn(|cx| Pin::new(&mut reader).poll_read(cx, &mut buf)).await?;
    /// assert_eq!(buf.filled(), b"ab");
    /// # Ok(())
    /// # }
    /// ```
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>>;
}

/// A reader that exposes its internal buffer: the asynchronous [`std::io::BufRead`].
///
/// `BufReader` implements it for any reader. To use it, call the methods of `AsyncBufReadExt`.
///
/// # Examples
///
/// ```
/// use tachio::io::{self, AsyncBufRead, AsyncBufReadExt};
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// async fn peek_byte(reader: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<u8>> {
///     Ok(reader.fill_buf().await?.first().copied())
/// }
///
/// assert_eq!(peek_byte(&mut &b"{}"[..]).await?, Some(b'{'));
/// # Ok(())
/// # }
/// ```
pub trait AsyncBufRead: AsyncRead {
    /// Returns the buffered bytes, and tries to read first if there are none. An empty slice means EOF. It
    /// returns the same bytes until they are [consumed](Self::consume).
    ///
    /// # Errors
    ///
    /// Any error of the read that fills the buffer.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::future::poll_fn;
    /// use std::pin::Pin;
    /// use tachio::io::AsyncBufRead;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = b"abc";
    /// let buffered_len = poll_fn(|cx| Pin::new(&mut reader).poll_fill_buf(cx).map_ok(<[u8]>::len));
    /// assert_eq!(buffered_len.await?, 3);
    /// # Ok(())
    /// # }
    /// ```
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>>;

    /// Discards the first `amt` buffered bytes. `amt` must not exceed the length of the slice that
    /// [`poll_fill_buf`](Self::poll_fill_buf) last returned.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncBufRead;
    ///
    /// let mut reader: &[u8] = b"abc";
    /// std::pin::Pin::new(&mut reader).consume(2);
    /// assert_eq!(reader, b"c");
    /// ```
    fn consume(self: Pin<&mut Self>, amt: usize);
}

/// A destination for bytes that never blocks the thread: the asynchronous [`std::io::Write`].
///
/// Implement this trait to define a writer. To use a writer, call the methods of `AsyncWriteExt`. A
/// method that returns `Pending` must have arranged for the waker of `cx` to be woken when the
/// operation can make progress.
///
/// # Examples
///
/// ```
/// use std::pin::Pin;
/// use std::task::{Context, Poll, ready};
/// use tachio::io::{self, AsyncWrite, AsyncWriteExt};
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// struct ByteCounter<W> {
///     inner: W,
///     byte_count: usize,
/// }
///
/// impl<W: AsyncWrite + Unpin> AsyncWrite for ByteCounter<W> {
///     fn poll_write(
///         mut self: Pin<&mut Self>,
///         cx: &mut Context<'_>,
///         buf: &[u8],
///     ) -> Poll<io::Result<usize>> {
///         let count = ready!(Pin::new(&mut self.inner).poll_write(cx, buf))?;
///         self.byte_count += count;
///         Poll::Ready(Ok(count))
///     }
///
///     fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
///         Pin::new(&mut self.inner).poll_flush(cx)
///     }
///
///     fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
///         Pin::new(&mut self.inner).poll_shutdown(cx)
///     }
/// }
///
/// let mut writer = ByteCounter { inner: io::sink(), byte_count: 0 };
/// writer.write_u32(7).await?;
/// assert_eq!(writer.byte_count, 4);
/// # Ok(())
/// # }
/// ```
pub trait AsyncWrite {
    /// Tries to write a prefix of `buf`, and returns its length. Zero, for a non-empty `buf`, means that
    /// the writer accepts no more bytes. After `Pending`, nothing was written, and the next call may pass
    /// different bytes.
    ///
    /// # Errors
    ///
    /// Any I/O error except `WouldBlock`, which is reported as `Pending`. Nothing was written then.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::future::poll_fn;
    /// use std::pin::Pin;
    /// use tachio::io::AsyncWrite;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let (mut writer, _peer) = tachio::io::duplex(2);
    /// assert_eq!(poll_fn(|cx| Pin::new(&mut writer).poll_write(cx, b"abc")).await?, 2);
    /// # Ok(())
    /// # }
    /// ```
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>>;

    /// Tries to write every buffered byte to its destination. A wrapper also flushes its inner writer.
    ///
    /// # Errors
    ///
    /// Any error while writing the buffered bytes.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::future::poll_fn;
    /// use std::pin::Pin;
    /// use tachio::io::{AsyncWrite, AsyncWriteExt, BufWriter};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = BufWriter::new(Vec::new());
    /// writer.write_u8(7).await?;
    /// poll_fn(|cx| Pin::new(&mut writer).poll_flush(cx)).await?;
    /// assert_eq!(writer.get_ref(), &[7]);
    /// # Ok(())
    /// # }
    /// ```
    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>>;

    /// Tries to flush and then to close the writer, so that its peer reads EOF. A wrapper first writes its
    /// own trailer, such as a TLS `close_notify`, and then shuts its inner writer down.
    ///
    /// # Errors
    ///
    /// Any error while flushing or closing.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::future::poll_fn;
    /// use std::pin::Pin;
    /// use tachio::io::{AsyncReadExt, AsyncWrite};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let (mut client, mut server) = tachio::io::duplex(64);
    /// poll_fn(|cx| Pin::new(&mut client).poll_shutdown(cx)).await?;
    /// assert_eq!(server.read(&mut [0; 8]).await?, 0);
    /// # Ok(())
    /// # }
    /// ```
    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>>;

    /// Like [`poll_write`](Self::poll_write) on the concatenation of `bufs`. The default implementation
    /// writes only from the first non-empty slice.
    ///
    /// # Errors
    ///
    /// As for `poll_write`.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::future::poll_fn;
    /// use std::pin::Pin;
    /// use tachio::io::AsyncWrite;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let slices = [std::io::IoSlice::new(b"ab"), std::io::IoSlice::new(b"c")];
    /// let mut writer = Vec::new();
    /// poll_fn(|cx| Pin::new(&mut writer).poll_write_vectored(cx, &slices)).await?;
    /// assert_eq!(writer, b"abc");
    /// # Ok(())
    /// # }
    /// ```
    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        match bufs.iter().find(|buf| !buf.is_empty()) {
            Some(first) => self.poll_write(cx, first),
            None => self.poll_write(cx, &[]),
        }
    }

    /// Returns whether [`poll_write_vectored`](Self::poll_write_vectored) writes several slices at once.
    /// If not, a caller should copy small slices into one buffer. The default is `false`.
    fn is_write_vectored(&self) -> bool {
        false
    }
}

/// A stream whose position can be set: the asynchronous [`std::io::Seek`].
///
/// A seek has two steps, so that the position is passed once however often the seek is polled. To use
/// it, call the methods of `AsyncSeekExt`.
///
/// # Examples
///
/// ```
/// use tachio::io::{self, AsyncSeek, AsyncSeekExt, SeekFrom};
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// async fn get_length(stream: &mut (impl AsyncSeek + Unpin)) -> io::Result<u64> {
///     stream.seek(SeekFrom::End(0)).await
/// }
///
/// assert_eq!(get_length(&mut std::io::Cursor::new("abc")).await?, 3);
/// # Ok(())
/// # }
/// ```
pub trait AsyncSeek {
    /// Starts a seek to `position`, which [`poll_complete`](Self::poll_complete) finishes.
    ///
    /// # Errors
    ///
    /// If `position` is invalid, or another operation is in progress. To avoid the latter, call
    /// `poll_complete` until it is ready before this.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::future::poll_fn;
    /// use std::pin::Pin;
    /// use tachio::io::{AsyncSeek, SeekFrom};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut stream = std::io::Cursor::new([0; 10]);
    /// Pin::new(&mut stream).start_seek(SeekFrom::Start(4))?;
    /// assert_eq!(poll_fn(|cx| Pin::new(&mut stream).poll_complete(cx)).await?, 4);
    /// # Ok(())
    /// # }
    /// ```
    fn start_seek(self: Pin<&mut Self>, position: SeekFrom) -> io::Result<()>;

    /// Polls the seek that [`start_seek`](Self::start_seek) started, and returns the new offset from the
    /// start. If no seek is in progress, it waits for any other operation, and the offset may be stale.
    ///
    /// # Errors
    ///
    /// If the seek fails. See `start_seek` for an example.
    fn poll_complete(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<u64>>;
}
