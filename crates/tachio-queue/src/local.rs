//! One worker's queue and LIFO slot, and the `Stealer` through which other workers reach them.

use std::cell::Cell;
use std::sync::Arc;
use std::{fmt, iter};

use crossbeam_deque::Steal;
use crossbeam_utils::CachePadded;

use crate::deque::{self, CAPACITY, Slot, Worker};
use crate::{GlobalQueue, retry_steal};

/// The number of items that an overflow moves, and the most that a steal or a refill leaves queued.
const HALF_CAPACITY: usize = CAPACITY / 2;

/// A FIFO queue of at most [`CAPACITY`] items, and a LIFO slot. One thread at a time owns it.
pub struct LocalQueue<T> {
    items: Worker<T>,
    lifo_slot: Arc<CachePadded<Slot<T>>>,
    /// Only the owner fills `lifo_slot`, so `false` is certain and saves a read-modify-write.
    is_lifo_slot_filled: Cell<bool>,
    /// The items that came from another queue are among this many oldest ones.
    imported_count: Cell<usize>,
}

impl<T> LocalQueue<T> {
    /// Creates an empty queue.
    pub fn new() -> Self {
        Self {
            items: Worker::new_fifo(),
            lifo_slot: Arc::default(),
            is_lifo_slot_filled: Cell::new(false),
            imported_count: Cell::new(0),
        }
    }

    /// Returns a handle with which other threads can take this queue's items.
    pub fn stealer(&self) -> Stealer<T> {
        Stealer {
            items: self.items.stealer(),
            lifo_slot: Arc::clone(&self.lifo_slot),
        }
    }

    /// Returns the number of queued items, excluding the LIFO slot.
    #[inline]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Returns whether [`len`](Self::len) is zero.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Returns whether the owner has filled the LIFO slot and not emptied it since.
    #[inline]
    pub fn is_lifo_slot_filled(&self) -> bool {
        self.is_lifo_slot_filled.get()
    }

    /// Puts `item` in the LIFO slot, and returns the item that it displaced.
    #[inline]
    #[must_use]
    pub fn replace_lifo_slot(&self, item: T) -> Option<T> {
        if self.is_lifo_slot_filled.replace(true) {
            return self.lifo_slot.swap(Some(item));
        }
        self.lifo_slot.fill(item);
        None
    }

    /// Empties the LIFO slot.
    #[inline]
    pub fn take_lifo_slot(&self) -> Option<T> {
        if !self.is_lifo_slot_filled.replace(false) {
            return None;
        }
        self.lifo_slot.swap(None)
    }

    /// Appends `item`. If the queue is full, half of it first moves to `global`. Returns the number
    /// of items that moved.
    #[inline]
    pub fn push_back(&self, item: T, global: &GlobalQueue<T>) -> usize {
        let is_full = self.len() >= CAPACITY;
        let moved_count = if is_full { self.overflow(global) } else { 0 };
        self.items.push(item);
        moved_count
    }

    /// Moves the oldest half to `global`, because the deque pops only from that end. While
    /// `imported_count` is nonzero it moves the newest half instead: an item that returned to
    /// `global` could cycle between the queues forever.
    #[cold]
    fn overflow(&self, global: &GlobalQueue<T>) -> usize {
        let pop_half = || iter::from_fn(|| self.items.pop()).take(HALF_CAPACITY);
        let retained: Vec<T> = match self.imported_count.get() {
            0 => Vec::new(),
            _ => pop_half().collect(),
        };
        let moved_count = pop_half().map(|item| global.items.push(item)).count();
        retained.into_iter().for_each(|item| self.items.push(item));
        moved_count
    }

    /// Removes the oldest item.
    #[inline]
    pub fn pop(&self) -> Option<T> {
        self.imported_count.update(|count| count.saturating_sub(1));
        self.items.pop()
    }

    /// Moves a batch from `global` into this queue, which must be empty, and returns its first item.
    /// The batch is at most an equal share for each of `worker_count` workers.
    #[inline]
    pub fn refill(&self, global: &GlobalQueue<T>, worker_count: usize) -> Option<T> {
        if global.is_empty() {
            return None;
        }
        let share = global.len() / worker_count + 1;
        self.import(|limit| {
            global
                .items
                .steal_batch_with_limit_and_pop(&self.items, limit.min(share))
        })
    }

    /// Moves half of `victim`'s queue, rounded up, into this one, which must be empty, and returns
    /// the first of those items. The victim's LIFO slot is not stolen.
    pub fn steal_half(&self, victim: &Stealer<T>) -> Option<T> {
        self.import(|limit| {
            victim
                .items
                .steal_batch_with_limit_and_pop(&self.items, limit)
        })
    }

    /// Appends a batch from `global`, unless this queue is half full.
    pub fn append_from_global(&self, global: &GlobalQueue<T>) {
        self.import(|limit| global.items.steal_batch_with_limit(&self.items, limit));
    }

    /// Appends up to `count` items from `victim`, unless this queue is half full. Returns the number
    /// by which this queue grew.
    pub fn append_from_victim(&self, victim: &Stealer<T>, count: usize) -> usize {
        let previous_len = self.len();
        self.import(|limit| {
            victim
                .items
                .steal_batch_with_limit(&self.items, limit.min(count))
        });
        self.len().saturating_sub(previous_len)
    }

    /// Calls `steal` with the most items that it may take. The limit keeps every imported item in
    /// the half that `overflow` retains.
    fn import<R>(&self, mut steal: impl FnMut(usize) -> Steal<R>) -> Option<R> {
        let limit = HALF_CAPACITY
            .checked_sub(self.len())
            .filter(|&limit| limit > 0)?;
        let result = retry_steal(|| steal(limit))?;
        self.imported_count.set(self.len());
        Some(result)
    }
}

impl<T> Default for LocalQueue<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for LocalQueue<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LocalQueue")
            .field("len", &self.len())
            .finish()
    }
}

/// Any thread's view of a [`LocalQueue`].
pub struct Stealer<T> {
    items: deque::Stealer<T>,
    lifo_slot: Arc<CachePadded<Slot<T>>>,
}

impl<T> Stealer<T> {
    /// Returns a recent number of queued items, excluding the LIFO slot.
    #[inline]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Returns whether [`len`](Self::len) is zero.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Takes the queued items. It stops after the current [`len`](Self::len), in case the owner is
    /// still pushing.
    pub fn take_queued(&self) -> impl Iterator<Item = T> {
        iter::from_fn(|| retry_steal(|| self.items.steal())).take(self.len())
    }

    /// Takes the LIFO slot's item and then the queued ones, from an owner that is stalled or has
    /// shut down.
    pub fn take_all(&self) -> impl Iterator<Item = T> {
        self.lifo_slot
            .swap(None)
            .into_iter()
            .chain(self.take_queued())
    }
}

impl<T> fmt::Debug for Stealer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stealer").field("len", &self.len()).finish()
    }
}
