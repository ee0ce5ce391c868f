//! New work against workers that are searching or parking.

use tachio_loom::test_util::{check, explore};
use tachio_multi_thread::Handle;
use tachio_queue::CAPACITY;
use tachio_waker::test_util::Flag;

use crate::{
    create_signal, end_race, race_with_parking_worker, spawn, start, start_with_one_busy,
    wait_until_parked,
};

#[test]
fn a_remote_spawn_reaches_the_only_worker_as_it_parks() {
    check(|| {
        let scheduler = start(1);
        explore(true);
        spawn(scheduler.handle(), |_| {})();
        spawn(scheduler.handle(), end_race)();
    });
}

#[test]
fn a_remote_spawn_reaches_the_last_searcher_or_a_parked_worker() {
    check(|| {
        let (scheduler, release) = start_with_one_busy();
        explore(true);
        release();
        spawn(scheduler.handle(), end_race)();
    });
}

#[test]
fn a_remote_wake_reaches_a_task_as_it_suspends() {
    check(|| {
        let scheduler = start(1);
        let flag = Flag::default();
        explore(true);
        let task = scheduler.handle().spawn(flag.wait_until_set());
        flag.set();
        scheduler.handle().block_on(task).unwrap();
        explore(false);
    });
}

#[test]
fn a_searcher_that_finds_a_task_wakes_a_worker_for_the_next() {
    check(|| {
        let scheduler = start(2);
        wait_until_parked(&scheduler);
        let (second_runs, wait_for_second) = create_signal();
        explore(true);
        let wait_for_first = spawn(scheduler.handle(), |_| wait_for_second());
        scheduler.handle().spawn(async {
            explore(false);
            second_runs();
        });
        wait_for_first();
    });
}

/// Spawns a task into the slot, which pushes the one that was there into the queue.
fn displace_lifo_task(handle: &Handle) {
    handle.spawn(async {});
}

#[test]
fn a_task_queued_by_a_busy_worker_reaches_one_that_is_parking() {
    check(|| {
        race_with_parking_worker(|handle| {
            let wait = spawn(handle, end_race);
            displace_lifo_task(handle);
            wait();
        });
    });
}

#[test]
fn a_task_that_overflows_reaches_a_worker_that_is_searching() {
    check(|| {
        let (scheduler, release) = start_with_one_busy();
        spawn(scheduler.handle(), |handle| {
            let oldest = spawn(handle, end_race);
            let others = [(); CAPACITY].map(|()| spawn(handle, |_| {}));
            explore(true);
            release();
            displace_lifo_task(handle);
            oldest();
            others.into_iter().for_each(|wait| wait());
        })();
    });
}

#[test]
fn the_search_passes_along_a_chain_of_three_workers() {
    check(|| {
        let scheduler = start(3);
        wait_until_parked(&scheduler);
        let [(first_may_end, first_waits), (second_may_end, second_waits)] =
            [create_signal(), create_signal()];
        explore(true);
        let wait_for_first = spawn(scheduler.handle(), |_| first_waits());
        let wait_for_second = spawn(scheduler.handle(), |_| second_waits());
        scheduler.handle().spawn(async {
            explore(false);
            first_may_end();
            second_may_end();
        });
        wait_for_first();
        wait_for_second();
    });
}
