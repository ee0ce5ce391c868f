//! References that a function makes available to everything that it calls.
//!
//! The `unsafe` blocks rely on one rule: a pointer is stored only while the call that borrowed its
//! target is on this thread's stack. That frame is below any reader's, so it outlives the read.

use std::any::TypeId;
use std::cell::Cell;
use std::ptr;

use tachio_loom::WithInline;
use tachio_loom::thread::LocalKey;

use crate::thread_context::with_context;

/// Restores a `Cell`'s previous value when dropped, also during a panic.
struct RestoreOnDrop<'a, T: Copy> {
    cell: &'a Cell<T>,
    previous: T,
}

impl<T: Copy> Drop for RestoreOnDrop<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.cell.set(self.previous);
    }
}

#[inline(always)]
fn replace_during<T: Copy, R>(cell: &Cell<T>, value: T, body: impl FnOnce() -> R) -> R {
    let previous = cell.replace(value);
    let _restore = RestoreOnDrop { cell, previous };
    body()
}

/// Makes `scheduler` available to [`with_scheduler`] while `body` runs.
#[inline]
pub fn set_scheduler_scoped<T: 'static, R>(scheduler: &T, body: impl FnOnce() -> R) -> R {
    let entry = (TypeId::of::<T>(), ptr::from_ref(scheduler).cast());
    with_context(|context| replace_during(&context.scheduler, entry, body))
}

/// Calls `callback` with the value of the innermost [`set_scheduler_scoped`], if that is a `T`.
#[inline]
pub fn with_scheduler<T: 'static, R>(callback: impl FnOnce(Option<&T>) -> R) -> R {
    let (type_id, address) = with_context(|context| context.scheduler.get());
    // SAFETY: the module's rule keeps the target alive, and `type_id` shows that it is a `T`.
    callback((type_id == TypeId::of::<T>()).then(|| unsafe { &*address.cast::<T>() }))
}

/// A thread-local reference that is set for the duration of a call. It has no destructor. Declare
/// it with [`tachio_loom::thread_local!`].
#[derive(Debug)]
pub struct Scoped<T>(Cell<*const T>);

impl<T: 'static> Scoped<T> {
    /// Creates a slot that refers to nothing.
    pub const fn empty() -> Self {
        Self(Cell::new(ptr::null()))
    }

    /// Makes `value` available to [`with`](Self::with) while `body` runs.
    #[inline(always)]
    pub fn set<R>(key: &'static LocalKey<Self>, value: &T, body: impl FnOnce() -> R) -> R {
        key.with_inline(|scoped| replace_during(&scoped.0, value, body))
    }

    /// Calls `callback` with the value of the innermost [`set`](Self::set), if there is one.
    #[inline]
    pub fn with<R>(key: &'static LocalKey<Self>, callback: impl FnOnce(Option<&T>) -> R) -> R {
        let value = key.try_with(|scoped| scoped.0.get()).unwrap_or(ptr::null());
        // SAFETY: the pointer is null, or the module's rule keeps its target alive.
        callback(unsafe { value.as_ref() })
    }
}
