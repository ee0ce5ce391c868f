//! Cancelling a future that does not complete by a deadline.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use pin_project_lite::pin_project;
use tachio_coop::has_budget_remaining;

use crate::clock::tick::Resolution;
use crate::error::Elapsed;
use crate::instant::Instant;
use crate::timer::Timer;

/// Runs `future` for at most `duration`, counted from this call.
///
/// `future` is polled before the timer. A ready future therefore returns `Ok` even after the
/// deadline, and one that never returns from its `poll` cannot be interrupted. A `duration` that
/// overflows [`Instant`], such as `Duration::MAX`, sets no timer and needs no runtime.
///
/// ```
/// use std::future::{pending, ready};
/// use tachio::time::{Duration, timeout};
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let duration = Duration::from_millis(5);
/// assert_eq!(timeout(duration, ready(7)).await, Ok(7));
/// assert!(timeout(duration, pending::<u8>()).await.is_err());
/// # }
/// ```
///
/// # Errors
///
/// Returns [`Elapsed`] if the deadline passes first.
///
/// # Panics
///
/// Outside a runtime with timers enabled.
///
/// # Cancel safety
///
/// Expiry cancels `future`, so use one that is cancel safe or whose progress may be lost. To keep
/// the progress, pin the future and pass `&mut future`.
#[inline(always)]
#[track_caller]
pub fn timeout<F: IntoFuture>(duration: Duration, future: F) -> Timeout<F::IntoFuture> {
    #[expect(
        clippy::manual_map,
        reason = "`track_caller` does not apply to closures"
    )]
    let delay = match Instant::now().checked_add(duration) {
        Some(deadline) => Some(Timer::new(deadline, Resolution::for_duration(duration))),
        None => None,
    };
    Timeout {
        delay,
        value: future.into_future(),
    }
}

/// Like [`timeout`], but runs `future` until `deadline` at the latest. Use it to give several
/// operations one deadline.
///
/// ```
/// use tachio::time::{Duration, Instant, sleep, timeout_at};
///
/// # #[tachio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() {
/// let deadline = Instant::now() + Duration::from_secs(5);
/// assert!(timeout_at(deadline, sleep(Duration::from_secs(3))).await.is_ok());
/// assert!(timeout_at(deadline, sleep(Duration::from_secs(3))).await.is_err());
/// # }
/// ```
///
/// # Errors
///
/// Returns [`Elapsed`] if the deadline passes first.
///
/// # Panics
///
/// Outside a runtime with timers enabled.
///
/// # Cancel safety
///
/// Expiry cancels `future`, so use one that is cancel safe or whose progress may be lost. To keep
/// the progress, pin the future and pass `&mut future`.
#[inline]
#[track_caller]
pub fn timeout_at<F: IntoFuture>(deadline: Instant, future: F) -> Timeout<F::IntoFuture> {
    Timeout {
        delay: Some(Timer::new(deadline, Resolution::Unknown)),
        value: future.into_future(),
    }
}

pin_project! {
    /// The future of [`timeout`] and [`timeout_at`]. It is cancel safe if the inner future is.
    ///
    /// ```
    /// use std::future::ready;
    /// use tachio::time::{Duration, Timeout, timeout};
    ///
    /// # #[tachio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let request: Timeout<_> = timeout(Duration::from_secs(1), ready(200));
    /// assert_eq!(request.await, Ok(200));
    /// # }
    /// ```
    #[project(!Unpin)]
    #[derive(Debug)]
    #[must_use = "futures do nothing unless you `.await` or poll them"]
    pub struct Timeout<T> {
        #[pin]
        value: T,
        // `None` if the deadline overflows.
        delay: Option<Timer>,
    }
}

impl<T> Timeout<T> {
    /// Returns a shared reference to the inner future.
    pub fn get_ref(&self) -> &T {
        &self.value
    }

    /// Returns a mutable reference to the inner future.
    pub fn get_mut(&mut self) -> &mut T {
        &mut self.value
    }

    /// Cancels the timer, and returns the inner future.
    ///
    /// ```
    /// use tachio::time::{Duration, sleep, timeout};
    ///
    /// # #[tachio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let slow_job = async {
    ///     sleep(Duration::from_secs(5)).await;
    ///     7
    /// };
    /// assert_eq!(timeout(Duration::from_secs(1), slow_job).into_inner().await, 7);
    /// # }
    /// ```
    pub fn into_inner(self) -> T {
        self.value
    }
}

impl<T: Future> Future for Timeout<T> {
    type Output = Result<T::Output, Elapsed>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        let had_budget = has_budget_remaining();
        if let Poll::Ready(output) = this.value.poll(cx) {
            return Poll::Ready(Ok(output));
        }
        let Some(delay) = this.delay else {
            return Poll::Pending;
        };
        // A future that exhausts the budget on every poll must still time out.
        let expiry = if had_budget && !has_budget_remaining() {
            delay.poll_without_budget(cx.waker())
        } else {
            delay.poll(cx)
        };
        expiry.map(|()| Err(Elapsed(())))
    }
}
