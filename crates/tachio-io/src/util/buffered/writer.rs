//! A buffered writer.

use std::io::{self, ErrorKind, IoSlice, SeekFrom};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{fmt, mem};

use pin_project_lite::pin_project;

use super::DEFAULT_CAPACITY;
use crate::util::ext::{OperationState, Seek};
use crate::util::poll::{poll_write_remaining, total_len};
use crate::{AsyncBufRead, AsyncRead, AsyncSeek, AsyncWrite, ReadBuf};

pin_project! {
    /// Adds a buffer to a writer, so that small writes make few system calls.
    ///
    /// **Flush it or shut it down before dropping it.** A destructor cannot wait, so dropping discards the
    /// buffered bytes. Reads are forwarded unbuffered.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::{AsyncWriteExt, BufWriter};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = BufWriter::new(Vec::new());
    /// writer.write_all(b"abc").await?;
    /// assert!(writer.get_ref().is_empty());
    /// writer.flush().await?;
    /// assert_eq!(writer.get_ref(), b"abc");
    /// # Ok(())
    /// # }
    /// ```
    pub struct BufWriter<W> {
        #[pin]
        pub(super) inner: W,
        pub(super) state: WriteState,
    }
}

/// The fields of a `BufWriter` other than `inner`.
pub(super) struct WriteState {
    bytes: Vec<u8>,
    /// The length of the prefix of `bytes` that the inner writer has accepted.
    written: usize,
    seek: Seek,
}

impl WriteState {
    #[inline]
    fn spare_capacity(&self) -> usize {
        self.bytes.capacity() - self.bytes.len()
    }
}

impl<W: AsyncWrite> BufWriter<W> {
    /// Wraps `inner` with a buffer of 8 KiB.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::{AsyncWriteExt, BufWriter};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = BufWriter::new(tachio::io::sink());
    /// writer.write_all(b"abc").await?;
    /// assert_eq!(writer.buffer(), b"abc");
    /// # Ok(())
    /// # }
    /// ```
    pub fn new(inner: W) -> Self {
        Self::with_capacity(DEFAULT_CAPACITY, inner)
    }

    /// Wraps `inner` with a buffer of `cap` bytes. A write of `cap` bytes or more is not buffered.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::{AsyncWriteExt, BufWriter};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = BufWriter::with_capacity(2, Vec::new());
    /// writer.write_all(b"abc").await?;
    /// assert_eq!(writer.get_ref(), b"abc");
    /// # Ok(())
    /// # }
    /// ```
    pub fn with_capacity(cap: usize, inner: W) -> Self {
        let state = WriteState {
            bytes: Vec::with_capacity(cap),
            written: 0,
            seek: Seek::default(),
        };
        Self { inner, state }
    }

    /// Returns a shared reference to the inner writer.
    pub fn get_ref(&self) -> &W {
        &self.inner
    }

    /// Returns a mutable reference to the inner writer.
    ///
    /// Bytes that are written to it directly precede the buffered bytes.
    pub fn get_mut(&mut self) -> &mut W {
        &mut self.inner
    }

    /// Returns a pinned mutable reference to the inner writer.
    ///
    /// Bytes that are written to it directly precede the buffered bytes.
    pub fn get_pin_mut(self: Pin<&mut Self>) -> Pin<&mut W> {
        self.project().inner
    }

    /// Returns the inner writer, and discards the buffered bytes.
    pub fn into_inner(self) -> W {
        self.inner
    }

    /// Returns the buffered bytes that the inner writer has not yet accepted.
    pub fn buffer(&self) -> &[u8] {
        &self.state.bytes[self.state.written..]
    }

    /// Writes every buffered byte to the inner writer.
    fn poll_drain(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let this = self.project();
        let WriteState { bytes, written, .. } = this.state;
        let zero_error =
            || io::Error::new(ErrorKind::WriteZero, "failed to write the buffered data");
        let result = ready!(poll_write_remaining(
            this.inner, cx, bytes, written, zero_error
        ));
        // After an error too, so that the capacity of the written bytes can be used again.
        bytes.drain(..mem::take(written));
        Poll::Ready(result)
    }

    /// Drains the buffer if `len` more bytes do not fit. Returns `true` if they are to be buffered. If
    /// it returns `false`, the buffer is empty and they are to be written to the inner writer.
    #[inline]
    fn poll_reserve(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        len: usize,
    ) -> Poll<io::Result<bool>> {
        if len > self.state.spare_capacity() {
            ready!(self.as_mut().poll_drain(cx))?;
        }
        Poll::Ready(Ok(len < self.state.bytes.capacity()))
    }
}

impl<W: AsyncWrite> AsyncWrite for BufWriter<W> {
    #[inline]
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>> {
        if !ready!(self.as_mut().poll_reserve(cx, buf.len()))? {
            return self.project().inner.poll_write(cx, buf);
        }
        self.project().state.bytes.extend_from_slice(buf);
        Poll::Ready(Ok(buf.len()))
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        if self.inner.is_write_vectored() {
            if !ready!(self.as_mut().poll_reserve(cx, total_len(bufs)))? {
                return self.project().inner.poll_write_vectored(cx, bufs);
            }
        } else if let Some(first) = bufs.iter().find(|buf| !buf.is_empty())
            && !ready!(self.as_mut().poll_reserve(cx, first.len()))?
        {
            return self.project().inner.poll_write(cx, first);
        }

        let state = self.project().state;
        let previous_len = state.bytes.len();
        for buf in bufs {
            if buf.len() > state.spare_capacity() {
                break;
            }
            state.bytes.extend_from_slice(buf);
        }
        Poll::Ready(Ok(state.bytes.len() - previous_len))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.as_mut().poll_drain(cx))?;
        self.project().inner.poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.as_mut().poll_drain(cx))?;
        self.project().inner.poll_shutdown(cx)
    }
}

/// A seek first writes the buffered bytes.
impl<W: AsyncWrite + AsyncSeek> AsyncSeek for BufWriter<W> {
    fn start_seek(self: Pin<&mut Self>, position: SeekFrom) -> io::Result<()> {
        self.project().state.seek = Seek(Some(position));
        Ok(())
    }

    fn poll_complete(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<u64>> {
        if self.state.seek.0.is_some()
            && let Err(error) = ready!(self.as_mut().poll_drain(cx))
        {
            self.project().state.seek = Seek(None);
            return Poll::Ready(Err(error));
        }
        let this = self.project();
        this.state.seek.poll(this.inner, cx)
    }
}

impl<W: AsyncWrite + AsyncRead> AsyncRead for BufWriter<W> {
    forward!(AsyncRead, |this| this.project().inner);
}

impl<W: AsyncWrite + AsyncBufRead> AsyncBufRead for BufWriter<W> {
    forward!(AsyncBufRead, |this| this.project().inner);
}

impl<W: fmt::Debug> fmt::Debug for BufWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let WriteState { bytes, written, .. } = &self.state;
        f.debug_struct("BufWriter")
            .field("writer", &self.inner)
            .field(
                "buffer",
                &format_args!("{}/{}", bytes.len(), bytes.capacity()),
            )
            .field("written", written)
            .finish()
    }
}
