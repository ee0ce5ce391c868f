//! Measures how many polls a ready task waits, and checks the bound in `docs/scheduling.md`.
//!
//! A wait starts when a task has been spawned or has yielded, and ends in `on_before_task_poll`.
//! Its length is the number of polls that the worker which ends it has started meanwhile. Waits
//! after other wakes are not measured, because no hook reports a wake.
//!
//! Every hook locks `TRACKER`, which could hide a missing memory ordering in the runtime, so only
//! some rounds enable the tracker.

use std::collections::HashMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use tachio::runtime::{Builder, worker_index};
use tachio::task::{self, Id};

/// The polls for each task ahead in a local queue.
const LOCAL_QUEUE_POLLS: u64 = 8;
/// The polls for each task ahead in the global queue of the multi-thread scheduler.
const MULTI_THREAD_GLOBAL_QUEUE_POLLS: u64 = 127;
/// The polls for each task ahead in the global queue of the current-thread scheduler.
const CURRENT_THREAD_GLOBAL_QUEUE_POLLS: u64 = 31;

/// Covers the terms of the bound that are times: the shares of other classes, and the scans that
/// precede a rescue from a worker that the OS has preempted.
const TIME_ALLOWANCE: Duration = Duration::from_millis(250);

static IS_ENABLED: AtomicBool = AtomicBool::new(false);
static TRACKER: Mutex<Option<WaitTracker>> = Mutex::new(None);
static LONGEST_WAIT: AtomicU64 = AtomicU64::new(0);

/// The start of a wait.
struct ReadyTime {
    instant: Instant,
    poll_counts: Vec<u64>,
}

#[derive(Default)]
struct TaskState {
    ready_time: Option<ReadyTime>,
    has_been_polled: bool,
    /// Whether the current poll has woken its own task.
    is_yielding: bool,
    is_excluded: bool,
    longest_wait: u64,
}

struct WaitTracker {
    /// The number of polls that each worker has started.
    poll_counts: Vec<u64>,
    tasks: HashMap<Id, TaskState>,
    /// The largest size of `tasks`, which bounds a task's position in any queue.
    peak_task_count: u64,
    polls_per_task: u64,
    time_allowance: Duration,
}

impl WaitTracker {
    fn new(worker_count: Option<usize>, is_adaptive: bool) -> Self {
        let global_queue_polls = match worker_count {
            Some(_) => MULTI_THREAD_GLOBAL_QUEUE_POLLS,
            None => CURRENT_THREAD_GLOBAL_QUEUE_POLLS,
        };
        let worker_count = worker_count.unwrap_or(1);
        Self {
            poll_counts: vec![0; worker_count],
            tasks: HashMap::new(),
            peak_task_count: 0,
            // A task may overflow from a local queue to the global queue, and then return once.
            polls_per_task: LOCAL_QUEUE_POLLS + global_queue_polls + LOCAL_QUEUE_POLLS,
            time_allowance: match is_adaptive || worker_count > 1 {
                true => TIME_ALLOWANCE,
                false => Duration::ZERO,
            },
        }
    }

    fn add_task(&mut self, id: Id) {
        self.tasks.insert(id, TaskState::default());
        self.peak_task_count = self.peak_task_count.max(self.tasks.len() as u64);
    }

    fn start_wait_if(&mut self, id: Id, is_ready: impl FnOnce(&TaskState) -> bool) {
        if let Some(task) = self.tasks.get_mut(&id)
            && is_ready(task)
        {
            task.ready_time = Some(ReadyTime {
                instant: Instant::now(),
                poll_counts: self.poll_counts.clone(),
            });
        }
    }

    /// Counts a poll of `id` on `worker_index`, and returns the task's longest wait.
    ///
    /// # Panics
    ///
    /// If the wait that this poll ends exceeds the bound.
    fn start_poll(&mut self, id: Id, worker_index: usize) -> u64 {
        let task = self.tasks.entry(id).or_default();
        (task.has_been_polled, task.is_yielding) = (true, false);
        if let Some(ready_time) = task.ready_time.take() {
            let wait = self.poll_counts[worker_index] - ready_time.poll_counts[worker_index];
            let bound = self.polls_per_task * self.peak_task_count;
            let elapsed = ready_time.instant.elapsed();
            assert!(
                wait <= bound || elapsed < self.time_allowance,
                "task {id} waited {wait} polls and {elapsed:?} on worker {worker_index}; \
                 the bound for {} tasks is {bound} polls",
                self.peak_task_count
            );
            task.longest_wait = task.longest_wait.max(wait);
        }
        self.poll_counts[worker_index] += 1;
        task.longest_wait
    }
}

/// Calls `update` on the current round's tracker, if it has one.
fn update_tracker(update: impl FnOnce(&mut WaitTracker)) {
    if IS_ENABLED.load(Relaxed)
        && let Some(tracker) = &mut *TRACKER.lock().unwrap_or_else(PoisonError::into_inner)
    {
        update(tracker);
    }
}

fn update_current_task(update: impl FnOnce(&mut TaskState)) {
    update_tracker(|tracker| {
        if let Some(task) = task::try_id().and_then(|id| tracker.tasks.get_mut(&id)) {
            update(task);
        }
    });
}

/// Installs the task hooks on `builder`. `worker_count` is `None` for current-thread.
pub(super) fn enable(builder: &mut Builder, worker_count: Option<usize>, is_adaptive: bool) {
    *TRACKER.lock().unwrap() = Some(WaitTracker::new(worker_count, is_adaptive));
    IS_ENABLED.store(true, Relaxed);
    builder.on_task_spawn(|task| update_tracker(|tracker| tracker.add_task(task.id())));
    builder.on_before_task_poll(|task| {
        update_tracker(|tracker| {
            let longest_wait = tracker.start_poll(task.id(), worker_index().unwrap_or(0));
            LONGEST_WAIT.fetch_max(longest_wait, Relaxed);
        });
    });
    builder.on_after_task_poll(|task| {
        let is_ready = |task: &TaskState| task.is_yielding && !task.is_excluded;
        update_tracker(|tracker| tracker.start_wait_if(task.id(), is_ready));
    });
    builder
        .on_task_terminate(|task| update_tracker(|tracker| _ = tracker.tasks.remove(&task.id())));
}

pub(super) fn disable() {
    IS_ENABLED.store(false, Relaxed);
}

/// Starts the first wait of task `id`. Call it after the spawn has returned: `on_task_spawn` runs
/// before the task is queued, and the OS may preempt the spawning thread in between.
pub(super) fn record_spawn(id: Id) {
    update_tracker(|tracker| tracker.start_wait_if(id, |task| !task.has_been_polled));
}

/// Records that the current task is about to yield, so it is ready when its poll ends.
pub(super) fn record_yield() {
    update_current_task(|task| task.is_yielding = true);
}

/// Stops measuring the current task. After `block_in_place`, its poll may end on a thread that is
/// no longer the worker, which can be preempted before it queues the task.
pub(super) fn exclude_current_task() {
    update_current_task(|task| task.is_excluded = true);
}

/// Returns the longest wait of any task in any round, in polls.
pub(super) fn get_longest_wait() -> u64 {
    LONGEST_WAIT.load(Relaxed)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the wait of one of two current-thread tasks after `poll_count` polls of the other.
    fn wait_behind_polls(poll_count: u64) -> u64 {
        let runtime = Builder::new_current_thread().build().unwrap();
        let [waiting, running] = [(); 2].map(|()| runtime.spawn(async {}).id());
        let mut tracker = WaitTracker::new(None, false);
        tracker.add_task(waiting);
        tracker.add_task(running);
        tracker.start_wait_if(waiting, |_| true);
        for _ in 0..poll_count {
            tracker.start_poll(running, 0);
        }
        tracker.start_poll(waiting, 0)
    }

    #[test]
    fn a_wait_at_the_bound_is_recorded() {
        assert_eq!(wait_behind_polls(94), 94);
    }

    #[test]
    #[should_panic(expected = "waited 95 polls")]
    fn a_wait_beyond_the_bound_fails() {
        wait_behind_polls(95);
    }
}
