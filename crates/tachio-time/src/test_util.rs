//! Controlling the clock from a test.

use std::time::{Duration, Instant};

use tachio_context::names::RUNTIME_NAME;
use tachio_context::{ContextError, Service};

use crate::clock::{Clock, panic_not_pausable};
use crate::current::with_clock;
use crate::handle::Handle;

/// Calls `callback` with the current runtime's clock. Returns `None` if it cannot be paused.
#[track_caller]
fn with_pausable_clock<R>(callback: impl Fn(&Clock) -> R) -> Option<R> {
    match with_clock(|clock| clock.is_pausable.then(|| callback(clock))) {
        Ok(result) => result,
        Err(ContextError::Disabled) => None,
        Err(_) => panic!("time cannot be frozen from outside the {RUNTIME_NAME} runtime"),
    }
}

/// Makes a parked driver recompute when it wakes.
fn unpark_driver() {
    // The unparker may call an event loop's hook, which `with_current` does not allow.
    if let Ok(handle) = Handle::with_current(Handle::clone) {
        handle.shared.unparker.unpark();
    }
}

/// Stops the runtime's clock. The standard library's clock is not affected.
///
/// After this call, [`Instant::now`](crate::Instant::now) changes only when you call [`advance`], or
/// when the runtime has no ready task: the clock then advances to the next timer. It does not do so
/// while a `spawn_blocking` job is unfinished, but it does while a task waits for a socket. Deadlines
/// are rounded up to whole milliseconds from the moment of the pause.
///
/// ```
/// use tachio::time::{self, Duration, Instant};
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// time::pause();
/// let start = Instant::now();
/// time::sleep(Duration::from_hours(24)).await; // Takes no real time.
/// assert_eq!(start.elapsed(), Duration::from_hours(24));
/// # }
/// ```
///
/// # Panics
///
/// If the clock is already paused, or outside a current-thread runtime.
#[track_caller]
pub fn pause() {
    let Some(was_running) = with_pausable_clock(Clock::pause) else {
        panic_not_pausable();
    };
    assert!(was_running, "time is already frozen");
    unpark_driver();
}

/// Restarts a paused clock from the time that it shows.
///
/// ```
/// use tachio::time::{self, Duration, Instant};
///
/// # #[tachio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() {
/// let start = Instant::now();
/// time::resume();
/// std::thread::sleep(Duration::from_millis(1));
/// assert!(start.elapsed() >= Duration::from_millis(1));
/// # }
/// ```
///
/// # Panics
///
/// If the clock is not paused, or outside a runtime.
#[track_caller]
pub fn resume() {
    let was_paused = with_pausable_clock(Clock::resume).unwrap_or(false);
    assert!(was_paused, "time is not frozen");
    unpark_driver();
}

/// Adds `duration` to a paused clock in one step, and yields. When it returns, the timers that are
/// now due have fired.
///
/// It does not wait for the tasks that those timers woke. To let each task run at its own deadline,
/// call [`sleep`](crate::sleep()) instead.
///
/// ```
/// use tachio::time::{self, Duration, Instant};
///
/// # #[tachio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() {
/// let cached_at = Instant::now();
/// time::advance(Duration::from_secs(90)).await;
/// assert_eq!(cached_at.elapsed(), Duration::from_secs(90));
/// # }
/// ```
///
/// # Panics
///
/// If the clock is not paused or would overflow, or outside a runtime.
///
/// # Cancel safety
///
/// The first poll advances the clock, and cancellation does not undo that.
pub async fn advance(duration: Duration) {
    match with_pausable_clock(|clock| clock.advance(duration)) {
        Some(Ok(())) => unpark_driver(),
        Some(Err(message)) => panic!("{message}"),
        None => panic!("time is not frozen"),
    }
    // Tasks that are already ready run before the timers fire. The yield usually polls the driver,
    // but a scheduler may skip that poll.
    tachio_coop::yield_now().await;
    if let Ok(Handle { shared, .. }) = Handle::with_current(Handle::clone) {
        shared.fire_due(shared.clock.tick_at(Instant::now()));
    }
}
