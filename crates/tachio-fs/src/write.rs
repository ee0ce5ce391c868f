//! What files and the standard streams share about writes that complete in the background.

use std::io::{self, ErrorKind, IoSlice};

use crate::job::retry_interrupted;

/// The most bytes in one system call to a pipe. Shutdown observes a write's progress only between
/// calls.
pub(crate) const PIPE_CHUNK_SIZE: usize = 16 << 10;

/// Replaces the contents of `buffer` with at most `limit` bytes from `slices`.
pub(crate) fn copy_slices(buffer: &mut Vec<u8>, slices: &[IoSlice<'_>], limit: usize) {
    buffer.clear();
    for slice in slices {
        let count = slice.len().min(limit - buffer.len());
        buffer.extend_from_slice(&slice[..count]);
    }
}

/// Passes `remaining` to `write` in chunks of at most `chunk_size`, advancing it past what is written.
pub(crate) fn write_in_chunks(
    remaining: &mut &[u8],
    chunk_size: usize,
    mut write: impl FnMut(&[u8]) -> io::Result<usize>,
) -> io::Result<()> {
    while !remaining.is_empty() {
        let chunk = &remaining[..remaining.len().min(chunk_size)];
        match retry_interrupted(|| write(chunk))? {
            0 => return Err(ErrorKind::WriteZero.into()),
            count => *remaining = &remaining[count..],
        }
        tachio_blocking::report_write_progress();
    }
    Ok(())
}

/// Returns an error with the same code, or else the same kind and message.
pub(crate) fn duplicate_error(error: &io::Error) -> io::Error {
    match error.raw_os_error() {
        Some(code) => io::Error::from_raw_os_error(code),
        None => io::Error::new(error.kind(), error.to_string()),
    }
}

/// The failure of a write whose bytes had been accepted. Those bytes are discarded, never retried.
///
/// The next write or flush reports the error. Flushes keep failing after that, until the caller
/// shows that it has handled the error by writing, seeking or setting the length.
#[derive(Debug, Default)]
pub(crate) struct WriteFailure {
    error: Option<io::Error>,
    is_reported: bool,
}

impl WriteFailure {
    pub(crate) fn record(&mut self, error: io::Error) {
        self.error = Some(error);
        self.is_reported = false;
    }

    /// Returns the error, if there is one, and marks it as reported.
    pub(crate) fn check(&mut self) -> io::Result<()> {
        self.is_reported = true;
        self.error.as_ref().map(duplicate_error).map_or(Ok(()), Err)
    }

    /// Like `check`, but ignores an error that has already been reported.
    pub(crate) fn check_unreported(&mut self) -> io::Result<()> {
        match self.is_reported {
            true => Ok(()),
            false => self.check(),
        }
    }

    pub(crate) fn clear_if_reported(&mut self) {
        if self.is_reported {
            self.error = None;
        }
    }
}
