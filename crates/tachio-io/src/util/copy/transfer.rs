//! The state machine for one direction of a copy.

use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tachio_coop::RestoreOnPending;

use super::buffer::CopyBuffer;
use crate::AsyncWrite;
use crate::util::poll::{LoopBudget, poll_write_nonzero};

/// The last operation of a transfer on its writer.
#[derive(Clone, Copy)]
pub(super) enum FinalOperation {
    Flush,
    Shutdown,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Copying,
    Flushing,
    ShuttingDown,
    Done,
}

/// One direction of a copy.
pub(super) struct Transfer<B> {
    buffer: B,
    final_operation: FinalOperation,
    stage: Stage,
    bytes_copied: u64,
    /// Whether bytes have been written since the last completed flush.
    needs_flush: bool,
}

impl<B> Transfer<B> {
    pub(super) fn new(buffer: B, final_operation: FinalOperation) -> Self {
        Self {
            buffer,
            final_operation,
            stage: Stage::Copying,
            bytes_copied: 0,
            needs_flush: false,
        }
    }

    /// Advances the transfer, and returns `bytes_copied` once it is done. A poll that copies or flushes
    /// spends a unit of budget, because the streams may spend none.
    pub(super) fn poll<R, W>(
        &mut self,
        cx: &mut Context<'_>,
        reader: &mut R,
        writer: &mut W,
    ) -> Poll<io::Result<u64>>
    where
        B: CopyBuffer<R>,
        R: ?Sized,
        W: AsyncWrite + Unpin + ?Sized,
    {
        let mut writer = Pin::new(writer);
        if let Stage::Copying | Stage::Flushing = self.stage {
            let budget = ready!(tachio_coop::poll_proceed(cx));
            let result = ready!(self.poll_copy_and_flush(cx, reader, writer.as_mut(), &budget));
            budget.made_progress();
            result?;
            self.stage = match self.final_operation {
                FinalOperation::Flush => Stage::Done,
                FinalOperation::Shutdown => Stage::ShuttingDown,
            };
        }
        if self.stage == Stage::ShuttingDown {
            ready!(writer.poll_shutdown(cx))?;
            self.stage = Stage::Done;
        }
        Poll::Ready(Ok(self.bytes_copied))
    }

    fn poll_copy_and_flush<R, W>(
        &mut self,
        cx: &mut Context<'_>,
        reader: &mut R,
        mut writer: Pin<&mut W>,
        budget: &RestoreOnPending,
    ) -> Poll<io::Result<()>>
    where
        B: CopyBuffer<R>,
        R: ?Sized,
        W: AsyncWrite + ?Sized,
    {
        // The writer may have been full at the last poll: add what has arrived to the next write.
        if self.buffer.read_ahead(reader, cx)? {
            budget.made_progress();
        }
        let mut loop_budget = LoopBudget::default();
        while self.stage == Stage::Copying {
            ready!(loop_budget.poll_continue(cx));
            let bytes = match self.buffer.poll_fill(reader, cx, budget) {
                Poll::Ready(Ok([])) => {
                    self.stage = Stage::Flushing;
                    break;
                }
                Poll::Ready(Err(error)) if error.kind() == ErrorKind::Interrupted => continue,
                Poll::Ready(result) => result?,
                Poll::Pending => {
                    // The reader's peer may be waiting for bytes that the writer still buffers.
                    if self.needs_flush {
                        ready!(writer.poll_flush(cx))?;
                        budget.made_progress();
                        self.needs_flush = false;
                    }
                    return Poll::Pending;
                }
            };
            let write = |cx: &mut Context<'_>| writer.as_mut().poll_write(cx, bytes);
            let Poll::Ready(count) = poll_write_nonzero(cx, B::write_zero_error, write)? else {
                // Poll the reader too, so that its failure ends the copy while the writer is full.
                self.buffer.read_ahead(reader, cx)?;
                return Poll::Pending;
            };
            debug_assert!(
                count <= bytes.len(),
                "writer returned length larger than input slice"
            );
            budget.made_progress();
            self.buffer.consume(reader, count);
            self.bytes_copied += count as u64;
            self.needs_flush = true;
        }
        writer.poll_flush(cx)
    }
}
