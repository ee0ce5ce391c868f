//! Loom's types, for builds with `--cfg tachio_loom`.

use std::cell::Cell;
use std::time::{Duration, Instant};

pub use loom;
pub use loom::cell::UnsafeCell;
pub use loom::sync::{Arc, atomic};
pub use loom::{hint, thread};

#[path = "model/locks.rs"]
pub(crate) mod locks;
#[path = "model/test_util.rs"]
pub mod test_util;

/// Whether this is a loom build. Spin loops and capacities shrink when it is.
pub const IS_LOOM: bool = true;

// All the threads of a model run on one real thread, and so share these.
std::thread_local! {
    static NOW: Cell<Instant> = Cell::new(Instant::now());
    static WAITS_TIME_OUT: Cell<bool> = const { Cell::new(false) };
}

/// The model's time. It moves only when a wait times out, so that loom can replay a run.
pub fn now() -> Instant {
    NOW.get()
}

/// Chooses whether timed waits time out at once or never. The default is never, so that a time-out
/// cannot hide a lost wake-up.
pub fn set_waits_time_out(enabled: bool) {
    WAITS_TIME_OUT.set(enabled);
}

pub(crate) fn skip_wait(timeout: Duration) -> bool {
    let skip = WAITS_TIME_OUT.get();
    if skip {
        thread::yield_now();
        NOW.set(now() + timeout);
    }
    skip
}

/// Defines a function that is `const` except under loom, whose types have no const constructors.
#[macro_export]
macro_rules! const_fn {
    ($(#[$attr:meta])* $vis:vis fn $($rest:tt)*) => {
        $(#[$attr])* $vis fn $($rest)*
    };
}

/// Loom's `thread_local!`, extended with the `const { .. }` form.
#[macro_export]
macro_rules! thread_local {
    ($($(#[$attr:meta])* $vis:vis static $name:ident: $type:ty = const $init:block;)+) => {
        $($crate::loom::thread_local! { $(#[$attr])* $vis static $name: $type = $init })+
    };
}
