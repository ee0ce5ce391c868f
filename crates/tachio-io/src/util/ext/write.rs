//! The extension trait for writers.

use std::io::IoSlice;

use bytes::Buf;

use super::Operation;
use super::number::{BIG_ENDIAN, LITTLE_ENDIAN, WriteNumber};
use super::write_state::{Flush, Shutdown, Write, WriteAll, WriteAllBuf, WriteBuf, WriteVectored};
use crate::AsyncWrite;

/// Methods for every [`AsyncWrite`]. Each returns a future of an [`std::io::Result`].
///
/// Each method for a number makes at least one write, so use them on a
/// [`BufWriter`](crate::util::BufWriter) and not directly on a socket or file.
///
/// # Examples
///
/// ```
/// use tachio::io::AsyncWriteExt;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// let mut wire = Vec::new();
/// wire.write_u16(2).await?;
/// wire.write_all(b"hi").await?;
/// assert_eq!(wire, b"\x00\x02hi");
/// # Ok(())
/// # }
/// ```
pub trait AsyncWriteExt: AsyncWrite {
    /// Writes once from `src`, and returns the number of bytes written, which may be less than
    /// `src.len()`. To write all of them, use [`write_all`](Self::write_all).
    ///
    /// # Errors
    ///
    /// Any error of the writer, including `Interrupted`.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: if it does not complete, nothing was written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let (mut writer, _peer) = tachio::io::duplex(4);
    /// assert_eq!(writer.write(b"abcdef").await?, 4);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write<'a>(&'a mut self, src: &'a [u8]) -> Operation<'a, Self, Write<'a>>
    where
        Self: Unpin,
    {
        Operation::new(self, Write(src))
    }

    /// Writes once from the concatenation of `bufs`, and returns the number of bytes written. A writer
    /// that is not [vectored](AsyncWrite::is_write_vectored) uses only the first non-empty slice.
    ///
    /// # Errors
    ///
    /// Any error of the writer, including `Interrupted`.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: if it does not complete, nothing was written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    /// use std::io::IoSlice;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// let slices = [IoSlice::new(b"head "), IoSlice::new(b"body")];
    /// assert_eq!(writer.write_vectored(&slices).await?, 9);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_vectored<'a, 'b>(
        &'a mut self,
        bufs: &'a [IoSlice<'b>],
    ) -> Operation<'a, Self, WriteVectored<'a, 'b>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteVectored(bufs))
    }

    /// Writes once from `src`, advances `src` past the bytes written, and returns their number. A vectored
    /// writer receives several chunks of `src` at once.
    ///
    /// # Errors
    ///
    /// Any error of the writer, including `Interrupted`.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: if it does not complete, nothing was written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let (mut writer, _peer) = tachio::io::duplex(4);
    /// let mut remaining: &[u8] = b"abcdef";
    /// writer.write_buf(&mut remaining).await?;
    /// assert_eq!(remaining, b"ef");
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_buf<'a, B>(&'a mut self, src: &'a mut B) -> Operation<'a, Self, WriteBuf<'a, B>>
    where
        Self: Sized + Unpin,
        B: Buf,
    {
        Operation::new(self, WriteBuf(src))
    }

    /// Writes all of `src`, and advances `src` after each write.
    ///
    /// # Errors
    ///
    /// `WriteZero` if the writer accepts no more bytes, or any error of the writer except `Interrupted`,
    /// which is retried.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: `src` holds exactly the unwritten bytes, so another call can continue.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let (mut writer, mut remaining) = (Vec::new(), &b"abc"[..]);
    /// writer.write_all_buf(&mut remaining).await?;
    /// assert_eq!((writer.len(), remaining.len()), (3, 0));
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_all_buf<'a, B>(&'a mut self, src: &'a mut B) -> Operation<'a, Self, WriteAllBuf<'a, B>>
    where
        Self: Sized + Unpin,
        B: Buf,
    {
        Operation::new(self, WriteAllBuf(WriteBuf(src)))
    }

    /// Writes all of `src`. It does not flush.
    ///
    /// # Errors
    ///
    /// `WriteZero` if the writer accepts no more bytes, or any error of the writer except `Interrupted`,
    /// which is retried. After an error, the number of bytes written is unknown.
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: an unknown number of bytes may have been written.
    /// [`write_all_buf`](Self::write_all_buf) records its progress.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_all(b"abc").await?;
    /// assert_eq!(writer, b"abc");
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_all<'a>(&'a mut self, src: &'a [u8]) -> Operation<'a, Self, WriteAll<'a>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteAll { src, written: 0 })
    }

    /// Writes `n` as a `u8`.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: if it does not complete, nothing was written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_u8(200).await?;
    /// assert_eq!(writer, [0xc8]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_u8(&mut self, n: u8) -> Operation<'_, Self, WriteNumber<u8>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, BIG_ENDIAN))
    }

    /// Writes `n` as an `i8`.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: if it does not complete, nothing was written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_i8(-2).await?;
    /// assert_eq!(writer, [0xfe]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_i8(&mut self, n: i8) -> Operation<'_, Self, WriteNumber<i8>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, BIG_ENDIAN))
    }

    /// Writes `n` as a `u16` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 2 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_u16(258).await?;
    /// assert_eq!(writer, [0x01, 0x02]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_u16(&mut self, n: u16) -> Operation<'_, Self, WriteNumber<u16>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, BIG_ENDIAN))
    }

    /// Writes `n` as an `i16` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 2 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_i16(-2).await?;
    /// assert_eq!(writer, [0xff, 0xfe]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_i16(&mut self, n: i16) -> Operation<'_, Self, WriteNumber<i16>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, BIG_ENDIAN))
    }

    /// Writes `n` as a `u32` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 4 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_u32(258).await?;
    /// assert_eq!(writer, [0x00, 0x00, 0x01, 0x02]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_u32(&mut self, n: u32) -> Operation<'_, Self, WriteNumber<u32>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, BIG_ENDIAN))
    }

    /// Writes `n` as an `i32` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 4 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_i32(-2).await?;
    /// assert_eq!(writer, [0xff, 0xff, 0xff, 0xfe]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_i32(&mut self, n: i32) -> Operation<'_, Self, WriteNumber<i32>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, BIG_ENDIAN))
    }

    /// Writes `n` as a `u64` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 8 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_u64(258).await?;
    /// assert_eq!(writer, [0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0x01, 0x02]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_u64(&mut self, n: u64) -> Operation<'_, Self, WriteNumber<u64>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, BIG_ENDIAN))
    }

    /// Writes `n` as an `i64` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 8 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_i64(-2).await?;
    /// assert_eq!(writer, [0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xfe]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_i64(&mut self, n: i64) -> Operation<'_, Self, WriteNumber<i64>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, BIG_ENDIAN))
    }

    /// Writes `n` as a `u128` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 16 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_u128(258).await?;
    /// assert_eq!(writer, 258_u128.to_be_bytes());
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_u128(&mut self, n: u128) -> Operation<'_, Self, WriteNumber<u128>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, BIG_ENDIAN))
    }

    /// Writes `n` as an `i128` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 16 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_i128(-2).await?;
    /// assert_eq!(writer, i128::to_be_bytes(-2));
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_i128(&mut self, n: i128) -> Operation<'_, Self, WriteNumber<i128>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, BIG_ENDIAN))
    }

    /// Writes `n` as an `f32` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 4 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_f32(1.5).await?;
    /// assert_eq!(writer, [0x3f, 0xc0, 0x00, 0x00]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_f32(&mut self, n: f32) -> Operation<'_, Self, WriteNumber<f32>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, BIG_ENDIAN))
    }

    /// Writes `n` as an `f64` in big-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 8 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_f64(1.5).await?;
    /// assert_eq!(writer, [0x3f, 0xf8, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_f64(&mut self, n: f64) -> Operation<'_, Self, WriteNumber<f64>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, BIG_ENDIAN))
    }

    /// Writes `n` as a `u16` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 2 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_u16_le(258).await?;
    /// assert_eq!(writer, [0x02, 0x01]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_u16_le(&mut self, n: u16) -> Operation<'_, Self, WriteNumber<u16>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, LITTLE_ENDIAN))
    }

    /// Writes `n` as an `i16` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 2 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_i16_le(-2).await?;
    /// assert_eq!(writer, [0xfe, 0xff]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_i16_le(&mut self, n: i16) -> Operation<'_, Self, WriteNumber<i16>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, LITTLE_ENDIAN))
    }

    /// Writes `n` as a `u32` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 4 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_u32_le(258).await?;
    /// assert_eq!(writer, [0x02, 0x01, 0x00, 0x00]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_u32_le(&mut self, n: u32) -> Operation<'_, Self, WriteNumber<u32>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, LITTLE_ENDIAN))
    }

    /// Writes `n` as an `i32` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 4 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_i32_le(-2).await?;
    /// assert_eq!(writer, [0xfe, 0xff, 0xff, 0xff]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_i32_le(&mut self, n: i32) -> Operation<'_, Self, WriteNumber<i32>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, LITTLE_ENDIAN))
    }

    /// Writes `n` as a `u64` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 8 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_u64_le(258).await?;
    /// assert_eq!(writer, [0x02, 0x01, 0x00, 0x00, 0x00, 0x00, 0x00, 0x00]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_u64_le(&mut self, n: u64) -> Operation<'_, Self, WriteNumber<u64>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, LITTLE_ENDIAN))
    }

    /// Writes `n` as an `i64` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 8 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_i64_le(-2).await?;
    /// assert_eq!(writer, [0xfe, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_i64_le(&mut self, n: i64) -> Operation<'_, Self, WriteNumber<i64>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, LITTLE_ENDIAN))
    }

    /// Writes `n` as a `u128` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 16 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_u128_le(258).await?;
    /// assert_eq!(writer, 258_u128.to_le_bytes());
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_u128_le(&mut self, n: u128) -> Operation<'_, Self, WriteNumber<u128>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, LITTLE_ENDIAN))
    }

    /// Writes `n` as an `i128` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 16 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_i128_le(-2).await?;
    /// assert_eq!(writer, i128::to_le_bytes(-2));
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_i128_le(&mut self, n: i128) -> Operation<'_, Self, WriteNumber<i128>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, LITTLE_ENDIAN))
    }

    /// Writes `n` as an `f32` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 4 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_f32_le(1.5).await?;
    /// assert_eq!(writer, [0x00, 0x00, 0xc0, 0x3f]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_f32_le(&mut self, n: f32) -> Operation<'_, Self, WriteNumber<f32>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, LITTLE_ENDIAN))
    }

    /// Writes `n` as an `f64` in little-endian byte order.
    ///
    /// # Errors
    ///
    /// As for [`write_all`](Self::write_all).
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: some of the 8 bytes may have been written.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = Vec::new();
    /// writer.write_f64_le(1.5).await?;
    /// assert_eq!(writer, [0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0xf8, 0x3f]);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn write_f64_le(&mut self, n: f64) -> Operation<'_, Self, WriteNumber<f64>>
    where
        Self: Unpin,
    {
        Operation::new(self, WriteNumber::new(n, LITTLE_ENDIAN))
    }

    /// Waits until every buffered byte has been written to its destination.
    ///
    /// # Errors
    ///
    /// Any error of the writer, including that of an earlier write which it had only buffered.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: another call continues with the bytes that remain.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut writer = tachio::io::BufWriter::new(Vec::new());
    /// writer.write_all(b"abc").await?;
    /// writer.flush().await?;
    /// assert_eq!(writer.get_ref(), b"abc");
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn flush(&mut self) -> Operation<'_, Self, Flush>
    where
        Self: Unpin,
    {
        Operation::new(self, Flush)
    }

    /// Flushes the writer and closes it, so that its peer reads EOF. Do not write afterwards. Reading from
    /// the same stream is still possible.
    ///
    /// # Errors
    ///
    /// Any error of the writer while it flushes or closes.
    ///
    /// # Cancel safety
    ///
    /// Another call continues the shutdown. The stream may already be closed.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncWriteExt;
    /// use tachio::io::AsyncReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let (mut client, mut server) = tachio::io::duplex(64);
    /// client.shutdown().await?;
    /// assert_eq!(server.read(&mut [0; 8]).await?, 0);
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    fn shutdown(&mut self) -> Operation<'_, Self, Shutdown>
    where
        Self: Unpin,
    {
        Operation::new(self, Shutdown)
    }
}

impl<W: AsyncWrite + ?Sized> AsyncWriteExt for W {}
