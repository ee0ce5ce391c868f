//! The standard library's types, for every build but loom's.

use std::time::{Duration, Instant};

pub use std::sync::{Arc, atomic};
pub use std::{hint, thread, thread_local};

pub(crate) use std::sync as locks;

/// Whether this is a loom build. Spin loops and capacities shrink when it is.
pub const IS_LOOM: bool = false;

/// Reads the monotonic clock. Schedulers use it so that loom can substitute a repeatable one.
#[inline]
pub fn now() -> Instant {
    Instant::now()
}

/// Returns `false`: only a loom build skips a timed wait.
#[inline]
pub(crate) fn skip_wait(_timeout: Duration) -> bool {
    false
}

/// Defines a function that is `const` except under loom, whose types have no const constructors.
#[macro_export]
macro_rules! const_fn {
    ($(#[$attr:meta])* $vis:vis fn $($rest:tt)*) => {
        $(#[$attr])* $vis const fn $($rest)*
    };
}

/// A [`std::cell::UnsafeCell`] whose accesses are scoped, so that loom can check them.
#[derive(Debug, Default)]
#[repr(transparent)]
pub struct UnsafeCell<T: ?Sized>(std::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    /// Wraps `value`.
    #[inline]
    pub const fn new(value: T) -> Self {
        Self(std::cell::UnsafeCell::new(value))
    }

    /// Unwraps the value.
    #[inline]
    pub fn into_inner(self) -> T {
        self.0.into_inner()
    }
}

impl<T: ?Sized> UnsafeCell<T> {
    /// Calls `read` with a pointer that it may only read through.
    #[inline]
    pub fn with<R>(&self, read: impl FnOnce(*const T) -> R) -> R {
        read(self.0.get())
    }

    /// Calls `write` with a pointer that it may write through.
    #[inline]
    pub fn with_mut<R>(&self, write: impl FnOnce(*mut T) -> R) -> R {
        write(self.0.get())
    }
}
