//! A counting semaphore.
#![forbid(unsafe_code)]

mod permit;

use std::fmt;
use std::sync::Arc;

pub use self::permit::{OwnedSemaphorePermit, SemaphorePermit};
use tachio_context::wait::Resource;

use crate::batch_semaphore::{self, AsSemaphore, BatchSemaphore, PermitGuard};
use crate::{AcquireError, TryAcquireError};

/// Limits how many tasks can do something concurrently, with a counter of permits.
///
/// Requests are served in the order of their first poll, so a request for many permits delays
/// smaller requests behind it. Acquiring a permit synchronizes with every earlier release.
///
/// # Examples
///
/// ```
/// use std::sync::Arc;
/// use tachio::sync::Semaphore;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let connections = Arc::new(Semaphore::new(2));
/// for _ in 0..5 {
///     let permit = Arc::clone(&connections).acquire_owned().await.unwrap();
///     tachio::spawn(async move {
///         tachio::task::yield_now().await;
///         drop(permit);
///     });
/// }
/// // Every task has released its permit once all permits can be acquired.
/// assert_eq!(connections.acquire_many(2).await.unwrap().num_permits(), 2);
/// # }
/// ```
pub struct Semaphore(BatchSemaphore);

impl Semaphore {
    /// The maximum number of available permits, `usize::MAX >> 3`.
    pub const MAX_PERMITS: usize = batch_semaphore::MAX_PERMITS;

    /// Creates a semaphore with `permits` available permits.
    ///
    /// # Panics
    ///
    /// Panics if `permits` exceeds [`MAX_PERMITS`](Self::MAX_PERMITS).
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Semaphore;
    ///
    /// assert_eq!(Semaphore::new(3).available_permits(), 3);
    /// ```
    #[track_caller]
    pub fn new(permits: usize) -> Self {
        batch_semaphore::assert_permit_count(permits);
        let mut semaphore = Self::const_new(permits);
        semaphore.0.open_span(permits);
        semaphore
    }

    tachio_loom::const_fn! {
        /// Like [`new`](Self::new), for a constant context such as a `static`.
        ///
        /// # Examples
        ///
        /// ```
        /// use tachio::sync::Semaphore;
        ///
        /// static OPEN_FILES: Semaphore = Semaphore::const_new(64);
        ///
        /// assert_eq!(OPEN_FILES.available_permits(), 64);
        /// ```
        #[track_caller]
        pub fn const_new(permits: usize) -> Self {
            Self(BatchSemaphore::new(permits, Resource::Semaphore))
        }
    }

    /// Returns the number of available permits. That excludes permits assigned to a waiting
    /// request.
    #[inline]
    pub fn available_permits(&self) -> usize {
        self.0.available_permits()
    }

    /// Adds `n` permits. They are assigned to waiting requests first.
    ///
    /// # Panics
    ///
    /// Panics if `n` or the resulting number of available permits exceeds
    /// [`MAX_PERMITS`](Self::MAX_PERMITS).
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Semaphore::new(1);
    /// semaphore.add_permits(2);
    /// assert_eq!(semaphore.available_permits(), 3);
    /// ```
    #[inline]
    #[track_caller]
    pub fn add_permits(&self, n: usize) {
        self.0.release(n);
    }

    /// Removes up to `n` available permits, and returns the number removed.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Semaphore::new(3);
    /// assert_eq!(semaphore.forget_permits(5), 3);
    /// assert_eq!(semaphore.available_permits(), 0);
    /// ```
    pub fn forget_permits(&self, n: usize) -> usize {
        self.0.forget_permits(n)
    }

    /// Makes every waiting and later request fail. Acquired permits stay valid.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::{Semaphore, TryAcquireError};
    ///
    /// let semaphore = Semaphore::new(1);
    /// semaphore.close();
    /// assert_eq!(semaphore.try_acquire().unwrap_err(), TryAcquireError::Closed);
    /// ```
    pub fn close(&self) {
        self.0.close();
    }

    /// Returns whether [`close`](Self::close) has been called.
    #[inline]
    pub fn is_closed(&self) -> bool {
        self.0.is_closed()
    }

    /// Waits for one permit.
    ///
    /// # Errors
    ///
    /// Returns an error if the semaphore has been closed.
    ///
    /// # Cancel safety
    ///
    /// Cancelling the future loses only its position in the wait queue.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Semaphore;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let semaphore = Semaphore::new(3);
    /// let _permit = semaphore.acquire().await.unwrap();
    /// assert_eq!(semaphore.available_permits(), 2);
    /// # }
    /// ```
    #[inline]
    pub async fn acquire(&self) -> Result<SemaphorePermit<'_>, AcquireError> {
        if !self.0.try_acquire_with_budget(1) {
            self.0.acquire(1).await?;
        }
        Ok(SemaphorePermit(PermitGuard::new(self, 1)))
    }

    /// Waits for `n` permits. Later requests wait until all of them have been acquired.
    ///
    /// # Errors
    ///
    /// Returns an error if the semaphore has been closed.
    ///
    /// # Cancel safety
    ///
    /// Cancelling the future loses only its position in the wait queue.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Semaphore;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let semaphore = Semaphore::new(3);
    /// let _permits = semaphore.acquire_many(2).await.unwrap();
    /// assert_eq!(semaphore.available_permits(), 1);
    /// # }
    /// ```
    #[inline]
    pub async fn acquire_many(&self, n: u32) -> Result<SemaphorePermit<'_>, AcquireError> {
        if !self.0.try_acquire_with_budget(n as usize) {
            self.0.acquire(n as usize).await?;
        }
        Ok(SemaphorePermit(PermitGuard::new(self, n as usize)))
    }

    /// Waits for one permit. The result keeps the semaphore alive, so it can be moved into a task.
    ///
    /// # Errors
    ///
    /// Returns an error if the semaphore has been closed.
    ///
    /// # Cancel safety
    ///
    /// Cancelling the future loses only its position in the wait queue.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Semaphore;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let semaphore = Arc::new(Semaphore::new(3));
    /// let _permit = Arc::clone(&semaphore).acquire_owned().await.unwrap();
    /// assert_eq!(semaphore.available_permits(), 2);
    /// # }
    /// ```
    #[inline]
    pub async fn acquire_owned(self: Arc<Self>) -> Result<OwnedSemaphorePermit, AcquireError> {
        if !self.0.try_acquire_with_budget(1) {
            self.0.acquire(1).await?;
        }
        Ok(OwnedSemaphorePermit(PermitGuard::new(self, 1)))
    }

    /// Waits for `n` permits. Later requests wait until all of them have been acquired. The result
    /// keeps the semaphore alive, so it can be moved into a task.
    ///
    /// # Errors
    ///
    /// Returns an error if the semaphore has been closed.
    ///
    /// # Cancel safety
    ///
    /// Cancelling the future loses only its position in the wait queue.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Semaphore;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let semaphore = Arc::new(Semaphore::new(3));
    /// let _permits = Arc::clone(&semaphore).acquire_many_owned(2).await.unwrap();
    /// assert_eq!(semaphore.available_permits(), 1);
    /// # }
    /// ```
    #[inline]
    pub async fn acquire_many_owned(
        self: Arc<Self>,
        n: u32,
    ) -> Result<OwnedSemaphorePermit, AcquireError> {
        if !self.0.try_acquire_with_budget(n as usize) {
            self.0.acquire(n as usize).await?;
        }
        Ok(OwnedSemaphorePermit(PermitGuard::new(self, n as usize)))
    }

    /// Acquires one permit if it is available. It never waits.
    ///
    /// # Errors
    ///
    /// Returns [`TryAcquireError::NoPermits`] if too few permits are available, or
    /// [`TryAcquireError::Closed`] if the semaphore has been closed.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Semaphore::new(3);
    /// let _permit = semaphore.try_acquire().unwrap();
    /// assert_eq!(semaphore.available_permits(), 2);
    /// ```
    #[inline]
    pub fn try_acquire(&self) -> Result<SemaphorePermit<'_>, TryAcquireError> {
        PermitGuard::try_acquire(self, 1).map(SemaphorePermit)
    }

    /// Acquires `n` permits if all of them are available. It never waits.
    ///
    /// # Errors
    ///
    /// Returns [`TryAcquireError::NoPermits`] if too few permits are available, or
    /// [`TryAcquireError::Closed`] if the semaphore has been closed.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Semaphore::new(3);
    /// let _permits = semaphore.try_acquire_many(2).unwrap();
    /// assert_eq!(semaphore.available_permits(), 1);
    /// ```
    #[inline]
    pub fn try_acquire_many(&self, n: u32) -> Result<SemaphorePermit<'_>, TryAcquireError> {
        PermitGuard::try_acquire(self, n as usize).map(SemaphorePermit)
    }

    /// Acquires one permit if it is available. It never waits. The result keeps the semaphore
    /// alive, so it can be moved into a task.
    ///
    /// # Errors
    ///
    /// Returns [`TryAcquireError::NoPermits`] if too few permits are available, or
    /// [`TryAcquireError::Closed`] if the semaphore has been closed.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Arc::new(Semaphore::new(3));
    /// let _permit = Arc::clone(&semaphore).try_acquire_owned().unwrap();
    /// assert_eq!(semaphore.available_permits(), 2);
    /// ```
    #[inline]
    pub fn try_acquire_owned(self: Arc<Self>) -> Result<OwnedSemaphorePermit, TryAcquireError> {
        PermitGuard::try_acquire(self, 1).map(OwnedSemaphorePermit)
    }

    /// Acquires `n` permits if all of them are available. It never waits. The result keeps the
    /// semaphore alive, so it can be moved into a task.
    ///
    /// # Errors
    ///
    /// Returns [`TryAcquireError::NoPermits`] if too few permits are available, or
    /// [`TryAcquireError::Closed`] if the semaphore has been closed.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Arc::new(Semaphore::new(3));
    /// let _permits = Arc::clone(&semaphore).try_acquire_many_owned(2).unwrap();
    /// assert_eq!(semaphore.available_permits(), 1);
    /// ```
    #[inline]
    pub fn try_acquire_many_owned(
        self: Arc<Self>,
        n: u32,
    ) -> Result<OwnedSemaphorePermit, TryAcquireError> {
        PermitGuard::try_acquire(self, n as usize).map(OwnedSemaphorePermit)
    }

    /// Acquires one permit from synchronous code, and blocks the thread while it waits.
    ///
    /// # Errors
    ///
    /// Returns an error if the semaphore has been closed.
    ///
    /// # Panics
    ///
    /// Panics if it is called from asynchronous code.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Semaphore::new(3);
    /// let _permit = semaphore.blocking_acquire().unwrap();
    /// assert_eq!(semaphore.available_permits(), 2);
    /// ```
    #[track_caller]
    pub fn blocking_acquire(&self) -> Result<SemaphorePermit<'_>, AcquireError> {
        crate::block_on(self.acquire())
    }

    /// Acquires `n` permits from synchronous code, and blocks the thread while it waits.
    ///
    /// # Errors
    ///
    /// Returns an error if the semaphore has been closed.
    ///
    /// # Panics
    ///
    /// Panics if it is called from asynchronous code.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Semaphore::new(3);
    /// let _permits = semaphore.blocking_acquire_many(2).unwrap();
    /// assert_eq!(semaphore.available_permits(), 1);
    /// ```
    #[track_caller]
    pub fn blocking_acquire_many(&self, n: u32) -> Result<SemaphorePermit<'_>, AcquireError> {
        crate::block_on(self.acquire_many(n))
    }

    /// Acquires one permit from synchronous code, and blocks the thread while it waits. The result
    /// keeps the semaphore alive, so it can be moved into a task.
    ///
    /// # Errors
    ///
    /// Returns an error if the semaphore has been closed.
    ///
    /// # Panics
    ///
    /// Panics if it is called from asynchronous code.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Arc::new(Semaphore::new(3));
    /// let _permit = Arc::clone(&semaphore).blocking_acquire_owned().unwrap();
    /// assert_eq!(semaphore.available_permits(), 2);
    /// ```
    #[track_caller]
    pub fn blocking_acquire_owned(self: Arc<Self>) -> Result<OwnedSemaphorePermit, AcquireError> {
        crate::block_on(self.acquire_owned())
    }

    /// Acquires `n` permits from synchronous code, and blocks the thread while it waits. The result
    /// keeps the semaphore alive, so it can be moved into a task.
    ///
    /// # Errors
    ///
    /// Returns an error if the semaphore has been closed.
    ///
    /// # Panics
    ///
    /// Panics if it is called from asynchronous code.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Arc::new(Semaphore::new(3));
    /// let _permits = Arc::clone(&semaphore).blocking_acquire_many_owned(2).unwrap();
    /// assert_eq!(semaphore.available_permits(), 1);
    /// ```
    #[track_caller]
    pub fn blocking_acquire_many_owned(
        self: Arc<Self>,
        n: u32,
    ) -> Result<OwnedSemaphorePermit, AcquireError> {
        crate::block_on(self.acquire_many_owned(n))
    }
}

impl AsSemaphore for Semaphore {
    #[inline]
    fn as_semaphore(&self) -> &BatchSemaphore {
        &self.0
    }
}

impl fmt::Debug for Semaphore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The nested struct and the field names are Tokio's.
        let permits = self.available_permits();
        let inner = fmt::from_fn(|f| {
            f.debug_struct("Semaphore")
                .field("permits", &permits)
                .finish()
        });
        f.debug_struct("Semaphore").field("ll_sem", &inner).finish()
    }
}
