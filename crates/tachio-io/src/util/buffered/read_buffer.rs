//! The buffer behind `BufReader` and `copy`.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use crate::util::poll::poll_read_count;
use crate::{AsyncRead, ReadBuf};

/// Bytes that have been read but not yet consumed: `storage[start..end]`.
pub(in crate::util) struct ReadBuffer {
    storage: Box<[u8]>,
    start: usize,
    end: usize,
}

impl ReadBuffer {
    pub(in crate::util) fn new(capacity: usize) -> Self {
        Self {
            storage: vec![0; capacity].into(),
            start: 0,
            end: 0,
        }
    }

    #[inline]
    pub(in crate::util) fn capacity(&self) -> usize {
        self.storage.len()
    }

    #[inline]
    pub(in crate::util) fn bytes(&self) -> &[u8] {
        &self.storage[self.start..self.end]
    }

    #[inline]
    pub(in crate::util) fn is_empty(&self) -> bool {
        self.start == self.end
    }

    #[inline]
    pub(in crate::util) fn consume(&mut self, count: usize) {
        self.start += count.min(self.end - self.start);
    }

    #[inline]
    pub(in crate::util) fn clear(&mut self) {
        (self.start, self.end) = (0, 0);
    }

    #[inline]
    pub(in crate::util) fn has_spare_capacity(&self) -> bool {
        self.end < self.storage.len()
    }

    /// Reads once into `storage[end..]`, and returns the number of bytes added.
    #[inline]
    pub(in crate::util) fn poll_append<R: AsyncRead + ?Sized>(
        &mut self,
        reader: Pin<&mut R>,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<usize>> {
        let mut spare = ReadBuf::new(&mut self.storage[self.end..]);
        let count = ready!(poll_read_count(reader, cx, &mut spare))?;
        self.end += count;
        Poll::Ready(Ok(count))
    }

    /// Returns the bytes, and reads first if there are none. An empty slice means EOF.
    #[inline]
    pub(in crate::util) fn poll_fill<R: AsyncRead + ?Sized>(
        &mut self,
        reader: Pin<&mut R>,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<&[u8]>> {
        if self.is_empty() {
            self.clear();
            ready!(self.poll_append(reader, cx))?;
        }
        Poll::Ready(Ok(self.bytes()))
    }
}
