//! The reference to a scheduler that any thread may hold.

use std::fmt;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::thread::ThreadId;

use futures_task::{FutureObj, Spawn, SpawnError};
use tachio_context::BlockingPolicy;
use tachio_loom::atomic::Ordering::Relaxed;
use tachio_park::Park;
use tachio_scheduler::{Event, RemoteQueue, SchedulerInfo};
use tachio_task::{JoinHandle, Runnable, SpawnOptions};

use crate::core_slot::CoreSlot;
use crate::event_loop::{Core, MainFuture};
use crate::run_queue::RunQueueInfo;
use crate::shared::SchedulerShared;
use crate::{Config, LocalTask, handle_block_on};

/// Spawns tasks on a [`Scheduler`](crate::Scheduler), which it may outlive. Tasks that are spawned
/// after shutdown are cancelled at once.
#[derive(Clone)]
pub struct Handle(Arc<Inner>);

struct Inner {
    core_slot: CoreSlot,
    info: RunQueueInfo,
    /// The only thread that may run a pinned scheduler.
    owner: Option<ThreadId>,
}

impl Handle {
    pub(crate) fn new(config: &Config, driver: Box<dyn Park>) -> Self {
        let core = Core::new(config, driver);
        Self(Arc::new(Inner {
            info: core.context.queue.info.clone(),
            core_slot: CoreSlot::new(core),
            owner: config.pinned.then(tachio_context::current_thread_id),
        }))
    }

    #[inline]
    pub(crate) fn shared(&self) -> &SchedulerShared {
        &self.0.core_slot.shared
    }

    #[inline]
    fn remote_queue(&self) -> &RemoteQueue {
        &self.0.info.shared.remote
    }

    /// Returns the core's slot, if the calling thread may run the scheduler.
    pub(crate) fn core_slot(&self) -> Option<&CoreSlot> {
        let is_owner = |owner| owner == tachio_context::current_thread_id();
        self.0
            .owner
            .is_none_or(is_owner)
            .then_some(&self.0.core_slot)
    }

    /// Starts a task. It runs while some thread is inside `block_on`.
    #[inline]
    #[track_caller]
    pub fn spawn<F>(&self, future: F) -> JoinHandle<F::Output>
    where
        F: Future + Send + 'static,
        F::Output: Send + 'static,
    {
        let (task, handle) = tachio_task::new(future, SpawnOptions::caller());
        self.spawn_task(task);
        handle
    }

    /// Starts a task that was made with [`tachio_task::new`].
    pub fn spawn_task(&self, task: Runnable) {
        self.remote_queue().observe(|| Event::Spawned(task.meta()));
        if let Err(task) = self.spawn_on_run_queue(task) {
            self.remote_queue().push_spawned(task);
            self.shared().notify_remote_task();
        }
    }

    /// Like [`spawn_task`](Self::spawn_task), but runs no user code.
    ///
    /// # Errors
    ///
    /// Returns `task` if there is an observer, or if the calling thread is not running the scheduler.
    #[inline]
    pub fn try_spawn_task(&self, task: Runnable) -> Result<(), Runnable> {
        if self.remote_queue().has_observer() {
            return Err(task);
        }
        self.spawn_on_run_queue(task)
    }

    #[inline]
    fn spawn_on_run_queue(&self, task: Runnable) -> Result<(), Runnable> {
        SchedulerShared::with_run_queue(self.shared(), |queue| match queue {
            Some(queue) if !queue.is_closed() => {
                queue.spawn(task);
                Ok(())
            }
            _ => Err(task),
        })
    }

    /// Whether the scheduler is tied to one thread.
    #[inline]
    pub fn is_pinned(&self) -> bool {
        self.0.owner.is_some()
    }

    /// Starts a task that need not be `Send`.
    ///
    /// # Errors
    ///
    /// Returns `local` unless the scheduler is pinned to the calling thread.
    pub fn spawn_local_task(&self, local: LocalTask) -> Result<(), LocalTask> {
        let is_owner = || self.shared().is_running_on_this_thread() || self.core_slot().is_some();
        if !(self.is_pinned() && is_owner()) {
            return Err(local);
        }
        self.spawn_task(local.task);
        Ok(())
    }

    /// Blocks the thread on `future`. While the future is waiting and no other thread is running the
    /// scheduler, this one does, unless the scheduler is pinned to another or has a host.
    ///
    /// # Panics
    ///
    /// If the thread is already driving asynchronous code.
    #[track_caller]
    pub fn block_on<F: Future>(&self, future: F) -> F::Output {
        tachio_context::assert_block_on_allowed();
        let _thread_context =
            tachio_context::set_thread_context(BlockingPolicy::AfterHandoff, None);
        run_to_completion(pin!(future), |main| {
            handle_block_on::block_on(main, |woken| self.run(woken));
        })
    }

    /// Runs the scheduler until `main` is ready. If that is not possible, it only polls `main`.
    #[track_caller]
    pub(crate) fn run(&self, main: MainFuture<'_>) {
        let slot = self
            .core_slot()
            .filter(|slot| slot.shared.host_signal.is_none());
        if slot.is_some_and(|slot| slot.run(main).is_ready()) {
            return;
        }
        self.assert_no_task_panicked();
        tachio_park::block_on(pin!(poll_fn(main)));
    }

    #[track_caller]
    pub(crate) fn assert_no_task_panicked(&self) {
        assert!(
            !self.0.info.shared.has_panicked.load(Relaxed),
            "a spawned task panicked and the runtime is configured to shut down on unhandled panic"
        );
    }

    /// Returns the view that metrics read.
    pub fn info(&self) -> &(dyn SchedulerInfo + 'static) {
        &self.0.info
    }
}

/// Gives `run` a type-erased form of `future`, which it must poll to the end.
#[inline]
pub(crate) fn run_to_completion<F: Future>(
    mut future: Pin<&mut F>,
    run: impl FnOnce(MainFuture<'_>),
) -> F::Output {
    let mut output = None;
    run(&mut |cx| future.as_mut().poll(cx).map(|value| output = Some(value)));
    output.expect("the future was polled to the end")
}

impl Spawn for Handle {
    fn spawn_obj(&self, future: FutureObj<'static, ()>) -> Result<(), SpawnError> {
        self.status().map(|()| drop(self.spawn(future)))
    }

    fn status(&self) -> Result<(), SpawnError> {
        self.remote_queue().spawn_status()
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").finish_non_exhaustive()
    }
}
