//! The lock-free structures under the queues.

use std::mem::ManuallyDrop;

pub(crate) use crossbeam_deque::{Injector, Stealer, Worker};
use crossbeam_utils::atomic::AtomicCell;

/// The most items that a local queue holds, excluding its LIFO slot.
pub const CAPACITY: usize = 256;

/// Holds at most one item. It is a single atomic word if `Option<T>` fits in one. The cell would turn
/// every store into a swap if it had an old value to drop.
pub(crate) struct Slot<T>(AtomicCell<ManuallyDrop<Option<T>>>);

impl<T> Slot<T> {
    #[inline]
    pub(crate) fn swap(&self, item: Option<T>) -> Option<T> {
        ManuallyDrop::into_inner(self.0.swap(ManuallyDrop::new(item)))
    }

    /// Fills a slot that is known to be empty, with a plain `Release` store.
    #[inline]
    pub(crate) fn fill(&self, item: T) {
        self.0.store(ManuallyDrop::new(Some(item)));
    }
}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self(AtomicCell::default())
    }
}

impl<T> Drop for Slot<T> {
    fn drop(&mut self) {
        self.swap(None);
    }
}
