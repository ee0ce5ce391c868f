//! The wheels' unit of time, and how deadlines are rounded to it.

use std::time::{Duration, Instant};

/// Sixteenths of a millisecond since an [`Origin`].
pub(crate) type Tick = u64;

pub(crate) const TICKS_PER_MILLI: Tick = 16;
const TICKS_PER_SECOND: Tick = 1000 * TICKS_PER_MILLI;
const NANOS_PER_TICK: u32 = 1_000_000 / TICKS_PER_MILLI as u32;

/// Conversions saturate here, after nine million years, so that rounding up cannot overflow.
const MAX_TICK: Tick = 1 << 62;

/// Later than any deadline.
pub(crate) const NEVER: Tick = Tick::MAX;

/// How far a timer's deadline is rounded up.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Resolution {
    /// To a whole tick. For timers shorter than 1 ms.
    Tick,
    /// To a whole millisecond, so that longer timers share the driver's wake-ups.
    Millisecond,
    /// The timer's duration is not known, so the clock is read to choose one of the others.
    Unknown,
}

impl Resolution {
    #[inline]
    pub(crate) fn for_duration(duration: Duration) -> Self {
        if duration < Duration::from_millis(1) {
            Self::Tick
        } else {
            Self::Millisecond
        }
    }
}

/// The instant of tick zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin(pub(crate) Instant);

impl Origin {
    /// Returns the last tick that is not after `instant`.
    #[inline]
    pub(crate) fn floor(self, instant: Instant) -> Tick {
        self.count_ticks(instant, 0)
    }

    /// Returns the first tick that is not before `instant`.
    #[inline]
    pub(crate) fn ceil(self, instant: Instant) -> Tick {
        self.count_ticks(instant, NANOS_PER_TICK - 1)
    }

    #[inline]
    fn count_ticks(self, instant: Instant, extra_nanos: u32) -> Tick {
        let elapsed = instant.saturating_duration_since(self.0);
        let seconds = elapsed.as_secs().min(MAX_TICK / TICKS_PER_SECOND);
        let subsecond_ticks = (elapsed.subsec_nanos() + extra_nanos) / NANOS_PER_TICK;
        seconds * TICKS_PER_SECOND + Tick::from(subsecond_ticks)
    }

    pub(crate) fn to_instant(self, tick: Tick) -> Instant {
        let nanos = (tick % TICKS_PER_SECOND) as u32 * NANOS_PER_TICK;
        self.0 + Duration::new(tick / TICKS_PER_SECOND, nanos)
    }

    /// Returns the tick at which a timer for `deadline` fires on a running clock.
    #[inline]
    pub(crate) fn round_deadline(
        self,
        deadline: Instant,
        resolution: Resolution,
        read_clock: impl FnOnce() -> Instant,
    ) -> Tick {
        let tick = self.ceil(deadline);
        let is_coalesced = match resolution {
            Resolution::Tick => false,
            Resolution::Millisecond => true,
            Resolution::Unknown => tick >= self.floor(read_clock()) + TICKS_PER_MILLI,
        };
        if is_coalesced {
            tick.next_multiple_of(TICKS_PER_MILLI)
        } else {
            tick
        }
    }
}
