//! A mutex that protects a state and a FIFO queue of waiting futures.
//!
//! Each waiter lives inside its own future, so waiting allocates nothing. Waking takes two steps:
//! a [`Guard`] dequeues waiters, and calls their wakers after it has released the mutex. All
//! changes made through one guard are therefore atomic, and a waker may panic or reenter the list.
//!
//! ```
//! use std::pin::pin;
//! use std::task::{Poll, Waker};
//!
//! use tachio_waker::wait_list::{WaitList, Waiter};
//!
//! let list: WaitList<bool> = WaitList::new(false);
//! let mut waiter = pin!(Waiter::new(&list, ()));
//! let mut poll = || waiter.as_mut().poll_until(Waker::noop(), |is_ready| is_ready.then_some(()));
//! assert_eq!(poll(), Poll::Pending);
//!
//! let mut locked = list.lock();
//! *locked = true;
//! locked.wake_all();
//! drop(locked);
//! assert_eq!(poll(), Poll::Ready(()));
//! ```

mod linked_list;
mod waiter;

use std::fmt;
use std::ops::{Deref, DerefMut};
use std::task::Waker;

use tachio_loom::{Mutex, MutexGuard};

use self::linked_list::{End, LinkedList, Step};
pub use self::waiter::Waiter;
use crate::WakeList;

/// State `S` and a queue of [`Waiter`]s that each carry a payload `P`, under one lock.
pub struct WaitList<S = (), P = ()>(Mutex<Locked<S, P>>);

struct Locked<S, P> {
    state: S,
    queue: LinkedList<P>,
}

impl<S, P> WaitList<S, P> {
    tachio_loom::const_fn! {
        /// Creates a list with no waiters.
        #[inline]
        pub fn new(state: S) -> Self {
            Self(Mutex::new(Locked { state, queue: LinkedList::new() }))
        }
    }

    /// Locks the list. Dropping or polling one of its queued waiters also locks it, and so
    /// deadlocks while the guard is alive.
    #[inline]
    pub fn lock(&self) -> Guard<'_, S, P> {
        self.create_guard(self.0.lock())
    }

    /// Wakes every waiter, oldest first. It is cheaper than [`Guard::wake_all`] if there is none.
    #[inline]
    pub fn wake_all(&self) {
        let locked = self.0.lock();
        if locked.queue.len() != 0 {
            self.wake_all_locked(locked);
        }
    }

    #[inline(never)]
    fn wake_all_locked(&self, locked: MutexGuard<'_, Locked<S, P>>) {
        self.create_guard(locked).wake_all();
    }

    #[inline]
    fn create_guard<'a>(&'a self, locked: MutexGuard<'a, Locked<S, P>>) -> Guard<'a, S, P> {
        Guard {
            list: self,
            locked,
            wakers: WakeList::default(),
            discarded: None,
        }
    }
}

impl<S: Default, P> Default for WaitList<S, P> {
    fn default() -> Self {
        Self::new(S::default())
    }
}

impl<S, P> fmt::Debug for WaitList<S, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WaitList").finish_non_exhaustive()
    }
}

/// A locked [`WaitList`], which dereferences to its state.
///
/// The `wake_*` methods dequeue waiters immediately. Dropping the guard releases the lock
/// and then calls their wakers, in order. If one panics, the rest are still called.
#[must_use]
pub struct Guard<'a, S = (), P = ()> {
    list: &'a WaitList<S, P>,
    // Fields are dropped in order, so the lock is released before any waker is called or dropped.
    locked: MutexGuard<'a, Locked<S, P>>,
    wakers: WakeList,
    discarded: Option<Waker>,
}

impl<S, P> Guard<'_, S, P> {
    /// Returns the number of queued waiters.
    #[inline]
    pub fn waiter_count(&self) -> usize {
        self.locked.queue.len()
    }

    /// Returns whether any waiter is queued.
    #[inline]
    pub fn has_waiters(&self) -> bool {
        self.waiter_count() != 0
    }

    /// Calls `update` on the oldest waiter and wakes it. Returns `false` if the queue is empty.
    #[inline]
    pub fn wake_front(&mut self, update: impl FnOnce(&mut S, &mut P)) -> bool {
        self.wake_one(End::Front, update)
    }

    /// Calls `update` on the newest waiter and wakes it. Returns `false` if the queue is empty.
    #[inline]
    pub fn wake_back(&mut self, update: impl FnOnce(&mut S, &mut P)) -> bool {
        self.wake_one(End::Back, update)
    }

    /// Wakes waiters, oldest first, until `should_wake` returns `false`. That waiter stays queued,
    /// and keeps any change to its payload.
    #[inline]
    pub fn wake_while(&mut self, mut should_wake: impl FnMut(&mut S, &mut P) -> bool) {
        self.scan(End::Front, |state, payload| {
            match should_wake(state, payload) {
                true => Step::Remove,
                false => Step::Stop,
            }
        });
    }

    /// Visits every waiter, oldest first, and wakes those for which `select` returns true.
    #[inline]
    pub fn wake_if(&mut self, mut select: impl FnMut(&mut S, &mut P) -> bool) {
        self.scan(End::Front, |state, payload| match select(state, payload) {
            true => Step::Remove,
            false => Step::Skip,
        });
    }

    /// Wakes every waiter, oldest first.
    #[inline]
    pub fn wake_all(&mut self) {
        self.scan(End::Front, |_, _| Step::Remove);
    }

    /// Wakes `waker`, which belongs to no waiter, after the lock is released.
    #[inline]
    pub fn defer_wake(&mut self, waker: Waker) {
        self.wakers.push(waker);
    }

    #[inline]
    fn wake_one(&mut self, end: End, update: impl FnOnce(&mut S, &mut P)) -> bool {
        let mut update = Some(update);
        self.scan(end, |state, payload| {
            if let Some(update) = update.take() {
                update(state, payload);
            }
            Step::RemoveAndStop
        });
        update.is_none()
    }

    #[inline]
    fn scan(&mut self, from: End, mut visit: impl FnMut(&mut S, &mut P) -> Step) {
        let Locked { state, queue } = &mut *self.locked;
        queue.scan(from, &mut self.wakers, |payload| visit(state, payload));
    }
}

impl<S, P> Deref for Guard<'_, S, P> {
    type Target = S;

    #[inline]
    fn deref(&self) -> &S {
        &self.locked.state
    }
}

impl<S, P> DerefMut for Guard<'_, S, P> {
    #[inline]
    fn deref_mut(&mut self) -> &mut S {
        &mut self.locked.state
    }
}

impl<S, P> fmt::Debug for Guard<'_, S, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Guard")
            .field("waiter_count", &self.waiter_count())
            .finish_non_exhaustive()
    }
}
