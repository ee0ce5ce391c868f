//! The tasks that the model runs.

use std::ops::Range;
use std::time::Duration;

use tachio_context::random::Rng;
use tachio_task::Priority;

/// What makes a task ready again after each poll. A `Duration` is the mean time until the event.
#[derive(Clone, Debug)]
pub(crate) enum Behavior {
    /// It calls `yield_now`.
    Yield,
    /// It runs out of budget.
    Budget,
    /// It wakes itself.
    SelfWake,
    /// The driver has an event for it.
    Io(Duration),
    /// A thread outside the runtime wakes it.
    Remote(Duration),
    /// Like `Remote`, and each poll starts by waking these tasks.
    Burst(Duration, Range<usize>),
    /// It wakes this task, and waits to be woken in turn.
    Message(usize),
    /// It waits for a `Burst`.
    Passive,
}

#[derive(Clone, Debug)]
pub(crate) struct TaskSpec {
    pub(crate) priority: Priority,
    pub(crate) poll_length: Duration,
    pub(crate) behavior: Behavior,
}

/// Returns a few groups of similar tasks, which may leave the workers idle or overload them.
pub(crate) fn generate_workload(seed: u64, worker_count: usize) -> Vec<TaskSpec> {
    let mut rng = Rng::with_seed(seed * 1000 + worker_count as u64);
    let mut tasks = Vec::new();
    for _ in 0..rng.usize(2..7) {
        let priority = match rng.u8(..8) {
            0 => Priority::High,
            1 => Priority::Low,
            _ => Priority::Normal,
        };
        let poll_length = Duration::from_nanos(
            rng.choice([100, 2_000, 20_000, 100_000, 1_000_000, 10_000_000])
                .unwrap(),
        );
        let period = Duration::from_micros(rng.u64(100..20_000));
        let count = rng
            .choice([1, 2, worker_count, 4 * worker_count, 300])
            .unwrap();
        let first = tasks.len();
        let mut add = |poll_length, behavior| {
            tasks.push(TaskSpec {
                priority,
                poll_length,
                behavior,
            })
        };
        let kind = rng.u8(..8);
        if kind >= 6 {
            // With kind 7, the task blocks its worker after it has woken the others.
            let length = if kind == 7 {
                Duration::from_millis(50)
            } else {
                Duration::from_micros(5)
            };
            add(
                length,
                Behavior::Burst(period, first + 1..first + 1 + count),
            );
        }
        for offset in 0..count {
            add(
                poll_length,
                match kind {
                    0 => Behavior::Yield,
                    1 => Behavior::Budget,
                    2 => Behavior::SelfWake,
                    3 => Behavior::Io(period),
                    4 => Behavior::Remote(period),
                    5 => Behavior::Message(first + (offset + 1) % count),
                    _ => Behavior::Passive,
                },
            );
        }
    }
    tasks
}
