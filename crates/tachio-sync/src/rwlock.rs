//! A reader-writer lock that can be held across an `.await`.

mod borrowed;
mod owned;

use std::cell::UnsafeCell;
use std::fmt;
use std::sync::Arc;

pub use self::borrowed::{RwLockMappedWriteGuard, RwLockReadGuard, RwLockWriteGuard};
pub use self::owned::{OwnedRwLockMappedWriteGuard, OwnedRwLockReadGuard, OwnedRwLockWriteGuard};
use tachio_context::wait::Resource;

use crate::TryLockError;
use crate::batch_semaphore::{AsSemaphore, BatchSemaphore};
use crate::guard::{ExclusiveGuard, Lock, SharedGuard};

/// The maximum number of permits of a semaphore on a 32-bit target.
const MAX_READERS: u32 = u32::MAX >> 3;

/// A lock for many readers or one writer, whose guards can be held across an `.await`.
///
/// Readers and writers wait in one FIFO queue, so neither can starve. A task that holds a read
/// guard and requests another therefore deadlocks if a writer was queued in between. A panic
/// releases the lock and does not poison it.
///
/// # Examples
///
/// ```
/// use tachio::sync::RwLock;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let routes = RwLock::new(vec!["/"]);
/// routes.write().await.push("/health");
///
/// let (first, second) = (routes.read().await, routes.read().await);
/// assert_eq!((first.len(), second.len()), (2, 2));
/// assert!(routes.try_write().is_err());
/// # }
/// ```
pub struct RwLock<T: ?Sized> {
    semaphore: BatchSemaphore,
    max_readers: u32,
    value: UnsafeCell<T>,
}

// SAFETY: readers share the value between threads, and a writer can move it to its own.
unsafe impl<T: ?Sized + Send + Sync> Sync for RwLock<T> {}

// SAFETY: the fields are private, the constructor checks `max_reads`, and `Sync` needs `T: Sync`.
unsafe impl<T: ?Sized> Lock<T> for RwLock<T> {
    #[inline]
    fn value(&self) -> &UnsafeCell<T> {
        &self.value
    }

    #[inline]
    fn total_permits(&self) -> usize {
        self.max_readers as usize
    }
}

impl<T> RwLock<T> {
    /// Creates an unlocked lock that protects `value`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::RwLock;
    ///
    /// let lock = RwLock::new(5);
    /// assert_eq!(*lock.try_read().unwrap(), 5);
    /// ```
    #[track_caller]
    pub fn new(value: T) -> Self {
        Self::with_max_readers(value, MAX_READERS)
    }

    /// Creates an unlocked lock that allows at most `max_reads` concurrent readers.
    ///
    /// # Panics
    ///
    /// Panics if `max_reads` is 0 or exceeds `u32::MAX >> 3`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::RwLock;
    ///
    /// let lock = RwLock::with_max_readers(5, 1);
    /// let _guard = lock.try_read().unwrap();
    /// assert!(lock.try_read().is_err());
    /// ```
    #[track_caller]
    pub fn with_max_readers(value: T, max_reads: u32) -> Self {
        assert_ne!(max_reads, 0, "a RwLock may not be created with 0 readers");
        let mut lock = Self::const_with_max_readers(value, max_reads);
        lock.semaphore.open_span(max_reads as usize);
        lock
    }

    tachio_loom::const_fn! {
        /// Like [`new`](Self::new), for a constant context such as a `static`.
        ///
        /// # Examples
        ///
        /// ```
        /// use tachio::sync::RwLock;
        ///
        /// static COUNT: RwLock<u32> = RwLock::const_new(0);
        ///
        /// assert_eq!(*COUNT.try_read().unwrap(), 0);
        /// ```
        pub fn const_new(value: T) -> Self {
            Self::const_with_max_readers(value, MAX_READERS)
        }
    }

    tachio_loom::const_fn! {
        /// Like [`with_max_readers`](Self::with_max_readers), for a constant context such as a
        /// `static`.
        ///
        /// # Panics
        ///
        /// Panics if `max_reads` is 0 or exceeds `u32::MAX >> 3`.
        ///
        /// # Examples
        ///
        /// ```
        /// use tachio::sync::RwLock;
        ///
        /// static LOCK: RwLock<u32> = RwLock::const_with_max_readers(5, 1);
        ///
        /// let _guard = LOCK.try_read().unwrap();
        /// assert!(LOCK.try_read().is_err());
        /// ```
        #[track_caller]
        pub fn const_with_max_readers(value: T, max_reads: u32) -> Self {
            assert!(max_reads != 0, "a RwLock may not be created with 0 readers");
            assert!(
                max_reads <= MAX_READERS,
                "a RwLock may not be created with more than 536870911 readers"
            );
            Self {
                semaphore: BatchSemaphore::new(max_reads as usize, Resource::RwLock),
                max_readers: max_reads,
                value: UnsafeCell::new(value),
            }
        }
    }

    /// Consumes the lock and returns its value.
    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

impl<T: ?Sized> RwLock<T> {
    /// Waits for shared read access, behind every earlier writer.
    ///
    /// # Cancel safety
    ///
    /// Cancelling the future loses only its position in the wait queue.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::RwLock;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let lock = RwLock::new(1);
    /// let guard = lock.read().await;
    /// assert_eq!(*guard, 1);
    /// assert!(lock.try_read().is_ok() && lock.try_write().is_err());
    /// # }
    /// ```
    #[inline]
    pub async fn read(&self) -> RwLockReadGuard<'_, T> {
        let guard = match SharedGuard::try_acquire_with_budget(self) {
            Ok(guard) => guard,
            Err(lock) => SharedGuard::acquire(lock).await,
        };
        RwLockReadGuard(guard.erase_owner())
    }

    /// Waits for exclusive write access, behind every earlier request.
    ///
    /// # Cancel safety
    ///
    /// Cancelling the future loses only its position in the wait queue.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::RwLock;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let lock = RwLock::new(1);
    /// let mut guard = lock.write().await;
    /// *guard += 1;
    /// assert!(lock.try_read().is_err());
    /// drop(guard);
    /// assert_eq!(*lock.try_read().unwrap(), 2);
    /// # }
    /// ```
    #[inline]
    pub async fn write(&self) -> RwLockWriteGuard<'_, T> {
        let guard = match ExclusiveGuard::try_acquire_with_budget(self) {
            Ok(guard) => guard,
            Err(lock) => ExclusiveGuard::acquire(lock).await,
        };
        RwLockWriteGuard::new(guard.erase_owner())
    }

    /// Waits for shared read access, behind every earlier writer. The guard keeps the lock alive,
    /// so it can be moved into a task.
    ///
    /// # Cancel safety
    ///
    /// Cancelling the future loses only its position in the wait queue.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::RwLock;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let lock = Arc::new(RwLock::new(1));
    /// let guard = Arc::clone(&lock).read_owned().await;
    /// assert_eq!(*guard, 1);
    /// assert!(lock.try_read().is_ok() && lock.try_write().is_err());
    /// # }
    /// ```
    #[inline]
    pub async fn read_owned(self: Arc<Self>) -> OwnedRwLockReadGuard<T> {
        let guard = match SharedGuard::try_acquire_with_budget(self) {
            Ok(guard) => guard,
            Err(lock) => SharedGuard::acquire(lock).await,
        };
        OwnedRwLockReadGuard(guard)
    }

    /// Waits for exclusive write access, behind every earlier request. The guard keeps the lock
    /// alive, so it can be moved into a task.
    ///
    /// # Cancel safety
    ///
    /// Cancelling the future loses only its position in the wait queue.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::RwLock;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let lock = Arc::new(RwLock::new(1));
    /// let mut guard = Arc::clone(&lock).write_owned().await;
    /// *guard += 1;
    /// assert!(lock.try_read().is_err());
    /// drop(guard);
    /// assert_eq!(*lock.try_read().unwrap(), 2);
    /// # }
    /// ```
    #[inline]
    pub async fn write_owned(self: Arc<Self>) -> OwnedRwLockWriteGuard<T> {
        let guard = match ExclusiveGuard::try_acquire_with_budget(self) {
            Ok(guard) => guard,
            Err(lock) => ExclusiveGuard::acquire(lock).await,
        };
        OwnedRwLockWriteGuard(guard)
    }

    /// Acquires shared read access if it is available. It never waits.
    ///
    /// # Errors
    ///
    /// Returns an error if a writer holds or waits for the lock, or if it has its maximum number of
    /// readers.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::RwLock;
    ///
    /// let lock = RwLock::new(1);
    /// let guard = lock.try_read().unwrap();
    /// assert_eq!(*guard, 1);
    /// assert!(lock.try_read().is_ok() && lock.try_write().is_err());
    /// ```
    #[inline]
    pub fn try_read(&self) -> Result<RwLockReadGuard<'_, T>, TryLockError> {
        Ok(RwLockReadGuard(
            SharedGuard::try_acquire(self)?.erase_owner(),
        ))
    }

    /// Acquires exclusive write access if it is available. It never waits.
    ///
    /// # Errors
    ///
    /// Returns an error if the lock has a reader or a writer.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::RwLock;
    ///
    /// let lock = RwLock::new(1);
    /// let mut guard = lock.try_write().unwrap();
    /// *guard += 1;
    /// assert!(lock.try_read().is_err());
    /// drop(guard);
    /// assert_eq!(*lock.try_read().unwrap(), 2);
    /// ```
    #[inline]
    pub fn try_write(&self) -> Result<RwLockWriteGuard<'_, T>, TryLockError> {
        Ok(RwLockWriteGuard::new(
            ExclusiveGuard::try_acquire(self)?.erase_owner(),
        ))
    }

    /// Acquires shared read access if it is available. It never waits. The guard keeps the lock
    /// alive, so it can be moved into a task.
    ///
    /// # Errors
    ///
    /// Returns an error if a writer holds or waits for the lock, or if it has its maximum number of
    /// readers.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::RwLock;
    ///
    /// let lock = Arc::new(RwLock::new(1));
    /// let guard = Arc::clone(&lock).try_read_owned().unwrap();
    /// assert_eq!(*guard, 1);
    /// assert!(lock.try_read().is_ok() && lock.try_write().is_err());
    /// ```
    #[inline]
    pub fn try_read_owned(self: Arc<Self>) -> Result<OwnedRwLockReadGuard<T>, TryLockError> {
        SharedGuard::try_acquire(self).map(OwnedRwLockReadGuard)
    }

    /// Acquires exclusive write access if it is available. It never waits. The guard keeps the lock
    /// alive, so it can be moved into a task.
    ///
    /// # Errors
    ///
    /// Returns an error if the lock has a reader or a writer.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::RwLock;
    ///
    /// let lock = Arc::new(RwLock::new(1));
    /// let mut guard = Arc::clone(&lock).try_write_owned().unwrap();
    /// *guard += 1;
    /// assert!(lock.try_read().is_err());
    /// drop(guard);
    /// assert_eq!(*lock.try_read().unwrap(), 2);
    /// ```
    #[inline]
    pub fn try_write_owned(self: Arc<Self>) -> Result<OwnedRwLockWriteGuard<T>, TryLockError> {
        ExclusiveGuard::try_acquire(self).map(OwnedRwLockWriteGuard)
    }

    /// Acquires shared read access from synchronous code, and blocks the thread while it waits.
    ///
    /// # Panics
    ///
    /// Panics if it is called from asynchronous code.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::RwLock;
    ///
    /// let lock = RwLock::new(1);
    /// let guard = lock.blocking_read();
    /// assert_eq!(*guard, 1);
    /// assert!(lock.try_read().is_ok() && lock.try_write().is_err());
    /// ```
    #[track_caller]
    pub fn blocking_read(&self) -> RwLockReadGuard<'_, T> {
        crate::block_on(self.read())
    }

    /// Acquires exclusive write access from synchronous code, and blocks the thread while it waits.
    ///
    /// # Panics
    ///
    /// Panics if it is called from asynchronous code.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::RwLock;
    ///
    /// let lock = RwLock::new(1);
    /// let mut guard = lock.blocking_write();
    /// *guard += 1;
    /// assert!(lock.try_read().is_err());
    /// drop(guard);
    /// assert_eq!(*lock.try_read().unwrap(), 2);
    /// ```
    #[track_caller]
    pub fn blocking_write(&self) -> RwLockWriteGuard<'_, T> {
        crate::block_on(self.write())
    }

    /// Acquires shared read access from synchronous code, and blocks the thread while it waits. The
    /// guard keeps the lock alive, so it can be moved into a task.
    ///
    /// # Panics
    ///
    /// Panics if it is called from asynchronous code.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::RwLock;
    ///
    /// let lock = Arc::new(RwLock::new(1));
    /// let guard = Arc::clone(&lock).blocking_read_owned();
    /// assert_eq!(*guard, 1);
    /// assert!(lock.try_read().is_ok() && lock.try_write().is_err());
    /// ```
    #[track_caller]
    pub fn blocking_read_owned(self: Arc<Self>) -> OwnedRwLockReadGuard<T> {
        crate::block_on(self.read_owned())
    }

    /// Acquires exclusive write access from synchronous code, and blocks the thread while it waits.
    /// The guard keeps the lock alive, so it can be moved into a task.
    ///
    /// # Panics
    ///
    /// Panics if it is called from asynchronous code.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::RwLock;
    ///
    /// let lock = Arc::new(RwLock::new(1));
    /// let mut guard = Arc::clone(&lock).blocking_write_owned();
    /// *guard += 1;
    /// assert!(lock.try_read().is_err());
    /// drop(guard);
    /// assert_eq!(*lock.try_read().unwrap(), 2);
    /// ```
    #[track_caller]
    pub fn blocking_write_owned(self: Arc<Self>) -> OwnedRwLockWriteGuard<T> {
        crate::block_on(self.write_owned())
    }

    /// Returns a mutable reference to the value. No locking is needed, because `self` is borrowed
    /// exclusively.
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }
}

impl<T: ?Sized> AsSemaphore for RwLock<T> {
    #[inline]
    fn as_semaphore(&self) -> &BatchSemaphore {
        &self.semaphore
    }
}

impl<T> From<T> for RwLock<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T: Default> Default for RwLock<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: ?Sized + fmt::Debug> fmt::Debug for RwLock<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut output = f.debug_struct("RwLock");
        match self.try_read() {
            Ok(guard) => output.field("data", &guard).finish(),
            Err(_) => output.field("data", &format_args!("<locked>")).finish(),
        }
    }
}
