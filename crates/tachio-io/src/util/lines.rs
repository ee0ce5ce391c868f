//! Splitting a buffered reader into lines or segments.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::{fmt, io, mem};

use pin_project_lite::pin_project;

use super::poll::poll_scan_until;
use crate::AsyncBufRead;

pin_project! {
    /// The segments of a reader between occurrences of a delimiter byte, created by
    /// [`split`](super::AsyncBufReadExt::split).
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncBufReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut fields = AsyncBufReadExt::split(&b"a,,c"[..], b',');
    /// let mut lengths = Vec::new();
    /// while let Some(field) = fields.next_segment().await? {
    ///     lengths.push(field.len());
    /// }
    /// assert_eq!(lengths, [1, 0, 1]);
    /// # Ok(())
    /// # }
    /// ```
    #[must_use = "streams do nothing unless polled"]
    pub struct Split<R> {
        #[pin]
        reader: R,
        delimiter: u8,
        // The bytes of the current segment that have been consumed from `reader`.
        partial: Vec<u8>,
    }
}

impl<R: AsyncBufRead + Unpin> Split<R> {
    /// Returns the next segment without its delimiter, or `None` at EOF.
    ///
    /// # Errors
    ///
    /// Any error of the reader except `Interrupted`. The incomplete segment is kept for the next call.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: an incomplete segment is kept for the next call.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncBufReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut names = AsyncBufReadExt::split(&b"a.txt\0"[..], 0);
    /// assert_eq!(names.next_segment().await?.unwrap(), b"a.txt");
    /// assert_eq!(names.next_segment().await?, None);
    /// # Ok(())
    /// # }
    /// ```
    pub async fn next_segment(&mut self) -> io::Result<Option<Vec<u8>>> {
        poll_fn(|cx| Pin::new(&mut *self).poll_next_segment(cx)).await
    }
}

impl<R: AsyncBufRead> Split<R> {
    pub(super) fn new(reader: R, delimiter: u8) -> Self {
        Self {
            reader,
            delimiter,
            partial: Vec::new(),
        }
    }

    /// Polls for the next segment, as [`next_segment`](Self::next_segment) does.
    ///
    /// # Errors
    ///
    /// As for `next_segment`.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::future::poll_fn;
    /// use tachio::io::AsyncBufReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut fields = std::pin::pin!(AsyncBufReadExt::split(&b"a,b"[..], b','));
    /// assert_eq!(poll_fn(|cx| fields.as_mut().poll_next_segment(cx)).await?.unwrap(), b"a");
    /// # Ok(())
    /// # }
    /// ```
    pub fn poll_next_segment(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<Option<Vec<u8>>>> {
        let delimiter = self.delimiter;
        let mut segment = ready!(self.poll_delimited(cx))?;
        if segment.is_empty() {
            return Poll::Ready(Ok(None));
        }
        segment.pop_if(|last| *last == delimiter);
        Poll::Ready(Ok(Some(segment)))
    }

    /// Returns the next segment, with its delimiter if it has one. An empty vector means EOF.
    #[inline]
    fn poll_delimited(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<Vec<u8>>> {
        let this = self.project();
        ready!(poll_scan_until(
            this.reader,
            cx,
            *this.delimiter,
            |chunk, _| {
                if this.partial.is_empty() {
                    // Most segments are one chunk, and an exact allocation is faster than growth.
                    *this.partial = chunk.to_vec();
                } else {
                    this.partial.extend_from_slice(chunk);
                }
            }
        ))?;
        Poll::Ready(Ok(mem::take(this.partial)))
    }
}

pin_project! {
    /// The lines of a reader, created by [`lines`](super::AsyncBufReadExt::lines).
    ///
    /// The length of a line is not limited. For untrusted input, limit the reader with
    /// [`take`](super::AsyncReadExt::take).
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncBufReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut lines = b"one\r\ntwo".lines();
    /// let mut all = Vec::new();
    /// while let Some(line) = lines.next_line().await? {
    ///     all.push(line);
    /// }
    /// assert_eq!(all, ["one", "two"]);
    /// # Ok(())
    /// # }
    /// ```
    #[must_use = "streams do nothing unless polled"]
    pub struct Lines<R> {
        #[pin]
        segments: Split<R>,
    }
}

impl<R: AsyncBufRead + Unpin> Lines<R> {
    /// Returns the next line without its `\n` or `\r\n`, or `None` at EOF.
    ///
    /// # Errors
    ///
    /// - Any error of the reader except `Interrupted`. The incomplete line is kept for the next call.
    /// - `InvalidData` if the line is not UTF-8. The error holds the line's bytes in a
    ///   [`FromUtf8Error`](std::string::FromUtf8Error), and the next call reads the following line.
    ///
    /// # Cancel safety
    ///
    /// Cancel safe: an incomplete line is kept for the next call.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::io::AsyncBufReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut lines = b"\xff\nvalid\n".lines();
    /// assert!(lines.next_line().await.is_err());
    /// assert_eq!(lines.next_line().await?.as_deref(), Some("valid"));
    /// # Ok(())
    /// # }
    /// ```
    pub async fn next_line(&mut self) -> io::Result<Option<String>> {
        poll_fn(|cx| Pin::new(&mut *self).poll_next_line(cx)).await
    }

    /// Returns a mutable reference to the inner reader.
    pub fn get_mut(&mut self) -> &mut R {
        &mut self.segments.reader
    }

    /// Returns a shared reference to the inner reader.
    pub fn get_ref(&mut self) -> &R {
        &self.segments.reader
    }

    /// Returns the inner reader, and discards any incomplete line that has been read.
    pub fn into_inner(self) -> R {
        self.segments.reader
    }
}

impl<R: AsyncBufRead> Lines<R> {
    pub(super) fn new(reader: R) -> Self {
        let segments = Split::new(reader, b'\n');
        Self { segments }
    }

    /// Polls for the next line, as [`next_line`](Self::next_line) does.
    ///
    /// # Errors
    ///
    /// As for `next_line`.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::future::poll_fn;
    /// use tachio::io::AsyncBufReadExt;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() -> std::io::Result<()> {
    /// let mut lines = std::pin::pin!(b"one\ntwo".lines());
    /// assert_eq!(poll_fn(|cx| lines.as_mut().poll_next_line(cx)).await?.unwrap(), "one");
    /// # Ok(())
    /// # }
    /// ```
    #[inline]
    pub fn poll_next_line(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<Option<String>>> {
        let mut line = ready!(self.project().segments.poll_delimited(cx))?;
        let terminator_len = match line[..] {
            [] => return Poll::Ready(Ok(None)),
            [.., b'\r', b'\n'] => 2,
            [.., b'\n'] => 1,
            _ => 0,
        };
        line.truncate(line.len() - terminator_len);
        let invalid = |cause| io::Error::new(io::ErrorKind::InvalidData, cause);
        Poll::Ready(String::from_utf8(line).map(Some).map_err(invalid))
    }
}

impl<R: fmt::Debug> fmt::Debug for Split<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Split")
            .field("reader", &self.reader)
            .field("buf", &self.partial)
            .field("delim", &self.delimiter)
            .field("read", &self.partial.len())
            .finish()
    }
}

impl<R: fmt::Debug> fmt::Debug for Lines<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Lines")
            .field("reader", &self.segments.reader)
            .field("buf", &self.segments.partial)
            .finish()
    }
}
