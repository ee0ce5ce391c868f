//! The clock without `test-util`: the system's, which is never paused. `pausable.rs` documents the
//! methods.

use std::task::Waker;
use std::time::Instant;

use super::tick::{Origin, Resolution, Tick};

#[derive(Debug)]
pub(crate) struct Clock {
    pub(crate) origin: Origin,
}

impl Clock {
    pub(crate) fn new(_is_pausable: bool, _start_paused: bool) -> Self {
        Self {
            origin: Origin(Instant::now()),
        }
    }

    #[inline]
    pub(crate) fn tick_at(&self, real_time: Instant) -> Tick {
        self.origin.floor(real_time)
    }

    #[inline]
    pub(crate) fn real_time_of(&self, tick: Tick) -> Option<Instant> {
        Some(self.origin.to_instant(tick))
    }

    #[inline]
    pub(crate) fn compute_expiry_tick(&self, deadline: Instant, resolution: Resolution) -> Tick {
        self.origin
            .round_deadline(deadline, resolution, Instant::now)
    }

    #[inline]
    pub(crate) fn is_paused(&self) -> bool {
        false
    }

    pub(crate) fn auto_advance_to(&self, _tick: Tick) {}

    pub(crate) fn is_auto_advance_inhibited(&self) -> bool {
        false
    }

    #[inline]
    pub(crate) fn inhibit_auto_advance(&self) {}

    #[inline]
    pub(crate) fn allow_auto_advance(&self) -> bool {
        false
    }

    pub(crate) fn track_unparks(&self, unparker: Waker) -> Waker {
        unparker
    }

    pub(crate) fn take_unparked(&self) -> bool {
        false
    }
}
