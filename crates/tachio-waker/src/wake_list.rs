//! A batch of wakers that is collected under a lock and woken after the lock is released.

use std::mem::{self, ManuallyDrop};
use std::panic::{self, AssertUnwindSafe};
use std::task::Waker;
use std::thread;

/// Wakes its wakers in insertion order when it is dropped. A single waker needs no allocation.
///
/// The fields have no destructors of their own, so dropping an empty list is a single branch.
#[derive(Debug, Default)]
pub struct WakeList {
    first: ManuallyDrop<Option<Waker>>,
    /// Unallocated until a second waker is pushed.
    rest: ManuallyDrop<Vec<Waker>>,
}

impl WakeList {
    /// Appends `waker` to the batch.
    #[inline]
    pub fn push(&mut self, waker: Waker) {
        match *self.first {
            None => self.first = ManuallyDrop::new(Some(waker)),
            Some(_) if self.rest.is_empty() => self.rest = ManuallyDrop::new(allocate_rest(waker)),
            Some(_) => self.rest.push(waker),
        }
    }
}

/// Allocates `rest` with spare capacity, because a batch of two wakers is often a batch of many.
fn allocate_rest(second: Waker) -> Vec<Waker> {
    let mut list = Vec::with_capacity(60);
    list.push(second);
    list
}

impl Drop for WakeList {
    #[inline]
    fn drop(&mut self) {
        match self.first.take() {
            None => {}
            Some(only) if self.rest.is_empty() => only.wake(),
            Some(first) => wake_each(first, mem::take(&mut self.rest)),
        }
    }
}

/// Wakes `first` and then `rest`. The first panic is resumed only after every waker has been woken.
fn wake_each(first: Waker, rest: Vec<Waker>) {
    let mut first_panic = None;
    let mut wake = |waker: Waker| {
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| waker.wake())) {
            first_panic.get_or_insert(payload);
        }
    };
    wake(first);
    rest.into_iter().for_each(wake);
    if let Some(payload) = first_panic.filter(|_| !thread::panicking()) {
        panic::resume_unwind(payload);
    }
}
