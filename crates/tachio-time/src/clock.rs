//! A driver's source of time, and the conversion of instants to wheel ticks.

use tachio_context::names::{CRATE_NAME, RUNTIME_NAME};

pub(crate) mod tick;

std::cfg_select! {
    feature = "test-util" => {
        mod pausable;
        pub use pausable::Clock;
        pub(crate) use pausable::was_any_clock_paused;
    }
    _ => {
        mod real;
        pub(crate) use real::Clock;
    }
}

#[cold]
#[track_caller]
pub(crate) fn panic_not_pausable() -> ! {
    // The unmatched backtick is part of Tokio's message.
    panic!(
        "`time::pause()` requires the `current_thread` {RUNTIME_NAME} runtime. This is the default \
         Runtime used by `#[{CRATE_NAME}::test]."
    )
}
