//! Reading and writing integers and floats.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::OperationState;
use super::read_state::poll_read_remaining;
use crate::util::poll::{poll_write_remaining, write_zero_error};
use crate::{AsyncRead, AsyncWrite, ReadBuf};

/// The byte orders, as values of the `IS_BIG_ENDIAN` parameters.
pub(super) const BIG_ENDIAN: bool = true;
pub(super) const LITTLE_ENDIAN: bool = false;

/// A number with a fixed size in bytes.
pub trait Number: Copy {
    /// An array of that size.
    type Bytes: AsRef<[u8]> + AsMut<[u8]> + Copy + Default + std::fmt::Debug;

    /// Converts `bytes` to a number.
    fn decode(bytes: Self::Bytes, is_big_endian: bool) -> Self;

    /// Converts the number to bytes.
    fn encode(self, is_big_endian: bool) -> Self::Bytes;
}

macro_rules! impl_number {
    ($($type:ty)*) => {$(
        impl Number for $type {
            type Bytes = [u8; size_of::<$type>()];

            #[inline]
            fn decode(bytes: Self::Bytes, is_big_endian: bool) -> Self {
                if is_big_endian { Self::from_be_bytes(bytes) } else { Self::from_le_bytes(bytes) }
            }

            #[inline]
            fn encode(self, is_big_endian: bool) -> Self::Bytes {
                if is_big_endian { self.to_be_bytes() } else { self.to_le_bytes() }
            }
        }
    )*};
}

impl_number!(u8 i8 u16 i16 u32 i32 u64 i64 u128 i128 f32 f64);

#[derive(Debug, Default)]
pub struct ReadNumber<N: Number, const IS_BIG_ENDIAN: bool> {
    bytes: N::Bytes,
    filled: usize,
}

impl<R: AsyncRead + ?Sized, N: Number, const IS_BIG_ENDIAN: bool> OperationState<R>
    for ReadNumber<N, IS_BIG_ENDIAN>
{
    type Output = N;

    #[inline]
    fn poll(&mut self, reader: Pin<&mut R>, cx: &mut Context<'_>) -> Poll<io::Result<N>> {
        let mut buf = ReadBuf::new(self.bytes.as_mut());
        buf.set_filled(self.filled);
        let eof_error = || io::ErrorKind::UnexpectedEof.into();
        let result = poll_read_remaining(reader, cx, &mut buf, eof_error);
        self.filled = buf.filled().len();
        ready!(result)?;
        Poll::Ready(Ok(N::decode(self.bytes, IS_BIG_ENDIAN)))
    }
}

#[derive(Debug)]
pub struct WriteNumber<N: Number> {
    bytes: N::Bytes,
    written: usize,
}

impl<N: Number> WriteNumber<N> {
    #[inline]
    pub(super) fn new(number: N, is_big_endian: bool) -> Self {
        let bytes = number.encode(is_big_endian);
        Self { bytes, written: 0 }
    }
}

impl<W: AsyncWrite + ?Sized, N: Number> OperationState<W> for WriteNumber<N> {
    type Output = ();

    #[inline]
    fn poll(&mut self, writer: Pin<&mut W>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        poll_write_remaining(
            writer,
            cx,
            self.bytes.as_ref(),
            &mut self.written,
            write_zero_error,
        )
    }
}
