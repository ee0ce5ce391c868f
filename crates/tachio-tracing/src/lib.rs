//! The spans and events that `console-subscriber` reads.
//!
//! | Name or target | Emitted by | Describes |
//! |---|---|---|
//! | span `runtime.spawn` | [`instrument_task`] | A task, a blocking job or a `block_on`. It is entered for each poll |
//! | event `tokio::task::waker` | [`TaskSpanId`] | A clone, drop or wake of a task's waker |
//! | span `runtime.resource` | [`ResourceSpan`] | A lock, a semaphore, a barrier, a oneshot channel or a timer |
//! | event `runtime::resource::state_update` | [`ResourceSpan`] | A change in one of its attributes |
//! | span `runtime.resource.async_op` | [`Operation`] | A future that waits for a resource |
//! | event `runtime::resource::poll_op` | [`PollScope`] | One poll of that future |
//!
//! The targets are Tokio's, because subscribers and existing filters match them.
//!
//! Other crates call this one unconditionally. Without the `enabled` feature its types have no size
//! and no destructor, and its functions are empty.
#![forbid(unsafe_code)]

use std::panic::Location;

cfg_select! {
    feature = "enabled" => {
        mod resource;
        mod task;

        pub use resource::{Operation, PollScope, ResourceSpan};
        pub use task::{Instrumented, OriginalSize, TaskSpanId, instrument_task};
    }
    _ => {
        mod disabled;

        pub use disabled::*;
    }
}

/// The fields of a task's span.
#[derive(Debug)]
pub struct TaskFields<'a> {
    /// `task`, `local`, `blocking` or `block_on`.
    pub kind: &'static str,
    /// The task's id.
    pub id: u64,
    /// The name that the task was spawned with.
    pub name: Option<&'a str>,
    /// The call that spawned the task.
    pub location: &'static Location<'static>,
    /// The size of the future before the runtime boxed it.
    pub original_size: OriginalSize,
}

impl TaskFields<'_> {
    /// Describes a `block_on` call at `location`. It takes an id that no task has.
    pub fn for_block_on(location: &'static Location<'static>) -> Self {
        Self {
            kind: "block_on",
            id: tachio_context::allocate_id().get(),
            name: None,
            location,
            original_size: OriginalSize::NONE,
        }
    }
}

/// Something that was done to a task's waker.
#[derive(Clone, Copy, Debug)]
pub enum WakerOperation {
    /// `Waker::clone`.
    Clone,
    /// `Waker::wake`, which also counts as a drop.
    Wake,
    /// `Waker::wake_by_ref`, or a yield.
    WakeByRef,
    /// `Waker::drop`.
    Drop,
}
