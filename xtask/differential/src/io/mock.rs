//! A stream whose input, write capacity and errors the steps of a case supply.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use crate::harness::{Payload, record};

#[derive(Clone, Default)]
pub(super) struct MockStream(Rc<RefCell<State>>);

#[derive(Default)]
pub(super) struct State {
    /// What the next reads return. An empty chunk is the end of the stream, and is never removed.
    pub(super) input: VecDeque<Result<Vec<u8>, ErrorKind>>,
    /// The number of bytes that writes accept before they suspend.
    pub(super) write_capacity: usize,
    /// The error of the next write, flush or shutdown.
    pub(super) write_error: Option<ErrorKind>,
    waker: Option<Waker>,
}

impl MockStream {
    /// Changes the state, and wakes the last future that suspended on this stream.
    pub(super) fn update(&self, change: impl FnOnce(&mut State)) -> Option<()> {
        change(&mut self.0.borrow_mut());
        self.0.borrow_mut().waker.take().map(Waker::wake)
    }

    fn poll_writable(&self, context: &Context<'_>) -> Poll<io::Result<()>> {
        let mut state = self.0.borrow_mut();
        if let Some(kind) = state.write_error.take() {
            return Poll::Ready(Err(kind.into()));
        }
        if state.write_capacity == 0 {
            state.waker = Some(context.waker().clone());
            return Poll::Pending;
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncRead for MockStream {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let mut state = self.0.borrow_mut();
        let Some(chunk) = state.input.pop_front() else {
            state.waker = Some(context.waker().clone());
            return Poll::Pending;
        };
        let chunk = chunk?;
        let (taken, rest) = chunk.split_at(chunk.len().min(buffer.remaining()));
        buffer.put_slice(taken);
        if chunk.is_empty() || !rest.is_empty() {
            state.input.push_front(Ok(rest.to_vec()));
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for MockStream {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        ready!(self.poll_writable(context))?;
        let mut state = self.0.borrow_mut();
        let length = bytes.len().min(state.write_capacity);
        state.write_capacity -= length;
        record(("wrote", Payload::from_prefix(bytes, length)));
        Poll::Ready(Ok(length))
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_writable(context)
            .map_ok(|()| _ = record("flushed"))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_writable(context)
            .map_ok(|()| _ = record("shut down"))
    }
}
