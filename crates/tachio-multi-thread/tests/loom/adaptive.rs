//! The class queues, and the unparks that adaptive scheduling withholds.

use std::future::pending;

use tachio_loom::test_util::{check, explore};
use tachio_loom::{set_waits_time_out, thread};
use tachio_multi_thread::{Handle, JoinHandle};
use tachio_park::ThreadPark;
use tachio_task::{Priority, SpawnOptions};

use crate::shutdown::assert_cancelled;
use crate::{
    LoomThreads, config, create_signal, end_race, race_with_parking_worker, spawn, start,
    start_with, wait_until_parked,
};

fn spawn_high_priority(
    handle: &Handle,
    future: impl Future<Output = ()> + Send + 'static,
) -> JoinHandle<()> {
    let options = SpawnOptions::caller().with_priority(Some(Priority::High));
    let (task, join_handle) = tachio_task::new(future, options);
    handle.spawn_task(task);
    join_handle
}

/// Blocks until a `High` task has run.
fn block_on_high_priority_task(handle: &Handle) {
    let (finish, wait) = create_signal();
    spawn_high_priority(handle, async {
        explore(false);
        finish();
    });
    wait();
}

#[test]
fn a_remote_push_to_a_class_queue_reaches_a_worker_that_is_parking() {
    check(|| {
        let scheduler = start(1);
        explore(true);
        block_on_high_priority_task(scheduler.handle());
    });
}

#[test]
fn a_busy_workers_push_to_a_class_queue_reaches_one_that_is_parking() {
    check(|| drop(race_with_parking_worker(block_on_high_priority_task)));
}

#[test]
fn a_push_to_a_class_queue_that_races_shutdown_is_cancelled() {
    check(|| {
        let scheduler = start(1);
        wait_until_parked(&scheduler);
        explore(true);
        let handle = scheduler.handle().clone();
        let spawner = thread::spawn(move || spawn_high_priority(&handle, pending()));
        drop(scheduler);
        assert_cancelled(spawner.join().unwrap());
    });
}

#[test]
fn the_stall_monitor_runs_a_task_whose_unpark_was_withheld() {
    check(|| {
        set_waits_time_out(true);
        let mut config = config(2);
        config.common.disable_adaptive_scheduling = false;
        config.disable_lifo_slot = true;
        let scheduler = start_with(config, ThreadPark::default(), LoomThreads::default());
        wait_until_parked(&scheduler);
        explore(true);
        spawn(scheduler.handle(), |handle| spawn(handle, end_race)())();
    });
}
