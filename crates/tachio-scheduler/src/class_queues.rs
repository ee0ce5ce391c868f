//! One FIFO queue for each [`Class`], shared by all workers.
//!
//! Tasks of `Class::DEFAULT` normally stay in the local and global queues, so a program with short
//! polls and no priorities never takes this lock. The `Class::DEFAULT` queue here holds only tasks
//! that were rescued from a stalled worker.

use std::collections::VecDeque;
use std::mem;

use tachio_loom::Mutex;
use tachio_loom::atomic::AtomicU16;
use tachio_loom::atomic::Ordering::Relaxed;
use tachio_task::Runnable;

use crate::policy::{Class, ClassSet};

/// A queue that empties keeps the capacity for this many tasks.
const RETAINED_CAPACITY: usize = 256;

#[derive(Debug, Default)]
struct State {
    queues: [VecDeque<Runnable>; Class::COUNT],
    is_closed: bool,
}

#[derive(Debug, Default)]
pub(crate) struct ClassQueues {
    state: Mutex<State>,
    /// The bits of the `ClassSet` whose queues are not empty. It is written under the lock, which
    /// publishes the tasks, so its accesses are `Relaxed`.
    ready: AtomicU16,
}

impl ClassQueues {
    /// Returns the classes whose queues were recently not empty.
    #[inline]
    pub(crate) fn ready(&self) -> ClassSet {
        ClassSet::from_bits(self.ready.load(Relaxed))
    }

    /// Appends `task`, or returns it if the queues are closed.
    pub(crate) fn push(&self, class: Class, task: Runnable) -> Result<(), Runnable> {
        let mut state = self.state.lock();
        if state.is_closed {
            return Err(task);
        }
        let queue = &mut state.queues[class.index()];
        if queue.is_empty() {
            self.ready.store(self.ready().with(class).bits(), Relaxed);
        }
        queue.push_back(task);
        Ok(())
    }

    pub(crate) fn pop(&self, class: Class) -> Option<Runnable> {
        let mut state = self.state.lock();
        let queue = &mut state.queues[class.index()];
        let task = queue.pop_front()?;
        if queue.is_empty() {
            self.ready
                .store(self.ready().without(class).bits(), Relaxed);
            queue.shrink_to(RETAINED_CAPACITY);
        }
        Some(task)
    }

    pub(crate) fn len(&self) -> usize {
        self.state.lock().queues.iter().map(VecDeque::len).sum()
    }

    /// Removes every task. With `close`, later pushes are rejected.
    pub(crate) fn take_all(&self, close: bool) -> impl Iterator<Item = Runnable> + use<> {
        let mut state = self.state.lock();
        state.is_closed |= close;
        self.ready.store(0, Relaxed);
        mem::take(&mut state.queues).into_iter().flatten()
    }
}
