//! Reading a runtime's counters.

mod histograms;
mod snapshot;

use std::sync::Arc;
use std::thread::ThreadId;
use std::time::Duration;

use tachio_scheduler::{Counter, SchedulerInfo, WorkerStats};

pub use self::snapshot::{MetricsSnapshot, WorkerSnapshot};
use crate::{IoCounts, RuntimeView};

/// A live view of a runtime's counters. They are always on, and start at zero when it is built.
///
/// Each method reads a recent value, so two readings need not be consistent with each other. A
/// `LocalSet`'s tasks are counted only by the methods that say so.
///
/// ```
/// let runtime = tachio::runtime::Runtime::new()?;
/// runtime.spawn(std::future::pending::<()>());
///
/// assert_eq!(runtime.metrics().num_alive_tasks(), 1);
/// println!("{}", runtime.metrics().snapshot());
/// # std::io::Result::Ok(())
/// ```
///
/// # Panics
///
/// A method that takes a `worker` index panics unless it is below [`num_workers`](Self::num_workers).
#[derive(Clone, Debug)]
pub struct RuntimeMetrics(pub(crate) Arc<RuntimeView>);

impl std::panic::UnwindSafe for RuntimeMetrics {}
impl std::panic::RefUnwindSafe for RuntimeMetrics {}

#[doc(hidden)]
impl From<Arc<RuntimeView>> for RuntimeMetrics {
    fn from(view: Arc<RuntimeView>) -> Self {
        Self(view)
    }
}

fn sum_counter(scheduler: &dyn SchedulerInfo, select: impl Fn(&WorkerStats) -> &Counter) -> u64 {
    (0..scheduler.worker_count())
        .map(|worker| select(scheduler.worker_stats(worker)).get())
        .sum()
}

fn count_spawned_tasks(scheduler: &dyn SchedulerInfo) -> u64 {
    sum_counter(scheduler, |stats| &stats.spawned) + scheduler.remote_stats().spawned.get()
}

fn count_alive_tasks(scheduler: &dyn SchedulerInfo) -> usize {
    let ended = sum_counter(scheduler, |stats| &stats.ended) + scheduler.remote_stats().ended.get();
    count_spawned_tasks(scheduler).saturating_sub(ended) as usize
}

impl RuntimeMetrics {
    #[track_caller]
    fn get_stats(&self, worker: usize) -> &WorkerStats {
        let count = self.num_workers();
        assert!(
            worker < count,
            "there is no worker {worker}: the runtime has {count}"
        );
        self.0.scheduler().worker_stats(worker)
    }

    fn read_io_counts(&self) -> IoCounts {
        self.0
            .read_io_counts
            .as_ref()
            .map(|read| read())
            .unwrap_or_default()
    }

    /// Reads the main counters at once. The result prints as a table.
    pub fn snapshot(&self) -> MetricsSnapshot {
        MetricsSnapshot::new(&self.0)
    }

    /// Returns the number of workers. A current-thread runtime has one.
    pub fn num_workers(&self) -> usize {
        self.0.scheduler().worker_count()
    }

    /// Returns the number of tasks that have been spawned and have not completed.
    pub fn num_alive_tasks(&self) -> usize {
        count_alive_tasks(self.0.scheduler())
    }

    /// Returns the number of incomplete tasks in the `LocalSet`s that have run in this runtime.
    pub fn num_alive_local_set_tasks(&self) -> usize {
        self.0
            .list_local_sets()
            .iter()
            .map(|set| count_alive_tasks(&*set.scheduler))
            .sum()
    }

    /// Returns the number of polls in the `LocalSet`s that have run in this runtime and still exist.
    pub fn local_set_poll_count(&self) -> u64 {
        let sets = self.0.list_local_sets();
        sets.iter()
            .map(|set| sum_counter(&*set.scheduler, |stats| &stats.polls))
            .sum()
    }

    /// Returns the number of tasks that have been spawned.
    pub fn spawned_tasks_count(&self) -> u64 {
        count_spawned_tasks(self.0.scheduler())
    }

    /// Returns how often a thread that is not a worker has spawned or woken a task.
    pub fn remote_schedule_count(&self) -> u64 {
        let remote = self.0.scheduler().remote_stats();
        remote.spawned.get() + remote.woken.get()
    }

    /// Returns the number of polls that ended because the task's budget ran out.
    pub fn budget_forced_yield_count(&self) -> u64 {
        sum_counter(self.0.scheduler(), |stats| &stats.forced_yields)
    }

    /// Returns the number of tasks in the global queue.
    pub fn global_queue_depth(&self) -> usize {
        self.0.scheduler().global_queue_depth()
    }

    /// Returns the number of threads in the blocking pool, not counting workers.
    pub fn num_blocking_threads(&self) -> usize {
        self.0.pool.num_threads()
    }

    /// Returns the number of the blocking pool's threads that are parked.
    pub fn num_idle_blocking_threads(&self) -> usize {
        self.0.pool.num_idle_threads()
    }

    /// Returns the number of jobs that wait for a thread of the blocking pool.
    pub fn blocking_queue_depth(&self) -> usize {
        self.0.pool.queue_depth()
    }

    /// Returns the number of descriptors that have been registered with the I/O driver.
    pub fn io_driver_fd_registered_count(&self) -> u64 {
        self.read_io_counts().registered
    }

    /// Returns the number of descriptors that have been deregistered from the I/O driver.
    pub fn io_driver_fd_deregistered_count(&self) -> u64 {
        self.read_io_counts().deregistered
    }

    /// Returns the number of readiness events that the I/O driver has delivered.
    pub fn io_driver_ready_count(&self) -> u64 {
        self.read_io_counts().ready_events
    }

    /// Returns the number of tasks in the worker's local queue, not counting its LIFO slot.
    #[track_caller]
    pub fn worker_local_queue_depth(&self, worker: usize) -> usize {
        self.get_stats(worker);
        self.0.scheduler().local_queue_depth(worker)
    }

    /// Returns the time that the worker has not been parked. A running poll is not counted yet.
    #[track_caller]
    pub fn worker_total_busy_duration(&self, worker: usize) -> Duration {
        Duration::from_nanos(self.get_stats(worker).busy_nanos.get())
    }

    /// Returns the exponentially weighted moving average of the worker's poll durations.
    #[track_caller]
    pub fn worker_mean_poll_time(&self, worker: usize) -> Duration {
        Duration::from_nanos(self.get_stats(worker).mean_poll_nanos.get())
    }

    /// Returns the thread that last ran the worker, or `None` if none has. It changes with
    /// `block_in_place`, and when another thread calls a current-thread runtime's `block_on`.
    #[track_caller]
    pub fn worker_thread_id(&self, worker: usize) -> Option<ThreadId> {
        self.get_stats(worker).thread_id()
    }

    /// Returns how often the worker has parked without having polled a task since its previous park.
    #[track_caller]
    pub fn worker_noop_count(&self, worker: usize) -> u64 {
        self.get_stats(worker).noop_count.get()
    }

    /// Returns how often the worker has parked.
    #[track_caller]
    pub fn worker_park_count(&self, worker: usize) -> u64 {
        self.worker_park_unpark_count(worker).div_ceil(2)
    }

    /// Returns how often the worker has parked plus how often it has unparked. It is odd while the
    /// worker is parked.
    #[track_caller]
    pub fn worker_park_unpark_count(&self, worker: usize) -> u64 {
        self.get_stats(worker).parks_and_unparks.get()
    }

    /// Returns the number of polls that the worker has started.
    #[track_caller]
    pub fn worker_poll_count(&self, worker: usize) -> u64 {
        self.get_stats(worker).polls.get()
    }

    /// Returns the number of the worker's polls whose task came from its LIFO slot.
    #[track_caller]
    pub fn worker_lifo_hit_count(&self, worker: usize) -> u64 {
        self.get_stats(worker).lifo_hits.get()
    }

    /// Returns the number of the worker's polls that ended because the task's budget ran out.
    #[track_caller]
    pub fn worker_forced_yield_count(&self, worker: usize) -> u64 {
        self.get_stats(worker).forced_yields.get()
    }

    /// Returns the number of tasks that the worker has put in its own LIFO slot or local queue.
    #[track_caller]
    pub fn worker_local_schedule_count(&self, worker: usize) -> u64 {
        self.get_stats(worker).local_schedules.get()
    }

    /// Returns the number of tasks that the worker has stolen.
    #[track_caller]
    pub fn worker_steal_count(&self, worker: usize) -> u64 {
        self.get_stats(worker).stolen_tasks.get()
    }

    /// Returns how often the worker has stolen at least one task.
    #[track_caller]
    pub fn worker_steal_operations(&self, worker: usize) -> u64 {
        self.get_stats(worker).steals.get()
    }

    /// Returns how often the worker's local queue has overflowed into the global queue.
    #[track_caller]
    pub fn worker_overflow_count(&self, worker: usize) -> u64 {
        self.get_stats(worker).overflows.get()
    }

    /// Returns the number of tasks that the worker has taken from workers that were stalled in a poll.
    #[track_caller]
    pub fn worker_rescue_count(&self, worker: usize) -> u64 {
        self.get_stats(worker).rescues.get()
    }

    #[doc(hidden)]
    #[deprecated = "renamed to `num_alive_tasks`"]
    pub fn active_tasks_count(&self) -> usize {
        self.num_alive_tasks()
    }

    #[doc(hidden)]
    #[deprecated = "renamed to `global_queue_depth`"]
    pub fn injection_queue_depth(&self) -> usize {
        self.global_queue_depth()
    }
}
