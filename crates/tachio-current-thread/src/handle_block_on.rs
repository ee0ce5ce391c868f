//! `block_on` through a handle, which runs the scheduler only while its own future is waiting.
//!
//! The future is polled without the core. So it can block, or call `block_on` again from
//! `block_in_place`, and never keeps the scheduler from a thread that waits to run it.

use std::sync::Arc;
use std::task::{Context, Poll};

use futures_task::ArcWake;
use tachio_loom::atomic::AtomicBool;
use tachio_loom::atomic::Ordering::{Acquire, Release};
use tachio_waker::AtomicWaker;

use crate::event_loop::MainFuture;

/// The waker of the future. It forwards each wake to whatever the thread is blocked in.
struct ForwardingWaker {
    /// Set with `Release` and cleared with `Acquire`, to publish what the waker did.
    is_woken: AtomicBool,
    target: AtomicWaker,
}

impl ArcWake for ForwardingWaker {
    fn wake_by_ref(forwarder: &Arc<Self>) {
        forwarder.is_woken.swap(true, Release);
        forwarder.target.wake();
    }
}

/// Polls `future` until it is ready. Between polls it calls `wait`, which must block on its argument.
pub(crate) fn block_on(future: MainFuture<'_>, wait: impl Fn(MainFuture<'_>)) {
    let forwarder = Arc::new(ForwardingWaker {
        is_woken: AtomicBool::new(false),
        target: AtomicWaker::new(),
    });
    let waker = futures_task::waker_ref(&forwarder);
    loop {
        let (outcome, record) =
            tachio_coop::poll_with_budget(&waker, || future(&mut Context::from_waker(&waker)));
        if outcome.is_ready() {
            return;
        }
        let mut has_yielded = false;
        wait(&mut |cx| {
            if !std::mem::replace(&mut has_yielded, true) {
                tachio_coop::request_yield(cx.waker());
                return Poll::Pending;
            }
            forwarder.target.register(cx.waker());
            if forwarder.is_woken.swap(false, Acquire) || record.needs_requeue() {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        });
    }
}
