//! Models of tasks, on a scheduler that is only a queue.
#![cfg(tachio_loom)]

mod directory;
mod joining;
mod poison;
mod set;
mod shutdown;
mod waking;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::{Arc, mpsc};
use std::task::{Poll, Waker};

use tachio_loom::Mutex;
use tachio_loom::test_util::{DropTracker, check};
use tachio_task::{
    JoinError, JoinHandle, Registry, Runnable, Schedule, SpawnOptions, TaskHooks, Wakeup,
};

tachio_loom::thread_local! {
    /// The tasks woken by this thread, while it acts as a worker.
    static CLAIMED: RefCell<Option<Vec<Runnable>>> = const { RefCell::new(None) };
}

/// The tasks woken remotely. There is no queue after shutdown.
struct Queue(Mutex<Option<VecDeque<Runnable>>>);

impl Schedule for Queue {
    fn schedule_here(_: *const (), wakeup: Wakeup<'_>) -> Result<(), Wakeup<'_>> {
        CLAIMED.with(|claimed| match &mut *claimed.borrow_mut() {
            Some(tasks) => {
                tasks.extend(wakeup.claim());
                Ok(())
            }
            None => Err(wakeup),
        })
    }

    fn schedule_remote(&self, task: Runnable) {
        let mut queue = self.0.lock();
        if let Some(queue) = &mut *queue {
            return queue.push_back(task);
        }
        drop(queue);
        drop(task);
    }
}

#[derive(Clone)]
struct Scheduler {
    queue: Arc<Queue>,
    registry: Arc<Registry>,
    futures: Arc<DropTracker>,
}

impl TaskHooks for Scheduler {
    fn on_task_end(&self, _task: &tachio_task::TaskMeta, _panicked: bool) {}
}

/// Runs `body` with a new scheduler. By its end, every task must have been freed.
fn check_with_scheduler(body: fn(&Scheduler)) {
    check(move || {
        let queue = Arc::new(Queue(Mutex::new(Some(VecDeque::new()))));
        let scheduler = Scheduler {
            registry: Registry::new(Arc::clone(&queue)),
            queue,
            futures: Arc::default(),
        };
        body(&scheduler);
        assert!(
            scheduler.futures.are_all_dropped(),
            "a future was not dropped"
        );
        let tasks_left = Arc::strong_count(&scheduler.registry) - 1;
        assert_eq!(tasks_left, 0, "a task was not freed");
    });
}

impl Scheduler {
    fn create_task<F>(&self, future: F) -> (Runnable, JoinHandle<F::Output>)
    where
        F: Future<Output: Send> + Send + 'static,
    {
        tachio_task::new(self.futures.track(future), SpawnOptions::caller())
    }

    /// Returns a task that has suspended once, and its waker. Each later poll calls `poll`.
    fn create_suspended_task<T: Send + 'static>(
        &self,
        mut poll: impl FnMut() -> Poll<T> + Send + 'static,
    ) -> (Waker, JoinHandle<T>) {
        let (sender, wakers) = mpsc::channel();
        let mut sender = Some(sender);
        let (task, handle) = self.create_task(poll_fn(move |cx| match sender.take() {
            Some(sender) => {
                sender.send(cx.waker().clone()).unwrap();
                Poll::Pending
            }
            None => poll(),
        }));
        self.run(task);
        (wakers.try_recv().unwrap(), handle)
    }

    /// Runs `task` until it suspends or ends.
    fn run(&self, mut task: Runnable) {
        while let Some(requeue) = task.run(&self.registry, self, |_, _| {}) {
            task = requeue.task;
        }
    }

    /// Wakes a task as the scheduler's own thread does, and runs it unless another wake was first.
    fn wake_locally(&self, waker: Waker) {
        CLAIMED.with(|claimed| claimed.replace(Some(Vec::new())));
        waker.wake();
        let claimed = CLAIMED.with(RefCell::take).unwrap();
        claimed.into_iter().for_each(|task| self.run(task));
    }

    fn pop(&self) -> Option<Runnable> {
        self.queue.0.lock().as_mut()?.pop_front()
    }

    fn run_woken(&self) {
        while let Some(task) = self.pop() {
            self.run(task);
        }
    }

    fn shut_down(&self) {
        self.registry.close(self);
        let queued = self.queue.0.lock().take();
        drop(queued);
    }
}

/// Returns the output of a task that must be complete.
fn take_output<T>(mut handle: JoinHandle<T>) -> Result<T, JoinError> {
    match handle.poll_unbudgeted(Waker::noop()) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => panic!("the task has not ended"),
    }
}

fn assert_cancelled<T>(handle: JoinHandle<T>) {
    assert!(take_output(handle).is_err_and(|error| error.is_cancelled()));
}
