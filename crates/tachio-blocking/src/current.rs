//! Functions that use the pool of the runtime that the calling thread has entered.

use std::io;

use tachio_context::{Service, shutdown};
use tachio_loom::atomic::Ordering::{Acquire, Relaxed};
use tachio_task::{JoinHandle, SpawnOptions};

use crate::{Handle, ShutdownPolicy};

/// Runs `f` on a thread where it may block, and returns a handle to await its result.
///
/// Use it for blocking system calls, synchronous libraries and long computations, all of which would
/// delay the other tasks of a worker. `f` runs inside the runtime's context, so it can spawn tasks
/// and call `Handle::block_on`. It runs even if the handle is dropped, and a panic in it is returned
/// through the handle.
///
/// Threads start as they are needed, up to the runtime's `max_blocking_threads`. Further jobs are
/// queued in order. That limit is 512 by default, so bound CPU-heavy jobs with a semaphore.
///
/// `abort` cancels the job only while it is queued. Dropping the runtime waits for it, so give work
/// that never ends a thread of its own. After shutdown has begun, the job is cancelled at once.
///
/// # Panics
///
/// Outside a runtime, or if the OS rejects a new thread and the pool has no other.
///
/// # Examples
///
/// ```
/// # tachio::runtime::Runtime::new().unwrap().block_on(async {
/// let mut latencies = vec![31, 4, 15, 9, 26];
/// let median = tachio::task::spawn_blocking(move || {
///     latencies.sort_unstable();
///     latencies[latencies.len() / 2]
/// });
/// assert_eq!(median.await.unwrap(), 15);
/// # });
/// ```
#[inline]
#[track_caller]
pub fn spawn_blocking<F, R>(f: F) -> JoinHandle<R>
where
    F: FnOnce() -> R + Send + 'static,
    R: Send + 'static,
{
    let (job, handle) = tachio_task::blocking(f, SpawnOptions::caller());
    Handle::current().submit(job);
    handle
}

/// Calls [`Handle::try_spawn`] on the current runtime's pool.
///
/// # Errors
///
/// If the pool has shut down, or if the OS rejects a new thread and the pool has no other.
///
/// # Panics
///
/// Outside a runtime.
#[track_caller]
pub fn try_spawn<F, R>(policy: ShutdownPolicy, work: F) -> io::Result<JoinHandle<R>>
where
    F: FnOnce() -> R + Send + 'static,
    R: Send + 'static,
{
    Handle::current().try_spawn(policy, work)
}

/// Runs the blocking I/O function `call` on the pool.
///
/// # Errors
///
/// If `call` fails, or the pool cannot run it.
///
/// # Panics
///
/// Outside a runtime.
pub async fn run_io<F, R>(policy: ShutdownPolicy, call: F) -> io::Result<R>
where
    F: FnOnce() -> io::Result<R> + Send + 'static,
    R: Send + 'static,
{
    match try_spawn(policy, call) {
        Ok(job) => job.await.unwrap_or_else(|_| Err(job_failed_error())),
        Err(error) if shutdown::is_error(&error) => Err(job_failed_error()),
        Err(error) => Err(error),
    }
}

/// Runs the part of a job that may never return, such as opening a FIFO. While `call` runs, shutdown
/// treats the job as [`ShutdownPolicy::Detach`].
///
/// # Errors
///
/// If `call` fails. If shutdown has begun, `call` is not run.
pub fn run_detachable<R>(call: impl FnOnce() -> io::Result<R>) -> io::Result<R> {
    struct DetachableGuard(Handle);

    impl Drop for DetachableGuard {
        fn drop(&mut self) {
            self.0.0.end_detachable();
        }
    }

    let _guard = match Handle::with_current(Handle::clone) {
        Ok(pool) if pool.0.try_begin_detachable() => DetachableGuard(pool),
        Ok(_) => return Err(job_failed_error()),
        Err(_) => return call(),
    };
    call()
}

/// Records that a [`ShutdownPolicy::Write`] job has written some of its bytes, which restarts
/// [`WRITE_STALL_TIMEOUT`](crate::WRITE_STALL_TIMEOUT).
pub fn report_write_progress() {
    let _ = Handle::with_current(|pool| pool.0.write_progress.fetch_add(1, Relaxed));
}

/// Runs a [`ShutdownPolicy::Write`] job's write to a regular file. It waits only for the storage
/// device, so [`WRITE_STALL_TIMEOUT`](crate::WRITE_STALL_TIMEOUT) does not elapse during `write`.
pub fn run_storage_write<R>(write: impl FnOnce() -> R) -> R {
    struct StorageWriteGuard(Handle);

    impl Drop for StorageWriteGuard {
        fn drop(&mut self) {
            self.0.0.storage_write_count.fetch_sub(1, Relaxed);
        }
    }

    let _guard = Handle::with_current(|pool| {
        pool.0.storage_write_count.fetch_add(1, Relaxed);
        StorageWriteGuard(pool.clone())
    });
    write()
}

/// Returns whether a fast path may replace a job with a non-blocking call on the calling thread.
///
/// It may not outside a runtime or after shutdown, where the job would fail. Nor may it while a
/// [`ShutdownPolicy::Write`] job is pending, which a later job would normally not overtake.
#[inline]
pub fn may_bypass_pool() -> bool {
    // The `Acquire` pairs with the `Release` in `Shared::end_write`.
    let may_bypass =
        |pool: &Handle| !pool.is_closed() && pool.0.pending_write_count.load(Acquire) == 0;
    Handle::with_current(may_bypass) == Ok(true)
}

fn job_failed_error() -> io::Error {
    io::Error::other("background task failed")
}
