//! The table of scenarios, and the per-task state that drives their random choices.

use std::future::poll_fn;
use std::ops::RangeBounds;
use std::pin::{Pin, pin};
use std::task::Poll;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use tachio::task::{self, JoinHandle};
use tachio::time;

use super::drop_tracker::DropToken;
use super::{blocking, channels, locks, streams, tasks, timers, wait_tracker};

pub(super) type ScenarioFuture = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

/// A workload that terminates unless a wake-up is lost.
pub(super) struct Scenario {
    pub(super) name: &'static str,
    start: fn(Actor) -> ScenarioFuture,
}

macro_rules! scenarios {
    ($($start:path),+ $(,)?) => {
        &[$(Scenario { name: stringify!($start), start: |actor| Box::pin($start(actor)) }),+]
    };
}

pub(super) const SCENARIOS: &[Scenario] = scenarios![
    blocking::in_place,
    blocking::jobs,
    blocking::local_set,
    blocking::rescue,
    blocking::stall,
    channels::bounded,
    channels::broadcast,
    channels::calls,
    channels::unbounded,
    channels::watch,
    locks::barrier,
    locks::mutex,
    locks::notify,
    locks::rwlock,
    locks::semaphore,
    streams::duplex,
    streams::pipe,
    streams::tcp,
    streams::unix,
    tasks::aborts,
    tasks::burst,
    tasks::panics,
    tasks::tree,
    tasks::wakers,
    timers::resets,
    timers::sleeps,
];

/// One task's random number generator. It holds a `DropToken`, so every future that owns an
/// `Actor` is checked for leaks and double drops.
pub(super) struct Actor {
    rng: Rng,
    scenario_index: u8,
    _drop_token: DropToken,
}

impl Actor {
    /// Returns the future of `SCENARIOS[scenario_index]`, seeded with `seed`.
    pub(super) fn start_scenario(scenario_index: u8, seed: u64) -> ScenarioFuture {
        (SCENARIOS[usize::from(scenario_index)].start)(Self::new(
            scenario_index,
            Rng::with_seed(seed),
        ))
    }

    fn new(scenario_index: u8, rng: Rng) -> Self {
        let _drop_token = DropToken::new(scenario_index);
        Self {
            rng,
            scenario_index,
            _drop_token,
        }
    }

    pub(super) fn fork(&mut self) -> Self {
        Self::new(self.scenario_index, self.rng.fork())
    }

    pub(super) fn create_token(&self) -> DropToken {
        DropToken::new(self.scenario_index)
    }

    pub(super) fn random_in(&mut self, range: impl RangeBounds<usize>) -> usize {
        self.rng.usize(range)
    }

    pub(super) fn is_one_in(&mut self, count: usize) -> bool {
        self.random_in(..count) == 0
    }

    /// Returns a random duration of at most `max_micros` microseconds.
    pub(super) fn random_micros(&mut self, max_micros: u64) -> Duration {
        Duration::from_micros(self.rng.u64(..=max_micros))
    }

    /// Spawns `task` with a fork of this actor.
    pub(super) fn spawn<F>(&mut self, task: impl FnOnce(Self) -> F) -> JoinHandle<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        let (drop_token, future) = (self.create_token(), task(self.fork()));
        let handle = task::spawn(async move {
            let _drop_token = drop_token;
            future.await
        });
        wait_tracker::record_spawn(handle.id());
        handle
    }

    /// Randomly sleeps, yields, wakes itself, consumes budget or returns immediately.
    pub(super) async fn yield_randomly(&mut self) {
        match self.random_in(..32) {
            0 => time::sleep(self.random_micros(200)).await,
            1..4 => {
                wait_tracker::record_yield();
                task::yield_now().await;
            }
            4..6 => {
                wait_tracker::record_yield();
                wake_self().await;
            }
            6..8 => task::consume_budget().await,
            _ => {}
        }
    }

    /// Awaits `future`, or randomly cancels it after a short timeout or one yield and returns `None`.
    pub(super) async fn with_random_timeout<F: Future>(&mut self, future: F) -> Option<F::Output> {
        let future = pin!(future);
        match self.random_in(..8) {
            0 => time::timeout(self.random_micros(100), future).await.ok(),
            1 => tachio::select! {
                output = future => Some(output),
                () = task::yield_now() => None,
            },
            _ => Some(future.await),
        }
    }
}

async fn wake_self() {
    let mut woken = false;
    poll_fn(|cx| {
        if std::mem::replace(&mut woken, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// Joins `tasks` in order, and returns the first error.
pub(super) async fn join_all(tasks: Vec<JoinHandle<Result<()>>>) -> Result<()> {
    for task in tasks {
        task.await??;
    }
    Ok(())
}
