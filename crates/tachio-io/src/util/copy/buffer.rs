//! Where a copy keeps the bytes that it has read but not yet written.

use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tachio_coop::RestoreOnPending;

use crate::util::buffered::ReadBuffer;
use crate::util::poll::{retry_interrupted, write_zero_error};
use crate::{AsyncBufRead, AsyncRead};

/// The buffer for the bytes of a reader `R`.
pub(super) trait CopyBuffer<R: ?Sized> {
    /// Returns the unwritten bytes, and reads first if there are none. An empty slice means EOF.
    /// Marks `budget` as spent if the reader was polled and was ready.
    fn poll_fill<'a>(
        &'a mut self,
        reader: &'a mut R,
        cx: &mut Context<'_>,
        budget: &RestoreOnPending,
    ) -> Poll<io::Result<&'a [u8]>>;

    /// Tries one read behind the unwritten bytes, if there are some and the buffer has spare capacity.
    /// Returns whether a read completed.
    fn read_ahead(&mut self, reader: &mut R, cx: &mut Context<'_>) -> io::Result<bool>;

    /// Discards the first `count` unwritten bytes.
    fn consume(&mut self, reader: &mut R, count: usize);

    /// Returns the error for a writer that accepts no bytes.
    fn write_zero_error() -> io::Error;
}

/// A buffer that belongs to the copy.
pub(super) struct OwnedBuffer {
    buffer: ReadBuffer,
    /// Whether the reader has reported EOF. It is not polled again afterwards.
    is_eof: bool,
}

impl OwnedBuffer {
    pub(super) fn new(capacity: usize) -> Self {
        Self {
            buffer: ReadBuffer::new(capacity),
            is_eof: false,
        }
    }

    fn poll_append<R: AsyncRead + Unpin + ?Sized>(
        &mut self,
        reader: &mut R,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<()>> {
        let count = ready!(retry_interrupted(cx, |cx| {
            self.buffer.poll_append(Pin::new(&mut *reader), cx)
        }))?;
        self.is_eof = count == 0;
        Poll::Ready(Ok(()))
    }
}

impl<R: AsyncRead + Unpin + ?Sized> CopyBuffer<R> for OwnedBuffer {
    fn poll_fill<'a>(
        &'a mut self,
        reader: &'a mut R,
        cx: &mut Context<'_>,
        budget: &RestoreOnPending,
    ) -> Poll<io::Result<&'a [u8]>> {
        if self.buffer.is_empty() && !self.is_eof {
            self.buffer.clear();
            ready!(self.poll_append(reader, cx))?;
            budget.made_progress();
        }
        Poll::Ready(Ok(self.buffer.bytes()))
    }

    fn read_ahead(&mut self, reader: &mut R, cx: &mut Context<'_>) -> io::Result<bool> {
        let can_read = !self.is_eof && !self.buffer.is_empty() && self.buffer.has_spare_capacity();
        Ok(can_read && self.poll_append(reader, cx)?.is_ready())
    }

    fn consume(&mut self, _: &mut R, count: usize) {
        self.buffer.consume(count);
    }

    fn write_zero_error() -> io::Error {
        io::Error::new(ErrorKind::WriteZero, "write zero byte into writer")
    }
}

/// The buffer of an [`AsyncBufRead`], which cannot read until it is empty.
pub(super) struct ReaderBuffer;

impl<R: AsyncBufRead + Unpin + ?Sized> CopyBuffer<R> for ReaderBuffer {
    fn poll_fill<'a>(
        &'a mut self,
        reader: &'a mut R,
        cx: &mut Context<'_>,
        budget: &RestoreOnPending,
    ) -> Poll<io::Result<&'a [u8]>> {
        let bytes = ready!(Pin::new(reader).poll_fill_buf(cx))?;
        budget.made_progress();
        Poll::Ready(Ok(bytes))
    }

    fn read_ahead(&mut self, _: &mut R, _: &mut Context<'_>) -> io::Result<bool> {
        Ok(false)
    }

    fn consume(&mut self, reader: &mut R, count: usize) {
        Pin::new(reader).consume(count);
    }

    fn write_zero_error() -> io::Error {
        write_zero_error()
    }
}
