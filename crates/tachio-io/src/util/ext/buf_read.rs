//! The extension trait for buffered readers, and the states of its futures.

use std::io;
use std::marker::PhantomPinned;
use std::pin::Pin;
use std::ptr;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

use super::{Operation, OperationState, append_utf8};
use crate::AsyncBufRead;
use crate::util::poll::poll_scan_until;
use crate::util::{Lines, Split};

/// Methods for every [`AsyncBufRead`]. Those that read return a future of an [`io::Result`].
///
/// Wrap an unbuffered reader in a [`BufReader`](crate::util::BufReader) to use them.
///
/// # Examples
///
/// ```
/// use tachio::io::AsyncBufReadExt;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// let mut request: &[u8] = b"GET /index\n";
/// let (mut verb, mut path) = (Vec::new(), String::new());
/// request.read_until(b' ', &mut verb).await?;
/// request.read_line(&mut path).await?;
/// assert_eq!((&verb[..], &path[..]), (&b"GET "[..], "/index\n"));
/// # Ok(())
/// # }
/// ```
pub trait AsyncBufReadExt: AsyncBufRead {
    /// Reads up to and including the next `byte`, or until EOF, appends the bytes to `buf`, and returns
    /// their number. Zero means EOF.
    ///
    /// # Errors
    ///
    /// Any error of the reader except `Interrupted`, which is retried. The bytes that were read before
    /// the error are in `buf`.
    ///
    /// # Cancel safety
    ///
    /// The bytes that were read before the cancellation are in `buf`, so another call can continue. That
    /// call counts only the bytes that it appends.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncBufReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = b"key=value";
    /// let mut key = Vec::new();
    /// assert_eq!(reader.read_until(b'=', &mut key).await?, 4);
    /// assert_eq!(key, b"key=");
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_until<'a>(
        &'a mut self,
        byte: u8,
        buf: &'a mut Vec<u8>,
    ) -> Operation<'a, Self, ReadUntil<'a>>
    where
        Self: Unpin,
    {
        let initial_len = buf.len();
        Operation::new(
            self,
            ReadUntil {
                byte,
                buf,
                initial_len,
            },
        )
    }

    /// Reads up to and including the next `\n`, or until EOF, appends the text to `buf`, and returns the
    /// number of bytes. Zero means EOF.
    ///
    /// # Errors
    ///
    /// - `InvalidData` if the line is not UTF-8. `buf` is then unchanged.
    /// - Any error of the reader except `Interrupted`. The bytes that were read before the error are
    ///   appended if they are UTF-8.
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: the incomplete line is lost, and `buf` is unchanged. In `select!`, use
    /// [`lines`](Self::lines) or [`read_until`](Self::read_until).
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncBufReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = b"one\ntwo";
    /// let mut line = String::new();
    /// reader.read_line(&mut line).await?;
    /// assert_eq!(line, "one\n");
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_line<'a>(&'a mut self, buf: &'a mut String) -> Operation<'a, Self, ReadLine<'a>>
    where
        Self: Unpin,
    {
        let partial = Vec::new();
        Operation::new(self, ReadLine { buf, partial })
    }

    /// Returns the segments of this reader between occurrences of `byte`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncBufReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut fields = std::io::Cursor::new("a,b").split(b',');
    /// assert_eq!(fields.next_segment().await?.unwrap(), b"a");
    /// # Ok(())
    /// # }
    /// ```
    fn split(self, byte: u8) -> Split<Self>
    where
        Self: Sized + Unpin,
    {
        Split::new(self, byte)
    }

    /// Returns the buffered bytes, and reads first if there are none. An empty slice means EOF. It returns
    /// the same bytes until they are [consumed](Self::consume).
    ///
    /// # Errors
    ///
    /// Any error of the reader, including `Interrupted`.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: it consumes nothing.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncBufReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = b"abc";
    /// assert_eq!(reader.fill_buf().await?, b"abc");
    /// assert_eq!(reader.fill_buf().await?, b"abc");
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn fill_buf(&mut self) -> FillBuf<'_, Self>
    where
        Self: Unpin,
    {
        FillBuf {
            reader: Some(self),
            pinned: PhantomPinned,
        }
    }

    /// Discards the first `amt` bytes of the slice that [`fill_buf`](Self::fill_buf) returned. `amt` must
    /// not exceed its length.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncBufReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = b"  text";
    /// let space_count = reader.fill_buf().await?.iter().take_while(|&&byte| byte == b' ').count();
    /// reader.consume(space_count);
    /// assert_eq!(reader.fill_buf().await?, b"text");
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn consume(&mut self, amt: usize)
    where
        Self: Unpin,
    {
        AsyncBufRead::consume(Pin::new(self), amt);
    }

    /// Returns the lines of this reader, without their `\n` or `\r\n`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncBufReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut lines = b"one\r\ntwo".lines();
    /// assert_eq!(lines.next_line().await?.as_deref(), Some("one"));
    /// # Ok(())
    /// # }
    /// ```
    fn lines(self) -> Lines<Self>
    where
        Self: Sized,
    {
        Lines::new(self)
    }
}

impl<R: AsyncBufRead + ?Sized> AsyncBufReadExt for R {}

#[derive(Debug)]
pub struct ReadUntil<'a> {
    byte: u8,
    buf: &'a mut Vec<u8>,
    initial_len: usize,
}

impl<R: AsyncBufRead + ?Sized> OperationState<R> for ReadUntil<'_> {
    type Output = usize;

    #[inline]
    fn poll(&mut self, reader: Pin<&mut R>, cx: &mut Context<'_>) -> Poll<io::Result<usize>> {
        ready!(poll_scan_until(reader, cx, self.byte, |chunk, _| self
            .buf
            .extend_from_slice(chunk)))?;
        Poll::Ready(Ok(self.buf.len() - self.initial_len))
    }
}

#[derive(Debug)]
pub struct ReadLine<'a> {
    buf: &'a mut String,
    /// The bytes of a line that spans several chunks. A chunk may end inside a character.
    partial: Vec<u8>,
}

impl<R: AsyncBufRead + ?Sized> OperationState<R> for ReadLine<'_> {
    type Output = usize;

    #[inline]
    fn poll(&mut self, reader: Pin<&mut R>, cx: &mut Context<'_>) -> Poll<io::Result<usize>> {
        let mut single_chunk_result = None;
        let scan_result = ready!(poll_scan_until(reader, cx, b'\n', |chunk, is_last| {
            if is_last && self.partial.is_empty() {
                single_chunk_result = Some(append_utf8(self.buf, chunk));
            } else {
                self.partial.extend_from_slice(chunk);
            }
        }));
        let append_result =
            single_chunk_result.unwrap_or_else(|| append_utf8(self.buf, &self.partial));
        Poll::Ready(scan_result.and(append_result))
    }
}

pin_project! {
    /// The future of `fill_buf`. Its output borrows the reader, so it cannot be an `Operation`.
    #[derive(Debug)]
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct FillBuf<'a, R: ?Sized> {
        reader: Option<&'a mut R>,
        #[pin]
        pinned: PhantomPinned,
    }
}

impl<'a, R: AsyncBufRead + ?Sized + Unpin> Future for FillBuf<'a, R> {
    type Output = io::Result<&'a [u8]>;

    #[inline]
    #[expect(
        unsafe_code,
        reason = "the borrow checker rejects a conditionally returned borrow"
    )]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let slot = self.project().reader;
        let reader = slot.as_deref_mut().expect("Polled after completion.");
        let bytes = ptr::from_ref(ready!(Pin::new(reader).poll_fill_buf(cx))?);
        *slot = None;
        // SAFETY: `bytes` is valid until the reader is next accessed. `slot` held the only reference to
        // the reader for `'a`, and has just been cleared.
        Poll::Ready(Ok(unsafe { &*bytes }))
    }
}
