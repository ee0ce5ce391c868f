//! What a task dump needs: a reference to each live task, and a hook around each poll.

use std::fmt;
use std::pin::Pin;
use std::sync::OnceLock;
use std::task::{Context, Poll};

use crate::raw::TaskRef;
use crate::{Id, TaskDirectory, TaskKind, TaskMeta, waker};

/// Receives a task's id and a closure that polls its future. It must call the closure exactly once.
pub type Interceptor = fn(Id, &mut dyn FnMut() -> Poll<()>);

static INTERCEPTOR: OnceLock<Interceptor> = OnceLock::new();

/// Sends every later poll in the process through `interceptor`. Only the first call has an effect.
pub fn set_interceptor(interceptor: Interceptor) {
    INTERCEPTOR.get_or_init(|| interceptor);
}

/// Polls `future`, which belongs to task `id`, through the interceptor if one is set.
#[inline(always)]
pub(crate) fn poll_task<F: Future>(
    id: Id,
    mut future: Pin<&mut F>,
    cx: &mut Context<'_>,
) -> Poll<F::Output> {
    let Some(interceptor) = INTERCEPTOR.get() else {
        return future.poll(cx);
    };
    let mut result = Poll::Pending;
    interceptor(id, &mut || {
        result = future.as_mut().poll(cx);
        match result {
            Poll::Ready(_) => Poll::Ready(()),
            Poll::Pending => Poll::Pending,
        }
    });
    result
}

/// A reference to a task that was incomplete when it was listed.
pub struct LiveTask(TaskRef);

impl LiveTask {
    /// Returns the task's id, name and spawn location.
    pub fn meta(&self) -> &TaskMeta {
        &self.0.task().header().meta
    }

    /// Returns whether the task has completed.
    pub fn is_finished(&self) -> bool {
        self.0.task().state().is_complete()
    }

    /// Wakes the task.
    pub fn wake(&self) {
        // SAFETY: `self` keeps the task allocated, and the waker is used by reference.
        unsafe { waker::borrow_waker(*self.0.task()) }.wake_by_ref();
    }
}

impl fmt::Debug for LiveTask {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LiveTask").field(self.meta()).finish()
    }
}

impl TaskDirectory {
    /// Returns every task except the blocking jobs. One that is spawned or completes during the call
    /// may be missing.
    pub fn list_live_tasks(&self) -> Vec<LiveTask> {
        let mut tasks = Vec::new();
        self.visit_tasks(&mut |task| {
            if task.header().kind != TaskKind::Blocking {
                // A visited task is incomplete or has a deferred reference, so it is not being freed.
                tasks.push(LiveTask(TaskRef::new(task)));
            }
        });
        tasks
    }
}
