//! A lock-free waker slot for a consumer that has exclusive access to its side of a channel.

use std::mem::ManuallyDrop;
use std::task::{RawWakerVTable, Waker};
use std::{fmt, ptr};

use tachio_loom::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use tachio_loom::atomic::{AtomicPtr, AtomicU64};

/// In `state`: `data` and `vtable` hold a waker. The thread that clears this flag owns the waker.
const ARMED: u64 = 1;
/// In `state`: one registration. The count cannot wrap in practice, so no armed state recurs.
const REGISTRATION: u64 = 2;

/// An [`AtomicWaker`](crate::AtomicWaker) for callers that never register concurrently.
///
/// That restriction removes the intermediate states: [`register`](Self::register) on an empty slot
/// and [`take`](Self::take) are one read-modify-write each, and a preempted thread delays no other.
/// The protocol is the same. The consumer registers and *then* checks for the event; producers
/// publish the event and *then* call [`wake`](Self::wake).
#[derive(Default)]
pub struct ExclusiveWaker {
    /// Every write is an AcqRel read-modify-write, so each synchronizes with all earlier ones.
    state: AtomicU64,
    /// The parts of the waker. They are written only while [`ARMED`] is clear.
    data: AtomicPtr<()>,
    vtable: AtomicPtr<RawWakerVTable>,
}

impl ExclusiveWaker {
    /// Returns whether the last registered waker is still stored.
    ///
    /// If so, that waker is woken for every event that the consumer has not observed, and
    /// registering it again is unnecessary.
    #[inline]
    pub fn is_armed(&self) -> bool {
        // Acquire: pairs with `take`, whose reads of `data` and `vtable` precede the next writes.
        self.state.load(Acquire) & ARMED != 0
    }

    /// Replaces the stored waker with `waker`.
    ///
    /// # Safety
    ///
    /// Every earlier call of `register` on this slot must happen before this one.
    #[inline]
    pub unsafe fn register(&self, waker: Waker) {
        let _replaced = self.is_armed().then(|| self.take());
        let waker = ManuallyDrop::new(waker);
        self.data.store(waker.data().cast_mut(), Relaxed);
        let vtable = ptr::from_ref(waker.vtable()).cast_mut();
        self.vtable.store(vtable, Relaxed);
        // Release: publishes `data` and `vtable` to `take`. Acquire: pairs with every earlier
        // `take`, so that the caller observes the events that found no waker.
        self.state.fetch_add(REGISTRATION | ARMED, AcqRel);
    }

    /// Removes and wakes the stored waker, if there is one.
    #[inline]
    pub fn wake(&self) {
        if let Some(waker) = self.take() {
            waker.wake();
        }
    }

    /// Removes and returns the stored waker.
    #[inline]
    pub fn take(&self) -> Option<Waker> {
        // This writes even if ARMED is clear, to publish the event to the next `register`. Adding zero
        // is the cheapest such write, and cannot fail under contention.
        if self.state.load(Relaxed) & ARMED == 0 && self.state.fetch_add(0, AcqRel) & ARMED == 0 {
            return None;
        }
        let mut parts = None;
        let _ = self.state.try_update(AcqRel, Acquire, |state| {
            let load_parts = || (self.data.load(Relaxed), self.vtable.load(Relaxed));
            parts = (state & ARMED != 0).then(load_parts);
            Some(state & !ARMED)
        });
        // SAFETY: `state` was armed and unchanged from before the loads until this call cleared
        // ARMED, so the parts belong to one waker, whose ownership `register` transferred.
        parts.map(|(data, vtable)| unsafe { Waker::new(data, &*vtable) })
    }
}

impl Drop for ExclusiveWaker {
    #[inline]
    fn drop(&mut self) {
        if self.is_armed() {
            self.take();
        }
    }
}

impl fmt::Debug for ExclusiveWaker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ExclusiveWaker").finish_non_exhaustive()
    }
}
