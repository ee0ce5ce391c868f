//! A point in time on the runtime's clock.

use std::fmt;
use std::ops::{Add, AddAssign, Sub, SubAssign};
use std::time::Duration;

/// Replaces a duration that would overflow an `Instant`.
const THIRTY_YEARS: Duration = Duration::from_secs(30 * 365 * 86_400);

/// A point in time on the runtime's monotonic clock.
///
/// It wraps a [`std::time::Instant`], but [`now`](Self::now) follows a clock that a test has paused.
/// Subtracting a later instant returns zero. Adding or subtracting a `Duration` panics on overflow.
///
/// ```
/// use tachio::time::{Duration, Instant};
///
/// let start = Instant::now();
/// let deadline = start + Duration::from_secs(3);
/// assert_eq!(deadline - start, Duration::from_secs(3));
/// assert_eq!(start - deadline, Duration::ZERO);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(std::time::Instant);

impl Instant {
    /// Returns the time on the current runtime's clock, or the system's outside a runtime.
    ///
    /// ```
    /// use tachio::time::Instant;
    ///
    /// let first = Instant::now();
    /// assert!(Instant::now() >= first);
    /// ```
    #[inline]
    pub fn now() -> Self {
        Self(crate::current::now())
    }

    /// Wraps the standard library's instant.
    ///
    /// ```
    /// use tachio::time::Instant;
    ///
    /// let std_instant = std::time::Instant::now();
    /// assert_eq!(Instant::from_std(std_instant).into_std(), std_instant);
    /// ```
    #[inline]
    pub fn from_std(std: std::time::Instant) -> Self {
        Self(std)
    }

    /// Returns the standard library's instant.
    #[inline]
    pub fn into_std(self) -> std::time::Instant {
        self.0
    }

    /// Returns the time from `earlier` to `self`, or zero if `earlier` is later.
    ///
    /// ```
    /// use tachio::time::{Duration, Instant};
    ///
    /// let start = Instant::now();
    /// let end = start + Duration::from_secs(2);
    /// assert_eq!(end.duration_since(start), Duration::from_secs(2));
    /// ```
    #[inline]
    pub fn duration_since(&self, earlier: Self) -> Duration {
        self.saturating_duration_since(earlier)
    }

    /// Returns the time from `earlier` to `self`, or `None` if `earlier` is later.
    ///
    /// ```
    /// use tachio::time::{Duration, Instant};
    ///
    /// let start = Instant::now();
    /// let end = start + Duration::from_secs(2);
    /// assert_eq!(start.checked_duration_since(end), None);
    /// ```
    #[inline]
    pub fn checked_duration_since(&self, earlier: Self) -> Option<Duration> {
        self.0.checked_duration_since(earlier.0)
    }

    /// The same as [`duration_since`](Self::duration_since).
    ///
    /// ```
    /// use tachio::time::{Duration, Instant};
    ///
    /// let start = Instant::now();
    /// let end = start + Duration::from_secs(2);
    /// assert_eq!(start.saturating_duration_since(end), Duration::ZERO);
    /// ```
    #[inline]
    pub fn saturating_duration_since(&self, earlier: Self) -> Duration {
        self.0.saturating_duration_since(earlier.0)
    }

    /// Returns the time from `self` to [`now`](Self::now), or zero if `self` is in the future.
    ///
    /// ```
    /// use tachio::time::{Duration, Instant};
    ///
    /// let deadline = Instant::now() + Duration::from_hours(1);
    /// assert_eq!(deadline.elapsed(), Duration::ZERO);
    /// ```
    #[inline]
    pub fn elapsed(&self) -> Duration {
        Self::now() - *self
    }

    /// Returns `self + duration`, or `None` on overflow.
    ///
    /// ```
    /// use tachio::time::{Duration, Instant};
    ///
    /// assert_eq!(Instant::now().checked_add(Duration::MAX), None);
    /// ```
    #[inline]
    pub fn checked_add(&self, duration: Duration) -> Option<Self> {
        self.0.checked_add(duration).map(Self)
    }

    /// Returns `self - duration`, or `None` on overflow.
    ///
    /// ```
    /// use tachio::time::{Duration, Instant};
    ///
    /// let start = Instant::now();
    /// let end = start + Duration::from_secs(2);
    /// assert_eq!(end.checked_sub(Duration::from_secs(2)), Some(start));
    /// ```
    #[inline]
    pub fn checked_sub(&self, duration: Duration) -> Option<Self> {
        self.0.checked_sub(duration).map(Self)
    }

    /// Returns `self + duration`, or `self + THIRTY_YEARS` on overflow.
    #[inline]
    pub(crate) fn saturating_add(self, duration: Duration) -> Self {
        self.checked_add(duration)
            .or_else(|| self.checked_add(THIRTY_YEARS))
            .unwrap_or(self)
    }
}

impl From<std::time::Instant> for Instant {
    #[inline]
    fn from(time: std::time::Instant) -> Self {
        Self(time)
    }
}

impl From<Instant> for std::time::Instant {
    #[inline]
    fn from(time: Instant) -> Self {
        time.0
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    #[inline]
    fn add(self, duration: Duration) -> Self {
        Self(self.0 + duration)
    }
}

impl AddAssign<Duration> for Instant {
    #[inline]
    fn add_assign(&mut self, duration: Duration) {
        self.0 += duration;
    }
}

impl Sub for Instant {
    type Output = Duration;

    #[inline]
    fn sub(self, earlier: Self) -> Duration {
        self.duration_since(earlier)
    }
}

impl Sub<Duration> for Instant {
    type Output = Self;

    #[inline]
    fn sub(self, duration: Duration) -> Self {
        Self(self.0 - duration)
    }
}

impl SubAssign<Duration> for Instant {
    #[inline]
    fn sub_assign(&mut self, duration: Duration) {
        self.0 -= duration;
    }
}

impl fmt::Debug for Instant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
