//! A worker that moves to another thread while its task blocks.

use std::future::pending;

use tachio_loom::test_util::{DropTracker, check, explore};
use tachio_multi_thread::{block_in_place, yield_now};
use tachio_park::ThreadPark;

use crate::{
    LoomThreads, config, create_signal, end_race, spawn, start, start_with, wait_until_parked,
};

#[test]
fn the_task_in_the_slot_runs_during_the_block() {
    check(|| {
        let scheduler = start(1);
        explore(true);
        spawn(scheduler.handle(), |handle| {
            block_in_place(spawn(handle, end_race));
        })();
    });
}

#[test]
fn the_task_goes_on_whichever_thread_gets_the_worker() {
    check(|| {
        let scheduler = start(1);
        wait_until_parked(&scheduler);
        explore(true);
        let (done, wait) = create_signal();
        scheduler.handle().spawn(async {
            block_in_place(|| {});
            block_in_place(|| {});
            yield_now().await;
            explore(false);
            done();
        });
        wait();
    });
}

#[test]
fn without_a_replacement_thread_the_slot_goes_to_another_worker() {
    check(|| {
        let threads = LoomThreads {
            rejects_hand_offs: true,
            ..LoomThreads::default()
        };
        let scheduler = start_with(config(2), ThreadPark::default(), threads);
        wait_until_parked(&scheduler);
        explore(true);
        spawn(scheduler.handle(), |handle| {
            block_in_place(spawn(handle, end_race));
        })();
    });
}

#[test]
fn a_task_that_first_suspends_after_a_block_is_dropped_at_shutdown() {
    check(|| {
        let scheduler = start(1);
        wait_until_parked(&scheduler);
        explore(true);
        let drops = DropTracker::default();
        let (started, wait_for_start) = create_signal();
        scheduler.handle().spawn(drops.track(async {
            started();
            block_in_place(|| {});
            pending::<()>().await;
        }));
        wait_for_start();
        drop(scheduler);
        assert!(drops.are_all_dropped());
    });
}

#[test]
fn shutdown_cancels_the_task_that_a_block_waits_for() {
    check(|| {
        let scheduler = start(1);
        wait_until_parked(&scheduler);
        let (started, wait_for_start) = create_signal();
        let wait = spawn(scheduler.handle(), |handle| {
            let child = handle.spawn(pending::<()>());
            explore(true);
            started();
            let outcome = block_in_place(|| handle.block_on(child));
            explore(false);
            assert!(outcome.unwrap_err().is_cancelled());
        });
        wait_for_start();
        drop(scheduler);
        wait();
    });
}
