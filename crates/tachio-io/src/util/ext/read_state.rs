//! The states of the futures that `AsyncReadExt`'s methods return.

use std::borrow::BorrowMut;
use std::io;
use std::mem::{self, MaybeUninit};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::BufMut;

use super::{OperationState, append_utf8, invalid_utf8_error};
use crate::read_buf::partial::Appender;
use crate::util::poll::{poll_read_count, retry_interrupted};
use crate::{AsyncRead, ReadBuf, fill_buf_mut};

/// The minimum size of the buffer that `read_to_end` passes to a reader.
const MIN_READ_SIZE: usize = 32;

#[derive(Debug)]
pub struct Read<'a>(pub(super) &'a mut [u8]);

impl<R: AsyncRead + ?Sized> OperationState<R> for Read<'_> {
    type Output = usize;

    #[inline]
    fn poll(&mut self, reader: Pin<&mut R>, cx: &mut Context<'_>) -> Poll<io::Result<usize>> {
        poll_read_count(reader, cx, &mut ReadBuf::new(self.0))
    }
}

#[derive(Debug)]
pub struct ReadInto<'a, B: ?Sized>(pub(super) &'a mut B);

impl<R: AsyncRead + ?Sized, B: BufMut + ?Sized> OperationState<R> for ReadInto<'_, B> {
    type Output = usize;

    #[inline]
    fn poll(&mut self, reader: Pin<&mut R>, cx: &mut Context<'_>) -> Poll<io::Result<usize>> {
        if !self.0.has_remaining_mut() {
            return Poll::Ready(Ok(0));
        }
        fill_buf_mut(self.0, |buf| poll_read_count(reader, cx, buf))
    }
}

#[derive(Debug)]
pub struct ReadExact<'a>(pub(super) ReadBuf<'a>);

impl<R: AsyncRead + ?Sized> OperationState<R> for ReadExact<'_> {
    type Output = usize;

    #[inline]
    fn poll(&mut self, reader: Pin<&mut R>, cx: &mut Context<'_>) -> Poll<io::Result<usize>> {
        let eof_error = || io::Error::new(io::ErrorKind::UnexpectedEof, "early eof");
        ready!(poll_read_remaining(reader, cx, &mut self.0, eof_error))?;
        Poll::Ready(Ok(self.0.capacity()))
    }
}

/// Reads until `buf` is full, and returns `eof_error()` if EOF comes first.
#[inline]
pub(super) fn poll_read_remaining<R: AsyncRead + ?Sized>(
    mut reader: Pin<&mut R>,
    cx: &mut Context<'_>,
    buf: &mut ReadBuf<'_>,
    eof_error: impl FnOnce() -> io::Error,
) -> Poll<io::Result<()>> {
    while buf.remaining() > 0 {
        if ready!(retry_interrupted(cx, |cx| poll_read_count(
            reader.as_mut(),
            cx,
            buf
        )))? == 0
        {
            return Poll::Ready(Err(eof_error()));
        }
    }
    Poll::Ready(Ok(()))
}

#[derive(Debug)]
pub struct ReadToEnd<V> {
    output: Appender<V>,
    initial_len: usize,
    initial_capacity: usize,
}

impl<V: BorrowMut<Vec<u8>>> ReadToEnd<V> {
    #[inline]
    pub(super) fn new(vec: V) -> Self {
        Self {
            initial_len: vec.borrow().len(),
            initial_capacity: vec.borrow().capacity(),
            output: Appender::new(vec),
        }
    }

    fn poll_read_more<R: AsyncRead + ?Sized>(
        &mut self,
        reader: Pin<&mut R>,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<usize>> {
        let vec = self.output.vec();
        if vec.capacity() - vec.len() < MIN_READ_SIZE {
            if vec.capacity() == self.initial_capacity && vec.capacity() >= MIN_READ_SIZE {
                // The caller may have reserved the exact size, so check for EOF before growing.
                let mut probe = [MaybeUninit::uninit(); MIN_READ_SIZE];
                let mut probe = ReadBuf::uninit(&mut probe);
                let result = poll_read_count(reader, cx, &mut probe);
                self.output.vec_mut().extend_from_slice(probe.filled());
                return result;
            }
            self.output.vec_mut().reserve(MIN_READ_SIZE);
        }
        self.output.fill(|buf| poll_read_count(reader, cx, buf))
    }
}

impl<R: AsyncRead + ?Sized, V: BorrowMut<Vec<u8>>> OperationState<R> for ReadToEnd<V> {
    type Output = usize;

    fn poll(&mut self, mut reader: Pin<&mut R>, cx: &mut Context<'_>) -> Poll<io::Result<usize>> {
        while ready!(retry_interrupted(cx, |cx| self.poll_read_more(reader.as_mut(), cx)))? > 0 {}
        Poll::Ready(Ok(self.output.vec().len() - self.initial_len))
    }
}

#[derive(Debug)]
pub struct ReadToString<'a> {
    text: &'a mut String,
    new_bytes: ReadToEnd<Vec<u8>>,
}

impl<'a> ReadToString<'a> {
    pub(super) fn new(text: &'a mut String) -> Self {
        // If `text` is empty, read into its allocation, which `finish` returns to it without a copy.
        let storage = if text.is_empty() {
            mem::take(text).into_bytes()
        } else {
            Vec::new()
        };
        let new_bytes = ReadToEnd::new(storage);
        Self { text, new_bytes }
    }

    fn finish(&mut self) -> io::Result<usize> {
        let bytes = mem::take(self.new_bytes.output.vec_mut());
        if !self.text.is_empty() {
            return append_utf8(self.text, &bytes);
        }
        *self.text =
            String::from_utf8(bytes).map_err(|error| invalid_utf8_error("", error.as_bytes()))?;
        Ok(self.text.len())
    }
}

impl<R: AsyncRead + ?Sized> OperationState<R> for ReadToString<'_> {
    type Output = usize;

    fn poll(&mut self, reader: Pin<&mut R>, cx: &mut Context<'_>) -> Poll<io::Result<usize>> {
        ready!(self.new_bytes.poll(reader, cx))?;
        Poll::Ready(self.finish())
    }
}
