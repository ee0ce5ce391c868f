//! The futures that a case polls by hand, so that it can cancel one at any suspension point.

use std::fmt::Debug;
use std::pin::Pin;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll, Wake, Waker};

use super::record_panic;
use super::trace::write_line;

/// The futures by index. The entry of a completed or cancelled future is `None`.
#[derive(Default)]
pub(super) struct FutureSet(Vec<Option<Entry>>);

struct Entry {
    future: Pin<Box<dyn Future<Output = ()>>>,
    /// Each poll gets a new waker, so a wake through an outdated one goes unrecorded.
    waker: Arc<RecordingWaker>,
    is_wake_recorded: bool,
}

/// Holds the position of its first wake in the order of all wakes.
#[derive(Default)]
struct RecordingWaker(OnceLock<u64>);

impl Wake for RecordingWaker {
    fn wake(self: Arc<Self>) {
        static WAKE_COUNT: AtomicU64 = AtomicU64::new(0);
        self.0
            .get_or_init(|| WAKE_COUNT.fetch_add(1, Ordering::Relaxed));
    }
}

impl FutureSet {
    /// Adds `future` without polling it, and returns its index.
    pub(super) fn insert(&mut self, future: impl Future<Output: Debug> + 'static) -> usize {
        let index = self.0.len();
        let future = async move {
            let output = future.await;
            write_line(format_args!("f{index} ready: {output:?}"));
        };
        self.0.push(Some(Entry {
            future: Box::pin(future),
            waker: Arc::default(),
            is_wake_recorded: false,
        }));
        index
    }

    pub(super) fn list_incomplete(&self) -> Vec<usize> {
        Vec::from_iter((0..self.0.len()).filter(|&index| self.0[index].is_some()))
    }

    /// Returns the indices of the futures that were woken since their last poll, in index order.
    fn list_woken(&self) -> Vec<usize> {
        let mut indices = self.list_incomplete();
        indices.retain(|&index| self.get_wake_position(index).is_some());
        indices
    }

    fn get_wake_position(&self, index: usize) -> Option<u64> {
        self.0[index].as_ref()?.waker.0.get().copied()
    }

    pub(super) fn poll(&mut self, index: usize) -> Option<()> {
        let mut entry = self.0[index].take()?;
        entry.waker = Arc::default();
        entry.is_wake_recorded = false;
        let waker = Waker::from(Arc::clone(&entry.waker));
        let mut context = Context::from_waker(&waker);
        if record_panic(|| entry.future.as_mut().poll(&mut context)) == Some(Poll::Pending) {
            write_line(format_args!("f{index} pending"));
            self.0[index] = Some(entry);
        }
        Some(())
    }

    pub(super) fn poll_woken(&mut self) -> Option<()> {
        let mut indices = self.list_woken().into_iter();
        indices.try_for_each(|index| self.poll(index))
    }

    pub(super) fn cancel(&mut self, index: usize) -> Option<()> {
        self.0[index].take().map(drop)
    }

    pub(super) fn cancel_all(&mut self) {
        self.0.clear();
    }

    /// Records the new wakes, in the order in which they occurred if `is_ordered` is set.
    pub(super) fn record_wakes(&mut self, is_ordered: bool) {
        let mut indices = self.list_woken();
        if is_ordered {
            indices.sort_by_key(|&index| self.get_wake_position(index));
        }
        for index in indices {
            if let Some(entry) = self.0[index].as_mut().filter(|e| !e.is_wake_recorded) {
                entry.is_wake_recorded = true;
                write_line(format_args!("f{index} woken"));
            }
        }
    }
}
