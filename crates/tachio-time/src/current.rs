//! The driver and the clock of the runtime that the calling thread has entered.

use std::time::Instant;

use tachio_context::names::RUNTIME_NAME;
use tachio_context::{ContextError, Service};

use crate::handle::Handle;
use crate::registry::DriverKey;
use crate::shared::Shared;

/// Returns the key of the current driver, or panics if there is none.
#[inline]
#[track_caller]
pub(crate) fn get_driver_key() -> DriverKey {
    match Handle::with_current(|handle| handle.key) {
        Ok(key) => key,
        Err(error) => panic_without_driver(error),
    }
}

#[cold]
#[track_caller]
fn panic_without_driver(error: ContextError) -> ! {
    match error {
        ContextError::Disabled => panic!(
            "A {RUNTIME_NAME} 1.x context was found, but timers are disabled. Call `enable_time` on \
             the runtime builder to enable timers."
        ),
        _ => panic!("{error}"),
    }
}

/// Calls `callback`, which must run no user code, with the driver that `key` identifies. It may
/// return `None` if that driver has shut down.
///
/// The result is not returned through `with_current`, because copying it between nested enums
/// stalls the processor for longer than most callbacks take.
#[inline(always)]
pub(crate) fn with_driver<R>(key: &DriverKey, mut callback: impl FnMut(&Shared) -> R) -> Option<R> {
    let mut result = None;
    let _ = Handle::with_current(|handle| {
        if handle.key.id == key.id {
            result = Some(callback(&handle.shared));
        }
    });
    if result.is_some() {
        return result;
    }
    Some(callback(&*key.find_driver()?))
}

/// Calls `callback` with the current driver's clock, or else with the runtime's standalone clock.
#[cfg(feature = "test-util")]
pub(crate) fn with_clock<R>(
    callback: impl Fn(&crate::clock::Clock) -> R,
) -> Result<R, ContextError> {
    Handle::with_current(|handle| callback(&handle.shared.clock))
        .or_else(|_| Service::with_current(callback))
}

/// Returns the time on the current runtime's clock, or the system's outside a runtime.
#[inline]
pub(crate) fn now() -> Instant {
    #[cfg(feature = "test-util")]
    if crate::clock::was_any_clock_paused()
        && let Ok(now) = with_clock(|clock| clock.now())
    {
        return now;
    }
    Instant::now()
}
