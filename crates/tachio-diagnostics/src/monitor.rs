//! The thread that detects stalls.
//!
//! It scans the `PollTracker`, and parks until the oldest running poll would become a stall. After a
//! whole threshold with no poll it parks without a timeout, and the next poll unparks it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};
use std::{fmt, io};

use tachio_context::catch_and_discard_panic;
use tachio_park::Parker;

use crate::Stall;
use crate::config::StallCallback;
use crate::poll_tracker::PollTracker;

pub(crate) struct StallMonitor {
    polls: Arc<PollTracker>,
    threshold: Duration,
    callback: StallCallback,
    /// A poll has started since the last `scan`.
    has_activity: AtomicBool,
    /// Set before a final `scan`, and read by `notify_poll_started` after `PollTracker::push`. The
    /// tracker's lock orders the two, so either the scan sees the poll or the poll sees this flag.
    is_idle: AtomicBool,
    /// The `unpark` that follows the store publishes it.
    is_stopped: AtomicBool,
    parker: Parker,
}

impl StallMonitor {
    pub(crate) fn new(
        polls: Arc<PollTracker>,
        threshold: Duration,
        callback: StallCallback,
    ) -> Self {
        Self {
            polls,
            threshold,
            callback,
            has_activity: AtomicBool::new(false),
            is_idle: AtomicBool::new(false),
            is_stopped: AtomicBool::new(false),
            parker: Parker::default(),
        }
    }

    /// Called after a poll has become the top frame of its thread.
    pub(crate) fn notify_poll_started(&self) {
        if !self.has_activity.load(Relaxed) {
            self.has_activity.store(true, Relaxed);
        }
        if self.is_idle.load(Relaxed) && self.is_idle.swap(false, Relaxed) {
            self.parker.unpark();
        }
    }

    fn run(&self) {
        while !self.is_stopped.load(Relaxed) {
            let next_scan = self.scan();
            if next_scan.is_some() {
                self.is_idle.store(false, Relaxed);
            } else if !self.is_idle.swap(true, Relaxed) {
                continue;
            }
            self.parker.park(next_scan);
        }
    }

    /// Reports new stalls. Returns the earliest time of the next one, or `None` if no poll is running
    /// or has started since the last scan.
    fn scan(&self) -> Option<Instant> {
        let now = Instant::now();
        let mut oldest_start = self.has_activity.swap(false, Relaxed).then_some(now);
        let mut stalls = Vec::new();
        self.polls.for_each_running(|frame, task| {
            let duration = now.saturating_duration_since(frame.resumed_at);
            if duration < self.threshold {
                oldest_start = Some(frame.resumed_at.min(oldest_start.unwrap_or(now)));
            } else if !std::mem::replace(&mut frame.is_stall_reported, true) {
                stalls.push(Stall {
                    worker: frame.worker_index,
                    task,
                    duration,
                });
            }
        });
        for stall in stalls {
            catch_and_discard_panic(|| (self.callback)(&stall));
        }
        oldest_start?.checked_add(self.threshold)
    }
}

/// The thread of a runtime's stall monitor. Dropping it stops the thread without waiting.
pub struct MonitorThread {
    monitor: Arc<StallMonitor>,
    thread: Option<JoinHandle<()>>,
}

impl MonitorThread {
    pub(crate) fn start(monitor: Arc<StallMonitor>) -> io::Result<Self> {
        let thread_monitor = Arc::clone(&monitor);
        let builder = thread::Builder::new().name("tachio-monitor".into());
        let thread = Some(builder.spawn(move || thread_monitor.run())?);
        Ok(Self { monitor, thread })
    }

    /// Stops the thread, and waits for it unless the caller is the stall callback.
    pub fn join(mut self) {
        let thread = self.thread.take();
        drop(self);
        if let Some(thread) = thread.filter(|handle| handle.thread().id() != thread::current().id())
        {
            let _ = thread.join();
        }
    }
}

impl Drop for MonitorThread {
    fn drop(&mut self) {
        self.monitor.is_stopped.store(true, Relaxed);
        self.monitor.parker.unpark();
    }
}

impl fmt::Debug for MonitorThread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MonitorThread").finish_non_exhaustive()
    }
}
