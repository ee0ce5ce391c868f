//! Substitutes for crossbeam's structures, whose atomics loom cannot observe.
//!
//! Their orderings are no stronger than the real ones, they have no fences, and a steal can return
//! `Retry`. Items are stored under a `std` mutex, which loom does not count as synchronization.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use crossbeam_deque::Steal;
use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::{AcqRel, Acquire, Release};

/// Small enough for a model to overflow.
pub const CAPACITY: usize = 2;

struct Store<T>(Mutex<BTreeMap<usize, T>>);

impl<T> Store<T> {
    fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    fn put(&self, key: usize, item: T) {
        self.0.lock().unwrap().insert(key, item);
    }

    fn take(&self, key: usize) -> Option<T> {
        self.0.lock().unwrap().remove(&key)
    }
}

/// One step of the head, which shares a word with the tail so that `len` is one load. Each load
/// multiplies the executions of a model by the stale values that it may return.
const HEAD: usize = 1 << 16;

/// Returns the keys of the queued items, from the packed head and tail in `ends`.
fn get_key_range(ends: usize) -> Range<usize> {
    ends / HEAD..ends % HEAD
}

pub(crate) struct Injector<T> {
    ends: AtomicUsize,
    items: Store<T>,
}

impl<T> Injector<T> {
    pub(crate) fn new() -> Self {
        Self {
            ends: AtomicUsize::new(0),
            items: Store::new(),
        }
    }

    pub(crate) fn push(&self, item: T) {
        // Loom switches threads only before an atomic operation, so these two are one step.
        let before = self.ends.fetch_add(1, Release);
        self.items.put(get_key_range(before).end, item);
    }

    pub(crate) fn len(&self) -> usize {
        get_key_range(self.ends.load(Acquire)).len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn steal(&self) -> Steal<T> {
        self.take(1, |_| unreachable!("took more than one"))
    }

    pub(crate) fn steal_batch_with_limit_and_pop(&self, to: &Worker<T>, limit: usize) -> Steal<T> {
        self.take(limit, |item| to.push(item))
    }

    pub(crate) fn steal_batch_with_limit(&self, to: &Worker<T>, limit: usize) -> Steal<()> {
        let mut rest = Vec::new();
        match self.take(limit, |item| rest.push(item)) {
            Steal::Success(first) => {
                [first]
                    .into_iter()
                    .chain(rest)
                    .for_each(|item| to.push(item));
                Steal::Success(())
            }
            Steal::Empty => Steal::Empty,
            Steal::Retry => Steal::Retry,
        }
    }

    fn take(&self, limit: usize, rest: impl FnMut(T)) -> Steal<T> {
        let ends = self.ends.load(Acquire);
        let count = get_key_range(ends).len().div_ceil(2).min(limit);
        if count == 0 {
            return Steal::Empty;
        }
        let claimed = ends + count * HEAD;
        if self
            .ends
            .compare_exchange(ends, claimed, Acquire, Acquire)
            .is_err()
        {
            return Steal::Retry;
        }
        let mut items = get_key_range(ends)
            .take(count)
            .filter_map(|key| self.items.take(key));
        let first = items.next().expect("a claimed key has an item");
        items.for_each(rest);
        Steal::Success(first)
    }
}

pub(crate) type Stealer<T> = Arc<Injector<T>>;

pub(crate) struct Worker<T>(Stealer<T>);

impl<T> Worker<T> {
    pub(crate) fn new_fifo() -> Self {
        Self(Arc::new(Injector::new()))
    }

    pub(crate) fn stealer(&self) -> Stealer<T> {
        Arc::clone(&self.0)
    }

    pub(crate) fn push(&self, item: T) {
        self.0.push(item);
    }

    pub(crate) fn pop(&self) -> Option<T> {
        crate::retry_steal(|| self.0.steal())
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }
}

pub(crate) struct Slot<T> {
    /// The key of the item in the slot. No item has key zero.
    key: AtomicUsize,
    last_key: Mutex<usize>,
    items: Store<T>,
}

impl<T> Slot<T> {
    pub(crate) fn swap(&self, item: Option<T>) -> Option<T> {
        let key = item.map_or(0, |item| self.store_item(item));
        self.items.take(self.key.swap(key, AcqRel))
    }

    /// A swap, because loom does not order a plain store after another thread's swap.
    pub(crate) fn fill(&self, item: T) {
        let old = self
            .items
            .take(self.key.swap(self.store_item(item), Release));
        assert!(old.is_none(), "filled a slot that was not empty");
    }

    fn store_item(&self, item: T) -> usize {
        let mut last = self.last_key.lock().unwrap();
        *last += 1;
        self.items.put(*last, item);
        *last
    }
}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self {
            key: AtomicUsize::new(0),
            last_key: Mutex::new(0),
            items: Store::new(),
        }
    }
}
