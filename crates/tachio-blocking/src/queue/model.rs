//! A stand-in for crossbeam's queue that loom can see into. It has no fence and no lock that loom
//! knows of, so it cannot hide a fence that the pool lacks.

use std::collections::VecDeque;
use std::sync::Mutex;

use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::{Acquire, Relaxed, Release};

pub(crate) struct Queue<T> {
    items: Mutex<VecDeque<T>>,
    /// The `Release` in `push` pairs with the `Acquire` in `len` and `pop`, and publishes the item.
    len: AtomicUsize,
}

impl<T> Queue<T> {
    pub(crate) fn new() -> Self {
        Self {
            items: Mutex::default(),
            len: AtomicUsize::new(0),
        }
    }

    pub(crate) fn push(&self, item: T) {
        // Loom switches threads only before an atomic operation, so these two are one step.
        self.len.fetch_add(1, Release);
        self.items.lock().unwrap().push_back(item);
    }

    pub(crate) fn pop(&self) -> Option<T> {
        let claim = |len: usize| len.checked_sub(1);
        self.len.try_update(Acquire, Relaxed, claim).ok()?;
        self.items.lock().unwrap().pop_front()
    }

    pub(crate) fn len(&self) -> usize {
        self.len.load(Acquire)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }
}
