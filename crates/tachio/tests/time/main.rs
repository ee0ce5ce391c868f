//! Sleeps, timeouts, intervals and the paused clock.

mod clock;
mod interval;
mod sleep;
mod timeout;

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use tachio::runtime::{Builder, Runtime};
use tachio::time::{Duration, Sleep};

const HOUR: Duration = Duration::from_hours(1);

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

fn build_paused_runtime() -> Runtime {
    let mut builder = Builder::new_current_thread();
    builder.enable_all().start_paused(true).build().unwrap()
}

fn poll_sleep(sleep: Pin<&mut Sleep>, waker: &Waker) -> Poll<()> {
    sleep.poll(&mut Context::from_waker(waker))
}

/// Returns a sleep that has registered `waker`.
fn start_sleep(duration: Duration, waker: &Waker) -> Pin<Box<Sleep>> {
    let mut sleep = Box::pin(tachio::time::sleep(duration));
    assert!(poll_sleep(sleep.as_mut(), waker).is_pending());
    sleep
}
