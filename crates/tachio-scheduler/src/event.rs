//! The events that schedulers report, for hooks, tracing and stall detection.

pub use tachio_coop::Yield;

use tachio_task::TaskMeta;

/// Where a scheduler put a task that became ready.
///
/// `tachio::diagnostics::TraceEvent` has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// The worker's slot for the task to run next.
    Lifo,
    /// The back of the worker's own queue.
    Local,
    /// A queue that all workers share.
    Global,
}

/// Something that a scheduler did on the calling thread.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A task was spawned. `Queued` follows.
    Spawned(&'a TaskMeta),
    /// A task that was spawned, was woken or yielded is about to enter a queue.
    Queued(&'a TaskMeta, Placement),
    /// A poll is about to begin.
    PollStarted(&'a TaskMeta),
    /// A poll has ended, perhaps by yielding.
    PollEnded(&'a TaskMeta, Option<Yield>),
    /// A current-thread scheduler is about to poll the future given to `block_on`.
    MainPollStarted,
    /// That poll has ended.
    MainPollEnded,
    /// A task returned, panicked or was cancelled.
    Finished(&'a TaskMeta),
    /// The worker stole from another's queue.
    Stole {
        /// The other worker's index.
        victim: usize,
        /// How many tasks it took.
        tasks: usize,
    },
    /// The worker moved a stalled worker's tasks to a shared queue.
    Rescued {
        /// The stalled worker's index.
        victim: usize,
        /// How many tasks it took.
        tasks: usize,
    },
    /// The worker's queue was full, and this many tasks moved to the global queue.
    Overflowed(usize),
    /// The running poll handed its worker off to another thread, in `block_in_place`.
    HandedOff,
    /// The running poll reclaimed its worker after `block_in_place`.
    TookBack,
    /// The worker is about to park.
    Parked,
    /// The worker was unparked.
    Unparked,
}

/// Receives a scheduler's events, on the thread where each happens.
pub trait Observer: Send + Sync + 'static {
    /// Records `event`. It must not panic. Only `Spawned`, `PollStarted`, `PollEnded` and
    /// `Finished` may call back into the scheduler.
    fn observe(&self, event: Event<'_>);
}
