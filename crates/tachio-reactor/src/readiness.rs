//! The atomic word that caches a source's readiness.
//!
//! ```text
//!  63  16 | 11               | 10          | 9         | 8                  | 5     0
//!   tick  | NO_SHORT_IO_HINT | HAS_WAITERS | SHUT_DOWN | WRITE_UNREGISTERED | `Ready`
//! ```
//!
//! `add_event` increments the tick, and `clear` has an effect only at the tick of the [`Event`] that
//! it is given. So an event that arrives between an operation's `WouldBlock` and `clear` is kept.

use std::io;

use tachio_context::shutdown;
use tachio_loom::atomic::AtomicU64;
use tachio_loom::atomic::Ordering::{AcqRel, Acquire};

use crate::{Interest, Ready};

/// Write interest is not registered with the OS yet. `Ready::WRITABLE` stays set until it is.
pub(crate) const WRITE_UNREGISTERED: u64 = 1 << 8;
/// The reactor has shut down. Never cleared.
pub(crate) const SHUT_DOWN: u64 = 1 << 9;
/// A future has used `IoState::waiters`, so each event must lock that list. Never cleared.
pub(crate) const HAS_WAITERS: u64 = 1 << 10;
/// A short read or write does not prove that the next one would block. Never cleared.
pub(crate) const NO_SHORT_IO_HINT: u64 = 1 << 11;
const TICK_SHIFT: u32 = 16;

/// Every update is `AcqRel` and every load is `Acquire`, so that an operation stays between the `load`
/// that allowed it and the `clear` that follows it. The word publishes no other memory: the
/// `AtomicWaker`s and the wait list's lock in `IoState` order it against waker registration.
pub(crate) struct AtomicReadiness(AtomicU64);

impl AtomicReadiness {
    pub(crate) fn new(ready: Ready, flags: u64) -> Self {
        Self(AtomicU64::new(u64::from(ready.0) | flags))
    }

    #[inline]
    pub(crate) fn load(&self) -> Snapshot {
        Snapshot(self.0.load(Acquire))
    }

    /// Adds `ready`, increments the tick, and returns the previous value.
    #[inline]
    pub(crate) fn add_event(&self, ready: Ready) -> Snapshot {
        let mut bits = u64::from(ready.0);
        // `recv` stops at the urgent mark, even if more data is queued after it.
        if ready.0 & Ready::PRIORITY_BIT != 0 {
            bits |= NO_SHORT_IO_HINT;
        }
        let update = |word: u64| Some(word.wrapping_add(1 << TICK_SHIFT) | bits);
        let (Ok(previous) | Err(previous)) = self.0.try_update(AcqRel, Acquire, update);
        Snapshot(previous)
    }

    /// Clears `event.ready`, unless the tick has changed since `event` was loaded.
    #[inline]
    pub(crate) fn clear(&self, event: Event) {
        let _ = self.0.try_update(AcqRel, Acquire, |word| {
            (word >> TICK_SHIFT == event.tick).then_some(word & !u64::from(event.ready.0))
        });
    }

    /// Sets `flags`, and returns the previous value.
    pub(crate) fn set_flags(&self, flags: u64) -> Snapshot {
        Snapshot(self.0.fetch_or(flags, AcqRel))
    }

    pub(crate) fn clear_flags(&self, flags: u64) {
        self.0.fetch_and(!flags, AcqRel);
    }
}

/// A value loaded from an [`AtomicReadiness`].
#[derive(Clone, Copy)]
pub(crate) struct Snapshot(u64);

impl Snapshot {
    #[inline]
    pub(crate) fn has_flag(self, flag: u64) -> bool {
        self.0 & flag != 0
    }

    /// Returns the readiness that matches `interest`, or `None` if there is none.
    #[inline]
    pub(crate) fn to_event(self, interest: Interest) -> Option<Event> {
        let ready = Ready(self.0 as u8) & interest.ready_mask();
        let tick = self.0 >> TICK_SHIFT;
        (!ready.is_empty()).then_some(Event { ready, tick })
    }

    #[inline]
    pub(crate) fn to_empty_event(self) -> Event {
        Event {
            ready: Ready::EMPTY,
            tick: self.0 >> TICK_SHIFT,
        }
    }

    /// Returns the result of a wait for `interest`, or `None` if the wait must continue.
    #[inline]
    pub(crate) fn to_wait_result(self, interest: Interest) -> Option<io::Result<Event>> {
        if self.has_flag(SHUT_DOWN) {
            return Some(Err(shutdown::error()));
        }
        self.to_event(interest).map(Ok)
    }
}

/// A source's readiness at one point in time. Clearing it does not affect later events.
#[derive(Clone, Copy, Debug)]
pub struct Event {
    /// The readiness flags that were set.
    pub ready: Ready,
    tick: u64,
}

impl Event {
    /// Returns this event without the flags in `ready`.
    #[inline]
    #[must_use]
    pub fn without(self, ready: Ready) -> Self {
        Self {
            ready: self.ready - ready,
            ..self
        }
    }
}
