//! A lock that can be held across an `.await`.

mod guards;

use std::cell::UnsafeCell;
use std::fmt;
use std::sync::Arc;

pub use self::guards::{MappedMutexGuard, MutexGuard, OwnedMappedMutexGuard, OwnedMutexGuard};
use tachio_context::wait::Resource;

use crate::TryLockError;
use crate::batch_semaphore::{AsSemaphore, BatchSemaphore};
use crate::guard::{ExclusiveGuard, Lock};

/// A mutual exclusion lock whose guard can be held across an `.await`.
///
/// Tasks acquire the lock in FIFO order. A panic releases the lock and does not poison it. If the
/// guard is never held across an `.await`, [`std::sync::Mutex`] is faster.
///
/// # Examples
///
/// ```
/// use std::sync::Arc;
/// use tachio::sync::Mutex;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let log = Arc::new(Mutex::new(Vec::new()));
/// let mut entries = Arc::clone(&log).lock_owned().await;
/// tachio::spawn(async move {
///     entries.push("begin");
///     tachio::task::yield_now().await;
///     entries.push("commit");
/// });
/// assert_eq!(*log.lock().await, ["begin", "commit"]);
/// # }
/// ```
pub struct Mutex<T: ?Sized> {
    semaphore: BatchSemaphore,
    value: UnsafeCell<T>,
}

// SAFETY: one guard exists at a time (guard rule 2), so the value moves between threads but is
// never shared by them.
unsafe impl<T: ?Sized + Send> Sync for Mutex<T> {}

// SAFETY: the fields are private, there is one permit, and only `ExclusiveGuard` acquires it.
unsafe impl<T: ?Sized> Lock<T> for Mutex<T> {
    #[inline]
    fn value(&self) -> &UnsafeCell<T> {
        &self.value
    }

    #[inline]
    fn total_permits(&self) -> usize {
        1
    }
}

impl<T> Mutex<T> {
    /// Creates an unlocked mutex that protects `value`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Mutex;
    ///
    /// let mutex = Mutex::new(5);
    /// assert_eq!(*mutex.try_lock().unwrap(), 5);
    /// ```
    #[track_caller]
    pub fn new(value: T) -> Self {
        let mut mutex = Self::const_new(value);
        mutex.semaphore.open_span(1);
        mutex
    }

    tachio_loom::const_fn! {
        /// Like [`new`](Self::new), for a constant context such as a `static`.
        ///
        /// # Examples
        ///
        /// ```
        /// use tachio::sync::Mutex;
        ///
        /// static COUNT: Mutex<u32> = Mutex::const_new(0);
        ///
        /// assert_eq!(*COUNT.try_lock().unwrap(), 0);
        /// ```
        pub fn const_new(value: T) -> Self {
            Self { semaphore: BatchSemaphore::new(1, Resource::Mutex), value: UnsafeCell::new(value) }
        }
    }

    /// Consumes the mutex and returns its value.
    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

impl<T: ?Sized> Mutex<T> {
    /// Waits for the lock, behind every earlier request.
    ///
    /// # Cancel safety
    ///
    /// Cancelling the future loses only its position in the wait queue.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Mutex;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let mutex = Mutex::new(1);
    /// let mut guard = mutex.lock().await;
    /// *guard += 1;
    /// assert!(mutex.try_lock().is_err());
    /// drop(guard);
    /// assert_eq!(*mutex.try_lock().unwrap(), 2);
    /// # }
    /// ```
    #[inline]
    pub async fn lock(&self) -> MutexGuard<'_, T> {
        // Awaiting inside the `match` would store a guard's type in the future, which must be `Sync`
        // even if `T` is not.
        let lock = match ExclusiveGuard::try_acquire_with_budget(self) {
            Ok(guard) => return MutexGuard(guard),
            Err(lock) => lock,
        };
        MutexGuard(ExclusiveGuard::acquire(lock).await)
    }

    /// Waits for the lock, behind every earlier request. The guard keeps the mutex alive, so it can
    /// be moved into a task.
    ///
    /// # Cancel safety
    ///
    /// Cancelling the future loses only its position in the wait queue.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Mutex;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let mutex = Arc::new(Mutex::new(1));
    /// let mut guard = Arc::clone(&mutex).lock_owned().await;
    /// *guard += 1;
    /// assert!(mutex.try_lock().is_err());
    /// drop(guard);
    /// assert_eq!(*mutex.try_lock().unwrap(), 2);
    /// # }
    /// ```
    #[inline]
    pub async fn lock_owned(self: Arc<Self>) -> OwnedMutexGuard<T> {
        // As in `lock`, the `await` is outside the `match`.
        let lock = match ExclusiveGuard::try_acquire_with_budget(self) {
            Ok(guard) => return OwnedMutexGuard(guard),
            Err(lock) => lock,
        };
        OwnedMutexGuard(ExclusiveGuard::acquire(lock).await)
    }

    /// Acquires the lock if it is available. It never waits.
    ///
    /// # Errors
    ///
    /// Returns an error if the mutex is locked.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Mutex;
    ///
    /// let mutex = Mutex::new(1);
    /// let mut guard = mutex.try_lock().unwrap();
    /// *guard += 1;
    /// assert!(mutex.try_lock().is_err());
    /// drop(guard);
    /// assert_eq!(*mutex.try_lock().unwrap(), 2);
    /// ```
    #[inline]
    pub fn try_lock(&self) -> Result<MutexGuard<'_, T>, TryLockError> {
        ExclusiveGuard::try_acquire(self).map(MutexGuard)
    }

    /// Acquires the lock if it is available. It never waits. The guard keeps the mutex alive, so it
    /// can be moved into a task.
    ///
    /// # Errors
    ///
    /// Returns an error if the mutex is locked.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Mutex;
    ///
    /// let mutex = Arc::new(Mutex::new(1));
    /// let mut guard = Arc::clone(&mutex).try_lock_owned().unwrap();
    /// *guard += 1;
    /// assert!(mutex.try_lock().is_err());
    /// drop(guard);
    /// assert_eq!(*mutex.try_lock().unwrap(), 2);
    /// ```
    #[inline]
    pub fn try_lock_owned(self: Arc<Self>) -> Result<OwnedMutexGuard<T>, TryLockError> {
        ExclusiveGuard::try_acquire(self).map(OwnedMutexGuard)
    }

    /// Acquires the lock from synchronous code, and blocks the thread while it waits.
    ///
    /// # Panics
    ///
    /// Panics if it is called from asynchronous code.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Mutex;
    ///
    /// let mutex = Mutex::new(1);
    /// let mut guard = mutex.blocking_lock();
    /// *guard += 1;
    /// assert!(mutex.try_lock().is_err());
    /// drop(guard);
    /// assert_eq!(*mutex.try_lock().unwrap(), 2);
    /// ```
    #[track_caller]
    pub fn blocking_lock(&self) -> MutexGuard<'_, T> {
        crate::block_on(self.lock())
    }

    /// Acquires the lock from synchronous code, and blocks the thread while it waits. The guard
    /// keeps the mutex alive, so it can be moved into a task.
    ///
    /// # Panics
    ///
    /// Panics if it is called from asynchronous code.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Mutex;
    ///
    /// let mutex = Arc::new(Mutex::new(1));
    /// let mut guard = Arc::clone(&mutex).blocking_lock_owned();
    /// *guard += 1;
    /// assert!(mutex.try_lock().is_err());
    /// drop(guard);
    /// assert_eq!(*mutex.try_lock().unwrap(), 2);
    /// ```
    #[track_caller]
    pub fn blocking_lock_owned(self: Arc<Self>) -> OwnedMutexGuard<T> {
        crate::block_on(self.lock_owned())
    }

    /// Returns a mutable reference to the value. No locking is needed, because `self` is borrowed
    /// exclusively.
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }
}

impl<T: ?Sized> AsSemaphore for Mutex<T> {
    #[inline]
    fn as_semaphore(&self) -> &BatchSemaphore {
        &self.semaphore
    }
}

impl<T> From<T> for Mutex<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: Default> Default for Mutex<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for Mutex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut output = f.debug_struct("Mutex");
        match self.try_lock() {
            Ok(guard) => output.field("data", &guard).finish(),
            Err(_) => output.field("data", &format_args!("<locked>")).finish(),
        }
    }
}
