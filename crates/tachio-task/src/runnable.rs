//! The right to run a task once, and what one run does.

use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::task::{Context, Poll};

use tachio_context::wait::{self, ResourceSet};
use tachio_coop::{PollRecord, Yield};
use tachio_tracing::WakerOperation;

use crate::cell::{self, Completion};
use crate::current::{CurrentTask, with_task_id};
use crate::raw::RawTask;
use crate::state::RunAction;
use crate::{JoinHandle, Priority, Registry, SpawnOptions, TaskKind, TaskMeta, TaskState, waker};

/// Returns whether a future or closure of type `T` gets an allocation of its own.
///
/// Unoptimized code copies a value on the stack in each function that passes it on, which overflows
/// the stack for a large one. A spawn function should therefore box it before it calls another.
pub const fn needs_boxing<T>() -> bool {
    size_of::<T>()
        > if cfg!(debug_assertions) {
            2 << 10
        } else {
            16 << 10
        }
}

/// Creates a task. Nothing runs until a scheduler calls [`Runnable::run`].
#[inline]
pub fn new<F>(future: F, options: SpawnOptions) -> (Runnable, JoinHandle<F::Output>)
where
    F: Future + Send + 'static,
    F::Output: Send + 'static,
{
    // SAFETY: `future` and its output are `Send`.
    unsafe { create_task(future, TaskKind::Async, options) }
}

/// Creates a task whose future or output need not be `Send`.
///
/// # Safety
///
/// The `Runnable` returned here, any in a [`Requeue`] and any that is [claimed](crate::Wakeup::claim)
/// must stay on the calling thread. Those given to [`schedule_remote`](crate::Schedule) may be dropped
/// anywhere, but must be run only on the calling thread. The registry that the task is run with must
/// be closed only on the calling thread.
#[inline]
pub unsafe fn new_local<F>(future: F, options: SpawnOptions) -> (Runnable, JoinHandle<F::Output>)
where
    F: Future + 'static,
    F::Output: 'static,
{
    // SAFETY: guaranteed by the caller.
    unsafe { create_task(future, TaskKind::Local, options) }
}

/// # Safety
///
/// `future` and its output are `Send`, or the caller keeps the contract of [`new_local`].
#[inline]
pub(crate) unsafe fn create_task<F: Future + 'static>(
    future: F,
    kind: TaskKind,
    options: SpawnOptions,
) -> (Runnable, JoinHandle<F::Output>) {
    let task = RawTask(if const { needs_boxing::<F>() } {
        cell::allocate(
            Box::into_pin(Box::new(future)),
            kind,
            options.with_original_size::<F>(),
        )
    } else {
        cell::allocate(future, kind, options)
    });
    // SAFETY: a new task has `LOCKED` and `JOIN_HANDLE` set, and its output is an `F::Output`.
    unsafe { (Runnable::from_raw(task), JoinHandle::from_raw(task)) }
}

/// The callbacks of the scheduler that runs or cancels a task. They must not panic.
pub trait TaskHooks {
    /// Returns whether `on_poll_start` and `on_poll_end` must be called for the next poll.
    fn observes_polls(&self) -> bool {
        false
    }

    /// Called before each poll.
    fn on_poll_start(&self, _task: &TaskMeta) {}

    /// Called after each poll.
    fn on_poll_end(&self, _task: &TaskMeta, _yielded: Option<Yield>) {}

    /// Called when a task has completed, before its `JoinHandle` can observe that.
    fn on_task_end(&self, task: &TaskMeta, panicked: bool);
}

/// One byte of a task's header that its scheduler uses as it chooses. It starts at zero.
///
/// It is written only at the end of a poll. The state transitions between that poll and the next
/// `Runnable` order the accesses, so they are `Relaxed`.
#[derive(Debug, Default)]
pub struct SchedulerTag(AtomicU8);

impl SchedulerTag {
    /// Returns the byte.
    #[inline]
    pub fn get(&self) -> u8 {
        self.0.load(Relaxed)
    }

    /// Replaces the byte.
    #[inline]
    pub fn set(&self, value: u8) {
        self.0.store(value, Relaxed);
    }
}

/// A task that is ready to run. A task has at most one, and it is one pointer wide.
///
/// Dropping it cancels the task, unless it was given to [`schedule_remote`](crate::Schedule). That
/// task stays in its [`Registry`], which cancels it on closing, so a waking thread never drops a
/// future.
pub struct Runnable(RawTask);

/// A task that must be polled again.
#[derive(Debug)]
#[must_use]
pub struct Requeue {
    /// The task, for the back of a run queue.
    pub task: Runnable,
    /// Why it yielded, or `None` if it was only woken during the poll.
    pub yielded: Option<Yield>,
}

impl Runnable {
    /// # Safety
    ///
    /// The caller owns `LOCKED` or `REMOTE_SCHEDULED`, and transfers it.
    #[inline]
    pub(crate) unsafe fn from_raw(task: RawTask) -> Self {
        Self(task)
    }

    #[inline]
    pub(crate) fn raw(&self) -> RawTask {
        self.0
    }

    #[inline]
    pub(crate) fn into_raw(self) -> RawTask {
        ManuallyDrop::new(self).0
    }

    /// Returns the task's id, name and spawn location.
    #[inline]
    pub fn meta(&self) -> &TaskMeta {
        &self.0.header().meta
    }

    /// Returns the task's priority.
    #[inline]
    pub fn priority(&self) -> Priority {
        self.0.header().priority
    }

    /// Returns the scheduler's byte in the task's header.
    #[inline]
    pub fn scheduler_tag(&self) -> &SchedulerTag {
        &self.0.header().scheduler_tag
    }

    /// Polls the task once with a full budget, or drops its future if it has been aborted. A panic in
    /// the task goes to its `JoinHandle`. If the task suspends for the first time, it is bound to
    /// `registry`.
    ///
    /// `after_poll` is called when the future returns, before another thread can run the task.
    #[inline]
    pub fn run(
        self,
        registry: &Arc<Registry>,
        hooks: &impl TaskHooks,
        after_poll: impl FnOnce(&SchedulerTag, PollRecord),
    ) -> Option<Requeue> {
        let task = self.into_raw();
        // SAFETY: after `Poll` or `Cancel` this thread owns `LOCKED`, and the task is incomplete.
        unsafe {
            match task.state().transition_to_running() {
                RunAction::Poll => return poll(task, registry, hooks, after_poll),
                RunAction::Cancel => cancel(task, Some(hooks)),
                RunAction::Release(action) => task.release(action),
            }
        }
        None
    }

    /// Like dropping, but calls `hooks` if that cancels the task.
    pub fn discard(self, hooks: &impl TaskHooks) {
        // SAFETY: `self` is consumed.
        unsafe { discard(self.into_raw(), Some(hooks)) }
    }
}

impl Drop for Runnable {
    fn drop(&mut self) {
        // SAFETY: `self` is not used again.
        unsafe { discard(self.0, None) }
    }
}

impl fmt::Debug for Runnable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Runnable").field(&self.meta().id()).finish()
    }
}

/// # Safety
///
/// The caller owns `LOCKED` and transfers it, and `task` is incomplete.
#[inline]
unsafe fn poll(
    task: RawTask,
    registry: &Arc<Registry>,
    hooks: &impl TaskHooks,
    after_poll: impl FnOnce(&SchedulerTag, PollRecord),
) -> Option<Requeue> {
    let header = task.header();
    let current = CurrentTask::for_poll(&task);
    header.state_hint.set(TaskState::Running);
    // A `LocalSet` polls its tasks inside another poll, whose resources are restored afterwards.
    let outer_resources = wait::replace_resources(ResourceSet::default());
    let (poll_result, record) = current.enter_scoped(|| {
        let is_observed = hooks.observes_polls();
        if is_observed {
            std::hint::cold_path();
            hooks.on_poll_start(&header.meta);
        }
        // SAFETY: `LOCKED` keeps the task allocated.
        let waker = unsafe { waker::borrow_waker(task) };
        let mut cx = Context::from_waker(&waker);
        // SAFETY: the stage belongs to the lock owner (rule 2).
        let (poll_result, record) = tachio_coop::poll_with_budget(&waker, || unsafe {
            (header.vtable.poll)(task.0, &mut cx)
        });
        if is_observed {
            std::hint::cold_path();
            hooks.on_poll_end(&header.meta, record.yielded());
        }
        (poll_result, record)
    });
    let resources = wait::replace_resources(outer_resources);
    after_poll(&header.scheduler_tag, record);

    let mut is_rejected = false;
    if poll_result.is_pending() && !record.needs_requeue() && !current.is_woken() {
        header.wait_record.set(wait::last_clock_read(), resources);
        header.state_hint.set(TaskState::Queued);
        // SAFETY: this thread still owns `LOCKED`, and binds the task before clearing it (rule 3).
        is_rejected = unsafe { task.owner_registry().is_none() && !registry.bind_task(task) };
        if !is_rejected && header.state.transition_to_idle(current.ref_delta()) {
            return None;
        }
    } else if poll_result.is_pending() {
        header.state_hint.set(TaskState::Yielded);
        // A yield bypasses the waker. Without this event, the task would appear to have lost it.
        if record.needs_requeue() {
            header
                .span_id
                .record_waker_operation(WakerOperation::WakeByRef);
        }
    }
    if current.ref_delta() != 0 {
        header.state.add_refs(current.ref_delta());
    }
    match poll_result {
        // SAFETY: the poll stored the output, and the reference count is exact (rule 5).
        Poll::Ready(completion) => unsafe { complete(task, completion, Some(hooks)) },
        // SAFETY: this thread owns `LOCKED`, and the reference count is exact (rule 5).
        Poll::Pending if is_rejected => unsafe { cancel(task, Some(hooks)) },
        Poll::Pending => {
            let (task, yielded) = (Runnable(task), record.yielded());
            return Some(Requeue { task, yielded });
        }
    }
    None
}

/// # Safety
///
/// The caller owns the `Runnable` of `task`, and transfers it.
unsafe fn discard(task: RawTask, hooks: Option<&dyn TaskHooks>) {
    match task.state().clear_remote_scheduled() {
        // SAFETY: the action is this task's.
        Some(action) => unsafe { task.release(action) },
        // SAFETY: a `Runnable` that does not own `REMOTE_SCHEDULED` owns `LOCKED`.
        None => unsafe { cancel(task, hooks) },
    }
}

/// # Safety
///
/// The caller owns `LOCKED` and transfers it, and `task` is incomplete.
pub(crate) unsafe fn cancel(task: RawTask, hooks: Option<&dyn TaskHooks>) {
    let header = task.header();
    header.state_hint.set(TaskState::Running);
    // SAFETY: the stage belongs to the lock owner (rule 2).
    let completion = with_task_id(header, || unsafe { (header.vtable.cancel)(task.0) });
    // SAFETY: `Vtable::cancel` stored the output.
    unsafe { complete(task, completion, hooks) }
}

/// # Safety
///
/// The caller owns `LOCKED` and transfers it, and has stored the output.
#[inline]
unsafe fn complete<H: TaskHooks + ?Sized>(
    task: RawTask,
    completion: Completion,
    hooks: Option<&H>,
) {
    // SAFETY: the caller owns `LOCKED`.
    if let Some(registry) = unsafe { task.owner_registry() } {
        registry.remove(task);
    }
    if let Some(hooks) = hooks {
        hooks.on_task_end(&task.header().meta, completion == Completion::Panicked);
    }
    // SAFETY: guaranteed by the caller, and the task has left its registry.
    unsafe { task.publish_output(|_| {}) }
}
