//! Counters that one worker writes and any thread may read.
//!
//! They publish nothing, so they are plain `std` atomics even under loom.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, ThreadId};

/// A number with one writer at a time, which therefore needs no read-modify-write.
#[derive(Debug, Default)]
pub struct Counter(AtomicU64);

impl Counter {
    /// Returns a recent value.
    #[inline]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    /// Replaces the value.
    #[inline]
    pub fn set(&self, value: u64) {
        self.0.store(value, Relaxed);
    }

    /// Adds to the value.
    #[inline]
    pub fn add(&self, amount: u64) {
        self.set(self.get().wrapping_add(amount));
    }

    /// Adds one to a counter that has several writers.
    #[inline]
    pub fn add_shared(&self) {
        self.0.fetch_add(1, Relaxed);
    }
}

/// What one worker has done since its runtime was built.
#[derive(Debug, Default)]
pub struct WorkerStats {
    /// Polls begun. Stall scans use it as the measure of progress.
    pub polls: Counter,
    /// Polls of a task from the LIFO slot.
    pub lifo_hits: Counter,
    /// Polls that ended because the budget ran out.
    pub forced_yields: Counter,
    /// Tasks spawned from this worker.
    pub spawned: Counter,
    /// Tasks that ended on this worker.
    pub ended: Counter,
    /// Tasks that this worker spawned or woke into its own slot or queue.
    pub local_schedules: Counter,
    /// Successful steal operations.
    pub steals: Counter,
    /// Tasks moved by those steals.
    pub stolen_tasks: Counter,
    /// Overflows of the local queue into the global queue.
    pub overflows: Counter,
    /// Tasks rescued from stalled workers.
    pub rescues: Counter,
    /// Parks plus unparks, which is odd while the worker is parked.
    pub parks_and_unparks: Counter,
    /// Nanoseconds spent unparked.
    pub busy_nanos: Counter,
    /// The exponentially weighted moving average of the length of a poll, in nanoseconds.
    pub mean_poll_nanos: Counter,
    /// Parks with no poll since the previous park.
    pub noop_count: Counter,
    /// Times that the worker queued a task and left a parked worker parked.
    pub withheld_unparks: Counter,
    pub(crate) polls_at_last_park: Counter,
    thread_id: Mutex<Option<ThreadId>>,
}

impl WorkerStats {
    /// Returns whether the worker was recently parked.
    pub fn is_parked(&self) -> bool {
        self.parks_and_unparks.get() % 2 == 1
    }

    /// Returns the thread that last ran the worker, or `None` if it has not started.
    pub fn thread_id(&self) -> Option<ThreadId> {
        *self
            .thread_id
            .lock()
            .expect("no user code runs under this lock")
    }

    /// Records that the calling thread runs the worker.
    pub fn record_thread(&self) {
        let thread_id = Some(thread::current().id());
        *self
            .thread_id
            .lock()
            .expect("no user code runs under this lock") = thread_id;
    }
}

/// What threads that are not workers have done to a runtime. Use [`Counter::add_shared`].
#[derive(Debug, Default)]
pub struct RemoteStats {
    /// Tasks spawned.
    pub spawned: Counter,
    /// Tasks woken.
    pub woken: Counter,
    /// Tasks that ended.
    pub ended: Counter,
}
