//! The I/O traits for the standard library's in-memory types, which are always ready.

use std::io::{self, BufRead, Cursor, IoSlice, Seek, SeekFrom, Write};
use std::pin::Pin;
use std::task::{Context, Poll};

use crate::{AsyncBufRead, AsyncRead, AsyncSeek, AsyncWrite, ReadBuf};

macro_rules! impl_readers {
    ($([$($generics:tt)*] $reader:ty),*) => {$(
        impl<$($generics)*> AsyncRead for $reader {
            #[inline]
            fn poll_read(
                mut self: Pin<&mut Self>,
                _: &mut Context<'_>,
                buf: &mut ReadBuf<'_>,
            ) -> Poll<io::Result<()>> {
                let count = buf.put_prefix(BufRead::fill_buf(&mut *self)?);
                BufRead::consume(&mut *self, count);
                Poll::Ready(Ok(()))
            }
        }

        impl<$($generics)*> AsyncBufRead for $reader {
            #[inline]
            fn poll_fill_buf(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<&[u8]>> {
                Poll::Ready(BufRead::fill_buf(self.get_mut()))
            }

            #[inline]
            fn consume(self: Pin<&mut Self>, amt: usize) {
                BufRead::consume(self.get_mut(), amt);
            }
        }
    )*};
}

impl_readers!([] &[u8], [T: AsRef<[u8]> + Unpin] Cursor<T>);

macro_rules! impl_writers {
    ($($writer:ty),*) => {$(
        impl AsyncWrite for $writer {
            #[inline]
            fn poll_write(
                self: Pin<&mut Self>,
                _: &mut Context<'_>,
                buf: &[u8],
            ) -> Poll<io::Result<usize>> {
                Poll::Ready(self.get_mut().write(buf))
            }

            fn poll_write_vectored(
                self: Pin<&mut Self>,
                _: &mut Context<'_>,
                bufs: &[IoSlice<'_>],
            ) -> Poll<io::Result<usize>> {
                Poll::Ready(self.get_mut().write_vectored(bufs))
            }

            fn is_write_vectored(&self) -> bool {
                true
            }

            fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
                Poll::Ready(Ok(()))
            }

            fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
                Poll::Ready(Ok(()))
            }
        }
    )*};
}

impl_writers!(
    Vec<u8>,
    Cursor<Vec<u8>>,
    Cursor<&mut Vec<u8>>,
    Cursor<&mut [u8]>,
    Cursor<Box<[u8]>>
);

impl<T: AsRef<[u8]> + Unpin> AsyncSeek for Cursor<T> {
    fn start_seek(self: Pin<&mut Self>, position: SeekFrom) -> io::Result<()> {
        self.get_mut().seek(position).map(drop)
    }

    fn poll_complete(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<u64>> {
        Poll::Ready(Ok(self.position()))
    }
}
