//! A record of what a scheduler did.

mod json;
mod recorder;

use std::time::Duration;

use tachio_scheduler::{Placement, Yield};
use tachio_task::TaskMeta;

pub(crate) use self::recorder::Recorder;

/// The latest events of a scheduler, from `Handle::take_trace`.
///
/// ```
/// let runtime = tachio::runtime::Builder::new_multi_thread().trace(10_000).build()?;
/// runtime.block_on(runtime.spawn(async {}))?;
///
/// let mut json = Vec::new();
/// runtime.handle().take_trace().write_json(&mut json)?;
/// assert!(String::from_utf8_lossy(&json).contains("to global queue"));
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct Trace {
    worker_count: usize,
    events: Vec<TraceEvent>,
    dropped: u64,
}

impl Trace {
    /// Returns the events, in the order in which they started.
    pub fn events(&self) -> &[TraceEvent] {
        &self.events
    }

    /// Returns the number of older events that were dropped because a buffer was full.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }
}

/// One event of a [`Trace`].
///
/// ```
/// use tachio::diagnostics::{Activity, Placement, Yield};
///
/// let runtime = tachio::runtime::Builder::new_current_thread().trace(100).build()?;
/// runtime.block_on(runtime.spawn(tachio::task::yield_now()))?;
/// let trace = runtime.handle().take_trace();
/// let yields = trace.events().iter().filter(|event| {
///     matches!(event.activity, Activity::Polled(_, Some(Yield::Voluntary)))
/// });
/// assert_eq!(yields.count(), 1);
/// let mut activities = trace.events().iter().map(|event| &event.activity);
/// assert!(activities.any(|activity| matches!(activity, Activity::Queued(_, Placement::Global))));
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TraceEvent {
    /// The worker that did it, or `None` for any other thread.
    pub worker: Option<usize>,
    /// When it started, relative to when the runtime was built.
    pub at: Duration,
    /// How long a poll or a park lasted, or has lasted so far. It is zero for the rest.
    pub duration: Duration,
    /// What happened.
    pub activity: Activity,
}

/// What a [`TraceEvent`] records.
///
/// [`TraceEvent`] has an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Activity {
    /// A task was spawned.
    Spawned(TaskMeta),
    /// A task entered a queue: it was spawned or woken, it yielded, or it left the LIFO slot.
    Queued(TaskMeta, Placement),
    /// A task was polled, and perhaps yielded.
    Polled(TaskMeta, Option<Yield>),
    /// The future given to a current-thread runtime's `block_on` was polled.
    PolledMain,
    /// The worker stole from another.
    Stole {
        /// The other worker.
        victim: usize,
        /// The number of tasks that it took.
        tasks: usize,
    },
    /// The worker took over the tasks of one that had stalled.
    Rescued {
        /// The other worker.
        victim: usize,
        /// The number of tasks that it took.
        tasks: usize,
    },
    /// The worker's queue was full, and this many tasks moved to the global queue.
    Overflowed(usize),
    /// The worker was parked.
    Parked,
}
