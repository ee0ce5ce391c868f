//! Parking a worker: in the driver if it is free, and with a timeout if it is the stall monitor.

use std::mem;
use std::time::Instant;

use tachio_loom::atomic::{Ordering::SeqCst, fence};
use tachio_loom::now;
use tachio_scheduler::{HookPanic, ParkGuard};

use super::Worker;
use super::context::has_local_task;
use super::stall_monitor::StallMonitor;
use crate::handoff_slot::RunQueue;
use crate::idle::ParkAction;

/// How one `park_thread` ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ParkOutcome {
    /// The thread waited on its condvar.
    Condvar,
    /// It waited in the driver, and was unparked.
    DriverUnparked,
    /// It waited in the driver, which delivered its events.
    DriverPolled,
}

impl Worker<'_> {
    /// Parks until there may be work. The worker is searching afterwards, unless `on_park` made a
    /// task ready.
    pub(super) fn park(&mut self, queue: &RunQueue) {
        let context = self.context;
        context
            .shared
            .config
            .common
            .run_with_park_hooks(HookPanic::Discard, || {
                if has_local_task(queue) || context.remote.queue.has_class_task() {
                    context.poll_driver(&mut self.policy);
                } else {
                    self.park_unless_work_arrived(queue);
                }
            });
    }

    fn park_unless_work_arrived(&mut self, queue: &RunQueue) {
        let (context, idle) = (self.context, &self.context.remote.idle);
        idle.transition_to_parked(context.index, mem::replace(&mut self.is_searching, true));
        // Pairs with the fence before `Idle::notify`.
        fence(SeqCst);
        if idle.needs_searcher() && context.has_available_work() {
            idle.transition_from_parked(context.index);
            return self.policy.restart_busy_timer();
        }
        let _parked = ParkGuard::new(&context.remote.queue, self.stats);
        match self.wait_until_unparked(queue) {
            ParkOutcome::DriverPolled => self.policy.record_driver_park(),
            _ => self.policy.restart_busy_timer(),
        }
    }

    /// Returns when `Idle` counts the worker as searching. The thread may wake several times before
    /// that, for scans and for events that made no task ready.
    fn wait_until_unparked(&mut self, queue: &RunQueue) -> ParkOutcome {
        let (context, remote) = (self.context, &self.context.remote);
        let has_work =
            || !queue.is_empty() || remote.queue.has_class_task() || remote.queue.is_closed();
        let mut time = self.policy.last_clock_read();
        let mut monitor = None;
        let mut has_scanned = false;
        let mut outcome = ParkOutcome::DriverUnparked;
        loop {
            match remote.idle.next_park_action(context.index, has_scanned) {
                ParkAction::Search => return outcome,
                ParkAction::Monitor => _ = monitor.get_or_insert_with(|| StallMonitor::new(time)),
                ParkAction::Park => monitor = None,
            }
            // A new stall monitor stays on its condvar until its first scan. Otherwise the driver
            // lock would move between two workers on every I/O event.
            let may_use_driver = outcome != ParkOutcome::Condvar || has_scanned;
            let deadline = monitor.as_ref().map(StallMonitor::next_scan);
            outcome = self.park_thread(deadline, may_use_driver);
            if has_work() {
                break;
            }
            time = now();
            has_scanned = monitor
                .as_mut()
                .is_some_and(|monitor| monitor.scan_if_due(context, time));
            // The global queue has no taker if the only searching worker is blocked in a hook.
            if has_scanned && (has_work() || !remote.queue.global.is_empty()) {
                break;
            }
        }
        remote.idle.transition_from_parked(context.index);
        outcome
    }

    fn park_thread(&self, deadline: Option<Instant>, may_use_driver: bool) -> ParkOutcome {
        let parker = self.context.remote.idle.parker(self.context.index);
        let mut is_unparked = true;
        if may_use_driver
            && self
                .context
                .with_driver(|driver| is_unparked = parker.park_in(driver, deadline))
        {
            return match is_unparked {
                true => ParkOutcome::DriverUnparked,
                false => ParkOutcome::DriverPolled,
            };
        }
        parker.park(deadline);
        ParkOutcome::Condvar
    }
}
