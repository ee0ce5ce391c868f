//! How locks report their holders and waiters, for deadlock reports.
//!
//! Until [`set_observer`] is called, a report is one load of a `static` and a branch.

use std::sync::OnceLock;

use crate::wait::Resource;

/// Something that happened to a lock, on the calling thread. A `waiter` is the address of a queued
/// future's node.
#[derive(Clone, Copy, Debug)]
pub enum LockEvent {
    /// A guard was created with `count` permits. An owned guard often moves to another task.
    Acquired {
        /// The number of permits.
        count: usize,
        /// Whether the guard holds an `Arc` of the lock.
        is_owned: bool,
    },
    /// A guard is about to release or forget this many permits.
    Released(usize),
    /// This waiter entered the queue.
    Queued(usize),
    /// This waiter was assigned all of its permits, and is about to be woken.
    Granted(usize),
    /// This waiter completed or was cancelled.
    Dequeued(usize),
}

/// Receives a lock's address, its kind and an event. It may be called under that lock's internal
/// mutex, so it must run no user code.
pub type LockObserver = fn(usize, Resource, LockEvent);

static OBSERVER: OnceLock<LockObserver> = OnceLock::new();

/// Sends all later events of the process to `observer`. Only the first call has an effect.
pub fn set_observer(observer: LockObserver) {
    OBSERVER.get_or_init(|| observer);
}

/// Returns the observer, if one is set.
#[inline]
pub fn get_observer() -> Option<LockObserver> {
    OBSERVER.get().copied()
}
