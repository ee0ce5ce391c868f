//! Scenarios that block a thread, with or without notifying the runtime.

use std::rc::Rc;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use tachio::runtime::{Handle, RuntimeFlavor};
use tachio::task::{self, LocalSet};

use super::actor::{Actor, join_all};
use super::{streams, tasks, timers, wait_tracker, watchdog};

/// Whether the current round sets a low `max_blocking_threads`.
pub(super) static HAS_SMALL_POOL: AtomicBool = AtomicBool::new(false);

/// Blocking-pool jobs that are awaited, aborted or detached.
pub(super) async fn jobs(mut actor: Actor) -> Result<()> {
    let mut jobs = Vec::new();
    for _ in 0..actor.random_in(1..40) {
        let mut child_actor = actor.fork();
        let job = task::spawn_blocking(move || {
            if child_actor.is_one_in(4) {
                thread::sleep(child_actor.random_micros(200));
            }
            child_actor
        });
        match actor.random_in(..5) {
            0 => job.abort(),
            1 => drop(job),
            2 => drop(job.await?),
            _ => jobs.push(job),
        }
        actor.yield_randomly().await;
    }
    for job in jobs {
        job.await?;
    }
    Ok(())
}

/// `block_in_place` calls, some of which wait for a task that the same worker has just queued.
///
/// None waits if `HAS_SMALL_POOL` is set: at the thread limit, no thread takes over the worker, so
/// the queued task would never run.
pub(super) async fn in_place(mut actor: Actor) -> Result<()> {
    if Handle::current().runtime_flavor() == RuntimeFlavor::CurrentThread {
        return jobs(actor).await;
    }
    let block_repeatedly = |mut actor: Actor| async move {
        wait_tracker::exclude_current_task();
        for _ in 0..actor.random_in(1..8) {
            let queued = actor.spawn(|mut actor| async move { actor.yield_randomly().await });
            let may_wait = !HAS_SMALL_POOL.load(Relaxed);
            task::block_in_place(|| match actor.random_in(..4) {
                0 if may_wait => Handle::current().block_on(queued),
                1 if may_wait => task::block_in_place(|| Handle::current().block_on(queued)),
                _ => {
                    thread::sleep(actor.random_micros(100));
                    Ok(())
                }
            })?;
            actor.yield_randomly().await;
        }
        Ok(())
    };
    let count = actor.random_in(1..5);
    join_all((0..count).map(|_| actor.spawn(block_repeatedly)).collect()).await
}

/// A task that blocks its worker for about as long as other workers take to rescue its queue.
pub(super) async fn stall(mut actor: Actor) -> Result<()> {
    let queued = actor.spawn(tasks::tree);
    thread::sleep(actor.random_micros(12_000));
    queued.await?
}

/// A task that blocks its worker until its child completes, so another worker must take the child
/// from the LIFO slot and run the time and I/O drivers. `BLOCKING` allows one such task at a time,
/// so that another worker is always available.
pub(super) async fn rescue(mut actor: Actor) -> Result<()> {
    static BLOCKING: Mutex<()> = Mutex::new(());

    let child = actor.spawn(|mut actor| async move {
        timers::sleeps(actor.fork()).await?;
        streams::pipe(actor).await
    });
    if Handle::current().metrics().num_workers() > 1
        && let Ok(_guard) = BLOCKING.try_lock()
    {
        while !child.is_finished() && !watchdog::is_shutting_down() {
            thread::sleep(Duration::from_micros(200));
        }
    }
    child.await?
}

/// Asserts that it is dropped on the thread that created it.
struct AssertSameThread(thread::ThreadId);

impl Drop for AssertSameThread {
    fn drop(&mut self) {
        assert_eq!(
            thread::current().id(),
            self.0,
            "a local task was dropped on another thread"
        );
    }
}

/// Tasks that are not `Send`, on a pool thread, which the workers wake and abort.
pub(super) async fn local_set(mut actor: Actor) -> Result<()> {
    let run_local_tasks = move || async move {
        for _ in 0..actor.random_in(1..20) {
            let (mut child_actor, thread_check) = (
                actor.fork(),
                Rc::new(AssertSameThread(thread::current().id())),
            );
            let local = task::spawn_local(async move {
                let remote =
                    child_actor.spawn(|mut actor| async move { actor.yield_randomly().await });
                (remote.await, thread_check)
            });
            let (abort_handle, is_aborted) = (local.abort_handle(), actor.is_one_in(2));
            if is_aborted {
                actor.spawn(|_| async move { abort_handle.abort() });
            }
            if actor.is_one_in(2) {
                ensure!(local.await.is_ok() || is_aborted, "a local task failed");
            }
        }
        Ok(())
    };
    let job = move || Handle::current().block_on(LocalSet::new().run_until(run_local_tasks()));
    task::spawn_blocking(job).await?
}
