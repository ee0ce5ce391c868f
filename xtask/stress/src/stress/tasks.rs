//! Scenarios that spawn, abort and panic.

use std::future::{pending, poll_fn};
use std::panic;
use std::task::{Poll, Waker};

use anyhow::{Result, ensure};
use tachio::sync::mpsc;
use tachio::task::JoinSet;

use super::actor::{Actor, ScenarioFuture, join_all};
use super::wait_tracker;

/// Tasks that spawn tasks, and wait for some of them.
pub(super) async fn tree(actor: Actor) -> Result<()> {
    spawn_subtree(actor, 5).await
}

fn spawn_subtree(mut actor: Actor, depth: usize) -> ScenarioFuture {
    Box::pin(async move {
        let mut children = Vec::new();
        for _ in 0..actor.random_in(depth / 2..=depth) {
            let child = actor.spawn(|actor| spawn_subtree(actor, depth - 1));
            if !actor.is_one_in(5) {
                children.push(child);
            }
            actor.yield_randomly().await;
        }
        join_all(children).await
    })
}

/// Spawns enough tasks at once to overflow a worker's local queue.
pub(super) async fn burst(mut actor: Actor) -> Result<()> {
    let count = actor.random_in(1..1500);
    let mut set = JoinSet::new();
    for number in 0..count {
        let mut actor = actor.fork();
        let task = set.spawn(async move {
            actor.yield_randomly().await;
            (number, actor.create_token())
        });
        wait_tracker::record_spawn(task.id());
    }
    let mut seen = vec![false; count];
    while !set.is_empty() {
        if let Some(Some(output)) = actor.with_random_timeout(set.join_next()).await {
            let (number, _) = output?;
            assert!(!seen[number], "an output arrived twice");
            seen[number] = true;
        }
    }
    assert!(!seen.contains(&false), "an output was lost");
    Ok(())
}

/// Aborts that race with a task's first poll, its suspensions and its completion.
pub(super) async fn aborts(mut actor: Actor) -> Result<()> {
    for _ in 0..actor.random_in(1..60) {
        let (never_completes, token) = (actor.is_one_in(2), actor.create_token());
        let is_dropped = token.create_drop_check();
        let target = actor.spawn(|mut actor| async move {
            let _token = token;
            actor.yield_randomly().await;
            if never_completes {
                pending::<()>().await;
            }
            actor.create_token()
        });
        let abort_handle = target.abort_handle();
        actor.spawn(|mut actor| async move {
            actor.yield_randomly().await;
            abort_handle.abort();
        });
        actor.yield_randomly().await;
        if actor.is_one_in(2) {
            target.abort();
        }
        if !actor.is_one_in(4) {
            let result = target.await;
            assert!(is_dropped(), "a task was joined before its future's drop");
            ensure!(result.map_or_else(|error| error.is_cancelled(), |_| !never_completes));
        }
    }
    Ok(())
}

/// A task's wakers are cloned, woken and dropped by itself and by another task, during its polls,
/// between them and after its completion.
pub(super) async fn wakers(mut actor: Actor) -> Result<()> {
    let (sender, mut receiver) = mpsc::unbounded_channel::<Waker>();
    let mut polls_left = actor.random_in(1..100);
    let owner = actor.spawn(|mut actor| {
        let mut retained_wakers = Vec::new();
        poll_fn(move |cx| {
            retained_wakers.resize(actor.random_in(..4), cx.waker().clone());
            for waker in retained_wakers
                .pop()
                .into_iter()
                .chain([cx.waker().clone()])
            {
                match actor.is_one_in(8) {
                    true => waker.wake(),
                    false => _ = sender.send(waker),
                }
            }
            polls_left -= 1;
            match polls_left {
                0 => Poll::Ready(()),
                _ => Poll::Pending,
            }
        })
    });
    let mut retained_wakers = Vec::new();
    while let Some(waker) = receiver.recv().await {
        retained_wakers.resize(actor.random_in(..4), waker.clone());
        actor.yield_randomly().await;
        waker.wake();
    }
    owner.await?;
    retained_wakers.iter().for_each(Waker::wake_by_ref);
    Ok(())
}

/// Panics when it is dropped, without calling the panic hook.
struct PanicOnDrop(Option<Actor>);

impl Drop for PanicOnDrop {
    fn drop(&mut self) {
        panic::resume_unwind(Box::new(self.0.take()));
    }
}

/// Panics in polls, and in the destructors of futures and of outputs.
pub(super) async fn panics(mut actor: Actor) -> Result<()> {
    for _ in 0..actor.random_in(1..20) {
        let in_destructor = actor.is_one_in(2);
        let task = actor.spawn(|mut actor| async move {
            let _guard = PanicOnDrop(Some(actor.fork()));
            actor.yield_randomly().await;
            if in_destructor {
                pending::<()>().await;
            }
        });
        drop(actor.spawn(|actor| async { PanicOnDrop(Some(actor)) }));
        actor.yield_randomly().await;
        if in_destructor {
            task.abort();
        }
        match task.await.unwrap_err().try_into_panic() {
            Ok(payload) => ensure!(payload.is::<Option<Actor>>()),
            Err(cancelled) => ensure!(in_destructor, cancelled),
        }
    }
    Ok(())
}
