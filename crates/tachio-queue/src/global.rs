//! The queue that any thread may push to, and how it closes without losing an item.

use std::fmt;

use crossbeam_utils::CachePadded;
use tachio_loom::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use tachio_loom::atomic::{AtomicBool, AtomicUsize, fence};

use crate::deque::Injector;
use crate::retry_steal;

// The layout of `GlobalQueue::pushers`.
const CLOSED: usize = 1;
const ONE_PUSHER: usize = 2;

/// An unbounded FIFO queue for any number of threads.
pub struct GlobalQueue<T> {
    pub(crate) items: Injector<T>,
    /// `CLOSED`, and the number of `push` calls in progress. Each change is a read-modify-write, so
    /// either a push sees `CLOSED` or `drain` sees the push.
    pushers: CachePadded<AtomicUsize>,
    /// A copy of `CLOSED` on a cache line that pushes do not write. Workers read it on every poll.
    is_closed: AtomicBool,
}

impl<T> GlobalQueue<T> {
    /// Creates an empty, open queue.
    pub fn new() -> Self {
        Self {
            items: Injector::new(),
            pushers: CachePadded::new(AtomicUsize::new(0)),
            is_closed: AtomicBool::new(false),
        }
    }

    /// Appends `item`, and then runs a `SeqCst` fence, so the caller can check for parked workers.
    ///
    /// # Errors
    ///
    /// Returns `item` if the queue is closed.
    #[inline]
    pub fn push(&self, item: T) -> Result<(), T> {
        // Without this check, a stream of rejected pushes could keep `drain` waiting.
        if self.is_closed() {
            return Err(item);
        }
        let result = match self.pushers.fetch_add(ONE_PUSHER, Relaxed) & CLOSED {
            0 => {
                self.items.push(item);
                Ok(())
            }
            _ => Err(item),
        };
        // Release: pairs with the Acquire in `drain`, and publishes the item.
        self.pushers.fetch_sub(ONE_PUSHER, Release);
        fence(SeqCst);
        result
    }

    /// Removes the oldest item.
    #[inline]
    pub fn pop(&self) -> Option<T> {
        // `Injector::steal` runs a fence even when the queue is empty.
        if self.is_empty() {
            return None;
        }
        retry_steal(|| self.items.steal())
    }

    /// Returns a recent number of items.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Returns whether the queue was recently empty.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Rejects further pushes. Some thread must then call [`drain`](Self::drain).
    pub fn close(&self) {
        self.pushers.fetch_or(CLOSED, Relaxed);
        self.is_closed.store(true, Relaxed);
    }

    /// Returns whether the queue has been closed. It publishes nothing else.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.is_closed.load(Relaxed)
    }

    /// Closes the queue, waits for the pushes in progress, and passes every item to `discard`.
    ///
    /// Any number of threads may drain. A [`LocalQueue`](crate::LocalQueue) can still overflow into
    /// a closed queue, so each owner must drain after its last push.
    pub fn drain(&self, mut discard: impl FnMut(T)) {
        self.close();
        // Acquire: pairs with the Release in `push`.
        while self.pushers.load(Acquire) != CLOSED {
            tachio_loom::thread::yield_now();
        }
        while let Some(item) = self.pop() {
            discard(item);
        }
    }
}

impl<T> Default for GlobalQueue<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for GlobalQueue<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GlobalQueue")
            .field("len", &self.len())
            .finish()
    }
}
