//! Models of timers against their driver.
//!
//! Deadlines are hours away, and a model advances time by polling the driver with a later instant, so
//! no result depends on the real clock.
#![cfg(tachio_loom)]

mod firing;
mod parking;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use tachio_loom::test_util::WakeCounter;
use tachio_time::{Handle, Instant, Sleep};

fn hours_from_now(hours: u64) -> Instant {
    Instant::now() + Duration::from_hours(hours)
}

/// A sleep, and a waker that counts its calls.
struct MockTimer {
    sleep: Pin<Box<Sleep>>,
    wakes: Arc<WakeCounter>,
}

impl MockTimer {
    fn new(handle: &Handle, hours: u64) -> Self {
        let _entered = tachio_time::enter(Some(handle.clone()));
        Self {
            sleep: Box::pin(tachio_time::sleep_until(hours_from_now(hours))),
            wakes: Arc::default(),
        }
    }

    fn registered(handle: &Handle, hours: u64) -> Self {
        let mut timer = Self::new(handle, hours);
        assert!(timer.poll().is_pending());
        timer
    }

    fn poll(&mut self) -> Poll<()> {
        let waker = self.wakes.waker();
        self.sleep.as_mut().poll(&mut Context::from_waker(&waker))
    }
}
