//! The implementation that the bounded and the unbounded receiver share.

use std::future::poll_fn;
use std::mem;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker, ready};

use pin_project_lite::pin_project;
use tachio_context::wait::{self, Resource};
use tachio_loom::Arc;
use tachio_waker::WakerId;

use super::error::TryRecvError;
use super::queue::{Cursor, Queue};
use super::shared::Shared;
use crate::sender_ref::{Channel, SenderRef};
use crate::wait_until::WakeAllOnDrop;

pub(super) struct Consumer<T, const IS_BOUNDED: bool> {
    shared: Arc<Shared<T>>,
    /// The cursor of `shared.queue`.
    cursor: Cursor<T>,
    /// The id of the waker that was last stored in `shared.receiver_waker`.
    registered: WakerId,
    /// Whether the next message's permit has been released. That precedes the read, so that no
    /// message is lost if a sender's waker panics.
    is_permit_released: bool,
}

impl<T, const IS_BOUNDED: bool> Unpin for Consumer<T, IS_BOUNDED> {}

impl<T, const IS_BOUNDED: bool> Consumer<T, IS_BOUNDED> {
    /// Creates a channel, and returns its first sender and its consumer.
    #[inline]
    pub(super) fn create_channel(max_capacity: usize) -> (SenderRef<Shared<T>>, Self) {
        let (queue, cursor) = Queue::new();
        let sender = SenderRef::new(Shared::new(queue, max_capacity));
        let consumer = Self {
            shared: Arc::clone(&sender),
            cursor,
            registered: WakerId::NONE,
            is_permit_released: false,
        };
        (sender, consumer)
    }

    #[inline]
    pub(super) fn shared(&self) -> &Shared<T> {
        &self.shared
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        // SAFETY: `cursor` belongs to `shared.queue`.
        unsafe { self.shared.queue.claimed_count(&self.cursor) }
    }

    #[inline]
    pub(super) fn is_closed(&self) -> bool {
        self.shared.is_closed() || self.shared.sender_counts().strong_count() == 0
    }

    pub(super) fn close(&mut self) {
        let _close_waiters = WakeAllOnDrop(&self.shared.close_waiters);
        match IS_BOUNDED {
            true => self.shared.semaphore.close(),
            false => self.shared.queue.close(),
        }
    }

    #[inline]
    fn has_message(&mut self) -> bool {
        // SAFETY: `cursor` belongs to `shared.queue`.
        unsafe { self.shared.queue.is_ready(&mut self.cursor) }
    }

    /// Returns whether no further message can become ready. Some may be ready already.
    #[inline]
    fn is_disconnected(&self) -> bool {
        self.shared.sender_counts().strong_count() == 0
            || match IS_BOUNDED {
                true => self.shared.is_closed_and_idle(),
                false => self.shared.queue.is_closed() && self.len() == 0,
            }
    }

    /// Returns `Ready(true)` if a message is ready, and `Ready(false)` if none ever will be.
    #[inline]
    fn check_queue(&mut self) -> Poll<bool> {
        if self.has_message() {
            Poll::Ready(true)
        } else if self.is_disconnected() {
            Poll::Ready(self.has_message())
        } else {
            Poll::Pending
        }
    }

    /// Like [`check_queue`](Self::check_queue), and registers `waker` before it returns `Pending`.
    #[inline]
    fn poll_queue(&mut self, waker: &Waker) -> Poll<bool> {
        match self.check_queue() {
            Poll::Pending => {
                wait::record_if_pending(Resource::MpscMessage, self.register_and_recheck(waker))
            }
            ready => ready,
        }
    }

    fn register_and_recheck(&mut self, waker: &Waker) -> Poll<bool> {
        if self.registered == WakerId::of(waker) && self.shared.receiver_waker.is_armed() {
            return Poll::Pending;
        }
        let waker = waker.clone();
        self.registered = WakerId::of(&waker);
        // SAFETY: only the consumer registers, and it is borrowed exclusively.
        unsafe { self.shared.receiver_waker.register(waker) };
        self.check_queue()
    }

    /// Releases the next message's permit and returns the message.
    ///
    /// # Safety
    ///
    /// [`has_message`](Self::has_message) must have returned `true` since the last read.
    #[inline]
    unsafe fn read_message(&mut self) -> T {
        if IS_BOUNDED {
            if !mem::replace(&mut self.is_permit_released, true) {
                self.shared.semaphore.release(1);
            }
            self.is_permit_released = false;
        }
        // SAFETY: the caller guarantees that the slot is ready, and `shared` keeps the queue alive.
        unsafe { self.cursor.read() }
    }

    #[inline]
    pub(super) fn try_recv(&mut self) -> Result<T, TryRecvError> {
        let has_message = match self.check_queue() {
            Poll::Ready(has_message) => has_message,
            Poll::Pending if self.len() == 0 => return Err(TryRecvError::Empty),
            Poll::Pending => self.wait_for_claimed_slot(),
        };
        // SAFETY: `has_message` returned `true`.
        let message = has_message.then(|| unsafe { self.read_message() });
        message.ok_or(TryRecvError::Disconnected)
    }

    /// Parks the thread until the sender that claimed the next slot has written it. `try_recv`
    /// cannot return `Empty` then, because a later slot may hold a message whose send has returned.
    #[cold]
    fn wait_for_claimed_slot(&mut self) -> bool {
        // The parker's waker replaces the registered one, whose task must register again.
        self.shared.receiver_waker.wake();
        tachio_park::block_on(pin!(poll_fn(|cx| self.poll_queue(cx.waker()))))
    }

    #[inline]
    pub(super) fn poll_recv(&mut self, cx: &mut Context<'_>) -> Poll<Option<T>> {
        let unit = ready!(tachio_coop::poll_proceed(cx));
        let has_message = ready!(self.poll_queue(cx.waker()));
        unit.made_progress();
        // With no destructor left to run, a large message is copied directly to the caller.
        drop(unit);
        // SAFETY: `has_message` returned `true`.
        Poll::Ready(has_message.then(|| unsafe { self.read_message() }))
    }

    pub(super) fn poll_recv_many(
        &mut self,
        cx: &mut Context<'_>,
        buffer: &mut Vec<T>,
        limit: usize,
    ) -> Poll<usize> {
        let unit = ready!(tachio_coop::poll_proceed(cx));
        if limit != 0 {
            ready!(self.poll_queue(cx.waker()));
        }
        unit.made_progress();
        let mut count = 0;
        while count < limit && self.has_message() {
            // SAFETY: `has_message` returned `true`, and `shared` keeps the queue alive.
            buffer.push(unsafe { self.cursor.read() });
            count += 1;
        }
        // Releasing the permits after the loop keeps `count` within the channel's capacity.
        if IS_BOUNDED && count != 0 {
            let released_count = usize::from(mem::take(&mut self.is_permit_released));
            self.shared.semaphore.release(count - released_count);
        }
        Poll::Ready(count)
    }

    #[inline]
    pub(super) fn recv(&mut self) -> impl Future<Output = Option<T>> {
        let poll = move |cx: &mut Context<'_>| self.poll_recv(cx);
        RecvFuture { poll }
    }

    #[track_caller]
    pub(super) fn blocking_recv(&mut self) -> Option<T> {
        tachio_context::assert_blocking_allowed();
        if self.has_message() {
            // SAFETY: `has_message` returned `true`.
            return Some(unsafe { self.read_message() });
        }
        crate::block_on(self.recv())
    }
}

impl<T, const IS_BOUNDED: bool> Drop for Consumer<T, IS_BOUNDED> {
    fn drop(&mut self) {
        /// Drops the unread messages, even if a sender's waker panics in `close`.
        struct DiscardOnDrop<'a, T, const IS_BOUNDED: bool>(&'a mut Consumer<T, IS_BOUNDED>);

        impl<T, const IS_BOUNDED: bool> Drop for DiscardOnDrop<'_, T, IS_BOUNDED> {
            fn drop(&mut self) {
                let Consumer {
                    shared,
                    cursor,
                    is_permit_released,
                    ..
                } = &mut *self.0;
                let release_permit = || {
                    if IS_BOUNDED && !mem::take(is_permit_released) {
                        shared.semaphore.release(1);
                    }
                };
                let _waker = shared.receiver_waker.take();
                // SAFETY: `cursor` belongs to `shared.queue`, and the consumer is being dropped.
                unsafe { shared.queue.discard_messages(cursor, release_permit) };
            }
        }

        let consumer = DiscardOnDrop(self);
        if IS_BOUNDED {
            // Unlike `close`, a drop also rejects the messages of outstanding permits.
            consumer.0.shared.queue.close();
        }
        consumer.0.close();
    }
}

pin_project! {
    /// A `poll_fn` with the auto traits of an `async fn`, which would copy each message once more.
    #[project(!Unpin)]
    struct RecvFuture<F> {
        poll: F,
    }
}

impl<T, F: FnMut(&mut Context<'_>) -> Poll<T>> Future for RecvFuture<F> {
    type Output = T;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<T> {
        (self.project().poll)(cx)
    }
}
