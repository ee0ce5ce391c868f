//! The extension trait for seekable streams, and the state of its future.

use std::io::{self, SeekFrom};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use super::{Operation, OperationState};
use crate::AsyncSeek;

/// Methods for every [`AsyncSeek`]. Each returns a future of the new offset from the start.
///
/// # Examples
///
/// ```
/// use std::io::{Cursor, SeekFrom};
/// use tachio::io::{AsyncReadExt, AsyncSeekExt};
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// let mut archive = Cursor::new([10, 20, 30]);
/// assert_eq!(archive.seek(SeekFrom::End(-1)).await?, 2);
/// assert_eq!(archive.read_u8().await?, 30);
/// # Ok(())
/// # }
/// ```
pub trait AsyncSeekExt: AsyncSeek {
    /// Waits for the stream's previous operation, sets the position to `pos`, and returns the new offset.
    ///
    /// # Errors
    ///
    /// `InvalidInput` for a position before the start, or any error of the stream.
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: the position may change although the future is dropped.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncSeekExt;
    /// use std::io::{Cursor, SeekFrom};
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut stream = Cursor::new([0; 10]);
    /// assert_eq!(stream.seek(SeekFrom::End(-4)).await?, 6);
    /// # Ok(())
    /// # }
    /// ```
    fn seek(&mut self, pos: SeekFrom) -> Operation<'_, Self, Seek>
    where
        Self: Unpin,
    {
        Operation::new(self, Seek(Some(pos)))
    }

    /// Sets the position to the start of the stream, and returns 0.
    ///
    /// # Errors
    ///
    /// Any error of the stream.
    ///
    /// # Cancel safety
    ///
    /// Not cancel safe: the position may change although the future is dropped.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncSeekExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut stream = std::io::Cursor::new([0; 10]);
    /// stream.set_position(6);
    /// assert_eq!(stream.rewind().await?, 0);
    /// # Ok(())
    /// # }
    /// ```
    fn rewind(&mut self) -> Operation<'_, Self, Seek>
    where
        Self: Unpin,
    {
        self.seek(SeekFrom::Start(0))
    }

    /// Returns the current offset from the start. It seeks by zero bytes, so a buffered stream drains or
    /// discards its buffer.
    ///
    /// # Errors
    ///
    /// Any error of the stream.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: the position does not change.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncSeekExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut stream = std::io::Cursor::new([0; 10]);
    /// stream.set_position(6);
    /// assert_eq!(stream.stream_position().await?, 6);
    /// # Ok(())
    /// # }
    /// ```
    fn stream_position(&mut self) -> Operation<'_, Self, Seek>
    where
        Self: Unpin,
    {
        self.seek(SeekFrom::Current(0))
    }
}

impl<S: AsyncSeek + ?Sized> AsyncSeekExt for S {}

/// The target of a seek, or `None` once `start_seek` has been called.
#[derive(Debug, Default)]
pub struct Seek(pub(in crate::util) Option<SeekFrom>);

impl<S: AsyncSeek + ?Sized> OperationState<S> for Seek {
    type Output = u64;

    fn poll(&mut self, mut stream: Pin<&mut S>, cx: &mut Context<'_>) -> Poll<io::Result<u64>> {
        if let Some(target) = self.0 {
            let previous_result = ready!(stream.as_mut().poll_complete(cx));
            self.0 = None;
            previous_result?;
            stream.as_mut().start_seek(target)?;
        }
        stream.poll_complete(cx)
    }
}
