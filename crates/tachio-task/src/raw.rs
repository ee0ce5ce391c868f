//! The task header, and the pointer to it that every handle wraps.

use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::task::Waker;

use tachio_context::catch_and_discard_panic;
use tachio_context::wait::{ResourceSet, Timestamp};
use tachio_loom::UnsafeCell;
use tachio_loom::atomic::AtomicU32;
use tachio_tracing::{Instrumented, OriginalSize, TaskFields, TaskSpanId};

use crate::cell::Vtable;
use crate::directory::DirectorySlot;
use crate::snapshot::{StateHint, WaitRecord};
use crate::state::{CompleteAction, ReleaseAction, State, WakeKind};
use crate::{
    Priority, Registry, SchedulerTag, SpawnOptions, TaskKind, TaskMeta, TaskSnapshot, TaskState,
    current, registry, wakeup,
};

/// The part of a task that does not depend on its future. The rules are those of [`crate::state`].
pub(crate) struct Header {
    pub(crate) state: State,
    pub(crate) vtable: &'static Vtable,
    /// The registry that the task was bound to when it first suspended (rule 3).
    pub(crate) owner_registry: UnsafeCell<Option<Arc<Registry>>>,
    /// The task's index in `owner_registry`, whose lock guards it.
    pub(crate) registry_index: AtomicU32,
    pub(crate) state_hint: StateHint,
    pub(crate) kind: TaskKind,
    pub(crate) priority: Priority,
    pub(crate) scheduler_tag: SchedulerTag,
    /// The waker of the future that awaits the `JoinHandle` (rule 4).
    pub(crate) join_waker: UnsafeCell<Option<Waker>>,
    pub(crate) meta: TaskMeta,
    pub(crate) span_id: TaskSpanId,
    pub(crate) wait_record: WaitRecord,
    /// The task's entry in a `TaskDirectory`. Only the lock owner accesses it.
    pub(crate) directory_slot: Cell<Option<DirectorySlot>>,
}

impl Header {
    #[inline]
    pub(crate) fn new(vtable: &'static Vtable, kind: TaskKind, options: SpawnOptions) -> Self {
        Self {
            state: State::new(),
            vtable,
            owner_registry: UnsafeCell::new(None),
            registry_index: AtomicU32::new(registry::NOT_REGISTERED),
            state_hint: StateHint::new(),
            kind,
            priority: options.priority.unwrap_or_else(current::get_priority),
            scheduler_tag: SchedulerTag::default(),
            join_waker: UnsafeCell::new(None),
            meta: TaskMeta::new(options),
            span_id: TaskSpanId::default(),
            wait_record: WaitRecord::default(),
            directory_slot: Cell::new(None),
        }
    }

    /// Wraps `future` in the task's span. Without the `tracing` feature it returns `future`.
    #[inline(always)]
    pub(crate) fn instrument<F>(
        &mut self,
        future: F,
        original_size: OriginalSize,
    ) -> Instrumented<F> {
        tachio_tracing::instrument_task(future, &mut self.span_id, || TaskFields {
            kind: match self.kind {
                TaskKind::Async => "task",
                TaskKind::Local => "local",
                TaskKind::Blocking => "blocking",
            },
            id: self.meta.id().as_u64(),
            name: self.meta.name(),
            location: self.meta.spawned_at(),
            original_size,
        })
    }

    /// Describes the task as of `now`. It reads only atomics and fields that never change.
    pub(crate) fn take_snapshot(&self, now: Timestamp) -> TaskSnapshot {
        let state = match self.state.is_idle() {
            true => TaskState::Waiting,
            false => self.state_hint.get(),
        };
        let (since, resources) = match (state, self.kind) {
            (TaskState::Waiting, _) | (_, TaskKind::Blocking) => self.wait_record.get(),
            _ => (Timestamp::default(), ResourceSet::default()),
        };
        TaskSnapshot {
            meta: self.meta.clone(),
            kind: self.kind,
            priority: self.priority,
            state,
            resources,
            duration: since.duration_until(now),
        }
    }
}

/// A pointer to a task. It owns nothing: the type that wraps it keeps the task allocated (rule 1),
/// and stops using the pointer when it no longer does.
#[derive(Clone, Copy)]
pub(crate) struct RawTask(pub(crate) NonNull<Header>);

// SAFETY: the state word decides which thread may access each field of the header. The future and the
// output are `Send`, or else the contract of `new_local` and the bounds of `JoinHandle` keep them on
// their thread.
unsafe impl Send for RawTask {}
// SAFETY: as for `Send`.
unsafe impl Sync for RawTask {}

impl RawTask {
    #[inline]
    pub(crate) fn header(&self) -> &Header {
        // SAFETY: the wrapping type keeps the task allocated (rule 1).
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub(crate) fn state(&self) -> &State {
        &self.header().state
    }

    /// Returns the task's registry, if the task has ever suspended.
    ///
    /// # Safety
    ///
    /// The caller owns `LOCKED` or `REMOTE_SCHEDULED`, or has seen the task idle (rule 3).
    #[inline]
    pub(crate) unsafe fn owner_registry(&self) -> Option<&Registry> {
        let registry = &self.header().owner_registry;
        // SAFETY: rule 3.
        registry.with(|registry| unsafe { (*registry).as_deref() })
    }

    /// Frees the task if `action` says so.
    ///
    /// # Safety
    ///
    /// `action` came from this task's `State`.
    #[inline]
    pub(crate) unsafe fn release(self, action: ReleaseAction) {
        if action == ReleaseAction::Free {
            // SAFETY: by rule 1 the caller is the last user, and by rule 2 the future is gone.
            unsafe { (self.header().vtable.free)(self.0) }
        }
    }

    #[inline]
    pub(crate) fn abort(&self) {
        // SAFETY: the wrapping type keeps the task allocated, and `ABORT` consumes no reference.
        unsafe { wakeup::wake_task(*self, WakeKind::ABORT) }
    }

    /// # Safety
    ///
    /// The future has been dropped, and the stage belongs to the caller (rule 2).
    #[inline]
    pub(crate) unsafe fn drop_output(&self) {
        // SAFETY: guaranteed by the caller.
        unsafe { (self.header().vtable.drop_output)(self.0) }
    }

    /// # Safety
    ///
    /// `join_waker` belongs to the caller (rule 4).
    #[inline]
    pub(crate) unsafe fn replace_join_waker(&self, waker: Option<Waker>) -> Option<Waker> {
        let join_waker = &self.header().join_waker;
        // SAFETY: guaranteed by the caller.
        join_waker.with_mut(|slot| unsafe { ptr::replace(slot, waker) })
    }

    /// # Safety
    ///
    /// The caller is the `JoinHandle`, or the lock owner while `JOIN_WAKER` is set (rule 4).
    #[inline]
    pub(crate) unsafe fn with_join_waker<R>(
        &self,
        callback: impl FnOnce(&Waker) -> R,
    ) -> Option<R> {
        let join_waker = &self.header().join_waker;
        // SAFETY: guaranteed by the caller.
        join_waker.with(|slot| unsafe { (*slot).as_ref() }.map(callback))
    }

    /// Removes the task from its directory, passes the output to the `JoinHandle` and clears `LOCKED`.
    /// `before_waking` is called if there is a `JoinHandle`, with the waker that is about to be woken,
    /// if any. It must not panic.
    ///
    /// # Safety
    ///
    /// The caller owns `LOCKED` and has stored the output, and the task is in no registry.
    #[inline]
    pub(crate) unsafe fn publish_output(self, before_waking: impl FnOnce(Option<&Waker>)) {
        if let Some(slot) = self.header().directory_slot.take() {
            slot.vacate(self);
        }
        match self.state().transition_to_complete() {
            CompleteAction::None => return before_waking(None),
            // SAFETY: with no `JoinHandle`, the stage still belongs to the lock owner (rule 2).
            CompleteAction::DropOutput => unsafe { self.drop_output() },
            CompleteAction::WakeJoinHandle => {
                let wake = |waker: &Waker| {
                    before_waking(Some(waker));
                    waker.wake_by_ref();
                };
                // SAFETY: `JOIN_WAKER` stays set until `unlock_after_join_wake` (rule 4).
                catch_and_discard_panic(|| unsafe { self.with_join_waker(wake) });
                if self.state().unlock_after_join_wake() {
                    return;
                }
                // SAFETY: `JOIN_HANDLE` is clear, so the waker belongs to the lock owner (rule 4).
                let waker = unsafe { self.replace_join_waker(None) };
                catch_and_discard_panic(|| drop(waker));
            }
        }
        // SAFETY: the action is this task's.
        unsafe { self.release(self.state().transition_to_terminal()) }
    }
}

/// One counted reference to a task.
pub(crate) struct TaskRef(RawTask);

impl TaskRef {
    /// Increments the reference count of `task`.
    #[inline]
    pub(crate) fn new(task: &RawTask) -> Self {
        task.state().add_refs(1);
        Self(*task)
    }

    /// # Safety
    ///
    /// The caller owns a reference to `task`, and transfers it.
    #[inline]
    pub(crate) unsafe fn from_raw(task: RawTask) -> Self {
        Self(task)
    }

    #[inline]
    pub(crate) fn task(&self) -> &RawTask {
        &self.0
    }
}

impl Drop for TaskRef {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the action is this task's.
        unsafe { self.0.release(self.0.state().drop_ref()) }
    }
}
