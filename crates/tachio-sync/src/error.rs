//! The errors of the semaphore, the locks and the once cells.
#![forbid(unsafe_code)]

use std::fmt::Debug;

use crate::macros::impl_error;

/// The [`Semaphore`](crate::Semaphore) has been closed.
///
/// # Examples
///
/// ```
/// use tachio::sync::Semaphore;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let semaphore = Semaphore::new(1);
/// semaphore.close();
/// assert_eq!(semaphore.acquire().await.unwrap_err().to_string(), "semaphore closed");
/// # }
/// ```
#[derive(Debug)]
pub struct AcquireError(pub(crate) ());

impl_error!(AcquireError { _ => "semaphore closed" });

/// The error of the `try_acquire` methods of [`Semaphore`](crate::Semaphore).
///
/// # Examples
///
/// ```
/// use tachio::sync::{Semaphore, TryAcquireError};
///
/// let semaphore = Semaphore::new(0);
/// assert_eq!(semaphore.try_acquire().unwrap_err(), TryAcquireError::NoPermits);
/// ```
#[derive(Debug, PartialEq, Eq)]
pub enum TryAcquireError {
    /// The semaphore has been closed.
    Closed,
    /// Fewer permits are available than were requested.
    NoPermits,
}

impl_error!(TryAcquireError {
    Self::Closed => "semaphore closed",
    Self::NoPermits => "no permits available",
});

/// A [`Mutex`](crate::Mutex) or an [`RwLock`](crate::RwLock) could not be locked without waiting.
///
/// # Examples
///
/// ```
/// use tachio::sync::Mutex;
///
/// let mutex = Mutex::new(0);
/// let _guard = mutex.try_lock().unwrap();
/// assert_eq!(mutex.try_lock().unwrap_err().to_string(), "operation would block");
/// ```
#[derive(Debug)]
pub struct TryLockError(pub(crate) ());

impl_error!(TryLockError { _ => "operation would block" });

/// The error of [`OnceCell::set`](crate::OnceCell::set). Each variant holds the rejected value.
///
/// # Examples
///
/// ```
/// use tachio::sync::{OnceCell, SetError};
///
/// let cell = OnceCell::from(1);
/// assert_eq!(cell.set(2), Err(SetError::AlreadyInitializedError(2)));
/// ```
#[derive(Debug, PartialEq, Eq)]
pub enum SetError<T> {
    /// The cell already has a value.
    AlreadyInitializedError(T),
    /// Another task is initializing the cell.
    InitializingError(T),
}

impl<T> SetError<T> {
    /// Returns whether the cell already had a value.
    pub fn is_already_init_err(&self) -> bool {
        matches!(self, Self::AlreadyInitializedError(_))
    }

    /// Returns whether another task was initializing the cell.
    pub fn is_initializing_err(&self) -> bool {
        matches!(self, Self::InitializingError(_))
    }
}

impl_error!(SetError<T: Debug> {
    Self::AlreadyInitializedError(_) => "AlreadyInitializedError",
    Self::InitializingError(_) => "InitializingError",
});

/// The [`SetOnce`](crate::SetOnce) already has a value. The field is the rejected value.
///
/// # Examples
///
/// ```
/// use tachio::sync::{SetOnce, SetOnceError};
///
/// let cell = SetOnce::from(1);
/// assert_eq!(cell.set(2), Err(SetOnceError(2)));
/// ```
#[derive(Debug, PartialEq, Eq)]
pub struct SetOnceError<T>(pub T);

impl_error!(SetOnceError<T: Debug> { _ => "SetOnceError" });
