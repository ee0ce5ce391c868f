//! Blocking locks and a condition variable that ignore poisoning, because a runtime must keep
//! serving its other tasks after one of them has panicked.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::PoisonError;
use std::time::Duration;

use crate::backend::{locks, skip_wait};

/// A guard that unlocks a [`Mutex`] when it is dropped.
pub type MutexGuard<'a, T> = locks::MutexGuard<'a, T>;

/// A blocking lock for short critical sections.
#[derive(Debug, Default)]
pub struct Mutex<T>(locks::Mutex<T>);

impl<T> UnwindSafe for Mutex<T> {}
impl<T> RefUnwindSafe for Mutex<T> {}

impl<T> Mutex<T> {
    crate::const_fn! {
        /// Creates an unlocked mutex.
        #[inline]
        pub fn new(value: T) -> Self {
            Self(locks::Mutex::new(value))
        }
    }

    /// Blocks until the lock is free, and acquires it.
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Acquires the lock if it is free.
    #[inline]
    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        match self.0.try_lock() {
            Ok(guard) => Some(guard),
            Err(std::sync::TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(std::sync::TryLockError::WouldBlock) => None,
        }
    }

    /// Returns a mutable reference to the value, without locking.
    #[inline]
    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the value.
    pub fn into_inner(self) -> T {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A guard that releases a read lock on a [`RwLock`] when it is dropped.
pub type RwLockReadGuard<'a, T> = locks::RwLockReadGuard<'a, T>;

/// A blocking lock for many readers or one writer.
#[derive(Debug)]
pub struct RwLock<T>(locks::RwLock<T>);

impl<T> RwLock<T> {
    /// Creates an unlocked lock.
    #[inline]
    pub fn new(value: T) -> Self {
        Self(locks::RwLock::new(value))
    }

    /// Blocks until no writer holds the lock, and acquires it for reading.
    #[inline]
    pub fn read(&self) -> RwLockReadGuard<'_, T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Blocks until the lock is free, and acquires it.
    #[inline]
    pub fn write(&self) -> locks::RwLockWriteGuard<'_, T> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A condition variable for [`Mutex`]. Waits may end spuriously.
#[derive(Debug, Default)]
pub struct Condvar(locks::Condvar);

impl Condvar {
    /// Releases the lock and blocks until notified, or until `timeout` if there is one.
    pub fn wait<'a, T>(
        &self,
        guard: MutexGuard<'a, T>,
        timeout: Option<Duration>,
    ) -> MutexGuard<'a, T> {
        match timeout {
            None => self.0.wait(guard).unwrap_or_else(PoisonError::into_inner),
            Some(timeout) if skip_wait(timeout) => guard,
            Some(timeout) => {
                let result = self.0.wait_timeout(guard, timeout);
                result.unwrap_or_else(PoisonError::into_inner).0
            }
        }
    }

    /// Wakes one waiting thread.
    pub fn notify_one(&self) {
        self.0.notify_one();
    }

    /// Wakes every waiting thread.
    pub fn notify_all(&self) {
        self.0.notify_all();
    }
}
