//! A reader and a writer as one stream.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use crate::{AsyncBufRead, AsyncRead, AsyncWrite, ReadBuf};

/// Creates one stream that reads from `reader` and writes to `writer`. It is the inverse of
/// [`split`](super::split()).
///
/// # Examples
///
/// ```
/// use tachio::io::{self, AsyncReadExt, AsyncWriteExt};
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> io::Result<()> {
/// let mut stream = io::join(io::repeat(7), Vec::new());
/// let byte = stream.read_u8().await?;
/// stream.write_u8(byte + 1).await?;
/// assert_eq!(stream.writer(), &[8]);
/// # Ok(())
/// # }
/// ```
pub fn join<R: AsyncRead, W: AsyncWrite>(reader: R, writer: W) -> Join<R, W> {
    Join { reader, writer }
}

pin_project! {
    /// A reader and a writer as one stream, created by [`join`](join()).
    ///
    /// # Examples
    ///
    /// ```
    /// let stream = tachio::io::join(&b"input"[..], Vec::new());
    /// let (reader, writer) = stream.into_inner();
    /// assert_eq!((reader.len(), writer.len()), (5, 0));
    /// ```
    #[derive(Debug)]
    pub struct Join<R, W> {
        #[pin]
        reader: R,
        #[pin]
        writer: W,
    }
}

impl<R: AsyncRead, W: AsyncWrite> Join<R, W> {
    /// Returns the reader and the writer.
    pub fn into_inner(self) -> (R, W) {
        (self.reader, self.writer)
    }

    /// Returns a shared reference to the reader.
    pub fn reader(&self) -> &R {
        &self.reader
    }

    /// Returns a shared reference to the writer.
    pub fn writer(&self) -> &W {
        &self.writer
    }

    /// Returns a mutable reference to the reader.
    pub fn reader_mut(&mut self) -> &mut R {
        &mut self.reader
    }

    /// Returns a mutable reference to the writer.
    pub fn writer_mut(&mut self) -> &mut W {
        &mut self.writer
    }

    /// Returns a pinned mutable reference to the reader.
    pub fn reader_pin_mut(self: Pin<&mut Self>) -> Pin<&mut R> {
        self.project().reader
    }

    /// Returns a pinned mutable reference to the writer.
    pub fn writer_pin_mut(self: Pin<&mut Self>) -> Pin<&mut W> {
        self.project().writer
    }
}

impl<R: AsyncRead, W> AsyncRead for Join<R, W> {
    forward!(AsyncRead, |this| this.project().reader);
}

impl<R: AsyncBufRead, W> AsyncBufRead for Join<R, W> {
    forward!(AsyncBufRead, |this| this.project().reader);
}

impl<R, W: AsyncWrite> AsyncWrite for Join<R, W> {
    forward!(AsyncWrite, |this| this.project().writer, |this| this.writer);
}
