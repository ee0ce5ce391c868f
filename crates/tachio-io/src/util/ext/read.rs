//! The extension trait for readers.

use bytes::BufMut;

use super::Operation;
use super::number::{BIG_ENDIAN, LITTLE_ENDIAN, ReadNumber};
use super::read_state::{Read, ReadExact, ReadInto, ReadToEnd, ReadToString};
use crate::util::{Chain, Take};
use crate::{AsyncRead, ReadBuf};

/// Methods for every [`AsyncRead`]. Those that read return a future of an [`std::io::Result`].
///
/// Each method for a number makes at least one read, so use them on a
/// [`BufReader`](crate::util::BufReader) and not directly on a socket or file.
///
/// # Examples
///
/// ```
/// use tachio::io::AsyncReadExt;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// let mut wire: &[u8] = b"\x00\x02hi and more";
/// let mut message = vec![0; wire.read_u16().await?.into()];
/// wire.read_exact(&mut message).await?;
/// assert_eq!(message, b"hi");
/// # Ok(())
/// # }
/// ```
pub trait AsyncReadExt: AsyncRead {
    /// Creates a reader that reads `self` to EOF, and then reads `next`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut text = String::new();
    /// (&b"head"[..]).chain(&b"tail"[..]).read_to_string(&mut text).await?;
    /// assert_eq!(text, "headtail");
    /// # Ok(())
    /// # }
    /// ```
    fn chain<R>(self, next: R) -> Chain<Self, R>
    where
        Self: Sized,
        R: AsyncRead,
    {
        Chain::new(self, next)
    }

    /// Reads once into `buf`, and returns the number of bytes read, which may be less than `buf.len()`.
    /// Zero means EOF, unless `buf` is empty.
    ///
    /// # Errors
    ///
    /// Any error of the reader, including `Interrupted`.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: if it does not complete, nothing was read.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = b"abc";
    /// let mut buffer = [0; 8];
    /// let count = reader.read(&mut buffer).await?;
    /// assert_eq!(&buffer[..count], b"abc");
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read<'a>(&'a mut self, buf: &'a mut [u8]) -> Operation<'a, Self, Read<'a>>
    where
        Self: Unpin,
    {
        Operation::new(self, Read(buf))
    }

    /// Reads once, appends the bytes to `buf`, and returns their number. It does not zero the memory of
    /// `buf` first. Zero means EOF, unless `buf` is full and cannot grow.
    ///
    /// # Errors
    ///
    /// Any error of the reader, including `Interrupted`.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: if it does not complete, nothing was read.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = b"cd";
    /// let mut buffer = b"ab".to_vec();
    /// assert_eq!(reader.read_buf(&mut buffer).await?, 2);
    /// assert_eq!(buffer, b"abcd");
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_buf<'a, B>(&'a mut self, buf: &'a mut B) -> Operation<'a, Self, ReadInto<'a, B>>
    where
        Self: Unpin,
        B: BufMut + ?Sized,
    {
        Operation::new(self, ReadInto(buf))
    }

    /// Reads until `buf` is full, and returns `buf.len()`.
    ///
    /// # Errors
    ///
    /// `UnexpectedEof` if the stream ends first, or any error of the reader except `Interrupted`, which
    /// is retried. After an error, the number of bytes in `buf` is unknown.
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: an unknown number of bytes may have been read into `buf`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = b"RIFF..";
    /// let mut magic = [0; 4];
    /// reader.read_exact(&mut magic).await?;
    /// assert_eq!(&magic, b"RIFF");
    /// assert!(reader.read_exact(&mut magic).await.is_err());
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_exact<'a>(&'a mut self, buf: &'a mut [u8]) -> Operation<'a, Self, ReadExact<'a>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadExact(ReadBuf::new(buf)))
    }

    /// Reads a `u8`.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: if it does not complete, nothing was read.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0xc8];
    /// assert_eq!(reader.read_u8().await?, 200);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_u8(&mut self) -> Operation<'_, Self, ReadNumber<u8, BIG_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads an `i8`.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: if it does not complete, nothing was read.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0xfe];
    /// assert_eq!(reader.read_i8().await?, -2);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_i8(&mut self) -> Operation<'_, Self, ReadNumber<i8, BIG_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads a `u16` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 2 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0x01, 0x02];
    /// assert_eq!(reader.read_u16().await?, 258);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_u16(&mut self) -> Operation<'_, Self, ReadNumber<u16, BIG_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads an `i16` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 2 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0xff, 0xfe];
    /// assert_eq!(reader.read_i16().await?, -2);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_i16(&mut self) -> Operation<'_, Self, ReadNumber<i16, BIG_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads a `u32` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 4 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0x00, 0x00, 0x01, 0x02];
    /// assert_eq!(reader.read_u32().await?, 258);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_u32(&mut self) -> Operation<'_, Self, ReadNumber<u32, BIG_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads an `i32` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 4 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0xff, 0xff, 0xff, 0xfe];
    /// assert_eq!(reader.read_i32().await?, -2);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_i32(&mut self) -> Operation<'_, Self, ReadNumber<i32, BIG_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads a `u64` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 8 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x01, 0x02];
    /// assert_eq!(reader.read_u64().await?, 258);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_u64(&mut self) -> Operation<'_, Self, ReadNumber<u64, BIG_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads an `i64` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 8 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xfe];
    /// assert_eq!(reader.read_i64().await?, -2);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_i64(&mut self) -> Operation<'_, Self, ReadNumber<i64, BIG_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads a `u128` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 16 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &258_u128.to_be_bytes();
    /// assert_eq!(reader.read_u128().await?, 258);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_u128(&mut self) -> Operation<'_, Self, ReadNumber<u128, BIG_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads an `i128` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 16 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &i128::to_be_bytes(-2);
    /// assert_eq!(reader.read_i128().await?, -2);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_i128(&mut self) -> Operation<'_, Self, ReadNumber<i128, BIG_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads an `f32` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 4 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0x3f, 0xc0, 0x00, 0x00];
    /// assert_eq!(reader.read_f32().await?, 1.5);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_f32(&mut self) -> Operation<'_, Self, ReadNumber<f32, BIG_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads an `f64` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 8 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0x3f, 0xf8, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00];
    /// assert_eq!(reader.read_f64().await?, 1.5);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_f64(&mut self) -> Operation<'_, Self, ReadNumber<f64, BIG_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads a `u16` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 2 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0x02, 0x01];
    /// assert_eq!(reader.read_u16_le().await?, 258);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_u16_le(&mut self) -> Operation<'_, Self, ReadNumber<u16, LITTLE_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads an `i16` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 2 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0xfe, 0xff];
    /// assert_eq!(reader.read_i16_le().await?, -2);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_i16_le(&mut self) -> Operation<'_, Self, ReadNumber<i16, LITTLE_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads a `u32` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 4 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0x02, 0x01, 0x00, 0x00];
    /// assert_eq!(reader.read_u32_le().await?, 258);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_u32_le(&mut self) -> Operation<'_, Self, ReadNumber<u32, LITTLE_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads an `i32` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 4 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0xfe, 0xff, 0xff, 0xff];
    /// assert_eq!(reader.read_i32_le().await?, -2);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_i32_le(&mut self) -> Operation<'_, Self, ReadNumber<i32, LITTLE_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads a `u64` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 8 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0x02, 0x01, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00];
    /// assert_eq!(reader.read_u64_le().await?, 258);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_u64_le(&mut self) -> Operation<'_, Self, ReadNumber<u64, LITTLE_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads an `i64` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 8 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff];
    /// assert_eq!(reader.read_i64_le().await?, -2);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_i64_le(&mut self) -> Operation<'_, Self, ReadNumber<i64, LITTLE_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads a `u128` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 16 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &258_u128.to_le_bytes();
    /// assert_eq!(reader.read_u128_le().await?, 258);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_u128_le(&mut self) -> Operation<'_, Self, ReadNumber<u128, LITTLE_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads an `i128` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 16 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &i128::to_le_bytes(-2);
    /// assert_eq!(reader.read_i128_le().await?, -2);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_i128_le(&mut self) -> Operation<'_, Self, ReadNumber<i128, LITTLE_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads an `f32` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 4 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0x00, 0x00, 0xc0, 0x3f];
    /// assert_eq!(reader.read_f32_le().await?, 1.5);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_f32_le(&mut self) -> Operation<'_, Self, ReadNumber<f32, LITTLE_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads an `f64` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`read_exact`](Self::read_exact).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 8 bytes may have been read, and are lost.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = &[0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0xf8, 0x3f];
    /// assert_eq!(reader.read_f64_le().await?, 1.5);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn read_f64_le(&mut self) -> Operation<'_, Self, ReadNumber<f64, LITTLE_ENDIAN>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadNumber::default())
    }

    /// Reads until EOF, appends the bytes to `buf`, and returns their number.
    ///
    /// The size is not limited. For untrusted input, call [`take`](Self::take) first.
    ///
    /// # Errors
    ///
    /// Any error of the reader except `Interrupted`, which is retried. The bytes that were read before
    /// the error are in `buf`.
    ///
    /// # Cancel safety
    ///
    /// The bytes that were read before the cancellation are in `buf`, so another call can continue.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = b"body";
    /// let mut message = b"head ".to_vec();
    /// assert_eq!(reader.read_to_end(&mut message).await?, 4);
    /// assert_eq!(message, b"head body");
    /// # Ok(())
    /// # }
    /// ```
    fn read_to_end<'a>(
        &'a mut self,
        buf: &'a mut Vec<u8>,
    ) -> Operation<'a, Self, ReadToEnd<&'a mut Vec<u8>>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadToEnd::new(buf))
    }

    /// Reads until EOF, appends the text to `dst`, and returns the number of bytes.
    ///
    /// # Errors
    ///
    /// `InvalidData` if the bytes are not UTF-8, or any error of the reader except `Interrupted`. The
    /// contents of `dst` are then unchanged.
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: the bytes that were read are lost, and the contents of `dst` are unchanged.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut text = String::new();
    /// assert_eq!("café".as_bytes().read_to_string(&mut text).await?, 5);
    /// assert_eq!(text, "café");
    /// # Ok(())
    /// # }
    /// ```
    fn read_to_string<'a>(
        &'a mut self,
        dst: &'a mut String,
    ) -> Operation<'a, Self, ReadToString<'a>>
    where
        Self: Unpin,
    {
        Operation::new(self, ReadToString::new(dst))
    }

    /// Creates a reader that reports EOF after `limit` bytes of `self`.
    ///
    /// To keep using `self` afterwards, call this on `&mut self`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut reader: &[u8] = b"abcdef";
    /// assert_eq!((&mut reader).take(4).read_to_end(&mut Vec::new()).await?, 4);
    /// assert_eq!(reader, b"ef");
    /// # Ok(())
    /// # }
    /// ```
    fn take(self, limit: u64) -> Take<Self>
    where
        Self: Sized,
    {
        Take::new(self, limit)
    }
}

impl<R: AsyncRead + ?Sized> AsyncReadExt for R {}
