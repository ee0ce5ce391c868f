//! A reader with a byte limit.

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{fmt, io};

use pin_project_lite::pin_project;

use super::poll::poll_read_count;
use crate::{AsyncBufRead, AsyncRead, ReadBuf};

pin_project! {
    /// A reader that reports EOF after a number of bytes, created by [`take`](super::AsyncReadExt::take).
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut body = (&b"bodytrailer"[..]).take(4);
    /// assert_eq!(body.read_to_end(&mut Vec::new()).await?, 4);
    /// assert_eq!(body.into_inner(), b"trailer");
    /// # Ok(())
    /// # }
    /// ```
    #[must_use = "streams do nothing unless polled"]
    pub struct Take<R> {
        #[pin]
        inner: R,
        limit: u64,
    }
}

impl<R: AsyncRead> Take<R> {
    pub(super) fn new(inner: R, limit: u64) -> Self {
        Self { inner, limit }
    }

    /// Returns the number of bytes that may still be read.
    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// Allows `limit` more bytes, regardless of the previous limit and of the bytes already read.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::{self, AsyncReadExt};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader = io::repeat(0).take(0);
    /// reader.set_limit(3);
    /// assert_eq!(reader.read(&mut [0; 8]).await?, 3);
    /// # Ok(())
    /// # }
    /// ```
    pub fn set_limit(&mut self, limit: u64) {
        self.limit = limit;
    }

    /// Returns a shared reference to the inner reader.
    pub fn get_ref(&self) -> &R {
        &self.inner
    }

    /// Returns a mutable reference to the inner reader.
    ///
    /// Bytes that are read from it directly do not count against the limit.
    pub fn get_mut(&mut self) -> &mut R {
        &mut self.inner
    }

    /// Returns a pinned mutable reference to the inner reader.
    ///
    /// Bytes that are read from it directly do not count against the limit.
    pub fn get_pin_mut(self: Pin<&mut Self>) -> Pin<&mut R> {
        self.project().inner
    }

    /// Returns the inner reader.
    pub fn into_inner(self) -> R {
        self.inner
    }
}

/// Returns the minimum of `count` and `limit`.
#[inline]
fn clamp_to_limit(count: usize, limit: u64) -> usize {
    usize::try_from(limit).map_or(count, |limit| count.min(limit))
}

impl<R: AsyncRead> AsyncRead for Take<R> {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let this = self.project();
        if *this.limit > 0 {
            let max_len = clamp_to_limit(buf.remaining(), *this.limit);
            let count =
                ready!(buf.fill_at_most(max_len, |part| poll_read_count(this.inner, cx, part)))?;
            *this.limit -= count as u64;
        }
        Poll::Ready(Ok(()))
    }
}

impl<R: AsyncBufRead> AsyncBufRead for Take<R> {
    fn poll_fill_buf(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
        let this = self.project();
        if *this.limit == 0 {
            return Poll::Ready(Ok(&[]));
        }
        let bytes = ready!(this.inner.poll_fill_buf(cx))?;
        Poll::Ready(Ok(&bytes[..clamp_to_limit(bytes.len(), *this.limit)]))
    }

    fn consume(self: Pin<&mut Self>, amt: usize) {
        let this = self.project();
        let count = clamp_to_limit(amt, *this.limit);
        *this.limit -= count as u64;
        this.inner.consume(count);
    }
}

impl<R: fmt::Debug> fmt::Debug for Take<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Take")
            .field("inner", &self.inner)
            .field("limit_", &self.limit)
            .finish()
    }
}
