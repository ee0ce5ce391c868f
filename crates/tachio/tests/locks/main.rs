//! The locks, the semaphore, `Notify`, the barrier and the once cells.
#![cfg(not(tachio_loom))]

mod barrier;
mod fairness;
mod mutex;
mod notify;
mod once;
mod rwlock;
mod semaphore;

use std::sync::Arc;

use futures::FutureExt;
use tachio::task::{JoinHandle, coop};

fn exhaust_budget() {
    while coop::has_budget_remaining() {
        coop::consume_budget().now_or_never();
    }
}

/// Runs `count` tasks that share a value, and returns their outputs.
async fn run_tasks<T, F>(count: usize, shared: &Arc<T>, task: fn(Arc<T>) -> F) -> Vec<F::Output>
where
    F: Future<Output: Send> + Send + 'static,
{
    let spawn = |_| tachio::spawn(task(shared.clone()));
    let handles: Vec<JoinHandle<_>> = (0..count).map(spawn).collect();
    futures::future::try_join_all(handles).await.unwrap()
}
