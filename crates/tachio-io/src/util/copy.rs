//! Copying from a reader to a writer until EOF.

mod buffer;
mod transfer;

use std::future::poll_fn;
use std::io;
use std::task::{Poll, ready};

use self::buffer::{OwnedBuffer, ReaderBuffer};
use self::transfer::{FinalOperation, Transfer};
use super::buffered::DEFAULT_CAPACITY;
use crate::{AsyncBufRead, AsyncRead, AsyncWrite};

/// Copies `reader` to `writer` until EOF, flushes `writer`, and returns the number of bytes copied.
///
/// It allocates a buffer of 8 KiB, and keeps reading into it while `writer` is full. It also flushes
/// whenever it has to wait for `reader`. It does not shut `writer` down.
///
/// # Errors
///
/// The first error of either stream, except `Interrupted`, which is retried. `WriteZero` if `writer`
/// accepts no bytes.
///
/// # Cancel safety
///
/// Not cancel safe: bytes that were read but not yet written are lost. [`copy_buf`] loses none.
///
/// # Examples
///
/// ```
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// let mut download: &[u8] = b"payload";
/// let mut saved = Vec::new();
/// assert_eq!(tachio::io::copy(&mut download, &mut saved).await?, 7);
/// assert_eq!(saved, b"payload");
/// # Ok(())
/// # }
/// ```
pub async fn copy<'a, R, W>(reader: &'a mut R, writer: &'a mut W) -> io::Result<u64>
where
    R: AsyncRead + Unpin + ?Sized,
    W: AsyncWrite + Unpin + ?Sized,
{
    let mut transfer = Transfer::new(OwnedBuffer::new(DEFAULT_CAPACITY), FinalOperation::Flush);
    poll_fn(|cx| transfer.poll(cx, reader, writer)).await
}

/// Like [`copy`](copy()), but writes directly from the buffer of `reader`, and so allocates nothing.
///
/// # Errors
///
/// As for [`copy`](copy()).
///
/// # Cancel safety
///
/// The bytes that were not written remain in `reader`. The number of bytes copied is lost.
///
/// # Examples
///
/// ```
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// let mut reader = tachio::io::BufReader::with_capacity(4, &b"payload"[..]);
/// let mut saved = Vec::new();
/// assert_eq!(tachio::io::copy_buf(&mut reader, &mut saved).await?, 7);
/// assert_eq!(saved, b"payload");
/// # Ok(())
/// # }
/// ```
pub async fn copy_buf<'a, R, W>(reader: &'a mut R, writer: &'a mut W) -> io::Result<u64>
where
    R: AsyncBufRead + Unpin + ?Sized,
    W: AsyncWrite + Unpin + ?Sized,
{
    let mut transfer = Transfer::new(ReaderBuffer, FinalOperation::Flush);
    poll_fn(|cx| transfer.poll(cx, reader, writer)).await
}

/// Copies from `a` to `b` and from `b` to `a` concurrently, as a proxy does, and returns the two byte
/// counts in that order.
///
/// When one stream reaches EOF, the other is shut down for writing, and the opposite direction
/// continues until it reaches EOF too. Each direction otherwise behaves like [`copy`](copy()).
///
/// # Errors
///
/// The first error in either direction, which ends both.
///
/// # Cancel safety
///
/// Not cancel safe: bytes that were read but not yet written are lost.
///
/// # Examples
///
/// ```
/// use tachio::io::{self, AsyncReadExt, AsyncWriteExt};
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> io::Result<()> {
/// let (mut client, mut front) = io::duplex(64);
/// let (mut back, mut server) = io::duplex(64);
/// let proxy = tachio::spawn(async move { io::copy_bidirectional(&mut front, &mut back).await });
///
/// client.write_u32(7).await?;
/// assert_eq!(server.read_u32().await?, 7);
/// drop((client, server));
/// assert_eq!(proxy.await??, (4, 0));
/// # Ok(())
/// # }
/// ```
pub async fn copy_bidirectional<A, B>(a: &mut A, b: &mut B) -> io::Result<(u64, u64)>
where
    A: AsyncRead + AsyncWrite + Unpin + ?Sized,
    B: AsyncRead + AsyncWrite + Unpin + ?Sized,
{
    copy_bidirectional_with_sizes(a, b, DEFAULT_CAPACITY, DEFAULT_CAPACITY).await
}

/// Like [`copy_bidirectional`], with the given buffer size for each direction instead of 8 KiB.
///
/// # Errors
///
/// The first error in either direction, which ends both.
///
/// # Panics
///
/// If `a_to_b_buf_size` or `b_to_a_buf_size` is zero.
///
/// # Cancel safety
///
/// Not cancel safe: bytes that were read but not yet written are lost.
///
/// # Examples
///
/// ```
/// use tachio::io;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// let mut client = io::join(&b"GET"[..], Vec::new());
/// let mut server = io::join(&b"200 OK"[..], Vec::new());
/// let counts = io::copy_bidirectional_with_sizes(&mut client, &mut server, 512, 65536).await?;
/// assert_eq!(counts, (3, 6));
/// # Ok(())
/// # }
/// ```
pub async fn copy_bidirectional_with_sizes<A, B>(
    a: &mut A,
    b: &mut B,
    a_to_b_buf_size: usize,
    b_to_a_buf_size: usize,
) -> io::Result<(u64, u64)>
where
    A: AsyncRead + AsyncWrite + Unpin + ?Sized,
    B: AsyncRead + AsyncWrite + Unpin + ?Sized,
{
    assert!(
        a_to_b_buf_size > 0,
        "`a_to_b_buf_size` must be greater than 0"
    );
    assert!(
        b_to_a_buf_size > 0,
        "`b_to_a_buf_size` must be greater than 0"
    );
    let mut a_to_b = Transfer::new(OwnedBuffer::new(a_to_b_buf_size), FinalOperation::Shutdown);
    let mut b_to_a = Transfer::new(OwnedBuffer::new(b_to_a_buf_size), FinalOperation::Shutdown);
    poll_fn(|cx| {
        let (a_to_b_count, b_to_a_count) = (a_to_b.poll(cx, a, b)?, b_to_a.poll(cx, b, a)?);
        Poll::Ready(Ok((ready!(a_to_b_count), ready!(b_to_a_count))))
    })
    .await
}
