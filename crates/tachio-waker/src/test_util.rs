//! Helpers for the loom models of the crates that store wakers.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;

use tachio_loom::atomic::AtomicBool;
use tachio_loom::atomic::Ordering::Relaxed;

use crate::AtomicWaker;

/// An event that one future waits for. Clones share the event.
#[derive(Clone, Debug, Default)]
pub struct Flag(Arc<(AtomicBool, AtomicWaker)>);

impl Flag {
    /// Sets the flag and wakes the future. The store is relaxed, so only the wake publishes it.
    pub fn set(&self) {
        let (is_set, waker) = &*self.0;
        is_set.store(true, Relaxed);
        waker.wake();
    }

    /// Returns a future that completes once [`set`](Self::set) has been called.
    pub fn wait_until_set(&self) -> impl Future<Output = ()> + use<> {
        let flag = self.clone();
        poll_fn(move |cx| {
            let (is_set, waker) = &*flag.0;
            waker.register(cx.waker());
            match is_set.load(Relaxed) {
                true => Poll::Ready(()),
                false => Poll::Pending,
            }
        })
    }
}
