//! A buffered reader.

use std::io::{self, IoSlice, SeekFrom};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{fmt, mem};

use pin_project_lite::pin_project;

use super::{DEFAULT_CAPACITY, ReadBuffer};
use crate::{AsyncBufRead, AsyncRead, AsyncSeek, AsyncWrite, ReadBuf};

pin_project! {
    /// Adds a buffer to a reader, so that small reads make few system calls and lines can be read.
    ///
    /// It does not help reads that are larger than the buffer, or a reader that is already in memory.
    /// Writes are forwarded unbuffered. Dropping it discards the buffered bytes.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::{AsyncReadExt, BufReader};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader = BufReader::new(&b"abc"[..]);
    /// assert_eq!(reader.read_u8().await?, b'a');
    /// assert_eq!(reader.buffer(), b"bc");
    /// # Ok(())
    /// # }
    /// ```
    pub struct BufReader<R> {
        #[pin]
        pub(super) inner: R,
        pub(super) state: ReadState,
    }
}

/// The fields of a `BufReader` other than `inner`.
pub(super) struct ReadState {
    buffer: ReadBuffer,
    /// A seek that has not been started on the inner reader.
    next_seek: Option<SeekFrom>,
    /// Whether the inner reader has a seek in progress.
    is_seeking: bool,
}

impl<R: AsyncRead> BufReader<R> {
    /// Wraps `inner` with a buffer of 8 KiB.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::{AsyncBufReadExt, BufReader};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader = BufReader::new(tachio::io::repeat(0));
    /// assert_eq!(reader.fill_buf().await?.len(), 8192);
    /// # Ok(())
    /// # }
    /// ```
    pub fn new(inner: R) -> Self {
        Self::with_capacity(DEFAULT_CAPACITY, inner)
    }

    /// Wraps `inner` with a buffer of `capacity` bytes.
    ///
    /// # Panics
    ///
    /// If `capacity` is zero.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::{AsyncBufReadExt, BufReader};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader = BufReader::with_capacity(2, &b"abc"[..]);
    /// assert_eq!(reader.fill_buf().await?, b"ab");
    /// # Ok(())
    /// # }
    /// ```
    #[track_caller]
    pub fn with_capacity(capacity: usize, inner: R) -> Self {
        assert!(capacity > 0, "capacity must be greater than zero");
        let state = ReadState {
            buffer: ReadBuffer::new(capacity),
            next_seek: None,
            is_seeking: false,
        };
        Self { inner, state }
    }

    /// Returns a shared reference to the inner reader.
    pub fn get_ref(&self) -> &R {
        &self.inner
    }

    /// Returns a mutable reference to the inner reader.
    ///
    /// Reading from it directly skips the buffered bytes.
    pub fn get_mut(&mut self) -> &mut R {
        &mut self.inner
    }

    /// Returns a pinned mutable reference to the inner reader.
    ///
    /// Reading from it directly skips the buffered bytes.
    pub fn get_pin_mut(self: Pin<&mut Self>) -> Pin<&mut R> {
        self.project().inner
    }

    /// Returns the inner reader, and discards the buffered bytes.
    pub fn into_inner(self) -> R {
        self.inner
    }

    /// Returns the buffered bytes, without reading.
    pub fn buffer(&self) -> &[u8] {
        self.state.buffer.bytes()
    }
}

impl<R: AsyncRead> AsyncRead for BufReader<R> {
    #[inline]
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let this = self.project();
        let buffer = &mut this.state.buffer;
        if buffer.is_empty() && buf.remaining() >= buffer.capacity() {
            return this.inner.poll_read(cx, buf);
        }
        let count = buf.put_prefix(ready!(buffer.poll_fill(this.inner, cx))?);
        buffer.consume(count);
        Poll::Ready(Ok(()))
    }
}

impl<R: AsyncRead> AsyncBufRead for BufReader<R> {
    #[inline]
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
        let this = self.project();
        this.state.buffer.poll_fill(this.inner, cx)
    }

    #[inline]
    fn consume(self: Pin<&mut Self>, amt: usize) {
        self.project().state.buffer.consume(amt);
    }
}

/// A relative seek counts from the next byte that would be read, not from the inner reader's
/// position. A seek that succeeds empties the buffer, so that the two positions are equal.
impl<R: AsyncRead + AsyncSeek> AsyncSeek for BufReader<R> {
    fn start_seek(self: Pin<&mut Self>, position: SeekFrom) -> io::Result<()> {
        self.project().state.next_seek = Some(position);
        Ok(())
    }

    fn poll_complete(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<u64>> {
        let mut this = self.project();
        let state = this.state;
        loop {
            if !state.is_seeking
                && let Some(target) = state.next_seek.take()
            {
                let (first, second) = adjust_seek(state.buffer.bytes().len(), target);
                this.inner.as_mut().start_seek(first)?;
                (state.is_seeking, state.next_seek) = (true, second);
            }
            let result = ready!(this.inner.as_mut().poll_complete(cx));
            let was_seeking = mem::take(&mut state.is_seeking);
            let position = result.inspect_err(|_| state.next_seek = None)?;
            if was_seeking {
                state.buffer.clear();
            }
            if state.next_seek.is_none() {
                return Poll::Ready(Ok(position));
            }
        }
    }
}

/// Converts `target` to a seek for an inner reader whose position is `buffered_len` bytes further on.
/// Returns two seeks if the combined offset would overflow.
fn adjust_seek(buffered_len: usize, target: SeekFrom) -> (SeekFrom, Option<SeekFrom>) {
    let SeekFrom::Current(offset) = target else {
        return (target, None);
    };
    let rewind_offset = -(buffered_len as i64);
    match offset.checked_add(rewind_offset) {
        Some(combined) => (SeekFrom::Current(combined), None),
        None => (SeekFrom::Current(rewind_offset), Some(target)),
    }
}

impl<R: AsyncRead + AsyncWrite> AsyncWrite for BufReader<R> {
    forward!(AsyncWrite, |this| this.project().inner, |this| this.inner);
}

impl<R: fmt::Debug> fmt::Debug for BufReader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (len, capacity) = (
            self.state.buffer.bytes().len(),
            self.state.buffer.capacity(),
        );
        f.debug_struct("BufReader")
            .field("reader", &self.inner)
            .field("buffer", &format_args!("{len}/{capacity}"))
            .finish()
    }
}
