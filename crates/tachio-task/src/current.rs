//! Which task the calling thread runs, and what that task has done with its own waker.
//!
//! A task nearly always clones its waker before it suspends. The polling thread owns `LOCKED`, so the
//! task can be neither freed nor run elsewhere. The clone is therefore only counted in
//! `CurrentTask::ref_delta`, which the transition that ends the poll adds to the state word (rule 5).

use std::cell::Cell;
use std::ptr;

use tachio_context::Scoped;

use crate::raw::{Header, RawTask};
use crate::{Id, Priority};

tachio_loom::thread_local! {
    static CURRENT_TASK: Scoped<CurrentTask> = const { Scoped::empty() };
}

pub(crate) struct CurrentTask {
    id: Id,
    priority: Priority,
    /// The task if it is being polled, and otherwise null. It is only compared.
    polled_task: *const Header,
    /// The wakers of `polled_task` that this thread has cloned, minus those that it has dropped.
    ref_delta: Cell<i16>,
    is_woken: Cell<bool>,
}

impl CurrentTask {
    #[inline]
    fn new(header: &Header, polled_task: *const Header) -> Self {
        Self {
            id: header.meta.id(),
            priority: header.priority,
            polled_task,
            ref_delta: Cell::new(0),
            is_woken: Cell::new(false),
        }
    }

    /// Prepares a poll of `task`, whose `LOCKED` bit the caller owns.
    #[inline]
    pub(crate) fn for_poll(task: &RawTask) -> Self {
        Self::new(task.header(), task.0.as_ptr())
    }

    /// Makes this the calling thread's task while `body` runs.
    #[inline(always)]
    pub(crate) fn enter_scoped<R>(&self, body: impl FnOnce() -> R) -> R {
        Scoped::set(&CURRENT_TASK, self, body)
    }

    /// Returns the references that the caller must add to the state word before it clears `LOCKED`.
    #[inline]
    pub(crate) fn ref_delta(&self) -> isize {
        self.ref_delta.get().into()
    }

    /// Returns whether the task woke itself.
    #[inline]
    pub(crate) fn is_woken(&self) -> bool {
        self.is_woken.get()
    }
}

/// Runs `body`, such as a destructor or a blocking closure, with the id and priority of `header`.
#[inline]
pub(crate) fn with_task_id<R>(header: &Header, body: impl FnOnce() -> R) -> R {
    CurrentTask::new(header, ptr::null()).enter_scoped(body)
}

#[inline]
pub(crate) fn get_id() -> Option<Id> {
    Scoped::with(&CURRENT_TASK, |current| current.map(|current| current.id))
}

/// Returns the priority that a task spawned by the calling thread inherits.
#[inline]
pub(crate) fn get_priority() -> Priority {
    Scoped::with(&CURRENT_TASK, |current| {
        current.map_or(Priority::Normal, |current| current.priority)
    })
}

/// Records `ref_delta`, and a wake if `is_wake` is set, provided that this thread is polling `task`.
/// If it returns `false`, the caller must update the state word instead.
#[inline]
pub(crate) fn record_waker_use(task: RawTask, ref_delta: i16, is_wake: bool) -> bool {
    Scoped::with(&CURRENT_TASK, |current| {
        if let Some(current) = current
            && ptr::eq(current.polled_task, task.0.as_ptr())
            && let Some(total) = current.ref_delta.get().checked_add(ref_delta)
        {
            current.ref_delta.set(total);
            current.is_woken.update(|is_woken| is_woken | is_wake);
            return true;
        }
        false
    })
}
