//! Other threads against a scheduler that is parking or shutting down.

use std::future::{pending, poll_fn};
use std::sync::Arc;
use std::task::Poll;

use tachio_current_thread::{Scheduler, yield_now};
use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::Relaxed;
use tachio_loom::test_util::{DropTracker, check};
use tachio_loom::thread;
use tachio_waker::test_util::Flag;

use crate::{assert_cancelled, woken_remotely};

#[test]
fn two_remote_wakes_both_reach_the_main_future() {
    check(|| {
        let events = Arc::new(AtomicUsize::new(0));
        let mut unstarted = 0..2;
        Scheduler::default().block_on(poll_fn(|cx| {
            for _ in &mut unstarted {
                let (events, waker) = (Arc::clone(&events), cx.waker().clone());
                thread::spawn(move || {
                    events.fetch_add(1, Relaxed);
                    waker.wake();
                });
            }
            match events.load(Relaxed) {
                2 => Poll::Ready(()),
                _ => Poll::Pending,
            }
        }));
    });
}

#[test]
fn a_remote_wake_reaches_a_task() {
    check(|| {
        let scheduler = Scheduler::default();
        let task = scheduler.handle().spawn(woken_remotely());
        scheduler.block_on(task).unwrap();
    });
}

#[test]
fn a_remote_spawn_wakes_the_scheduler() {
    check(|| {
        let scheduler = Scheduler::default();
        let handle = scheduler.handle().clone();
        let flag = Flag::default();
        let until_set = flag.wait_until_set();
        thread::spawn(move || drop(handle.spawn(async move { flag.set() })));
        scheduler.block_on(until_set);
    });
}

#[test]
fn a_remote_spawn_that_races_shutdown_is_cancelled() {
    check(|| {
        let scheduler = Scheduler::default();
        let handle = scheduler.handle().clone();
        let spawning = thread::spawn(move || handle.spawn(pending()));
        drop(scheduler);
        assert_cancelled(spawning.join().unwrap());
    });
}

#[test]
fn shutdown_drops_a_task_that_is_being_woken() {
    check(|| {
        let scheduler = Scheduler::default();
        let (flag, drops) = (Flag::default(), DropTracker::default());
        let task = scheduler.handle().spawn(drops.track(flag.wait_until_set()));
        scheduler.block_on(yield_now());
        let waking = thread::spawn(move || flag.set());
        drop(scheduler);
        assert!(drops.are_all_dropped());
        assert_cancelled(task);
        waking.join().unwrap();
    });
}
