//! Sleeps, timeouts and intervals.
//!
//! | To | Use |
//! |---|---|
//! | Wait once | [`sleep`] or [`sleep_until`] |
//! | Cancel a future that takes too long | [`timeout`] or [`timeout_at`] |
//! | Repeat with a fixed period, without drift | [`interval`] or [`interval_at`] |
//! | Expire after a period of inactivity | One pinned [`Sleep`], and [`Sleep::reset`] |
//!
//! Create them inside a runtime that has timers enabled. Do not call `std::thread::sleep` in a task:
//! it blocks the other tasks on that thread.
//!
//! ```
//! use tachio::time::{Duration, sleep, timeout};
//!
//! # #[tachio::main(flavor = "current_thread", start_paused = true)]
//! # async fn main() {
//! let slow_request = sleep(Duration::from_secs(60));
//! assert!(timeout(Duration::from_secs(5), slow_request).await.is_err());
//! # }
//! ```
//!
//! # Accuracy
//!
//! No timer completes early. The deadline of a timer shorter than 1 ms is rounded up by at most
//! 1/16 ms. That of a longer one is rounded up by at most 1 ms, so that many share a wake-up. The
//! operating system and other ready tasks add their own delay.
//!
//! # Testing
//!
//! With the `test-util` feature, `pause` stops the clock, and timers then take no real time.

pub use std::time::Duration;

#[doc(inline)]
pub use tachio_time::{
    Instant, Interval, MissedTickBehavior, Sleep, Timeout, error, interval, interval_at, sleep,
    sleep_until, timeout, timeout_at,
};
#[cfg(feature = "test-util")]
#[doc(inline)]
pub use tachio_time::{advance, pause, resume};
