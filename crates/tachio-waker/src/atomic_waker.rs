//! A lock-free slot for the waker of one waiting task.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::task::Waker;

use tachio_loom::atomic::AtomicU8;
use tachio_loom::atomic::Ordering::{AcqRel, Acquire, Release};
use tachio_loom::{UnsafeCell, hint};

// | `state`           | owner of `slot`                                            |
// |-------------------|------------------------------------------------------------|
// | 0, WOKEN          | none; `slot` is empty                                      |
// | ARMED             | none; `slot` holds a waker                                 |
// | ARMED + WOKEN     | the `take` that set WOKEN                                  |
// | WRITING (+ WOKEN) | the `register` that set WRITING; with WOKEN, it must wake  |
//
// Every write to `state` is a read-modify-write, so an Acquire synchronizes with all earlier
// Releases.
const ARMED: u8 = 1;
const WOKEN: u8 = 2;
const WRITING: u8 = 4;

/// Holds the waker of the one task that waits for an event, which any thread may publish.
///
/// The task calls [`register`](Self::register) and *then* checks for the event. Producers publish
/// the event and *then* call [`wake`](Self::wake). Either the task observes the event or it is
/// woken; neither side needs a fence.
pub struct AtomicWaker {
    state: AtomicU8,
    slot: UnsafeCell<Option<Waker>>,
}

// SAFETY: `state` gives `slot` to one thread at a time, and a waker is `Send`.
unsafe impl Sync for AtomicWaker {}
impl UnwindSafe for AtomicWaker {}
impl RefUnwindSafe for AtomicWaker {}

impl AtomicWaker {
    tachio_loom::const_fn! {
        /// Creates an empty slot.
        #[inline]
        pub fn new() -> Self {
            Self { state: AtomicU8::new(0), slot: UnsafeCell::new(None) }
        }
    }

    /// Replaces the stored waker with `waker`. If a concurrent call owns the slot, wakes `waker`
    /// instead, so that the task is polled again.
    #[inline]
    pub fn register(&self, waker: &Waker) {
        let claim = |state| matches!(state, 0 | WOKEN | ARMED).then_some(WRITING);
        // Acquire: pairs with `take`, for its event and for `slot`.
        if self.state.try_update(Acquire, Acquire, claim).is_err() {
            hint::spin_loop();
            return waker.wake_by_ref();
        }
        let guard = RegisterGuard(self);
        let replaced = self.slot.with_mut(|slot| {
            // SAFETY: this call set WRITING, so it owns `slot`. A reentrant call from the waker's
            // `clone` finds WRITING set, and does not access `slot`.
            match unsafe { &mut *slot } {
                Some(stored) if stored.will_wake(waker) => None,
                slot => slot.replace(waker.clone()),
            }
        });
        drop(guard);
        drop(replaced);
    }

    /// Removes and wakes the stored waker, if there is one.
    #[inline]
    pub fn wake(&self) {
        if let Some(waker) = self.take() {
            waker.wake();
        }
    }

    /// Removes and returns the stored waker. A concurrent `register` wakes its own waker instead.
    #[inline]
    pub fn take(&self) -> Option<Waker> {
        // Release: publishes the event to `register`. Acquire: pairs with `RegisterGuard`, for
        // `slot`.
        if self.state.fetch_or(WOKEN, AcqRel) != ARMED {
            return None;
        }
        // SAFETY: this call added WOKEN to ARMED, so it owns `slot`.
        let waker = self.slot.with_mut(|slot| unsafe { (*slot).take() });
        // Release: transfers `slot` to the next `register`.
        self.state.fetch_and(!ARMED, Release);
        waker
    }
}

/// Clears WRITING when it is dropped, even if cloning the waker panicked.
struct RegisterGuard<'a>(&'a AtomicWaker);

impl Drop for RegisterGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        // Release: publishes `slot` to `take`. Acquire: pairs with a `take` that found WRITING set.
        if self.0.state.swap(ARMED, AcqRel) & WOKEN != 0 {
            self.0.wake();
        }
    }
}

impl Default for AtomicWaker {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for AtomicWaker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AtomicWaker").finish_non_exhaustive()
    }
}
