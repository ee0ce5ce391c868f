//! A timer that ticks with a fixed period.

use std::future::poll_fn;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use crate::clock::tick::Resolution;
use crate::instant::Instant;
use crate::timer::Timer;

/// A tick that is no later than this is scheduling jitter, and does not count as missed.
const MAX_JITTER: Duration = Duration::from_millis(5);

/// Creates an [`Interval`] that ticks now, and then once every `period`.
///
/// To skip the immediate first tick, use [`interval_at`].
///
/// ```
/// use tachio::time::{Duration, Instant, interval};
///
/// # #[tachio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() {
/// let start = Instant::now();
/// let mut ticker = interval(Duration::from_secs(5));
/// assert_eq!(ticker.tick().await, start);
/// assert_eq!(ticker.tick().await, start + Duration::from_secs(5));
/// # }
/// ```
///
/// # Panics
///
/// If `period` is zero, or outside a runtime with timers enabled.
#[track_caller]
pub fn interval(period: Duration) -> Interval {
    Interval::new(Instant::now(), Resolution::Tick, period)
}

/// Creates an [`Interval`] that ticks at `start`, and then once every `period`.
///
/// ```
/// use tachio::time::{Duration, Instant, interval_at};
///
/// # #[tachio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() {
/// let (now, period) = (Instant::now(), Duration::from_secs(5));
/// let mut ticker = interval_at(now + period, period);
/// ticker.tick().await;
/// assert_eq!(now.elapsed(), period);
/// # }
/// ```
///
/// # Panics
///
/// If `period` is zero, or outside a runtime with timers enabled.
#[track_caller]
pub fn interval_at(start: Instant, period: Duration) -> Interval {
    Interval::new(start, Resolution::Unknown, period)
}

/// What an [`Interval`] does after a tick that was received more than 5 ms late.
///
/// With a period of 10 s, suppose that the tick due at 10 s is received at 34 s. The next ones are at:
///
/// | Behavior | Seconds |
/// |---|---|
/// | `Burst` | 34, 34, 40, 50 |
/// | `Delay` | 44, 54, 64, 74 |
/// | `Skip` | 40, 50, 60, 70 |
///
/// ```
/// use tachio::time::{Duration, MissedTickBehavior, interval, sleep};
///
/// # #[tachio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() {
/// let mut ticker = interval(Duration::from_secs(10));
/// ticker.set_missed_tick_behavior(MissedTickBehavior::Skip);
/// let start = ticker.tick().await;
/// sleep(Duration::from_secs(34)).await;
/// assert_eq!((ticker.tick().await - start).as_secs(), 10);
/// assert_eq!((ticker.tick().await - start).as_secs(), 40);
/// # }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MissedTickBehavior {
    /// Keeps the schedule, and delivers the missed ticks without waiting.
    #[default]
    Burst,
    /// Starts a new schedule, one period after the late tick.
    Delay,
    /// Keeps the schedule, and omits the missed ticks.
    Skip,
}

impl MissedTickBehavior {
    /// Returns the deadline of the tick after the one that was `due`.
    #[inline]
    fn compute_next_deadline(self, due: Instant, period: Duration) -> Instant {
        if self == Self::Burst {
            return due.saturating_add(period);
        }
        let now = Instant::now();
        let lateness = now - due;
        if lateness <= MAX_JITTER {
            due.saturating_add(period)
        } else if self == Self::Delay {
            now.saturating_add(period)
        } else {
            let phase = Duration::from_nanos_u128(lateness.as_nanos() % period.as_nanos());
            now.saturating_add(period - phase)
        }
    }
}

/// A schedule of ticks, created by [`interval`] or [`interval_at`]. Unlike a [`sleep`](crate::sleep())
/// in a loop, it does not drift by the time that is spent between ticks.
///
/// ```
/// use tachio::time::{Duration, Instant, interval, sleep};
///
/// # #[tachio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() {
/// let start = Instant::now();
/// let mut heartbeat = interval(Duration::from_secs(10));
/// for beat in 0..3 {
///     heartbeat.tick().await;
///     assert_eq!(start.elapsed().as_secs(), beat * 10);
///     sleep(Duration::from_secs(4)).await;
/// }
/// # }
/// ```
#[derive(Debug)]
pub struct Interval {
    delay: Timer,
    period: Duration,
    missed_tick_behavior: MissedTickBehavior,
}

impl Interval {
    #[track_caller]
    fn new(start: Instant, start_resolution: Resolution, period: Duration) -> Self {
        assert!(!period.is_zero(), "`period` must be non-zero.");
        Self {
            delay: Timer::new(start, start_resolution),
            period,
            missed_tick_behavior: MissedTickBehavior::default(),
        }
    }

    /// Waits for the next tick, and returns the instant at which it was due.
    ///
    /// ```
    /// use tachio::time::{Duration, interval};
    ///
    /// # #[tachio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let mut ticker = interval(Duration::from_secs(1));
    /// let first = ticker.tick().await;
    /// assert_eq!(ticker.tick().await - first, ticker.period());
    /// # }
    /// ```
    ///
    /// # Panics
    ///
    /// If the runtime that created the interval has shut down.
    ///
    /// # Cancel safety
    ///
    /// Dropping the future loses no tick.
    pub async fn tick(&mut self) -> Instant {
        poll_fn(|cx| self.poll_tick(cx)).await
    }

    /// Polls for the next tick, for use in a `Future` or `Stream` implementation.
    ///
    /// Only the waker of the latest call is woken, and only if that call returned `Pending`.
    ///
    /// ```
    /// use std::future::poll_fn;
    /// use tachio::time::{Duration, Instant, interval};
    ///
    /// # #[tachio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let mut ticker = interval(Duration::from_secs(1));
    /// assert_eq!(poll_fn(|cx| ticker.poll_tick(cx)).await, Instant::now());
    /// # }
    /// ```
    ///
    /// # Panics
    ///
    /// If the runtime that created the interval has shut down.
    #[inline]
    pub fn poll_tick(&mut self, cx: &mut Context<'_>) -> Poll<Instant> {
        ready!(self.delay.poll(cx));
        let due = self.delay.deadline();
        let next_deadline = self
            .missed_tick_behavior
            .compute_next_deadline(due, self.period);
        self.delay.retain_waker(cx.waker());
        self.delay
            .reset_lazily(next_deadline, Resolution::for_duration(self.period));
        Poll::Ready(due)
    }

    /// Restarts the schedule, with the next tick one period from now.
    ///
    /// ```
    /// use tachio::time::{Duration, interval};
    ///
    /// # #[tachio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let mut ticker = interval(Duration::from_secs(10));
    /// let start = ticker.tick().await;
    /// tachio::time::sleep(Duration::from_secs(4)).await;
    /// ticker.reset();
    /// assert_eq!(ticker.tick().await, start + Duration::from_secs(14));
    /// # }
    /// ```
    #[inline]
    pub fn reset(&mut self) {
        self.reset_after(self.period);
    }

    /// Restarts the schedule, with the next tick now.
    ///
    /// ```
    /// use tachio::time::{Duration, interval};
    ///
    /// # #[tachio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let mut ticker = interval(Duration::from_secs(10));
    /// let start = ticker.tick().await;
    /// tachio::time::sleep(Duration::from_secs(4)).await;
    /// ticker.reset_immediately();
    /// assert_eq!(ticker.tick().await, start + Duration::from_secs(4));
    /// # }
    /// ```
    pub fn reset_immediately(&mut self) {
        self.reset_after(Duration::ZERO);
    }

    /// Restarts the schedule, with the next tick `after` from now.
    ///
    /// ```
    /// use tachio::time::{Duration, interval};
    ///
    /// # #[tachio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let mut ticker = interval(Duration::from_secs(10));
    /// let start = ticker.tick().await;
    /// tachio::time::sleep(Duration::from_secs(4)).await;
    /// ticker.reset_after(Duration::from_secs(2));
    /// assert_eq!(ticker.tick().await, start + Duration::from_secs(6));
    /// # }
    /// ```
    #[inline]
    pub fn reset_after(&mut self, after: Duration) {
        let deadline = Instant::now().saturating_add(after);
        self.delay.reset(deadline, Resolution::for_duration(after));
    }

    /// Restarts the schedule, with the next tick at `deadline`. If that is in the past, the
    /// [`MissedTickBehavior`] decides how to catch up.
    ///
    /// ```
    /// use tachio::time::{Duration, interval};
    ///
    /// # #[tachio::main(flavor = "current_thread", start_paused = true)]
    /// # async fn main() {
    /// let mut ticker = interval(Duration::from_secs(10));
    /// let start = ticker.tick().await;
    /// tachio::time::sleep(Duration::from_secs(4)).await;
    /// ticker.reset_at(start + Duration::from_secs(60));
    /// assert_eq!(ticker.tick().await, start + Duration::from_secs(60));
    /// # }
    /// ```
    #[inline]
    pub fn reset_at(&mut self, deadline: Instant) {
        self.delay.reset(deadline, Resolution::Unknown);
    }

    /// Returns what the interval does after a late tick. The default is `Burst`.
    pub fn missed_tick_behavior(&self) -> MissedTickBehavior {
        self.missed_tick_behavior
    }

    /// Sets what the interval does after a late tick. [`MissedTickBehavior`] has an example.
    pub fn set_missed_tick_behavior(&mut self, behavior: MissedTickBehavior) {
        self.missed_tick_behavior = behavior;
    }

    /// Returns the time between ticks.
    pub fn period(&self) -> Duration {
        self.period
    }

    /// Returns the instant at which the next tick is due.
    pub fn deadline(&self) -> Instant {
        self.delay.deadline()
    }
}
