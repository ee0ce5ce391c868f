//! The driver that the workers share.

use std::future::pending;
use std::mem;
use std::num::NonZeroU32;
use std::sync::Arc;
use std::task::Waker;
use std::time::Instant;

use tachio_loom::test_util::{DropTracker, check, explore};
use tachio_loom::{Mutex, now, set_waits_time_out, thread};
use tachio_multi_thread::Scheduler;
use tachio_park::{Park, ThreadPark};
use tachio_waker::test_util::Flag;

use crate::{LoomThreads, block_worker, config, create_signal, start_with, wait_until_parked};

/// A driver whose events set flags.
#[derive(Default)]
struct Driver {
    inner: ThreadPark,
    events: Arc<Mutex<Vec<Flag>>>,
    on_shutdown: Option<Box<dyn FnOnce() + Send>>,
}

impl Driver {
    /// A function that makes a batch of events arrive.
    fn sender(&self) -> impl Fn(&[Flag]) + Send + use<> {
        let (events, unparker) = (Arc::clone(&self.events), self.unparker());
        move |flags| {
            events.lock().extend_from_slice(flags);
            unparker.wake_by_ref();
        }
    }

    /// Starts two workers, which poll the driver after every task.
    fn start(self) -> Scheduler {
        let mut config = config(2);
        config.common.event_interval = Some(NonZeroU32::MIN);
        start_with(config, self, LoomThreads::default())
    }
}

impl Park for Driver {
    fn unparker(&self) -> Waker {
        self.inner.unparker()
    }

    fn poll(&mut self, _now: Instant) -> bool {
        let events = mem::take(&mut *self.events.lock());
        events.iter().for_each(Flag::set);
        !events.is_empty()
    }

    fn park(&mut self, deadline: Option<Instant>) {
        self.inner.park(deadline);
        self.poll(now());
    }

    fn shutdown(&mut self) {
        self.on_shutdown.take().into_iter().for_each(|call| call());
    }
}

/// Spawns a task that calls `body` when the flag that this returns is set.
fn spawn_on_event(scheduler: &Scheduler, body: impl FnOnce() + Send + 'static) -> Flag {
    let flag = Flag::default();
    let until_set = flag.wait_until_set();
    scheduler.handle().spawn(async {
        until_set.await;
        body();
    });
    flag
}

/// Spawns two tasks, of which the first blocks until the second has run. Returns their flags, and a
/// function that waits for both.
fn spawn_blocked_and_releaser(scheduler: &Scheduler) -> ([Flag; 2], impl FnOnce() + use<>) {
    let ((released, wait_for_release), (done, wait)) = (create_signal(), create_signal());
    let blocked = spawn_on_event(scheduler, || {
        wait_for_release();
        done();
    });
    let releaser = spawn_on_event(scheduler, || {
        explore(false);
        released();
    });
    wait_until_parked(scheduler);
    ([blocked, releaser], wait)
}

#[test]
fn a_worker_that_gets_two_tasks_from_the_driver_wakes_another() {
    check(|| {
        let driver = Driver::default();
        let send = driver.sender();
        let scheduler = driver.start();
        let (flags, wait) = spawn_blocked_and_releaser(&scheduler);
        explore(true);
        send(&flags);
        wait();
    });
}

#[test]
fn tasks_that_a_busy_worker_gets_from_the_driver_reach_one_that_is_parking() {
    check(|| {
        let driver = Driver::default();
        let send = driver.sender();
        let scheduler = driver.start();
        let (flags, wait) = spawn_blocked_and_releaser(&scheduler);
        let release = block_worker(&scheduler);
        scheduler.handle().spawn(async move {
            send(&flags);
            explore(true);
            release();
        });
        wait();
    });
}

#[test]
fn the_stall_monitor_takes_the_driver_that_a_stalled_worker_left() {
    check(|| {
        set_waits_time_out(true);
        let driver = Driver::default();
        let send = driver.sender();
        let scheduler = driver.start();
        let (flags, wait) = spawn_blocked_and_releaser(&scheduler);
        explore(true);
        for flag in flags {
            send(&[flag]);
            thread::yield_now();
        }
        wait();
    });
}

#[test]
fn the_driver_is_shut_down_after_every_task_has_been_dropped() {
    check(|| {
        let drops = Arc::new(DropTracker::default());
        let (shut_down, wait_for_shutdown) = create_signal();
        let tasks = Arc::clone(&drops);
        let on_shutdown = move || {
            assert!(tasks.are_all_dropped());
            shut_down();
        };
        let driver = Driver {
            on_shutdown: Some(Box::new(on_shutdown)),
            ..Driver::default()
        };
        let scheduler = driver.start();
        let ((started, wait_for_start), (closed, wait_for_close)) =
            (create_signal(), create_signal());
        // One worker can shut down while the other is still polling this.
        scheduler.handle().spawn(drops.track(async {
            started();
            wait_for_close();
            pending::<()>().await;
        }));
        wait_for_start();
        scheduler.shutdown();
        explore(true);
        closed();
        drop(scheduler);
        wait_for_shutdown();
    });
}
