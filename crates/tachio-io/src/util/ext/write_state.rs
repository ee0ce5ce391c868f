//! The states of the futures that `AsyncWriteExt`'s methods return.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Buf;

use super::OperationState;
use crate::AsyncWrite;
use crate::util::poll::{poll_write_nonzero, poll_write_remaining, write_zero_error};

/// The maximum number of chunks of a [`Buf`] in one vectored write.
const MAX_CHUNKS: usize = 64;

#[derive(Debug)]
pub struct Write<'a>(pub(super) &'a [u8]);

impl<W: AsyncWrite + ?Sized> OperationState<W> for Write<'_> {
    type Output = usize;

    #[inline]
    fn poll(&mut self, writer: Pin<&mut W>, cx: &mut Context<'_>) -> Poll<io::Result<usize>> {
        writer.poll_write(cx, self.0)
    }
}

#[derive(Debug)]
pub struct WriteVectored<'a, 'b>(pub(super) &'a [IoSlice<'b>]);

impl<W: AsyncWrite + ?Sized> OperationState<W> for WriteVectored<'_, '_> {
    type Output = usize;

    #[inline]
    fn poll(&mut self, writer: Pin<&mut W>, cx: &mut Context<'_>) -> Poll<io::Result<usize>> {
        writer.poll_write_vectored(cx, self.0)
    }
}

#[derive(Debug)]
pub struct WriteBuf<'a, B>(pub(super) &'a mut B);

impl<W: AsyncWrite, B: Buf> OperationState<W> for WriteBuf<'_, B> {
    type Output = usize;

    fn poll(&mut self, writer: Pin<&mut W>, cx: &mut Context<'_>) -> Poll<io::Result<usize>> {
        if !self.0.has_remaining() {
            return Poll::Ready(Ok(0));
        }
        let count = if writer.is_write_vectored() {
            let mut chunks = [IoSlice::new(&[]); MAX_CHUNKS];
            let chunk_count = self.0.chunks_vectored(&mut chunks);
            ready!(writer.poll_write_vectored(cx, &chunks[..chunk_count]))?
        } else {
            ready!(writer.poll_write(cx, self.0.chunk()))?
        };
        self.0.advance(count);
        Poll::Ready(Ok(count))
    }
}

#[derive(Debug)]
pub struct WriteAllBuf<'a, B>(pub(super) WriteBuf<'a, B>);

impl<W: AsyncWrite, B: Buf> OperationState<W> for WriteAllBuf<'_, B> {
    type Output = ();

    fn poll(&mut self, mut writer: Pin<&mut W>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let Self(write) = self;
        while write.0.has_remaining() {
            ready!(poll_write_nonzero(cx, write_zero_error, |cx| write.poll(writer.as_mut(), cx)))?;
        }
        Poll::Ready(Ok(()))
    }
}

#[derive(Debug)]
pub struct WriteAll<'a> {
    pub(super) src: &'a [u8],
    pub(super) written: usize,
}

impl<W: AsyncWrite + ?Sized> OperationState<W> for WriteAll<'_> {
    type Output = ();

    #[inline]
    fn poll(&mut self, writer: Pin<&mut W>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        poll_write_remaining(writer, cx, self.src, &mut self.written, write_zero_error)
    }
}

#[derive(Debug)]
pub struct Flush;

impl<W: AsyncWrite + ?Sized> OperationState<W> for Flush {
    type Output = ();

    #[inline]
    fn poll(&mut self, writer: Pin<&mut W>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        writer.poll_flush(cx)
    }
}

#[derive(Debug)]
pub struct Shutdown;

impl<W: AsyncWrite + ?Sized> OperationState<W> for Shutdown {
    type Output = ();

    #[inline]
    fn poll(&mut self, writer: Pin<&mut W>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        writer.poll_shutdown(cx)
    }
}
