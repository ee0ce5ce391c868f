//! Many join handles, which return their outputs in the order in which the tasks complete.

mod completion_queue;

use std::task::{Context, Poll, Waker, ready};
use std::{fmt, mem};

use slab::Slab;
use tachio_context::wait::{self, Resource};

use self::completion_queue::CompletionQueue;
use crate::{AbortHandle, Id, JoinError, JoinHandle};

/// A set with a greater capacity is compacted when it becomes sparse.
const RETAINED_CAPACITY: usize = 1024;

/// A set is sparse when its capacity is more than this many times its length.
const SPARSE_RATIO: usize = 16;

struct Entry<T> {
    handle: JoinHandle<T>,
    /// The order of insertion. The slab reuses keys, so they do not give it.
    sequence_number: u64,
}

/// Owns tasks from any scheduler, and aborts them when dropped. It is the core of `JoinSet`.
pub struct TaskSet<T> {
    entries: Slab<Entry<T>>,
    /// The keys of the entries whose tasks are complete.
    completions: CompletionQueue,
    next_sequence_number: u64,
}

impl<T> TaskSet<T> {
    /// Creates an empty set, without allocating.
    pub const fn new() -> Self {
        Self {
            entries: Slab::new(),
            completions: CompletionQueue::new(),
            next_sequence_number: 0,
        }
    }

    /// Returns the number of tasks, complete or not.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Returns whether there are no tasks.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Adds a task whose output has not been taken.
    pub fn insert(&mut self, handle: JoinHandle<T>) -> AbortHandle {
        let abort_handle = handle.abort_handle();
        let sequence_number = self.next_sequence_number;
        self.next_sequence_number += 1;
        self.insert_entry(Entry {
            handle,
            sequence_number,
        });
        abort_handle
    }

    #[inline]
    fn insert_entry(&mut self, mut entry: Entry<T>) {
        let vacant_entry = self.entries.vacant_entry();
        self.completions.with_waker(vacant_entry.key(), |waker| {
            if !entry.handle.try_register(waker) {
                waker.wake_by_ref();
            }
        });
        vacant_entry.insert(entry);
    }

    /// Removes the task that completed first, if any has. It spends none of the budget.
    pub fn try_next(&mut self) -> Option<Result<(Id, T), JoinError>> {
        let mut handle = self.entries.remove(self.completions.pop()?).handle;
        if self.entries.capacity() > RETAINED_CAPACITY.max(self.len() * SPARSE_RATIO) {
            self.compact();
        }
        match handle.poll_unbudgeted(Waker::noop()) {
            Poll::Ready(output) => Some(output.map(|output| (handle.id(), output))),
            Poll::Pending => unreachable!("a join waker is woken only after its task is complete"),
        }
    }

    /// Moves the entries to a new slab and a new queue, the complete ones first and in order.
    #[cold]
    fn compact(&mut self) {
        let (mut entries, mut completions) = self.take_entries();
        while let Some(key) = completions.pop() {
            self.insert_entry(entries.remove(key));
        }
        // A task that completes meanwhile reports to the old queue, but `insert_entry` detects that.
        entries.drain().for_each(|entry| self.insert_entry(entry));
        if let Some(waker) = completions.take_waker() {
            self.completions.register(&waker);
        }
    }

    /// Empties the set. A completing task may still push its key, so the queue is replaced too.
    fn take_entries(&mut self) -> (Slab<Entry<T>>, CompletionQueue) {
        let completions = mem::replace(&mut self.completions, CompletionQueue::new());
        (mem::take(&mut self.entries), completions)
    }

    /// Polls for the task that completes first, or returns `None` if there are no tasks.
    pub fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<(Id, T), JoinError>>> {
        if self.is_empty() {
            return Poll::Ready(None);
        }
        if !self.completions.is_ready() {
            self.completions.register(cx.waker());
            wait::record(Resource::Task);
            return Poll::Pending;
        }
        ready!(tachio_coop::poll_proceed(cx)).made_progress();
        Poll::Ready(self.try_next())
    }

    /// Aborts every task, in the order of insertion. They stay in the set.
    pub fn abort_all(&self) {
        let mut entries = Vec::from_iter(self.entries.iter().map(|(_, entry)| entry));
        entries.sort_unstable_by_key(|entry| entry.sequence_number);
        entries.iter().for_each(|entry| entry.handle.abort());
    }

    /// Empties the set, and lets the tasks keep running. Outputs are dropped in the order of
    /// completion.
    pub fn detach_all(&mut self) {
        let (mut entries, mut completions) = self.take_entries();
        drop(completions.take_waker());
        while let Some(key) = completions.pop() {
            entries.remove(key);
        }
    }
}

impl<T> Default for TaskSet<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Drop for TaskSet<T> {
    fn drop(&mut self) {
        self.abort_all();
        self.detach_all();
    }
}

impl<T> fmt::Debug for TaskSet<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TaskSet").field("len", &self.len()).finish()
    }
}
