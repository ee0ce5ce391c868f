//! The state that a source shares with its reactor: the readiness, and the wakers that wait for it.
//!
//! The reactor updates `readiness` and then takes the wakers. A task registers its waker and then
//! re-checks `readiness`. So either the reactor finds the waker or the task observes the event.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use tachio_context::catch_and_discard_panic;
use tachio_context::wait::{self, Resource};
use tachio_waker::wait_list::{self, WaitList};
use tachio_waker::{AtomicWaker, WakeList};

use crate::readiness::{AtomicReadiness, HAS_WAITERS, SHUT_DOWN};
use crate::{Event, Interest, Ready};

/// A future's node in `IoState::waiters`.
pub(crate) type Waiter<'a> = wait_list::Waiter<'a, (), Interest>;

pub(crate) struct IoState {
    pub(crate) readiness: AtomicReadiness,
    /// The most recent callers of the `poll_` methods, which have no future to store a [`Waiter`] in.
    read_waker: AtomicWaker,
    write_waker: AtomicWaker,
    waiters: WaitList<(), Interest>,
}

impl IoState {
    pub(crate) fn new(readiness: AtomicReadiness) -> Self {
        Self {
            readiness,
            read_waker: AtomicWaker::new(),
            write_waker: AtomicWaker::new(),
            waiters: WaitList::new(()),
        }
    }

    /// Polls for `interest`. The waker is stored in `write_waker` if `interest` is writable, and
    /// otherwise in `read_waker`.
    #[inline]
    pub(crate) fn poll_ready(
        &self,
        cx: &mut Context<'_>,
        interest: Interest,
    ) -> Poll<io::Result<Event>> {
        match self.readiness.load().to_wait_result(interest) {
            Some(result) => Poll::Ready(result),
            None => {
                wait::record_if_pending(Resource::Io, self.register_waker(cx.waker(), interest))
            }
        }
    }

    fn register_waker(&self, waker: &Waker, interest: Interest) -> Poll<io::Result<Event>> {
        debug_assert!(!interest.is_error(), "`Interest::ERROR` needs a `Waiter`");
        match interest.is_writable() {
            true => self.write_waker.register(waker),
            false => self.read_waker.register(waker),
        }
        let result = self.readiness.load().to_wait_result(interest);
        result.map_or(Poll::Pending, Poll::Ready)
    }

    #[inline]
    pub(crate) fn new_waiter(&self, interest: Interest) -> Waiter<'_> {
        Waiter::new(&self.waiters, interest)
    }

    /// Polls for `interest`, and stores the waker in `waiter`, which `new_waiter(interest)` returned.
    /// `was_pending` records whether the previous call returned `Pending`. The event is empty if
    /// another task cleared the readiness between the wake and this call.
    #[inline]
    pub(crate) fn poll_waiter(
        &self,
        cx: &mut Context<'_>,
        interest: Interest,
        waiter: Pin<&mut Waiter<'_>>,
        was_pending: &mut bool,
    ) -> Poll<io::Result<Event>> {
        let was_woken = *was_pending && !waiter.is_queued();
        let readiness = self.readiness.load();
        let poll = match readiness.to_wait_result(interest) {
            Some(result) => Poll::Ready(result),
            None if was_woken => Poll::Ready(Ok(readiness.to_empty_event())),
            None => wait::record_if_pending(
                Resource::Io,
                self.enqueue_waiter(cx.waker(), interest, waiter),
            ),
        };
        *was_pending = poll.is_pending();
        poll
    }

    fn enqueue_waiter(
        &self,
        waker: &Waker,
        interest: Interest,
        waiter: Pin<&mut Waiter<'_>>,
    ) -> Poll<io::Result<Event>> {
        waiter.poll_until(waker, |()| {
            self.readiness
                .set_flags(HAS_WAITERS)
                .to_wait_result(interest)
        })
    }

    /// Adds `ready` to `readiness`, and moves `read_waker` and `write_waker` to `wakers` if they match.
    /// It runs no user code. If it returns `true`, the caller must also call `wake_waiters`.
    #[inline]
    #[must_use]
    pub(crate) fn record_event(&self, ready: Ready, wakers: &mut WakeList) -> bool {
        let previous = self.readiness.add_event(ready);
        if ready.is_readable()
            && let Some(waker) = self.read_waker.take()
        {
            wakers.push(waker);
        }
        if ready.is_writable()
            && let Some(waker) = self.write_waker.take()
        {
            wakers.push(waker);
        }
        previous.has_flag(HAS_WAITERS)
    }

    /// Wakes the futures in `waiters` whose interest matches `ready`.
    pub(crate) fn wake_waiters(&self, ready: Ready) {
        let mut waiters = self.waiters.lock();
        waiters.wake_if(|(), interest| ready.intersects(interest.ready_mask()));
    }

    /// Sets `SHUT_DOWN`, which fails all current and future waits.
    pub(crate) fn shut_down(&self) {
        self.readiness.set_flags(SHUT_DOWN);
        catch_and_discard_panic(|| self.read_waker.wake());
        catch_and_discard_panic(|| self.write_waker.wake());
        catch_and_discard_panic(|| self.waiters.lock().wake_all());
    }
}
