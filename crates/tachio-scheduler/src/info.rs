//! The read-only view of a scheduler that metrics use.

use crate::{RemoteStats, WorkerStats};

/// A read-only view of a scheduler. No method waits for a worker. Those that take a `worker_index`
/// may panic unless it is below [`worker_count`](Self::worker_count).
pub trait SchedulerInfo: Send + Sync {
    /// Returns the number of workers.
    fn worker_count(&self) -> usize;

    /// Returns the counters of one worker.
    fn worker_stats(&self, worker_index: usize) -> &WorkerStats;

    /// Returns the counters of all threads that are not workers.
    fn remote_stats(&self) -> &RemoteStats;

    /// Returns the number of tasks in one worker's local queue, excluding its LIFO slot.
    fn local_queue_depth(&self, worker_index: usize) -> usize;

    /// Returns the number of tasks in the queues that all workers share.
    fn global_queue_depth(&self) -> usize;
}
