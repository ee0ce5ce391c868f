//! Where a worker's queue is kept while no thread runs that worker.

use std::mem;

use tachio_loom::Mutex;
use tachio_queue::LocalQueue;
use tachio_task::Runnable;

/// A worker's local queue. The thread that owns it is that worker.
pub(crate) type RunQueue = LocalQueue<Runnable>;

/// Holds the queue of a worker that has not started, or whose thread is in `block_in_place`. The
/// first thread to take the queue is the worker from then on.
pub(crate) struct HandoffSlot(Mutex<HandoffState>);

struct HandoffState {
    queue: Option<RunQueue>,
    /// A thread has been requested and has not arrived, so a series of short `block_in_place` calls
    /// requests only one.
    is_thread_requested: bool,
    /// Some thread has taken the queue before.
    has_started: bool,
}

impl HandoffSlot {
    pub(crate) fn new(queue: RunQueue) -> Self {
        Self(Mutex::new(HandoffState {
            queue: Some(queue),
            is_thread_requested: false,
            has_started: false,
        }))
    }

    /// Stores `queue`, if there is one, and returns whether the caller must request a thread.
    pub(crate) fn request_thread(&self, queue: Option<RunQueue>) -> bool {
        let mut state = self.0.lock();
        state.queue = queue.or(state.queue.take());
        !mem::replace(&mut state.is_thread_requested, true)
    }

    /// Records that the requested thread will not arrive.
    pub(crate) fn cancel_request(&self) {
        self.0.lock().is_thread_requested = false;
    }

    /// Takes the queue for the requested thread.
    pub(crate) fn complete_request(&self) -> Option<RunQueue> {
        let mut state = self.0.lock();
        state.is_thread_requested = false;
        state.has_started = true;
        state.queue.take()
    }

    /// Takes the queue for a thread whose `block_in_place` has returned.
    pub(crate) fn reclaim(&self) -> Option<RunQueue> {
        self.0.lock().queue.take()
    }

    /// Takes the queue of a worker that no thread has run or will run.
    pub(crate) fn take_unstarted(&self) -> Option<RunQueue> {
        let mut state = self.0.lock();
        let is_unstarted = !state.has_started && !state.is_thread_requested;
        state.queue.take_if(|_| is_unstarted)
    }
}
