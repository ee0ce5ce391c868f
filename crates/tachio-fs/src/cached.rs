//! Replacing a job with non-blocking system calls, when the kernel's caches have the answer.
//!
//! A program must not be able to observe the difference. So each such call suspends once, as awaiting a
//! job does, leaves every error to a job, and is skipped unless `may_bypass_pool` holds.

use std::future::poll_fn;
use std::io;
use std::path::{Path, PathBuf};
use std::task::{Context, Poll};

use tachio_blocking::may_bypass_pool;

use crate::job::run_blocking;
use crate::sys::{self, CacheMiss};

/// The largest file that `read_file` copies on the calling thread, in tens of microseconds.
const MAX_FILE_LEN: u64 = 256 << 10;

/// A future's state for returning `Pending` once, with its task already woken.
#[derive(Default)]
pub(crate) struct Suspension {
    has_suspended: bool,
}

impl Suspension {
    /// Returns `Pending` on every other call, starting with the first.
    pub(crate) fn poll(&mut self, cx: &Context<'_>) -> Poll<()> {
        self.has_suspended = !self.has_suspended;
        if !self.has_suspended {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    }
}

pub(crate) fn suspend_once() -> impl Future<Output = ()> {
    let mut suspension = Suspension::default();
    poll_fn(move |cx| suspension.poll(cx))
}

/// Calls `cached` at once. If it misses, the returned future runs `blocking` on the pool.
pub(crate) fn run_cached_or_blocking<R: Send + 'static>(
    path: &Path,
    cached: fn(&Path) -> Result<R, CacheMiss>,
    blocking: fn(PathBuf) -> io::Result<R>,
) -> impl Future<Output = io::Result<R>> + use<R> {
    let attempt = match may_bypass_pool() {
        true => cached(path),
        false => Err(CacheMiss::MayBlock),
    };
    let attempt = attempt.map_err(|miss| (miss, path.to_owned()));
    async move {
        match attempt {
            Ok(output) => {
                suspend_once().await;
                Ok(output)
            }
            Err((miss, path)) => {
                let job = move || {
                    if miss == CacheMiss::UnknownMount {
                        sys::record_mount(&path);
                    }
                    blocking(path)
                };
                run_blocking(job).await
            }
        }
    }
}

/// Like `std::fs::read`.
pub(crate) fn read_file(path: &Path) -> Result<Vec<u8>, CacheMiss> {
    let (file, len) = sys::open_cached(path, MAX_FILE_LEN)?;
    // The extra byte detects a file that has grown.
    let limit = len as usize + 1;
    let mut bytes = Vec::with_capacity(limit);
    match tachio_io::fill_vec(&mut bytes, limit, |buf| sys::read_cached(&file, buf, limit)) {
        Ok(count) if count as u64 == len => Ok(bytes),
        _ => Err(CacheMiss::MayBlock),
    }
}

/// Like `std::fs::read_to_string`.
pub(crate) fn read_text_file(path: &Path) -> Result<String, CacheMiss> {
    String::from_utf8(read_file(path)?).map_err(|_| CacheMiss::MayBlock)
}
