//! Scenarios in which tasks contend for a synchronization primitive, and randomly cancel their waits.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, ensure};
use tachio::sync::{Barrier, Mutex, Notify, RwLock, Semaphore};

use super::actor::{Actor, join_all};

const ITERATION_COUNT: usize = 30;

/// Runs `count` tasks that share a value, and returns the value.
async fn run_contending_tasks<T, F>(
    mut actor: Actor,
    count: usize,
    shared: T,
    task: impl Fn(Actor, Arc<T>) -> F,
) -> Result<Arc<T>>
where
    F: Future<Output = Result<()>> + Send + 'static,
{
    let shared = Arc::new(shared);
    let spawn = |_| actor.spawn(|actor| task(actor, Arc::clone(&shared)));
    join_all((0..count).map(spawn).collect()).await?;
    Ok(shared)
}

pub(super) async fn mutex(mut actor: Actor) -> Result<()> {
    let count = actor.random_in(2..8);
    let total = run_contending_tasks(actor, count, Mutex::new(0), |mut actor, total| async move {
        let mut iteration_count = 0;
        while iteration_count < ITERATION_COUNT {
            if let Some(mut total) = actor.with_random_timeout(total.lock()).await {
                let before = *total;
                actor.yield_randomly().await;
                *total = before + 1;
                iteration_count += 1;
            }
        }
        Ok(())
    });
    assert_eq!(
        *total.await?.try_lock()?,
        count * ITERATION_COUNT,
        "an update was lost"
    );
    Ok(())
}

/// The value is odd only while a write guard is held, so a reader must never observe it odd.
pub(super) async fn rwlock(mut actor: Actor) -> Result<()> {
    let count = actor.random_in(2..8);
    let lock = run_contending_tasks(actor, count, RwLock::new(0), |mut actor, lock| async move {
        for _ in 0..ITERATION_COUNT {
            let reader = if !actor.is_one_in(3) {
                actor.with_random_timeout(lock.read()).await
            } else if let Some(mut writer) = actor.with_random_timeout(lock.write()).await {
                *writer += 1;
                actor.yield_randomly().await;
                *writer += 1;
                Some(writer.downgrade())
            } else {
                None
            };
            actor.yield_randomly().await;
            ensure!(
                reader.is_none_or(|number| *number % 2 == 0),
                "a reader observed an incomplete write"
            );
        }
        Ok(())
    });
    drop(lock.await?.try_write()?);
    Ok(())
}

pub(super) async fn semaphore(mut actor: Actor) -> Result<()> {
    let (count, permits) = (actor.random_in(2..8), actor.random_in(1..6));
    let shared = (Semaphore::new(permits), AtomicUsize::new(0));
    let shared = run_contending_tasks(actor, count, shared, move |mut actor, shared| async move {
        let (semaphore, in_use) = &*shared;
        for _ in 0..ITERATION_COUNT {
            let requested = actor.random_in(1..=permits);
            let acquire = semaphore.acquire_many(requested as u32);
            if let Some(_held) = actor.with_random_timeout(acquire).await.transpose()? {
                let others = in_use.fetch_add(requested, Relaxed);
                ensure!(
                    others + requested <= permits,
                    "more permits are held than exist"
                );
                actor.yield_randomly().await;
                in_use.fetch_sub(requested, Relaxed);
            }
        }
        Ok(())
    });
    assert_eq!(shared.await?.0.available_permits(), permits);
    Ok(())
}

/// The tasks pass one permit among themselves. If a cancelled waiter loses it, the others hang.
pub(super) async fn notify(mut actor: Actor) -> Result<()> {
    let (count, notify) = (actor.random_in(2..8), Notify::new());
    notify.notify_one();
    let contention = run_contending_tasks(actor, count, notify, |mut actor, notify| async move {
        for _ in 0..ITERATION_COUNT {
            if actor.with_random_timeout(notify.notified()).await.is_some() {
                actor.yield_randomly().await;
                notify.notify_one();
            }
        }
        Ok(())
    });
    contention.await?.notified().await;
    Ok(())
}

pub(super) async fn barrier(mut actor: Actor) -> Result<()> {
    let count = actor.random_in(2..8);
    let shared = (Barrier::new(count), AtomicUsize::new(0));
    let shared = run_contending_tasks(actor, count, shared, |mut actor, shared| async move {
        for _ in 0..ITERATION_COUNT {
            actor.yield_randomly().await;
            let is_leader = shared.0.wait().await.is_leader();
            shared.1.fetch_add(is_leader.into(), Relaxed);
        }
        Ok(())
    });
    assert_eq!(
        shared.await?.1.load(Relaxed),
        ITERATION_COUNT,
        "expected one leader for each iteration"
    );
    Ok(())
}
