//! Waiting for a condition that can be read without a lock.
//!
//! The thread that makes the condition true then wakes every waiter of the list. A waiter re-checks
//! the condition under the list's lock before it is queued, so it observes the change or is woken.
#![forbid(unsafe_code)]

use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;
use tachio_context::wait::{self, Resource};
use tachio_waker::wait_list::{WaitList, Waiter};

/// Waits on `list` until `condition` returns `true`, and spends a unit of the budget.
#[inline]
pub(crate) fn wait_until<'a, F: Fn() -> bool>(
    list: &'a WaitList,
    resource: &'static Resource,
    condition: F,
) -> tachio_coop::Coop<WaitUntil<'a, F>> {
    tachio_coop::cooperative(wait_until_unbudgeted(list, resource, condition))
}

/// Waits on `list` until `is_closed` returns `true`. The budget is checked only then: an open
/// channel causes no forced yield, and a loop on a closed channel still yields.
pub(crate) async fn wait_until_closed(list: &WaitList, is_closed: impl Fn() -> bool) {
    wait_until_unbudgeted(list, &Resource::ChannelClose, is_closed).await;
    tachio_coop::consume_budget().await;
}

/// Waits on `list` until `condition` returns `true`, and ignores the budget.
#[inline]
pub(crate) fn wait_until_unbudgeted<'a, F>(
    list: &'a WaitList,
    resource: &'static Resource,
    condition: F,
) -> WaitUntil<'a, F> {
    let waiter = Waiter::new(list, ());
    WaitUntil {
        waiter,
        resource,
        condition,
    }
}

pin_project! {
    pub(crate) struct WaitUntil<'a, F> {
        #[pin]
        waiter: Waiter<'a>,
        // A full word, so that the future has no padding, whose copy defeats store forwarding.
        resource: &'static Resource,
        condition: F,
    }
}

impl<F: Fn() -> bool> Future for WaitUntil<'_, F> {
    type Output = ();

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let this = self.project();
        if (this.condition)() {
            return Poll::Ready(());
        }
        let check = |(): &mut ()| (this.condition)().then_some(());
        wait::record_if_pending(**this.resource, this.waiter.poll_until(cx.waker(), check))
    }
}

/// Wakes every waiter of a list when it is dropped, so that the wake also happens on unwinding.
pub(crate) struct WakeAllOnDrop<'a>(pub(crate) &'a WaitList);

impl Drop for WakeAllOnDrop<'_> {
    fn drop(&mut self) {
        self.0.wake_all();
    }
}
