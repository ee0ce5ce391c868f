//! The scheduler without the rest of Tachio.
#![cfg(not(tachio_loom))]

use std::future::pending;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use futures_task::{FutureObj, Spawn};
use tachio_current_thread::{Config, LocalTask, Scheduler, yield_now};
use tachio_park::ThreadPark;
use tachio_task::SpawnOptions;
use tachio_time::Driver;

#[test]
fn tasks_alternate_in_order_wherever_they_were_spawned() {
    let scheduler = Scheduler::default();
    let (log, steps) = mpsc::channel();
    let spawn_two = || {
        let [_, last] = ['a', 'b'].map(|name| {
            let log = log.clone();
            scheduler.handle().spawn(async move {
                log.send(name).unwrap();
                yield_now().await;
                log.send(name).unwrap();
            })
        });
        last
    };
    scheduler.block_on(async { spawn_two().await }).unwrap();
    assert_eq!(String::from_iter(steps.try_iter()), "abab");
    scheduler.block_on(spawn_two()).unwrap();
    assert_eq!(String::from_iter(steps.try_iter()), "abab");
}

#[test]
fn a_handle_runs_the_scheduler_from_another_thread() {
    let scheduler = Scheduler::default();
    let handle = scheduler.handle().clone();
    let task = handle.spawn(async { thread::current().id() });
    let other = thread::spawn(move || handle.block_on(task).unwrap());
    assert_eq!(other.thread().id(), other.join().unwrap());
}

#[test]
fn dropping_the_scheduler_cancels_its_tasks_and_rejects_more() {
    let scheduler = Scheduler::default();
    let handle = scheduler.handle().clone();
    let held = Arc::new(());
    let in_task = Arc::clone(&held);
    let suspended = handle.spawn(async move {
        let _held = in_task;
        pending().await
    });
    scheduler.block_on(handle.spawn(async {})).unwrap();
    assert_eq!(handle.info().worker_stats(0).ended.get(), 1);

    drop(scheduler);
    assert_eq!(Arc::strong_count(&held), 1);
    for task in [suspended, handle.spawn(async {})] {
        assert!(handle.block_on(task).unwrap_err().is_cancelled());
    }
    let rejected = handle.spawn_obj(FutureObj::new(Box::new(async {})));
    assert!(rejected.unwrap_err().is_shutdown());
}

#[test]
fn only_a_pinned_scheduler_accepts_a_task_that_is_not_send() {
    let shared = Rc::new(7);
    let (task, output) = LocalTask::new(async move { *shared }, SpawnOptions::caller());
    let unpinned = Scheduler::default();
    let task = unpinned.handle().spawn_local_task(task).unwrap_err();

    let config = Config {
        pinned: true,
        ..Config::default()
    };
    let pinned = Scheduler::new(config, ThreadPark::default());
    pinned.handle().spawn_local_task(task).unwrap();
    assert_eq!(pinned.block_on(output).unwrap(), 7);
}

#[test]
fn the_scheduler_parks_on_the_driver_that_it_is_given() {
    let driver = Driver::new(ThreadPark::default(), tachio_time::Config::default());
    let _entered = tachio_time::enter(Some(driver.handle().clone()));
    let scheduler = Scheduler::new(Config::default(), driver);
    let timeout = tachio_time::timeout(Duration::from_millis(1), pending::<()>());
    let task = scheduler.handle().spawn(timeout);
    assert!(scheduler.block_on(task).unwrap().is_err());
}
