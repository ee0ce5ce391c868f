//! The state that the senders and the receiver of a channel share.
//!
//! A bounded channel has one semaphore permit for each unit of capacity. A sender acquires a permit
//! before it claims a slot of the queue, and the receiver releases it when it reads the message.
//! An unbounded channel does not use its semaphore.
#![forbid(unsafe_code)]

use tachio_context::wait::Resource;
use tachio_waker::ExclusiveWaker;
use tachio_waker::wait_list::WaitList;

use super::error::SendError;
use super::queue::Queue;
use crate::batch_semaphore::BatchSemaphore;
use crate::sender_ref::{Channel, SenderCounts};

pub(super) struct Shared<T> {
    /// Closed when the receiver is dropped or, for an unbounded channel, closed.
    pub(super) queue: Queue<T>,
    pub(super) receiver_waker: ExclusiveWaker,
    /// Closed when the receiver is closed or dropped.
    pub(super) semaphore: BatchSemaphore,
    /// The total number of permits, which is 0 for an unbounded channel.
    pub(super) max_capacity: usize,
    sender_counts: SenderCounts,
    /// Senders that wait in `closed`.
    pub(super) close_waiters: WaitList,
}

impl<T> Shared<T> {
    #[inline]
    pub(super) fn new(queue: Queue<T>, max_capacity: usize) -> Self {
        Self {
            queue,
            receiver_waker: ExclusiveWaker::default(),
            semaphore: BatchSemaphore::new(max_capacity, Resource::MpscCapacity),
            max_capacity,
            sender_counts: SenderCounts::new(),
            close_waiters: WaitList::new(()),
        }
    }

    /// Returns whether the receiver has been closed or dropped.
    #[inline]
    pub(super) fn is_closed(&self) -> bool {
        match self.max_capacity {
            0 => self.queue.is_closed(),
            _ => self.semaphore.is_closed(),
        }
    }

    /// Enqueues the result of `get_message` and wakes the receiver. In a bounded channel the
    /// message takes over a permit from the caller, which is released if the queue is closed.
    #[inline]
    pub(super) fn push(&self, get_message: impl FnOnce() -> T) -> Result<(), SendError<T>> {
        let Some(slot) = self.queue.claim_slot() else {
            if self.max_capacity != 0 {
                self.release_unused_permits(1);
            }
            return Err(SendError(get_message()));
        };
        slot.write(get_message);
        self.receiver_waker.wake();
        Ok(())
    }

    /// Returns whether a bounded channel is closed and has neither a message nor a reservation.
    #[inline]
    pub(super) fn is_closed_and_idle(&self) -> bool {
        self.semaphore.is_closed() && self.semaphore.available_permits() == self.max_capacity
    }

    /// Releases `count` permits that no message took over.
    pub(super) fn release_unused_permits(&self, count: usize) {
        if count != 0 {
            self.semaphore.release(count);
            self.wake_receiver_if_closed_and_idle();
        }
    }

    /// Wakes a receiver that waits for the last permit of a closed channel.
    pub(super) fn wake_receiver_if_closed_and_idle(&self) {
        if self.is_closed_and_idle() {
            self.receiver_waker.wake();
        }
    }
}

impl<T> Channel for Shared<T> {
    #[inline]
    fn sender_counts(&self) -> &SenderCounts {
        &self.sender_counts
    }

    fn disconnect(&self) {
        self.receiver_waker.wake();
    }
}
