//! Hooks, wakers and destructors never run while their thread holds the search token or the lock.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier, RwLock, mpsc};
use std::task::Context;
use std::thread;

use futures::FutureExt;
use tachio::runtime::{Builder, Runtime};
use tachio_test_support::{Log, TEST_TIMEOUT, on_drop, wait_until, waker_fn};

#[track_caller]
fn assert_job_runs(runtime: &Runtime) {
    let job = runtime.spawn_blocking(|| {});
    wait_until(|| job.is_finished());
}

#[test]
fn start_hooks_run_concurrently() {
    const JOB_COUNT: usize = 8;

    let log = Log::new();
    let hook_log = log.clone();
    let mut builder = Builder::new_current_thread();
    builder.on_thread_start(move || {
        hook_log.push(());
        wait_until(|| hook_log.len() >= JOB_COUNT);
    });
    let runtime = builder.build().unwrap();
    let jobs = [(); JOB_COUNT].map(|()| runtime.spawn_blocking(|| {}));
    wait_until(|| log.len() >= JOB_COUNT);
    runtime
        .block_on(futures::future::try_join_all(jobs))
        .unwrap();
}

#[test]
fn a_blocked_hook_does_not_keep_a_parked_thread_from_a_job() {
    for is_name_hook in [false, true] {
        let (lock, hook_calls) = (Arc::new(RwLock::new(())), Log::new());
        let (hook_lock, hook_log) = (Arc::clone(&lock), hook_calls.clone());
        let hook = move || {
            hook_log.push(());
            drop(hook_lock.read());
            String::from("hooked")
        };
        let mut builder = Builder::new_current_thread();
        match is_name_hook {
            true => builder.thread_name_fn(hook),
            false => builder.on_thread_start(move || drop(hook())),
        };
        let runtime = builder.build().unwrap();
        let (unblock_sender, unblock_receiver) = mpsc::channel::<()>();
        runtime.spawn_blocking(move || unblock_receiver.recv());
        wait_until(|| runtime.metrics().blocking_queue_depth() == 0);

        thread::scope(|scope| {
            let _write_guard = lock.write().unwrap();
            scope.spawn(|| drop(runtime.spawn_blocking(|| {})));
            hook_calls.wait_for(2);
            drop(unblock_sender);
            wait_until(|| runtime.metrics().num_idle_blocking_threads() == 1);
            assert_job_runs(&runtime);
        });
    }
}

#[test]
fn a_blocked_join_waker_does_not_delay_other_jobs() {
    let runtime = Builder::new_current_thread().build().unwrap();
    let (unblock_sender, unblock_receiver) = mpsc::channel::<()>();
    let mut job = runtime.spawn_blocking(move || unblock_receiver.recv());
    let log = Log::new();
    let waker_log = log.clone();
    let waker = waker_fn(move || {
        waker_log.push("entered");
        wait_until(|| waker_log.len() == 2);
        waker_log.push("returned");
    });
    assert!(
        job.poll_unpin(&mut Context::from_waker(&waker))
            .is_pending()
    );
    drop(unblock_sender);
    wait_until(|| log.len() == 1);
    runtime.spawn_blocking(log.hook(|| "job"));
    assert_eq!(log.wait_for(3), ["entered", "job", "returned"]);
}

#[test]
fn when_no_thread_can_start_each_submitter_drops_only_its_own_job() {
    let (call_count, barrier) = (AtomicUsize::new(0), Barrier::new(2));
    let mut builder = Builder::new_current_thread();
    // Both jobs are queued before either attempt to start a thread fails.
    builder.thread_name_fn(move || {
        if call_count.fetch_add(1, SeqCst) < 2 {
            barrier.wait();
        }
        String::from("null\0byte")
    });
    let runtime = builder.build().unwrap();
    let submit = || {
        let (id_sender, id_receiver) = mpsc::channel();
        let guard = on_drop(move || id_sender.send(thread::current().id()).unwrap());
        let builder = tachio::task::Builder::new();
        builder
            .spawn_blocking_on(|| drop(guard), runtime.handle())
            .unwrap_err();
        assert_eq!(
            id_receiver.recv_timeout(TEST_TIMEOUT),
            Ok(thread::current().id())
        );
    };
    thread::scope(|scope| {
        scope.spawn(submit);
        submit();
    });
}
