//! The stall monitor against a worker that stalls. Timed waits end here, as soon as they begin.

use std::time::Duration;

use tachio_loom::test_util::{check, explore};
use tachio_loom::{now, set_waits_time_out, thread};
use tachio_multi_thread::Handle;

use crate::{create_signal, end_race, race_with_parking_worker, spawn, start, wait_until_parked};

/// Blocks until the task in this worker's slot has run.
fn block_on_lifo_task(handle: &Handle) {
    spawn(handle, end_race)();
    let rescues = (0..2).map(|worker| handle.info().worker_stats(worker).rescues.get());
    assert_eq!(rescues.sum::<u64>(), 1);
}

#[test]
fn a_worker_that_is_parking_monitors_one_that_stalls() {
    check(|| {
        set_waits_time_out(true);
        race_with_parking_worker(block_on_lifo_task);
    });
}

#[test]
fn a_worker_that_wakes_to_stall_leaves_a_stall_monitor() {
    check(|| {
        set_waits_time_out(true);
        let scheduler = start(2);
        wait_until_parked(&scheduler);
        explore(true);
        spawn(scheduler.handle(), block_on_lifo_task)();
    });
}

#[test]
fn the_slots_task_runs_once_when_its_owner_comes_back_during_the_rescue() {
    check(|| {
        set_waits_time_out(true);
        let scheduler = start(2);
        let (ran, wait) = create_signal();
        let handle = scheduler.handle().clone();
        scheduler.handle().spawn(async move {
            handle.spawn(async { ran() });
            // The first scan records this poll, and the second would take the slot.
            let second_scan = now() + Duration::from_millis(10);
            while now() < second_scan {
                thread::yield_now();
            }
            explore(true);
        });
        wait();
        explore(false);
    });
}

#[test]
fn a_stall_monitor_that_takes_work_and_stalls_too_appoints_another() {
    check(|| {
        set_waits_time_out(true);
        let scheduler = start(3);
        wait_until_parked(&scheduler);
        spawn(scheduler.handle(), |handle| {
            explore(true);
            spawn(handle, |handle| spawn(handle, end_race)())();
        })();
    });
}
