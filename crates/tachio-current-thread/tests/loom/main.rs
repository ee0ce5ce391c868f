//! Models of the current-thread scheduler and of `LocalSet`. A lost wake-up shows up as a deadlock.
#![cfg(tachio_loom)]

mod embedded;
mod local_set;
mod sharing;
mod waking;

use std::task::{Poll, Waker};

use tachio_current_thread::JoinHandle;
use tachio_loom::thread;
use tachio_waker::test_util::Flag;

/// A future that another thread completes.
fn woken_remotely() -> impl Future<Output = ()> {
    let flag = Flag::default();
    let until_set = flag.wait_until_set();
    thread::spawn(move || flag.set());
    until_set
}

#[track_caller]
fn assert_cancelled(mut task: JoinHandle<()>) {
    let outcome = task.poll_unbudgeted(Waker::noop());
    assert!(matches!(outcome, Poll::Ready(Err(error)) if error.is_cancelled()));
}
