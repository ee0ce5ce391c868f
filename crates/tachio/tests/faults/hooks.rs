//! A thread hook panics.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::time::Duration;

use tachio::runtime::Builder;
use tachio::sync::oneshot;
use tachio::{task, time};

use tachio_test_support::builders;

/// Needs a worker, the timer driver and the pool.
async fn use_every_service() -> u32 {
    let task = task::spawn(async {
        time::sleep(Duration::from_millis(1)).await;
        task::spawn_blocking(|| 7).await.unwrap()
    });
    task.await.unwrap()
}

/// A hook that panics each time, and the count of its calls.
fn create_panicking_hook() -> (impl Fn() + Clone + Send + Sync, Arc<AtomicUsize>) {
    let calls = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&calls);
    let hook = move || panic!("hook call {}", counted.fetch_add(1, Relaxed));
    (hook, calls)
}

#[test]
fn a_thread_whose_start_and_stop_hooks_panic_does_its_work_and_is_joined() {
    for mut builder in builders() {
        let ((start, starts), (stop, stops)) = (create_panicking_hook(), create_panicking_hook());
        builder.on_thread_start(start).on_thread_stop(stop);
        assert_eq!(builder.build().unwrap().block_on(use_every_service()), 7);
        assert!(starts.load(Relaxed) > 0);
        assert_eq!(stops.load(Relaxed), starts.load(Relaxed));
    }
}

#[test]
fn workers_outlive_park_hooks_that_panic() {
    let [_, mut builder] = builders();
    let ((park, parks), (unpark, unparks)) = (create_panicking_hook(), create_panicking_hook());
    builder.on_thread_park(park).on_thread_unpark(unpark);
    builder.build().unwrap().block_on(async {
        while parks.load(Relaxed).min(unparks.load(Relaxed)) < 10 {
            assert_eq!(use_every_service().await, 7);
        }
    });
}

#[test]
fn on_current_thread_a_park_hooks_panic_leaves_block_on_and_the_tasks_continue() {
    let [mut builder, _] = builders();
    let armed = AtomicBool::new(true);
    builder.on_thread_park(move || assert!(!armed.swap(false, Relaxed), "hook"));
    let runtime = builder.build().unwrap();
    let (go, start_signal) = oneshot::channel();
    let mut task = runtime.spawn(async {
        start_signal
            .await
            .map(|()| use_every_service())
            .unwrap()
            .await
    });

    let panic = catch_unwind(AssertUnwindSafe(|| runtime.block_on(&mut task)));
    assert_eq!(panic.unwrap_err().downcast_ref(), Some(&"hook"));
    go.send(()).unwrap();
    assert_eq!(runtime.block_on(task).unwrap(), 7);
}

#[test]
fn a_panic_in_naming_a_thread_is_an_error_that_says_so() {
    let mut builder = Builder::new_multi_thread();
    let error = builder.thread_name_fn(|| panic!("hook")).build();
    assert!(error.unwrap_err().to_string().contains("thread_name_fn"));
}
