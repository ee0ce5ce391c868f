//! A stream that is buffered in both directions.

use std::io::{self, IoSlice, SeekFrom};
use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;

use super::{BufReader, BufWriter};
use crate::{AsyncBufRead, AsyncRead, AsyncSeek, AsyncWrite, ReadBuf};

pin_project! {
    /// Adds a read buffer and a write buffer to a stream: a [`BufReader`] around a [`BufWriter`].
    ///
    /// A read does not flush, so flush a request before waiting for its reply. Dropping the stream
    /// discards the bytes in both buffers.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::{self, AsyncReadExt, AsyncWriteExt, BufStream};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> io::Result<()> {
    /// let (client, mut server) = io::duplex(64);
    /// let mut client = BufStream::new(client);
    /// client.write_u16(7).await?;
    /// client.flush().await?;
    /// assert_eq!(server.read_u16().await?, 7);
    /// # Ok(())
    /// # }
    /// ```
    #[derive(Debug)]
    pub struct BufStream<RW> {
        #[pin]
        inner: BufReader<BufWriter<RW>>,
    }
}

impl<RW: AsyncRead + AsyncWrite> BufStream<RW> {
    /// Wraps `stream` with a buffer of 8 KiB for each direction.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::{AsyncWriteExt, BufStream};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut stream = BufStream::new(std::io::Cursor::new(Vec::new()));
    /// stream.write_all(b"abc").await?;
    /// assert_eq!(stream.get_ref().position(), 0);
    /// # Ok(())
    /// # }
    /// ```
    pub fn new(stream: RW) -> BufStream<RW> {
        BufReader::new(BufWriter::new(stream)).into()
    }

    /// Wraps `stream` with a read buffer of `reader_capacity` bytes and a write buffer of
    /// `writer_capacity` bytes.
    ///
    /// # Panics
    ///
    /// If `reader_capacity` is zero.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::{AsyncBufReadExt, BufStream};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut stream = BufStream::with_capacity(2, 64, std::io::Cursor::new(b"abc".to_vec()));
    /// assert_eq!(stream.fill_buf().await?, b"ab");
    /// # Ok(())
    /// # }
    /// ```
    #[track_caller]
    pub fn with_capacity(
        reader_capacity: usize,
        writer_capacity: usize,
        stream: RW,
    ) -> BufStream<RW> {
        let writer = BufWriter::with_capacity(writer_capacity, stream);
        BufReader::with_capacity(reader_capacity, writer).into()
    }

    /// Returns a shared reference to the inner stream.
    pub fn get_ref(&self) -> &RW {
        self.inner.get_ref().get_ref()
    }

    /// Returns a mutable reference to the inner stream. Using it bypasses both buffers.
    pub fn get_mut(&mut self) -> &mut RW {
        self.inner.get_mut().get_mut()
    }

    /// Returns a pinned mutable reference to the inner stream. Using it bypasses both buffers.
    pub fn get_pin_mut(self: Pin<&mut Self>) -> Pin<&mut RW> {
        self.project().inner.get_pin_mut().get_pin_mut()
    }

    /// Returns the inner stream, and discards the bytes in both buffers.
    pub fn into_inner(self) -> RW {
        self.inner.into_inner().into_inner()
    }
}

impl<RW> From<BufReader<BufWriter<RW>>> for BufStream<RW> {
    fn from(inner: BufReader<BufWriter<RW>>) -> Self {
        Self { inner }
    }
}

impl<RW> From<BufWriter<BufReader<RW>>> for BufStream<RW> {
    fn from(outer: BufWriter<BufReader<RW>>) -> Self {
        let BufReader { inner, state } = outer.inner;
        let inner = BufWriter {
            inner,
            state: outer.state,
        };
        BufReader { inner, state }.into()
    }
}

impl<RW: AsyncRead + AsyncWrite> AsyncRead for BufStream<RW> {
    forward!(AsyncRead, |this| this.project().inner);
}

impl<RW: AsyncRead + AsyncWrite> AsyncBufRead for BufStream<RW> {
    forward!(AsyncBufRead, |this| this.project().inner);
}

impl<RW: AsyncRead + AsyncWrite> AsyncWrite for BufStream<RW> {
    forward!(AsyncWrite, |this| this.project().inner, |this| this.inner);
}

/// A seek drains the write buffer and discards the read buffer.
impl<RW: AsyncRead + AsyncWrite + AsyncSeek> AsyncSeek for BufStream<RW> {
    forward!(AsyncSeek, |this| this.project().inner);
}
