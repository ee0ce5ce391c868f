//! Shutdown against spawns, wakes and running tasks.

use std::future::pending;
use std::task::{Poll, Waker};

use tachio_loom::test_util::{DropTracker, check, explore};
use tachio_loom::thread;
use tachio_multi_thread::JoinHandle;
use tachio_waker::test_util::Flag;

use crate::{create_signal, start, start_with_one_busy, wait_until_parked};

#[track_caller]
pub(crate) fn assert_cancelled(mut task: JoinHandle<()>) {
    let outcome = task.poll_unbudgeted(Waker::noop());
    assert!(matches!(outcome, Poll::Ready(Err(error)) if error.is_cancelled()));
}

#[test]
fn a_worker_that_is_starting_or_parking_stops() {
    check(|| {
        let scheduler = start(1);
        explore(true);
        let task = scheduler.handle().spawn(pending());
        drop(scheduler);
        assert_cancelled(task);
    });
}

#[test]
fn a_remote_spawn_is_cancelled() {
    check(|| {
        let scheduler = start(1);
        wait_until_parked(&scheduler);
        explore(true);
        let handle = scheduler.handle().clone();
        let spawning = thread::spawn(move || handle.spawn(pending()));
        drop(scheduler);
        assert_cancelled(spawning.join().unwrap());
    });
}

#[test]
fn two_workers_that_shut_down_drop_a_task_that_first_suspends_and_the_one_in_its_slot() {
    check(|| {
        let (scheduler, release) = start_with_one_busy();
        let handle = scheduler.handle().clone();
        let drops = DropTracker::default();
        let child = drops.track(pending::<()>());
        let (started, wait_for_start) = create_signal();
        let (closed, wait_for_close) = create_signal();
        let parent = scheduler.handle().spawn(drops.track(async move {
            handle.spawn(child);
            started();
            wait_for_close();
            explore(true);
            release();
            pending().await
        }));
        wait_for_start();
        scheduler.shutdown();
        closed();
        drop(scheduler);
        assert!(drops.are_all_dropped());
        assert_cancelled(parent);
    });
}

#[test]
fn a_task_that_is_being_woken_is_dropped() {
    check(|| {
        let scheduler = start(1);
        let (flag, drops) = (Flag::default(), DropTracker::default());
        scheduler.handle().spawn(drops.track(flag.wait_until_set()));
        wait_until_parked(&scheduler);
        explore(true);
        let waking = thread::spawn(move || flag.set());
        drop(scheduler);
        assert!(drops.are_all_dropped());
        waking.join().unwrap();
    });
}

#[test]
fn a_task_that_one_worker_wakes_as_another_shuts_down_is_dropped() {
    check(|| {
        let scheduler = start(2);
        let (flag, drops) = (Flag::default(), DropTracker::default());
        scheduler.handle().spawn(drops.track(flag.wait_until_set()));
        wait_until_parked(&scheduler);
        let (started, wait_for_start) = create_signal();
        scheduler.handle().spawn(async move {
            explore(true);
            started();
            flag.set();
            explore(false);
        });
        wait_for_start();
        drop(scheduler);
        assert!(drops.are_all_dropped());
    });
}

#[test]
fn a_task_that_drops_its_own_scheduler_is_cancelled_after_its_poll() {
    check(|| {
        let scheduler = start(2);
        wait_until_parked(&scheduler);
        let handle = scheduler.handle().clone();
        let task = handle.spawn(async {
            explore(true);
            drop(scheduler);
            pending::<()>().await;
        });
        assert!(handle.block_on(task).unwrap_err().is_cancelled());
        explore(false);
    });
}
