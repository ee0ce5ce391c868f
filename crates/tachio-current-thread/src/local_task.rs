//! Tasks that must stay on the thread that made them.
//!
//! A [`LocalTask`] is not `Send`, and only two types accept one: a `LocalSet`, which is not `Send`
//! either, and a pinned scheduler on its own thread. Each runs its tasks, and closes its registry,
//! only on that thread. A task may pass through the `RemoteQueue`, but no other
//! thread takes from that, and a rejected push drops a future only on the thread that made it ready
//! with `Wakeup::claim` or spawned it.

use std::marker::PhantomData;
use std::sync::Arc;

use tachio_task::{JoinHandle, Runnable, SpawnOptions, TaskDirectory};

/// A new task whose future need not be `Send`. Dropping it cancels it.
#[derive(Debug)]
pub struct LocalTask {
    pub(crate) task: Runnable,
    not_send: PhantomData<*const ()>,
}

impl LocalTask {
    /// Makes a task. Nothing runs until it is given to a [`LocalSet`](crate::LocalSet) or to a pinned
    /// [`Scheduler`](crate::Scheduler).
    #[inline]
    pub fn new<F>(future: F, options: SpawnOptions) -> (Self, JoinHandle<F::Output>)
    where
        F: Future + 'static,
        F::Output: 'static,
    {
        // SAFETY: see the module's description.
        let (task, handle) = unsafe { tachio_task::new_local(future, options) };
        let not_send = PhantomData;
        (Self { task, not_send }, handle)
    }

    /// Adds a task for a pinned scheduler to `directory`. A `LocalSet` has a directory of its own.
    pub fn insert_into(&mut self, directory: &Arc<TaskDirectory>) {
        directory.insert(&mut self.task);
    }
}
