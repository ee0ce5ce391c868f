//! `Debug` output that matches Tokio's, which tests and log parsers compare against.

use std::fmt;

/// Formats a registered I/O object as `PollEvented { io: Some(..) }`.
pub(crate) struct PollEvented<T>(T);

impl<T> PollEvented<T> {
    pub(crate) fn new(io: T) -> Self {
        Self(io)
    }
}

impl<T: fmt::Debug> fmt::Debug for PollEvented<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PollEvented")
            .field("io", &Some(&self.0))
            .finish()
    }
}
