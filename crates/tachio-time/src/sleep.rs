//! A future that completes at a deadline.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use pin_project_lite::pin_project;

use crate::clock::tick::Resolution;
use crate::instant::Instant;
use crate::timer::Timer;

/// Returns a future that completes once `duration` has elapsed, counted from this call.
///
/// Only the task waits: its thread runs other tasks. On a running clock even a zero `duration`
/// suspends the task. A `duration` that overflows [`Instant`] is treated as 30 years.
///
/// ```
/// use tachio::time::{Duration, Instant, sleep};
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let start = Instant::now();
/// sleep(Duration::from_millis(2)).await;
/// assert!(start.elapsed() >= Duration::from_millis(2));
/// # }
/// ```
///
/// # Panics
///
/// Outside a runtime with timers enabled. `block_on(sleep(..))` calls this function before it enters
/// the runtime: write `block_on(async { sleep(..).await })`.
///
/// # Cancel safety
///
/// Dropping the future cancels the timer. A new `sleep` in each iteration of a `select!` loop
/// restarts the wait; to keep one deadline, create the future outside the loop and pin it.
#[inline(always)]
#[track_caller]
pub fn sleep(duration: Duration) -> Sleep {
    let deadline = Instant::now().saturating_add(duration);
    Sleep {
        timer: Timer::new(deadline, Resolution::for_duration(duration)),
    }
}

/// Returns a future that completes once `deadline` has passed.
///
/// ```
/// use tachio::time::{Duration, Instant, sleep_until};
///
/// # #[tachio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() {
/// let retry_at = Instant::now() + Duration::from_secs(30);
/// sleep_until(retry_at).await;
/// assert_eq!(Instant::now(), retry_at);
/// # }
/// ```
///
/// # Panics
///
/// Outside a runtime with timers enabled.
///
/// # Cancel safety
///
/// Dropping the future cancels the timer, and has no other effect.
#[inline]
#[track_caller]
pub fn sleep_until(deadline: Instant) -> Sleep {
    Sleep {
        timer: Timer::new(deadline, Resolution::Unknown),
    }
}

pin_project! {
    /// The future of [`sleep`] and [`sleep_until`]. Dropping it cancels the timer.
    ///
    /// It is not `Unpin`. Pin it to poll it by reference, or to [`reset`](Self::reset) it; in a
    /// struct, store a `Pin<Box<Sleep>>`.
    ///
    /// ```
    /// use std::pin::pin;
    /// use tachio::time::{Duration, sleep};
    ///
    /// # #[tachio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let mut shutdown = pin!(sleep(Duration::from_secs(10)));
    /// let mut job_count = 0;
    /// loop {
    ///     tachio::select! {
    ///         () = &mut shutdown => break,
    ///         () = sleep(Duration::from_secs(3)) => job_count += 1,
    ///     }
    /// }
    /// assert_eq!(job_count, 3);
    /// # }
    /// ```
    ///
    /// # Panics
    ///
    /// Polling it panics once the runtime that created it has shut down.
    #[project(!Unpin)]
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct Sleep {
        timer: Timer,
    }
}

impl Sleep {
    /// Returns the instant at which the future completes.
    #[inline]
    pub fn deadline(&self) -> Instant {
        self.timer.deadline()
    }

    /// Returns whether the timer has fired. It is `false` until the first poll or reset.
    pub fn is_elapsed(&self) -> bool {
        self.timer.is_elapsed()
    }

    /// Changes the deadline, even if the future has completed.
    ///
    /// The task that last polled the future is woken at the new `deadline`, without polling again,
    /// unless the timer has woken it since that poll.
    ///
    /// ```
    /// use std::pin::pin;
    /// use tachio::time::{Duration, Instant, sleep};
    ///
    /// # #[tachio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let start = Instant::now();
    /// let mut lease = pin!(sleep(Duration::from_secs(10)));
    /// lease.as_mut().reset(start + Duration::from_secs(25));
    /// lease.await;
    /// assert_eq!(start.elapsed(), Duration::from_secs(25));
    /// # }
    /// ```
    #[inline]
    pub fn reset(self: Pin<&mut Self>, deadline: Instant) {
        self.project().timer.reset(deadline, Resolution::Unknown);
    }
}

impl Future for Sleep {
    type Output = ();

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let timer = self.project().timer;
        ready!(timer.poll(cx));
        timer.retain_waker(cx.waker());
        Poll::Ready(())
    }
}

impl fmt::Debug for Sleep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.timer.fmt(f)
    }
}
