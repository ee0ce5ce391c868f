use std::future::pending;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use futures::FutureExt;
use tachio::sync::{OnceCell, SetError, SetOnce, SetOnceError};
use tachio::task::yield_now;

use crate::run_tasks;
use tachio_test_support::{MockTask, run_on_both_schedulers};

#[test]
fn many_tasks_run_one_initializer() {
    run_on_both_schedulers(|| async {
        let shared = Arc::new((OnceCell::new(), AtomicUsize::new(0)));
        let seen = run_tasks(20, &shared, |shared| async move {
            let (cell, runs) = &*shared;
            let init = || yield_now().map(|()| runs.fetch_add(1, Relaxed));
            *cell.get_or_init(init).await
        });
        assert_eq!(seen.await, [0; 20]);
        assert_eq!(shared.1.load(Relaxed), 1);
    });
}

#[test]
fn next_waiter_runs_after_a_cancelled_or_failed_initializer() {
    let cell = OnceCell::new();
    let cancelled = MockTask::start_pending(cell.get_or_init(pending));
    let failing = MockTask::start_pending(cell.get_or_try_init(async || Err("down")));
    let succeeding = MockTask::start_pending(cell.get_or_init(async || 1));
    let skipped = MockTask::start_pending(cell.get_or_init(async || 2));
    assert_eq!(cell.set(3), Err(SetError::InitializingError(3)));

    drop(cancelled);
    assert_eq!(failing.expect_ready(), Err("down"));
    assert_eq!(
        [succeeding.expect_ready(), skipped.expect_ready()],
        [&1, &1]
    );
    assert_eq!(cell.set(3), Err(SetError::AlreadyInitializedError(3)));
}

#[test]
fn preinitialized_cell_rejects_values_until_take() {
    let mut cell = const { OnceCell::const_new_with(1) };
    assert!(cell.set(2).unwrap_err().is_already_init_err());
    assert_eq!(cell.get_or_init(pending).now_or_never(), Some(&1));
    assert_eq!(cell.take(), Some(1));
    assert_eq!(cell.set(2), Ok(()));
    *cell.get_mut().unwrap() += 1;
    assert_eq!(cell.clone(), OnceCell::from(3));
    assert_eq!(format!("{cell:?}"), "OnceCell { value: Some(3) }");
    assert_eq!(cell.take(), Some(3));
    assert_eq!(cell.set(4), Ok(()));
}

#[test]
fn first_set_wakes_every_waiter() {
    let cell = SetOnce::new();
    let waiters = [(); 3].map(|()| MockTask::start_pending(cell.wait()));
    drop(MockTask::start_pending(cell.wait()));
    assert_eq!(cell.set(1), Ok(()));
    assert_eq!(cell.set(2), Err(SetOnceError(2)));
    assert_eq!(waiters.map(MockTask::expect_ready), [&1; 3]);
    assert_eq!(cell.wait().now_or_never(), Some(&1));
}
