//! The clock with `test-util`. It follows the system's until it is first paused, and keeps its own
//! time after that.

use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::{Duration, Instant};

use tachio_context::Service;
use tachio_loom::Mutex;
use tachio_loom::atomic::AtomicBool;
use tachio_loom::atomic::Ordering::Relaxed;

use super::panic_not_pausable;
use super::tick::{Origin, Resolution, TICKS_PER_MILLI, Tick};

static WAS_ANY_PAUSED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);

/// Returns whether any clock in the process has been paused. Until then, every clock shows the
/// system's time, and `Instant::now` need not read the runtime context.
#[inline]
pub(crate) fn was_any_clock_paused() -> bool {
    WAS_ANY_PAUSED.load(Relaxed)
}

/// A clock that [`pause`](crate::pause) can stop.
///
/// Each [`Driver`](crate::Driver) has its own. A runtime without timers provides one as a
/// [`Service`], so that its [`Instant::now`](crate::Instant::now) can still be paused.
///
/// ```
/// use tachio_context::Service;
/// use tachio_time::{Clock, Instant};
///
/// let _entered = Clock::enter(Some(Clock::new(true, true)));
/// assert_eq!(Instant::now(), Instant::now());
/// ```
#[derive(Debug)]
pub struct Clock {
    pub(crate) origin: Origin,
    pub(crate) is_pausable: bool,
    /// Whether this clock has ever been paused. Until then, reading it does not lock `state`.
    was_paused: AtomicBool,
    state: Mutex<State>,
    /// Set by the driver's unparker. It only makes `park` return, and publishes nothing.
    is_unparked: Arc<AtomicBool>,
}

impl Service for Clock {}

#[derive(Debug)]
struct State {
    /// The clock's time while it is paused, or else its time at `resumed_at`.
    base: Instant,
    /// The real time at which the clock started to run, or `None` while it is paused.
    resumed_at: Option<Instant>,
    /// The tick of the last pause. A paused clock rounds deadlines to whole milliseconds from it.
    pause_tick: Tick,
    /// The number of `inhibit_auto_advance` calls that no `allow_auto_advance` has matched.
    inhibit_count: usize,
}

impl State {
    fn time_at(&self, real_time: Instant) -> Instant {
        let run_time = self.resumed_at.map(|resumed_at| real_time - resumed_at);
        self.base + run_time.unwrap_or_default()
    }

    fn is_paused(&self) -> bool {
        self.resumed_at.is_none()
    }
}

impl Clock {
    /// Creates a clock that shows the system's current time.
    ///
    /// # Panics
    ///
    /// If `start_paused` is set and `is_pausable` is not.
    #[track_caller]
    pub fn new(is_pausable: bool, start_paused: bool) -> Self {
        if start_paused {
            if !is_pausable {
                panic_not_pausable();
            }
            WAS_ANY_PAUSED.store(true, Relaxed);
        }
        let start = Instant::now();
        Self {
            origin: Origin(start),
            is_pausable,
            was_paused: AtomicBool::new(start_paused),
            state: Mutex::new(State {
                base: start,
                resumed_at: (!start_paused).then_some(start),
                pause_tick: 0,
                inhibit_count: 0,
            }),
            is_unparked: Arc::default(),
        }
    }

    #[inline]
    pub(crate) fn now(&self) -> Instant {
        if !self.was_paused.load(Relaxed) {
            return Instant::now();
        }
        let state = self.state.lock();
        state.time_at(Instant::now())
    }

    /// Returns the last tick that this clock has reached at `real_time`.
    #[inline]
    pub(crate) fn tick_at(&self, real_time: Instant) -> Tick {
        if !self.was_paused.load(Relaxed) {
            return self.origin.floor(real_time);
        }
        self.origin.floor(self.state.lock().time_at(real_time))
    }

    /// Returns the real time at which this clock will reach `tick`, or `None` if it is paused.
    pub(crate) fn real_time_of(&self, tick: Tick) -> Option<Instant> {
        let instant = self.origin.to_instant(tick);
        if !self.was_paused.load(Relaxed) {
            return Some(instant);
        }
        let state = self.state.lock();
        state.resumed_at?.checked_add(instant - state.base)
    }

    /// Returns the tick at which a timer for `deadline` fires.
    #[inline]
    pub(crate) fn compute_expiry_tick(&self, deadline: Instant, resolution: Resolution) -> Tick {
        let Some(pause_tick) = self.pause_tick() else {
            return self
                .origin
                .round_deadline(deadline, resolution, || self.now());
        };
        let tick = self.origin.ceil(deadline);
        match tick.checked_sub(pause_tick) {
            Some(since_pause) => pause_tick + since_pause.next_multiple_of(TICKS_PER_MILLI),
            None => tick,
        }
    }

    #[inline]
    pub(crate) fn is_paused(&self) -> bool {
        self.pause_tick().is_some()
    }

    /// Returns the tick at which the clock was paused, or `None` if it is running.
    #[inline]
    fn pause_tick(&self) -> Option<Tick> {
        let state = self.was_paused.load(Relaxed).then(|| self.state.lock())?;
        state.is_paused().then_some(state.pause_tick)
    }

    /// Stops the clock at its next tick, and returns whether it was running.
    ///
    /// Stopping on a tick makes sleeps of whole milliseconds exact. The driver cannot have been
    /// polled at that tick yet, so whether a timer suspends does not depend on real time.
    pub(crate) fn pause(&self) -> bool {
        let mut state = self.state.lock();
        if state.is_paused() {
            return false;
        }
        WAS_ANY_PAUSED.store(true, Relaxed);
        self.was_paused.store(true, Relaxed);
        let now = state.time_at(Instant::now());
        state.pause_tick = self.origin.floor(now) + 1;
        state.base = self.origin.to_instant(state.pause_tick);
        state.resumed_at = None;
        let lead = state.base - now;
        drop(state);
        // Pausing must not put this clock ahead of the system's.
        std::thread::sleep(lead);
        true
    }

    /// Starts the clock, and returns whether it was paused.
    pub(crate) fn resume(&self) -> bool {
        let mut state = self.state.lock();
        let was_paused = state.is_paused();
        state.resumed_at.get_or_insert_with(Instant::now);
        was_paused
    }

    /// Adds `duration` to a paused clock. The error is the caller's panic message.
    pub(crate) fn advance(&self, duration: Duration) -> Result<(), &'static str> {
        let mut state = self.state.lock();
        if !state.is_paused() {
            return Err("time is not frozen");
        }
        let time = state.base.checked_add(duration);
        state.base = time.ok_or("overflow when adding duration to instant")?;
        Ok(())
    }

    /// Sets the clock to `tick`, if it is paused and has not reached `tick`.
    pub(crate) fn auto_advance_to(&self, tick: Tick) {
        let mut state = self.state.lock();
        if state.is_paused() {
            state.base = state.base.max(self.origin.to_instant(tick));
        }
    }

    pub(crate) fn is_auto_advance_inhibited(&self) -> bool {
        self.state.lock().inhibit_count > 0
    }

    pub(crate) fn inhibit_auto_advance(&self) {
        if self.is_pausable {
            self.state.lock().inhibit_count += 1;
        }
    }

    /// Undoes one `inhibit_auto_advance`, and returns whether a paused clock may now advance.
    pub(crate) fn allow_auto_advance(&self) -> bool {
        if !self.is_pausable {
            return false;
        }
        let mut state = self.state.lock();
        state.inhibit_count = state.inhibit_count.saturating_sub(1);
        state.inhibit_count == 0 && state.is_paused()
    }

    /// Wraps the driver's unparker, so that waking it sets `is_unparked`.
    pub(crate) fn track_unparks(&self, unparker: Waker) -> Waker {
        Waker::from(Arc::new(TrackingUnparker {
            unparker,
            is_unparked: Arc::clone(&self.is_unparked),
        }))
    }

    /// Returns whether the driver has been unparked since the last call.
    pub(crate) fn take_unparked(&self) -> bool {
        self.is_unparked.swap(false, Relaxed)
    }
}

struct TrackingUnparker {
    unparker: Waker,
    is_unparked: Arc<AtomicBool>,
}

impl Wake for TrackingUnparker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.is_unparked.store(true, Relaxed);
        self.unparker.wake_by_ref();
    }
}
