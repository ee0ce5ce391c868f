//! Readers and writers whose results a test controls.

use std::collections::VecDeque;
use std::io::ErrorKind;
use std::iter::Cycle;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::vec;

use tachio::io::{self, AsyncRead, AsyncWrite, ReadBuf};

/// Limits each transfer to the next of `limits`. For a limit of zero, it wakes and returns `Pending`.
pub(crate) struct PartialIo<T> {
    pub(crate) inner: T,
    limits: Cycle<vec::IntoIter<usize>>,
}

impl<T> PartialIo<T> {
    pub(crate) fn new(inner: T, limits: &[usize]) -> Self {
        let limits = [limits, &[1]].concat().into_iter().cycle();
        Self { inner, limits }
    }

    fn poll_next_limit(&mut self, cx: &mut Context<'_>) -> Poll<usize> {
        match self.limits.next() {
            Some(limit @ 1..) => Poll::Ready(limit),
            _ => {
                cx.waker().wake_by_ref();
                Poll::Pending
            }
        }
    }
}

pub(crate) type PollResult<T> = Poll<io::Result<T>>;

impl AsyncRead for PartialIo<&[u8]> {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context, buf: &mut ReadBuf) -> PollResult<()> {
        let count = ready!(self.poll_next_limit(cx))
            .min(buf.remaining())
            .min(self.inner.len());
        buf.put_slice(self.inner.split_off(..count).unwrap());
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for PartialIo<Vec<u8>> {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context, buf: &[u8]) -> PollResult<usize> {
        let count = ready!(self.poll_next_limit(cx)).min(buf.len());
        self.inner.extend_from_slice(&buf[..count]);
        Poll::Ready(Ok(count))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context) -> PollResult<()> {
        self.poll_next_limit(cx).map(|_| Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context) -> PollResult<()> {
        self.poll_flush(cx)
    }
}

/// Returns the scripted result for each call, and `Pending`, with no wake, after the last.
#[derive(Default)]
pub(crate) struct ScriptedIo {
    /// The byte count or the error of each read or write.
    script: VecDeque<Poll<Result<usize, ErrorKind>>>,
    /// The length of the buffer of each call.
    pub(crate) buffer_lengths: Vec<usize>,
}

impl ScriptedIo {
    pub(crate) fn new<const N: usize>(script: [Poll<Result<usize, ErrorKind>>; N]) -> Self {
        Self {
            script: script.into(),
            buffer_lengths: Vec::new(),
        }
    }

    fn poll_next_result(&mut self, buffer_len: usize) -> PollResult<usize> {
        self.buffer_lengths.push(buffer_len);
        self.script
            .pop_front()
            .unwrap_or(Poll::Pending)
            .map_err(io::Error::from)
    }
}

impl AsyncRead for ScriptedIo {
    fn poll_read(mut self: Pin<&mut Self>, _: &mut Context, buf: &mut ReadBuf) -> PollResult<()> {
        self.poll_next_result(buf.remaining())
            .map_ok(|count| buf.put_slice(&vec![0; count]))
    }
}

impl AsyncWrite for ScriptedIo {
    fn poll_write(mut self: Pin<&mut Self>, _: &mut Context, buf: &[u8]) -> PollResult<usize> {
        self.poll_next_result(buf.len())
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> PollResult<()> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> PollResult<()> {
        Poll::Ready(Ok(()))
    }
}

/// Is always ready and spends no budget: it transfers one byte, or fails with the given error.
#[derive(Clone, Copy)]
pub(crate) struct AlwaysReady(pub(crate) Option<ErrorKind>);

impl AlwaysReady {
    fn get_result(self) -> PollResult<usize> {
        Poll::Ready(self.0.map_or(Ok(1), |kind| Err(kind.into())))
    }
}

impl AsyncRead for AlwaysReady {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context, buf: &mut ReadBuf) -> PollResult<()> {
        self.get_result().map_ok(|_| buf.put_slice(&[0]))
    }
}

impl AsyncWrite for AlwaysReady {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context, _: &[u8]) -> PollResult<usize> {
        self.get_result()
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> PollResult<()> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> PollResult<()> {
        Poll::Ready(Ok(()))
    }
}
