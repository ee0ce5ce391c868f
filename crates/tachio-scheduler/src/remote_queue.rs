//! The part of a scheduler that any thread can reach: the shared queues and the observer.

use std::hint::cold_path;
use std::sync::{Arc, OnceLock};
use std::{fmt, iter, mem};

use crossbeam_utils::CachePadded;
use futures_task::SpawnError;
use tachio_loom::atomic::{Ordering::SeqCst, fence};
use tachio_queue::GlobalQueue;
use tachio_task::{Runnable, TaskHooks, TaskMeta};

use crate::class_queues::ClassQueues;
use crate::policy::{Class, WorkerPolicy};
use crate::{Event, Observer, Placement, RemoteStats, WorkerStats, Yield};

/// The queues that every thread may push to: the global queue for tasks of [`Class::DEFAULT`], and
/// one queue for each other class.
///
/// No method unparks a worker. A task that is pushed after closing is discarded on the calling thread.
pub struct RemoteQueue {
    /// Tasks of `Class::DEFAULT` from other threads, and those that overflowed a local queue.
    pub global: GlobalQueue<Runnable>,
    /// The counters of all threads that are not workers.
    pub stats: CachePadded<RemoteStats>,
    classes: CachePadded<ClassQueues>,
    observer: OnceLock<Arc<dyn Observer>>,
}

impl RemoteQueue {
    /// Creates empty, open queues.
    pub fn new(observer: Option<Arc<dyn Observer>>) -> Self {
        Self {
            global: GlobalQueue::new(),
            stats: CachePadded::default(),
            classes: CachePadded::default(),
            observer: observer.map(OnceLock::from).unwrap_or_default(),
        }
    }

    /// Sets the observer, unless there is one.
    pub fn set_observer(&self, observer: Arc<dyn Observer>) {
        self.observer.get_or_init(|| observer);
    }

    /// Returns whether [`observe`](Self::observe) can run user code.
    #[inline]
    pub fn has_observer(&self) -> bool {
        self.observer.get().is_some()
    }

    /// Passes the result of `create_event` to the observer, if there is one.
    #[inline(always)]
    pub fn observe<'a>(&self, create_event: impl FnOnce() -> Event<'a>) {
        if let Some(observer) = self.observer.get() {
            cold_path();
            observer.observe(create_event());
        }
    }

    /// Queues a task that a thread other than a worker spawned. See [`push`](Self::push).
    pub fn push_spawned(&self, task: Runnable) {
        self.stats.spawned.add_shared();
        self.push(task);
    }

    /// Queues a task that a thread other than a worker woke. See [`push`](Self::push).
    pub fn push_woken(&self, task: Runnable) {
        self.stats.woken.add_shared();
        self.push(task);
    }

    /// Appends `task` to the queue of its class, and then runs a `SeqCst` fence, so the caller can
    /// check for parked workers.
    pub fn push(&self, task: Runnable) {
        let class = Class::of(&task);
        if class != Class::DEFAULT {
            return self.push_to_class(class, task);
        }
        self.observe(|| Event::Queued(task.meta(), Placement::Global));
        if let Err(task) = self.global.push(task) {
            task.discard(self);
        }
    }

    /// Queues a task that was taken from a stalled worker. It runs before the other tasks of
    /// `Class::DEFAULT`, and enters no local queue, so it cannot need a second rescue.
    pub fn push_rescued(&self, task: Runnable) {
        self.push_to_class(Class::DEFAULT, task);
    }

    #[cold]
    fn push_to_class(&self, class: Class, task: Runnable) {
        self.observe(|| Event::Queued(task.meta(), Placement::Global));
        match self.classes.push(class, task) {
            Ok(()) => fence(SeqCst),
            Err(task) => task.discard(self),
        }
    }

    /// Returns whether a task was recently waiting in any shared queue but `global`.
    #[inline]
    pub fn has_class_task(&self) -> bool {
        !self.classes.ready().is_empty()
    }

    /// Returns whether every shared queue was recently empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.global.is_empty() && !self.has_class_task()
    }

    /// Returns a recent number of tasks in all shared queues.
    pub fn len(&self) -> usize {
        self.global.len() + self.classes.len()
    }

    /// Returns whether the worker must call [`pop_by_class`](Self::pop_by_class) before it takes a
    /// task of `Class::DEFAULT`.
    #[inline]
    pub fn needs_class_selection(&self, policy: &WorkerPolicy) -> bool {
        self.has_class_task() || policy.is_sharing_time()
    }

    /// Lets `policy` select a class, and returns its oldest task. `None` means that the worker takes
    /// a task of `Class::DEFAULT` from its local queue or from `global`.
    ///
    /// Before it returns a task whose polls are not short, it calls `gather_work` and selects again,
    /// so that no request which has already arrived waits behind that poll.
    #[cold]
    pub fn pop_by_class(
        &self,
        policy: &mut WorkerPolicy,
        stats: &WorkerStats,
        has_local_task: impl Fn() -> bool,
        mut gather_work: impl FnMut(&mut WorkerPolicy),
    ) -> Option<Runnable> {
        let mut has_gathered = false;
        loop {
            let shared = self.classes.ready();
            let ready = match has_local_task() || !self.global.is_empty() {
                true => shared.with(Class::DEFAULT),
                false => shared,
            };
            let class = policy.select_class(ready);
            if !class.is_short() && !mem::replace(&mut has_gathered, true) {
                gather_work(policy);
                continue;
            }
            let task = shared
                .contains(class)
                .then(|| self.classes.pop(class))
                .flatten();
            // Otherwise another worker emptied the queue of `class` first.
            if task.is_some() || class == Class::DEFAULT {
                policy.begin_poll(class, ready, stats);
                return task;
            }
        }
    }

    /// Removes the tasks that are now in the shared queues, regardless of their class.
    pub fn take_all(&self) -> impl Iterator<Item = Runnable> {
        let global_tasks = iter::from_fn(|| self.global.pop()).take(self.global.len());
        self.classes.take_all(false).chain(global_tasks)
    }

    /// Marks the scheduler as shutting down. Some thread must then call [`drain`](Self::drain).
    pub fn close(&self) {
        self.global.close();
    }

    /// Returns whether [`close`](Self::close) has been called. It publishes nothing else.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.global.is_closed()
    }

    /// Implements `futures_task::Spawn::status`.
    ///
    /// # Errors
    ///
    /// After [`close`](Self::close).
    pub fn spawn_status(&self) -> Result<(), SpawnError> {
        match self.is_closed() {
            true => Err(SpawnError::shutdown()),
            false => Ok(()),
        }
    }

    /// Closes every queue, and discards its tasks on the calling thread.
    pub fn drain(&self, hooks: &impl TaskHooks) {
        self.global.drain(|task| task.discard(hooks));
        self.classes
            .take_all(true)
            .for_each(|task| task.discard(hooks));
    }
}

/// Emits the task events, and counts a task that ends on a thread that is not a worker.
impl TaskHooks for RemoteQueue {
    #[inline]
    fn observes_polls(&self) -> bool {
        self.has_observer()
    }

    fn on_poll_start(&self, task: &TaskMeta) {
        self.observe(|| Event::PollStarted(task));
    }

    fn on_poll_end(&self, task: &TaskMeta, yielded: Option<Yield>) {
        self.observe(|| Event::PollEnded(task, yielded));
    }

    fn on_task_end(&self, task: &TaskMeta, _panicked: bool) {
        self.stats.ended.add_shared();
        self.observe(|| Event::Finished(task));
    }
}

impl fmt::Debug for RemoteQueue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RemoteQueue").finish_non_exhaustive()
    }
}
