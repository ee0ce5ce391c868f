//! Loom's locks, with a `try_lock` that never waits.

use std::ops::{Deref, DerefMut};
use std::sync::{LockResult, TryLockResult};

use loom::sync::atomic::{AtomicBool, Ordering::Relaxed};
pub(crate) use loom::sync::{Condvar, MutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::test_util::explore;

#[derive(Debug, Default)]
pub(crate) struct Mutex<T>(loom::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(loom::sync::Mutex::new(value))
    }

    /// Loom blocks a thread that it preempts inside `try_lock` if another then takes the lock. That
    /// is a false deadlock if the other thread parks while it holds the lock, as a worker does with
    /// the driver's lock. So exploration is off inside `try_lock`, and the load provides the
    /// preemption point before it.
    pub(crate) fn try_lock(&self) -> TryLockResult<MutexGuard<'_, T>> {
        AtomicBool::new(false).load(Relaxed);
        let was_exploring = explore(false);
        let result = self.0.try_lock();
        explore(was_exploring);
        result
    }

    pub(crate) fn into_inner(self) -> LockResult<T> {
        self.0.into_inner()
    }
}

impl<T> Deref for Mutex<T> {
    type Target = loom::sync::Mutex<T>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl<T> DerefMut for Mutex<T> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
