//! The hooks, counters and events around parking a worker.

use tachio_context::catch_and_discard_panic;

use crate::{CommonConfig, Event, Hook, RemoteQueue, WorkerStats};

/// Where the panic of a park or unpark hook goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookPanic {
    /// To the caller of `block_on`, on whose thread the worker runs.
    Propagate,
    /// Only to the panic hook, because the worker's thread has no caller.
    Discard,
}

impl CommonConfig {
    /// Calls `on_park`, `park` and `on_unpark`. The first may make a task ready, so `park` must check
    /// the run queue before it blocks.
    #[inline]
    pub fn run_with_park_hooks(&self, on_panic: HookPanic, park: impl FnOnce()) {
        let call_hook = |hook: &Option<Hook>| match (hook, on_panic) {
            (None, _) => {}
            (Some(hook), HookPanic::Propagate) => hook(),
            (Some(hook), HookPanic::Discard) => catch_and_discard_panic(&**hook),
        };
        call_hook(&self.on_park);
        park();
        call_hook(&self.on_unpark);
    }
}

/// Reports a worker as parked until it is dropped, also if a waker panics in the driver.
#[derive(Debug)]
#[must_use]
pub struct ParkGuard<'a> {
    remote: &'a RemoteQueue,
    stats: &'a WorkerStats,
}

impl<'a> ParkGuard<'a> {
    /// Counts a park in `stats`, and emits [`Event::Parked`].
    pub fn new(remote: &'a RemoteQueue, stats: &'a WorkerStats) -> Self {
        let poll_count = stats.polls.get();
        if poll_count == stats.polls_at_last_park.get() {
            stats.noop_count.add(1);
        }
        stats.polls_at_last_park.set(poll_count);
        stats.parks_and_unparks.add(1);
        remote.observe(|| Event::Parked);
        Self { remote, stats }
    }
}

impl Drop for ParkGuard<'_> {
    fn drop(&mut self) {
        self.stats.parks_and_unparks.add(1);
        self.remote.observe(|| Event::Unparked);
    }
}
