//! The futures that wait for capacity in a bounded channel. They are written by hand, so that a
//! send that finds capacity constructs no waiter and moves its message only once.
#![forbid(unsafe_code)]

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use pin_project_lite::pin_project;

use super::error::SendError;
use super::shared::Shared;
use crate::batch_semaphore::AcquireFuture;

pin_project! {
    /// Acquires `count` permits of a channel, which the caller then owns.
    pub(super) struct ReserveFuture<'a, T> {
        shared: &'a Shared<T>,
        count: usize,
        // Present from the first failure of the fast path until the future completes.
        #[pin]
        acquire: Option<AcquireFuture<'a>>,
    }

    impl<T> PinnedDrop for ReserveFuture<'_, T> {
        fn drop(this: Pin<&mut Self>) {
            if this.acquire.is_some() {
                this.cancel();
            }
        }
    }
}

impl<'a, T> ReserveFuture<'a, T> {
    #[inline]
    pub(super) fn new(shared: &'a Shared<T>, count: usize) -> Self {
        Self {
            shared,
            count,
            acquire: None,
        }
    }

    #[inline(never)]
    fn poll_queued(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Result<(), SendError<()>>> {
        let mut this = self.as_mut().project();
        if this.acquire.is_none() {
            this.acquire
                .set(Some(this.shared.semaphore.acquire(*this.count)));
        }
        let acquire = this.acquire.as_mut().as_pin_mut();
        if ready!(acquire.expect("`acquire` was set above").poll(cx)).is_err() {
            self.cancel();
            return Poll::Ready(Err(SendError(())));
        }
        this.acquire.set(None);
        Poll::Ready(Ok(()))
    }

    /// Drops `acquire`, which releases its permits. They may be the last of a closed channel.
    #[cold]
    fn cancel(self: Pin<&mut Self>) {
        let mut this = self.project();
        this.acquire.set(None);
        this.shared.wake_receiver_if_closed_and_idle();
    }
}

impl<T> Future for ReserveFuture<'_, T> {
    type Output = Result<(), SendError<()>>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let semaphore = &self.shared.semaphore;
        if self.acquire.is_none() && semaphore.try_acquire_with_budget(self.count) {
            return Poll::Ready(Ok(()));
        }
        self.poll_queued(cx)
    }
}

pin_project! {
    /// Acquires one permit of a channel and sends `message` with it.
    pub(super) struct SendFuture<'a, T> {
        #[pin]
        reserve: ReserveFuture<'a, T>,
        message: Option<T>,
    }
}

impl<'a, T> SendFuture<'a, T> {
    #[inline]
    pub(super) fn new(shared: &'a Shared<T>, message: T) -> Self {
        Self {
            reserve: ReserveFuture::new(shared, 1),
            message: Some(message),
        }
    }
}

impl<T> Future for SendFuture<'_, T> {
    type Output = Result<(), SendError<T>>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        assert!(
            this.message.is_some(),
            "`async fn` resumed after completion"
        );
        let mut take_message = || this.message.take().expect("`message` was checked above");
        let shared = this.reserve.shared;
        Poll::Ready(match ready!(this.reserve.poll(cx)) {
            Ok(()) => shared.push(take_message),
            Err(_) => Err(SendError(take_message())),
        })
    }
}
