//! The permits of a [`Semaphore`].

use std::sync::Arc;
use std::{fmt, ptr};

use super::Semaphore;
use crate::batch_semaphore::{AsSemaphore, PermitGuard};

/// Permits of a borrowed [`Semaphore`]. Dropping it releases them.
///
/// # Examples
///
/// ```
/// use tachio::sync::Semaphore;
///
/// let semaphore = Semaphore::new(1);
/// let permit = semaphore.try_acquire().unwrap();
/// assert_eq!(semaphore.available_permits(), 0);
/// drop(permit);
/// assert_eq!(semaphore.available_permits(), 1);
/// ```
#[must_use = "the permits are released as soon as this is dropped"]
#[clippy::has_significant_drop]
pub struct SemaphorePermit<'a>(pub(super) PermitGuard<&'a Semaphore>);

/// Permits that keep their [`Semaphore`] alive, and so can be moved into a task. Dropping it
/// releases them.
///
/// # Examples
///
/// ```
/// use std::sync::Arc;
/// use tachio::sync::Semaphore;
///
/// let semaphore = Arc::new(Semaphore::new(1));
/// let permit = Arc::clone(&semaphore).try_acquire_owned().unwrap();
/// std::thread::spawn(move || drop(permit)).join().unwrap();
/// assert_eq!(semaphore.available_permits(), 1);
/// ```
#[must_use = "the permits are released as soon as this is dropped"]
#[clippy::has_significant_drop]
pub struct OwnedSemaphorePermit(pub(super) PermitGuard<Arc<Semaphore>>);

impl SemaphorePermit<'_> {
    /// Returns the number of permits held.
    pub fn num_permits(&self) -> usize {
        self.0.count
    }

    /// Returns the semaphore that the permits belong to.
    pub fn semaphore(&self) -> &Semaphore {
        self.0.owner
    }

    /// Drops the permits without releasing them, which permanently reduces the semaphore's count.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Semaphore::new(3);
    /// semaphore.try_acquire_many(2).unwrap().forget();
    /// assert_eq!(semaphore.available_permits(), 1);
    /// ```
    #[inline]
    pub fn forget(mut self) {
        self.0.forget_permits(self.0.count);
    }

    /// Moves the permits of `other` into `self`.
    ///
    /// # Panics
    ///
    /// Panics if they belong to different semaphores, or if the total overflows `usize`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Semaphore::new(3);
    /// let mut permit = semaphore.try_acquire_many(1).unwrap();
    /// permit.merge(semaphore.try_acquire_many(2).unwrap());
    /// assert_eq!(permit.num_permits(), 3);
    /// ```
    #[track_caller]
    pub fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    /// Moves `n` permits from `self` into a new value, or returns `None` if `self` holds fewer.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Semaphore::new(3);
    /// let mut permit = semaphore.try_acquire_many(3).unwrap();
    /// drop(permit.split(2).unwrap());
    /// assert_eq!((permit.num_permits(), semaphore.available_permits()), (1, 2));
    /// ```
    pub fn split(&mut self, n: usize) -> Option<Self> {
        self.0.split(n).map(Self)
    }
}

impl fmt::Debug for SemaphorePermit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.format_as("SemaphorePermit", f)
    }
}

impl OwnedSemaphorePermit {
    /// Returns the number of permits held.
    pub fn num_permits(&self) -> usize {
        self.0.count
    }

    /// Returns the semaphore that the permits belong to.
    pub fn semaphore(&self) -> &Arc<Semaphore> {
        &self.0.owner
    }

    /// Drops the permits without releasing them, which permanently reduces the semaphore's count.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Arc::new(Semaphore::new(3));
    /// Arc::clone(&semaphore).try_acquire_many_owned(2).unwrap().forget();
    /// assert_eq!(semaphore.available_permits(), 1);
    /// ```
    #[inline]
    pub fn forget(mut self) {
        self.0.forget_permits(self.0.count);
    }

    /// Moves the permits of `other` into `self`.
    ///
    /// # Panics
    ///
    /// Panics if they belong to different semaphores, or if the total overflows `usize`.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Arc::new(Semaphore::new(3));
    /// let mut permit = Arc::clone(&semaphore).try_acquire_many_owned(1).unwrap();
    /// permit.merge(Arc::clone(&semaphore).try_acquire_many_owned(2).unwrap());
    /// assert_eq!(permit.num_permits(), 3);
    /// ```
    #[track_caller]
    pub fn merge(&mut self, other: Self) {
        self.0.merge(other.0);
    }

    /// Moves `n` permits from `self` into a new value, or returns `None` if `self` holds fewer.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Semaphore;
    ///
    /// let semaphore = Arc::new(Semaphore::new(3));
    /// let mut permit = Arc::clone(&semaphore).try_acquire_many_owned(3).unwrap();
    /// drop(permit.split(2).unwrap());
    /// assert_eq!((permit.num_permits(), semaphore.available_permits()), (1, 2));
    /// ```
    pub fn split(&mut self, n: usize) -> Option<Self> {
        self.0.split(n).map(Self)
    }
}

impl fmt::Debug for OwnedSemaphorePermit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.format_as("OwnedSemaphorePermit", f)
    }
}

impl<O: AsSemaphore + Clone + fmt::Debug> PermitGuard<O> {
    #[track_caller]
    fn merge(&mut self, mut other: Self) {
        assert!(
            ptr::eq(self.owner.as_semaphore(), other.owner.as_semaphore()),
            "merging permits from different semaphore instances"
        );
        let count = self.count.checked_add(other.count);
        self.count = count.expect("number of permits overflowed");
        other.count = 0;
    }

    fn split(&mut self, count: usize) -> Option<Self> {
        self.count = self.count.checked_sub(count)?;
        let owner = self.owner.clone();
        Some(Self { owner, count })
    }

    fn format_as(&self, name: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(name)
            .field("sem", &self.owner)
            .field("permits", &self.count)
            .finish()
    }
}
