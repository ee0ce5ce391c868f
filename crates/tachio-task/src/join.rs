//! The handles that wait for a task and abort it.

use std::fmt;
use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::pin::Pin;
use std::task::{Context, Poll, Waker, ready};

use tachio_context::wait::{self, Resource};

use crate::cell::OutputSlot;
use crate::raw::{RawTask, TaskRef};
use crate::state::{DetachAction, ReleaseAction};
use crate::{Id, JoinError, TaskKind};

/// Waits for a task's output. Dropping it detaches the task, which keeps running.
///
/// Awaiting it gives a [`JoinError`] if the task panicked or was cancelled. By then the task's future
/// has been dropped.
///
/// # Cancel safety
///
/// Awaiting `&mut JoinHandle` is cancel safe: the output stays with the task until it is returned.
///
/// ```
/// # tachio::runtime::Runtime::new().unwrap().block_on(async {
/// let sum = tachio::spawn(async { 20 + 22 });
/// assert_eq!(sum.await.unwrap(), 42);
///
/// let stuck = tachio::spawn(std::future::pending::<()>());
/// stuck.abort();
/// assert!(stuck.await.unwrap_err().is_cancelled());
/// # });
/// ```
pub struct JoinHandle<T> {
    task: RawTask,
    output: PhantomData<T>,
}

// SAFETY: a `&JoinHandle` accesses neither the output nor `join_waker`.
unsafe impl<T: Send> Sync for JoinHandle<T> {}
impl<T> Unpin for JoinHandle<T> {}
impl<T> UnwindSafe for JoinHandle<T> {}
impl<T> RefUnwindSafe for JoinHandle<T> {}

impl<T> JoinHandle<T> {
    /// # Safety
    ///
    /// The caller owns the task's `JOIN_HANDLE` bit, and the task's output is a `T`.
    #[inline]
    pub(crate) unsafe fn from_raw(task: RawTask) -> Self {
        let output = PhantomData;
        Self { task, output }
    }

    /// Cancels the task: its scheduler drops the future instead of polling it again.
    ///
    /// The call returns at once; await the handle to know that the destructors have run. A task that
    /// has completed keeps its output, and a blocking closure that has started runs to its end.
    ///
    /// ```
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let (sender, receiver) = tachio::sync::oneshot::channel::<()>();
    /// let task = tachio::spawn(receiver);
    /// task.abort();
    /// assert!(task.await.unwrap_err().is_cancelled());
    /// assert!(sender.is_closed());
    /// # }
    /// ```
    #[inline]
    pub fn abort(&self) {
        self.task.abort();
    }

    /// Returns whether the task has completed. Just after [`abort`](Self::abort) it may not have.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.task.state().is_complete()
    }

    /// Returns a handle that can abort the task but not wait for it. [`AbortHandle`] has an example.
    #[must_use = "abort handles do nothing unless `.abort` is called"]
    pub fn abort_handle(&self) -> AbortHandle {
        AbortHandle(TaskRef::new(&self.task))
    }

    /// Returns the task's id.
    #[inline]
    pub fn id(&self) -> Id {
        self.task.header().meta.id()
    }

    /// Stores `waker` as the task's `join_waker`. Returns `false` if the task is complete.
    #[inline]
    pub(crate) fn try_register(&mut self, waker: &Waker) -> bool {
        // SAFETY: `&mut self` is exclusive access to the `JoinHandle`.
        !self.is_finished() && unsafe { try_set_join_waker(self.task, waker) }
    }

    /// Polls for the output without spending the budget.
    #[doc(hidden)]
    #[inline]
    pub fn poll_unbudgeted(&mut self, waker: &Waker) -> Poll<Result<T, JoinError>> {
        if self.try_register(waker) {
            return Poll::Pending;
        }
        // SAFETY: the task is complete, so the stage is the handle's (rule 2). The output is a `T`.
        let output = unsafe {
            let slot = (self.task.header().vtable.locate_output)(self.task.0);
            (*slot.cast::<OutputSlot<T>>()).take()
        };
        Poll::Ready(output.expect("JoinHandle polled after completion"))
    }
}

/// Stores `waker` as the task's `join_waker`. Returns `false` if the task is complete.
///
/// # Safety
///
/// The caller has exclusive access to the task's `JoinHandle`.
unsafe fn try_set_join_waker(task: RawTask, waker: &Waker) -> bool {
    let state = task.state();
    let is_shared = state.has_join_waker();
    // SAFETY: the `JoinHandle` may always read `join_waker` (rule 4).
    if is_shared && unsafe { task.with_join_waker(|stored| stored.will_wake(waker)) } == Some(true)
    {
        return !state.is_complete();
    }
    let waker = waker.clone();
    if is_shared && !state.try_share_join_waker(false) {
        return false;
    }
    // SAFETY: `JOIN_WAKER` is clear, and only the `JoinHandle` sets it (rule 4).
    let _previous = unsafe { task.replace_join_waker(Some(waker)) };
    state.try_share_join_waker(true)
}

impl<T> Future for JoinHandle<T> {
    type Output = Result<T, JoinError>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let unit = ready!(tachio_coop::poll_proceed(cx));
        let output = self.poll_unbudgeted(cx.waker());
        match (&output, self.task.header().kind) {
            (Poll::Ready(_), _) => unit.made_progress(),
            (Poll::Pending, TaskKind::Blocking) => wait::record(Resource::BlockingJob),
            (Poll::Pending, _) => wait::record(Resource::Task),
        }
        output
    }
}

impl<T> Drop for JoinHandle<T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `self` owns `JOIN_HANDLE`, and is not used again.
        unsafe { detach(self.task) }
    }
}

/// # Safety
///
/// The caller owns the task's `JOIN_HANDLE` bit, and transfers it.
unsafe fn detach(task: RawTask) {
    // SAFETY: the transition says which of the stage, `join_waker` and the memory now belong to the
    // caller (rules 2, 4 and 1).
    unsafe {
        match task.state().transition_to_detached() {
            DetachAction::None => {}
            DetachAction::Free => task.release(ReleaseAction::Free),
            DetachAction::Drop { output, join_waker } => {
                let _reference = TaskRef::from_raw(task);
                if output {
                    task.drop_output();
                }
                if join_waker {
                    drop(task.replace_join_waker(None));
                }
            }
        }
    }
}

impl<T: fmt::Debug> fmt::Debug for JoinHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JoinHandle")
            .field("id", &self.id())
            .finish()
    }
}

/// Aborts a task without being able to wait for it. Dropping it has no effect on the task.
///
/// ```
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let task = tachio::spawn(std::future::pending::<()>());
/// let abort_handle = task.abort_handle();
/// std::thread::spawn(move || abort_handle.abort());
/// assert!(task.await.unwrap_err().is_cancelled());
/// # }
/// ```
pub struct AbortHandle(TaskRef);

impl UnwindSafe for AbortHandle {}
impl RefUnwindSafe for AbortHandle {}

impl AbortHandle {
    /// Cancels the task, as [`JoinHandle::abort`] does.
    ///
    /// ```
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let mut tasks = tachio::task::JoinSet::new();
    /// tasks.spawn(std::future::pending::<()>()).abort();
    /// assert!(tasks.join_next().await.unwrap().is_err());
    /// # }
    /// ```
    pub fn abort(&self) {
        self.0.task().abort();
    }

    /// Returns whether the task has completed.
    pub fn is_finished(&self) -> bool {
        self.0.task().state().is_complete()
    }

    /// Returns the task's id.
    pub fn id(&self) -> Id {
        self.0.task().header().meta.id()
    }
}

impl Clone for AbortHandle {
    fn clone(&self) -> Self {
        Self(TaskRef::new(self.0.task()))
    }
}

impl fmt::Debug for AbortHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AbortHandle")
            .field("id", &self.id())
            .finish()
    }
}
