//! Blocking inside a task, after handing its worker off.

use std::thread;
use std::time::Duration;

use futures::task::Spawn;
use tachio::runtime::{Builder, Handle};
use tachio::task::{LocalSet, block_in_place, coop, spawn_blocking, yield_now};
use tachio::time::sleep;

use tachio_test_support::{Log, assert_panics, hold_forever, on_drop, wait_until};
use tachio_test_support::{multi_thread_builder, run_task};

#[test]
fn the_only_worker_s_slot_queue_and_timers_go_on() {
    run_task(&multi_thread_builder(1).build().unwrap(), async {
        let timed = tachio::spawn(sleep(Duration::from_millis(1)));
        let queued = tachio::spawn(async {});
        let in_slot = tachio::spawn(async {});
        let tasks = [timed, queued, in_slot];
        block_in_place(|| wait_until(|| tasks.iter().all(|task| task.is_finished())));
    });
}

#[test]
fn the_closure_runs_on_the_same_thread_and_the_task_goes_on_after_it() {
    run_task(&multi_thread_builder(1).build().unwrap(), async {
        for round in 0..200 {
            let id = thread::current().id();
            assert_eq!(block_in_place(|| thread::current().id()), id);
            assert_eq!(tachio::spawn(async move { round }).await.unwrap(), round);
        }
    });
}

#[test]
fn the_closure_may_block_on_the_runtime_and_nest() {
    let answer = run_task(&multi_thread_builder(1).build().unwrap(), async {
        let inner = async { block_in_place(|| tachio::spawn(async { 7 })).await };
        block_in_place(|| Handle::current().block_on(inner))
    });
    assert_eq!(answer.unwrap(), 7);
}

#[test]
fn the_closure_has_no_budget_to_run_out_of() {
    run_task(&multi_thread_builder(1).build().unwrap(), async {
        while coop::has_budget_remaining() {
            coop::consume_budget().await;
        }
        assert!(block_in_place(coop::has_budget_remaining));
        assert!(!coop::has_budget_remaining());
    });
}

#[test]
fn a_panic_in_the_closure_costs_no_worker() {
    let runtime = multi_thread_builder(1).build().unwrap();
    let task = runtime.spawn(async { block_in_place(|| panic!("boom")) });
    assert!(runtime.block_on(task).unwrap_err().is_panic());
    run_task(&runtime, yield_now());
}

#[test]
fn off_a_worker_it_only_calls_the_closure() {
    assert_eq!(block_in_place(|| 1), 1);
    multi_thread_builder(1).build().unwrap().block_on(async {
        assert_eq!(block_in_place(|| 2), 2);
        assert_eq!(spawn_blocking(|| block_in_place(|| 3)).await.unwrap(), 3);
    });
}

#[test]
fn it_panics_where_tasks_cannot_move() {
    let misuse =
        || async { assert_panics("cannot call `block_in_place`", || block_in_place(|| {})) };
    let current_thread = Builder::new_current_thread().build().unwrap();
    current_thread.block_on(misuse());
    run_task(&current_thread, misuse());

    let (runtime, set) = (multi_thread_builder(1).build().unwrap(), LocalSet::new());
    set.block_on(&runtime, set.spawn_local(misuse())).unwrap();
}

#[test]
fn during_shutdown_it_runs_no_other_task_s_destructor_on_its_stack() {
    for worker_count in [1, 2] {
        let runtime = multi_thread_builder(worker_count).build().unwrap();
        let (handle, dropping_threads) = (runtime.handle().clone(), Log::new());
        let record_thread = dropping_threads.hook(|| thread::current().id());
        let (started_sender, started_receiver) = std::sync::mpsc::channel();
        let suspended_task = runtime.spawn(hold_forever(on_drop(record_thread)));
        runtime.spawn(async move {
            started_sender.send(thread::current().id()).unwrap();
            wait_until(|| handle.status().is_err());
            block_in_place(|| wait_until(|| suspended_task.is_finished()));
        });
        let blocking_thread = started_receiver.recv().unwrap();
        drop(runtime);
        assert_ne!(dropping_threads.take(), [blocking_thread]);
    }
}
