//! How the scheduler's tasks and its main future are woken, from any thread.

use std::ptr;
use std::sync::Arc;
use std::task::Wake;

use tachio_loom::atomic::AtomicBool;
use tachio_loom::atomic::Ordering::{Acquire, Relaxed, Release};
use tachio_park::Parker;
use tachio_task::{Runnable, Schedule, Wakeup};

use crate::HostSignal;
use crate::run_queue::{RunQueue, RunQueueShared};

pub(crate) struct SchedulerShared {
    pub(crate) queue: Arc<RunQueueShared>,
    pub(crate) parker: Parker,
    /// Replaces `parker` in an embedded scheduler.
    pub(crate) host_signal: Option<Arc<HostSignal>>,
    /// Set with `Release` and cleared with `Acquire`, both read-modify-writes, so that the next poll
    /// of the main future sees what every waker did.
    is_main_woken: AtomicBool,
}

/// What the event loop makes available to the code that it polls.
pub(crate) struct SchedulerContext {
    pub(crate) shared: Arc<SchedulerShared>,
    pub(crate) queue: RunQueue,
}

impl SchedulerShared {
    pub(crate) fn new(
        queue: Arc<RunQueueShared>,
        parker: Parker,
        host_signal: Option<Arc<HostSignal>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            queue,
            parker,
            host_signal,
            is_main_woken: AtomicBool::new(false),
        })
    }

    /// Calls `callback` with the run queue, if the calling thread runs the scheduler at `shared`.
    #[inline]
    pub(crate) fn with_run_queue<R>(
        shared: *const Self,
        callback: impl FnOnce(Option<&RunQueue>) -> R,
    ) -> R {
        tachio_context::with_scheduler(|context: Option<&SchedulerContext>| {
            let context = context.filter(|context| ptr::eq(&*context.shared, shared));
            callback(context.map(|context| &context.queue))
        })
    }

    /// Unparks the thread that runs the scheduler, or notifies its host.
    #[inline]
    pub(crate) fn notify_remote_task(&self) {
        match &self.host_signal {
            Some(signal) => signal.notify(),
            None => self.parker.unpark(),
        }
    }

    pub(crate) fn is_running_on_this_thread(&self) -> bool {
        Self::with_run_queue(self, |queue| queue.is_some())
    }

    #[inline]
    pub(crate) fn is_main_woken(&self) -> bool {
        self.is_main_woken.load(Relaxed)
    }

    /// Call this before each poll of the main future.
    #[inline]
    pub(crate) fn clear_main_woken(&self) {
        if self.is_main_woken() {
            self.is_main_woken.swap(false, Acquire);
        }
    }
}

impl Schedule for SchedulerShared {
    fn schedule_here(address: *const (), wakeup: Wakeup<'_>) -> Result<(), Wakeup<'_>> {
        Self::with_run_queue(address.cast(), |queue| match queue {
            Some(queue) => {
                queue.wake(wakeup);
                Ok(())
            }
            None => Err(wakeup),
        })
    }

    fn schedule_remote(&self, task: Runnable) {
        self.queue.remote.push_woken(task);
        self.notify_remote_task();
    }
}

/// The waker of the main future.
impl Wake for SchedulerShared {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        // The waker that sets the flag unparks. The event loop's own thread is not parked.
        if !self.is_main_woken.swap(true, Release) && !self.is_running_on_this_thread() {
            self.parker.unpark();
        }
    }
}
