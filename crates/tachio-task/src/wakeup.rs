//! How a wake or an abort returns a task to a run queue. The crate's documentation draws the path.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::Runnable;
use crate::raw::RawTask;
use crate::state::{ScheduleMode, WakeAction, WakeKind};

/// The entry points to a scheduler's run queues.
pub trait Schedule: Send + Sync + 'static {
    /// If the calling thread is running the scheduler at `address`, calls [`Wakeup::claim`] and queues
    /// the task. Otherwise it returns `wakeup` as the error.
    ///
    /// There is no `&self`, because the task stops keeping its scheduler allocated once it is queued.
    /// A thread that runs the scheduler has a reference of its own.
    fn schedule_here(address: *const (), wakeup: Wakeup<'_>) -> Result<(), Wakeup<'_>>
    where
        Self: Sized;

    /// Queues `task` from any other thread. After shutdown it should drop `task`.
    fn schedule_remote(&self, task: Runnable);
}

/// A wake or an abort that has not been applied yet, for a task that was just observed to be idle.
#[must_use]
pub struct Wakeup<'a> {
    task: RawTask,
    kind: WakeKind,
    /// The caller of `wake_task` keeps the task allocated for `'a`.
    lifetime: PhantomData<&'a RawTask>,
}

impl Wakeup<'_> {
    /// Wakes the task, and returns its `Runnable` unless another wake was first. The `Runnable` owns
    /// `LOCKED`, like that of a task that yielded, so running it takes no further atomic write.
    #[inline]
    pub fn claim(self) -> Option<Runnable> {
        self.apply(ScheduleMode::Local)
    }

    #[inline]
    fn apply(self, mode: ScheduleMode) -> Option<Runnable> {
        match self.task.state().transition_to_notified(self.kind, mode) {
            // SAFETY: the transition set the bit of `mode`, which the `Runnable` takes over.
            WakeAction::Schedule => Some(unsafe { Runnable::from_raw(self.task) }),
            WakeAction::Release(action) => {
                // SAFETY: the action is this task's.
                unsafe { self.task.release(action) };
                None
            }
        }
    }

    #[inline(never)]
    fn schedule_remotely(self) {
        let Some(runnable) = self.apply(ScheduleMode::Remote) else {
            return;
        };
        let task = runnable.raw();
        // SAFETY: `runnable` owns `REMOTE_SCHEDULED` (rule 3).
        if let Some(registry) = unsafe { task.owner_registry() } {
            // A clone, because the task and `registry` may be freed before the call returns.
            Arc::clone(&registry.scheduler).schedule_remote(runnable);
        }
    }
}

impl fmt::Debug for Wakeup<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Wakeup").finish_non_exhaustive()
    }
}

/// # Safety
///
/// The caller keeps `task` allocated. For `WakeKind::BY_VALUE`, it transfers one reference.
#[inline]
pub(crate) unsafe fn wake_task(task: RawTask, kind: WakeKind) {
    let mut wakeup = Wakeup {
        task,
        kind,
        lifetime: PhantomData,
    };
    if task.state().is_idle() {
        // SAFETY: an idle task has a registry (rule 3). It is read before `wakeup` is passed on.
        let registry = unsafe { task.owner_registry().unwrap_unchecked() };
        match (registry.schedule_here)(registry.scheduler_address as *const (), wakeup) {
            Ok(()) => return,
            Err(rejected) => wakeup = rejected,
        }
    }
    wakeup.schedule_remotely();
}
