//! How operations on closed and idle channels spend the budget.

use std::time::Duration;

use futures::FutureExt;
use tachio::sync::{broadcast, mpsc, watch};
use tachio::task::coop;
use tachio_test_support::MockTask;

/// Repeats `operation`, which is always ready, and counts how often it completes in one poll.
pub(crate) async fn count_completions_in_one_poll(mut operation: impl AsyncFnMut()) -> usize {
    tachio::task::yield_now().await;
    let mut count = 0;
    let repeat = async {
        while count < 1000 {
            operation().await;
            count += 1;
        }
    };
    let _ = futures::poll!(Box::pin(repeat));
    count
}

#[tachio::test]
async fn every_operation_on_a_closed_channel_spends_the_budget() {
    async fn check(operation: impl AsyncFnMut()) {
        assert_eq!(count_completions_in_one_poll(operation).await, 128);
    }
    let (sender, _) = mpsc::channel(1);
    check(async || assert!(sender.send(()).await.is_err())).await;
    check(async || assert!(sender.reserve().await.is_err())).await;
    check(async || assert!(sender.reserve_many(0).await.is_err())).await;
    check(async || sender.closed().await).await;
    let (_, mut receiver) = mpsc::channel::<()>(1);
    check(async || assert_eq!(receiver.recv().await, None)).await;
    check(async || assert_eq!(receiver.recv_many(&mut Vec::new(), 1).await, 0)).await;
    let (sender, _) = mpsc::unbounded_channel::<()>();
    check(async || sender.closed().await).await;
    let (sender, _) = broadcast::channel::<()>(1);
    check(async || sender.closed().await).await;
    let (_, mut receiver) = broadcast::channel::<()>(1);
    check(async || assert!(receiver.recv().await.is_err())).await;
    let (sender, _) = watch::channel(());
    check(async || sender.closed().await).await;
    let (_, mut receiver) = watch::channel(());
    check(async || assert!(receiver.changed().await.is_err())).await;
    check(async || assert!(receiver.wait_for(|()| false).await.is_err())).await;
}

#[tachio::test]
async fn timeout_ends_a_retry_loop_on_a_closed_channel() {
    let (sender, _) = mpsc::channel(1);
    let retry = async { while sender.send(()).await.is_err() {} };
    let result = tachio::time::timeout(Duration::from_millis(1), retry).await;
    assert!(result.is_err());
}

#[tachio::test]
async fn rejected_watch_value_spends_no_budget() {
    let (_sender, mut receiver) = watch::channel(());
    for _ in 0..1000 {
        assert!(receiver.wait_for(|()| false).now_or_never().is_none());
    }
    assert!(coop::has_budget_remaining());
}

#[tachio::test]
async fn pending_closed_is_not_woken_by_an_exhausted_budget() {
    let (sender, _receiver) = mpsc::channel::<()>(1);
    while coop::has_budget_remaining() {
        coop::consume_budget().await;
    }
    let closed = MockTask::start_pending(sender.closed());
    tachio::task::yield_now().await;
    assert!(!closed.is_woken());
}
