//! `block_in_place` and the thread limit.

use std::sync::{Arc, RwLock, mpsc};

use tachio::task::block_in_place;
use tachio_test_support::{Log, multi_thread_builder, wait_until};

#[test]
fn block_in_place_starts_no_thread_beyond_the_limit() {
    let (thread_starts, blocked) = (Log::new(), Log::new());
    let mut builder = multi_thread_builder(2);
    builder.on_thread_start(thread_starts.hook(|| ()));
    let runtime = builder.max_blocking_threads(3).build().unwrap();
    let lock = Arc::new(RwLock::new(()));
    let write_guard = lock.write().unwrap();
    let spawn_task = |_| {
        let (lock, blocked) = (Arc::clone(&lock), blocked.clone());
        runtime.spawn(async move {
            block_in_place(|| {
                blocked.push(());
                drop(lock.read());
            });
        })
    };
    let tasks = Vec::from_iter((0..50).map(spawn_task));
    wait_until(|| blocked.len() >= 5);
    assert_eq!(runtime.metrics().num_blocking_threads(), 3);
    drop(write_guard);
    runtime
        .block_on(futures::future::try_join_all(tasks))
        .unwrap();
    assert_eq!(thread_starts.len(), 5);
}

#[test]
fn a_queued_handoff_runs_ahead_of_earlier_jobs() {
    let runtime = multi_thread_builder(1)
        .max_blocking_threads(1)
        .build()
        .unwrap();
    let log = Log::new();
    let (unblock_job, job_receiver) = mpsc::channel::<()>();
    runtime.spawn_blocking(move || job_receiver.recv());
    wait_until(|| runtime.metrics().blocking_queue_depth() == 0);
    runtime.spawn_blocking(log.hook(|| "job"));

    let task_log = log.clone();
    runtime.spawn(async move {
        let task = tachio::spawn(task_log.push_when_polled("task"));
        block_in_place(|| {
            drop(unblock_job);
            wait_until(|| task.is_finished());
        });
    });
    assert_eq!(log.wait_for(2), ["task", "job"]);
}
