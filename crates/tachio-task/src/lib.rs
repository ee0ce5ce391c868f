//! Tasks: a future, its state and its output in one allocation.
//!
//! [`new`] creates a [`Runnable`], which a scheduler queues and runs, and a [`JoinHandle`], which
//! waits for the output. A task belongs to no scheduler until it first suspends. It is then bound to
//! a [`Registry`], through which wakers find its scheduler and shutdown finds the task. Nothing here
//! knows how a scheduler queues tasks or which threads it runs them on.
//!
//! # The states of a task
//!
//! ```text
//!          yields, or is woken during the poll
//!               ┌───────┐
//!               ▼       │  suspends          remote wake
//!  new ─────► LOCKED ───┴───────────► idle ───────────────► REMOTE_SCHEDULED
//!               │ ▲                    │ local wake, shutdown    │ run, shutdown
//!               │ └────────────────────┴─────────────────────────┘
//!               ▼ returns, panics or is cancelled
//!            complete ──► freed with the last waker or handle
//! ```
//!
//! # The path of a wake
//!
//! ```text
//! Waker::wake                                                               waker.rs
//!  │ Is this thread polling the task?
//!  ├─ yes ► current::record_waker_use: no atomic operation.                 current.rs
//!  │        Runnable::run returns a Requeue when the poll ends.             runnable.rs
//!  ▼ no
//! wakeup::wake_task                                                         wakeup.rs
//!  │ Is the task idle?
//!  ├─ no ─► State::transition_to_notified sets NOTIFIED, which makes        state.rs
//!  │        the lock owner's transition_to_idle fail.
//!  ▼ yes
//! Schedule::schedule_here, of the scheduler of Header::owner_registry
//!  │ Is this thread running that scheduler?
//!  ├─ yes ► Wakeup::claim sets LOCKED. The Runnable enters a local queue.
//!  ▼ no
//! Wakeup::schedule_remotely sets REMOTE_SCHEDULED.
//! Schedule::schedule_remote queues the Runnable and unparks a worker.
//! ```
//!
//! The modules `raw`, `cell`, `runnable`, `registry`, `waker`, `wakeup` and `directory` are one unsafe
//! unit, whose rules are in `state`.

mod blocking;
mod cell;
mod current;
mod directory;
mod error;
mod id;
#[cfg(feature = "taskdump")]
pub mod intercept;
mod join;
mod local;
mod meta;
mod priority;
mod raw;
mod registry;
mod runnable;
mod set;
mod snapshot;
mod state;
mod waker;
mod wakeup;

pub use blocking::{BlockingTask, blocking};
pub use directory::{DirectoryWriter, TaskDirectory};
pub use error::JoinError;
pub use id::{Id, id, try_id};
pub use join::{AbortHandle, JoinHandle};
pub use local::{AccessError, LocalKey, TaskLocalFuture};
pub use meta::{SpawnOptions, TaskMeta};
pub use priority::Priority;
pub use registry::Registry;
pub use runnable::{Requeue, Runnable, SchedulerTag, TaskHooks, needs_boxing, new, new_local};
pub use set::TaskSet;
pub use snapshot::{TaskKind, TaskSnapshot, TaskState};
pub use tachio_context::wait::record_clock_read;
pub use wakeup::{Schedule, Wakeup};

/// The items that `task_local!` expands to.
#[doc(hidden)]
pub mod __private {
    pub use tachio_context::Scoped;
    pub use tachio_loom::thread_local;
}
