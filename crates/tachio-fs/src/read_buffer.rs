//! Bytes that a job has read and no caller has consumed yet.

use tachio_io::ReadBuf;

#[derive(Debug, Default)]
pub(crate) struct ReadBuffer {
    bytes: Vec<u8>,
    consumed_count: usize,
}

impl ReadBuffer {
    pub(crate) fn unread_count(&self) -> usize {
        self.bytes.len() - self.consumed_count
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.unread_count() == 0
    }

    /// Discards the unread bytes, and returns the empty vector for the next read to fill.
    pub(crate) fn reset(&mut self) -> &mut Vec<u8> {
        self.bytes.clear();
        self.consumed_count = 0;
        &mut self.bytes
    }

    /// Moves as many bytes as fit into `buf`.
    pub(crate) fn consume_into(&mut self, buf: &mut ReadBuf<'_>) {
        let count = self.unread_count().min(buf.remaining());
        buf.put_slice(&self.bytes[self.consumed_count..][..count]);
        self.consumed_count += count;
    }
}
