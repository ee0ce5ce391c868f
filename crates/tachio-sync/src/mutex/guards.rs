//! The guards of a [`Mutex`]. Their functions take no `self`, so they shadow no method of the
//! value.
#![forbid(unsafe_code)]

use std::marker::PhantomData;
use std::sync::Arc;

use super::Mutex;
use crate::batch_semaphore::BatchSemaphore;
use crate::guard::{ExclusiveGuard, impl_guard_traits};

/// Holds a [`Mutex`] until it is dropped, and dereferences to the value. It is returned by
/// [`Mutex::lock`].
///
/// # Examples
///
/// ```
/// use tachio::sync::Mutex;
///
/// let mutex = Mutex::new(1);
/// let mut guard = mutex.try_lock().unwrap();
/// *guard += 1;
/// drop(guard);
/// assert_eq!(*mutex.try_lock().unwrap(), 2);
/// ```
#[must_use = "the lock is released as soon as the guard is dropped"]
#[clippy::has_significant_drop]
pub struct MutexGuard<'a, T: ?Sized>(pub(super) ExclusiveGuard<&'a Mutex<T>, T>);

/// A guard for a part of the value of a [`Mutex`], from [`MutexGuard::map`]. It holds the whole
/// lock until it is dropped.
///
/// # Examples
///
/// ```
/// use tachio::sync::{Mutex, MutexGuard};
///
/// let mutex = Mutex::new(("name", 1));
/// let pair = mutex.try_lock().unwrap();
/// let mut guard = MutexGuard::map(pair, |pair| &mut pair.1);
/// *guard += 1;
/// drop(guard);
/// assert_eq!(mutex.try_lock().unwrap().1, 2);
/// ```
#[must_use = "the lock is released as soon as the guard is dropped"]
#[clippy::has_significant_drop]
pub struct MappedMutexGuard<'a, T: ?Sized>(ExclusiveGuard<&'a BatchSemaphore, T>);

/// Holds a [`Mutex`] until it is dropped, and dereferences to the value. It is returned by
/// [`Mutex::lock_owned`]. It keeps the mutex alive through an `Arc`.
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
/// drop(guard);
/// assert_eq!(*mutex.try_lock().unwrap(), 2);
/// ```
#[clippy::has_significant_drop]
pub struct OwnedMutexGuard<T: ?Sized>(pub(super) ExclusiveGuard<Arc<Mutex<T>>, T>);

/// A guard for a part of the value of a [`Mutex`], from [`OwnedMutexGuard::map`]. It holds the
/// whole lock until it is dropped. It keeps the mutex alive through an `Arc`.
///
/// # Examples
///
/// ```
/// use std::sync::Arc;
/// use tachio::sync::{Mutex, OwnedMutexGuard};
///
/// let mutex = Arc::new(Mutex::new(("name", 1)));
/// let pair = Arc::clone(&mutex).try_lock_owned().unwrap();
/// let mut guard = OwnedMutexGuard::map(pair, |pair| &mut pair.1);
/// *guard += 1;
/// drop(guard);
/// assert_eq!(mutex.try_lock().unwrap().1, 2);
/// ```
#[must_use = "the lock is released as soon as the guard is dropped"]
#[clippy::has_significant_drop]
pub struct OwnedMappedMutexGuard<T: ?Sized, U: ?Sized = T>(
    ExclusiveGuard<Arc<Mutex<T>>, U>,
    // The guard is `Sync` only if `T` is.
    PhantomData<Box<T>>,
);

impl_guard_traits!(MutexGuard<'_, T> => &mut T);
impl_guard_traits!(MappedMutexGuard<'_, T> => &mut T);
impl_guard_traits!(OwnedMutexGuard<T> => &mut T);
impl_guard_traits!(OwnedMappedMutexGuard<T, U> => &mut U);

impl<'a, T: ?Sized> MutexGuard<'a, T> {
    /// Converts `this` into a guard for the part of the value that `f` returns. The lock stays
    /// held.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::{Mutex, MutexGuard};
    ///
    /// let mutex = Mutex::new([1, 2]);
    /// let guard = mutex.try_lock().unwrap();
    /// let item = MutexGuard::map(guard, |items| &mut items[1]);
    /// assert_eq!(*item, 2);
    /// ```
    pub fn map<U: ?Sized, F>(this: Self, f: F) -> MappedMutexGuard<'a, U>
    where
        F: FnOnce(&mut T) -> &mut U,
    {
        MappedMutexGuard(this.0.map(f).erase_owner())
    }

    /// Converts `this` into a guard for the part of the value that `f` returns, if there is one.
    ///
    /// # Errors
    ///
    /// Returns `this`, which still holds the lock, if `f` returns `None`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::{Mutex, MutexGuard};
    ///
    /// let mutex = Mutex::new([1, 2]);
    /// let guard = mutex.try_lock().unwrap();
    /// let guard = MutexGuard::try_map(guard, |items| items.get_mut(2)).unwrap_err();
    /// let item = MutexGuard::try_map(guard, |items| items.get_mut(1)).unwrap();
    /// assert_eq!(*item, 2);
    /// ```
    pub fn try_map<U: ?Sized, F>(this: Self, f: F) -> Result<MappedMutexGuard<'a, U>, Self>
    where
        F: FnOnce(&mut T) -> Option<&mut U>,
    {
        Ok(MappedMutexGuard(
            this.0.try_map(f).map_err(Self)?.erase_owner(),
        ))
    }

    /// Returns the mutex that `this` holds.
    pub fn mutex(this: &Self) -> &'a Mutex<T> {
        this.0.owner()
    }
}

impl<'a, T: ?Sized> MappedMutexGuard<'a, T> {
    /// Converts `this` into a guard for the part of the value that `f` returns. The lock stays
    /// held.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::{MappedMutexGuard, Mutex, MutexGuard};
    ///
    /// let mutex = Mutex::new(("name", [1, 2]));
    /// let pair = mutex.try_lock().unwrap();
    /// let guard = MutexGuard::map(pair, |pair| &mut pair.1);
    /// let item = MappedMutexGuard::map(guard, |items| &mut items[1]);
    /// assert_eq!(*item, 2);
    /// ```
    pub fn map<U, F>(this: Self, f: F) -> MappedMutexGuard<'a, U>
    where
        F: FnOnce(&mut T) -> &mut U,
    {
        MappedMutexGuard(this.0.map(f))
    }

    /// Converts `this` into a guard for the part of the value that `f` returns, if there is one.
    ///
    /// # Errors
    ///
    /// Returns `this`, which still holds the lock, if `f` returns `None`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::{MappedMutexGuard, Mutex, MutexGuard};
    ///
    /// let mutex = Mutex::new(("name", [1, 2]));
    /// let pair = mutex.try_lock().unwrap();
    /// let guard = MutexGuard::map(pair, |pair| &mut pair.1);
    /// let guard = MappedMutexGuard::try_map(guard, |items| items.get_mut(2)).unwrap_err();
    /// let item = MappedMutexGuard::try_map(guard, |items| items.get_mut(1)).unwrap();
    /// assert_eq!(*item, 2);
    /// ```
    pub fn try_map<U, F>(this: Self, f: F) -> Result<MappedMutexGuard<'a, U>, Self>
    where
        F: FnOnce(&mut T) -> Option<&mut U>,
    {
        Ok(MappedMutexGuard(this.0.try_map(f).map_err(Self)?))
    }
}

impl<T: ?Sized> OwnedMutexGuard<T> {
    /// Converts `this` into a guard for the part of the value that `f` returns. The lock stays
    /// held.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::{Mutex, OwnedMutexGuard};
    ///
    /// let mutex = Arc::new(Mutex::new([1, 2]));
    /// let guard = Arc::clone(&mutex).try_lock_owned().unwrap();
    /// let item = OwnedMutexGuard::map(guard, |items| &mut items[1]);
    /// assert_eq!(*item, 2);
    /// ```
    pub fn map<U: ?Sized, F>(this: Self, f: F) -> OwnedMappedMutexGuard<T, U>
    where
        F: FnOnce(&mut T) -> &mut U,
    {
        OwnedMappedMutexGuard::new(this.0.map(f))
    }

    /// Converts `this` into a guard for the part of the value that `f` returns, if there is one.
    ///
    /// # Errors
    ///
    /// Returns `this`, which still holds the lock, if `f` returns `None`.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::{Mutex, OwnedMutexGuard};
    ///
    /// let mutex = Arc::new(Mutex::new([1, 2]));
    /// let guard = Arc::clone(&mutex).try_lock_owned().unwrap();
    /// let guard = OwnedMutexGuard::try_map(guard, |items| items.get_mut(2)).unwrap_err();
    /// let item = OwnedMutexGuard::try_map(guard, |items| items.get_mut(1)).unwrap();
    /// assert_eq!(*item, 2);
    /// ```
    pub fn try_map<U: ?Sized, F>(this: Self, f: F) -> Result<OwnedMappedMutexGuard<T, U>, Self>
    where
        F: FnOnce(&mut T) -> Option<&mut U>,
    {
        Ok(OwnedMappedMutexGuard::new(this.0.try_map(f).map_err(Self)?))
    }

    /// Returns the mutex that `this` holds.
    pub fn mutex(this: &Self) -> &Arc<Mutex<T>> {
        this.0.owner()
    }
}

impl<T: ?Sized, U: ?Sized> OwnedMappedMutexGuard<T, U> {
    fn new(guard: ExclusiveGuard<Arc<Mutex<T>>, U>) -> Self {
        Self(guard, PhantomData)
    }

    /// Converts `this` into a guard for the part of the value that `f` returns. The lock stays
    /// held.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::{Mutex, OwnedMappedMutexGuard, OwnedMutexGuard};
    ///
    /// let mutex = Arc::new(Mutex::new(("name", [1, 2])));
    /// let pair = Arc::clone(&mutex).try_lock_owned().unwrap();
    /// let guard = OwnedMutexGuard::map(pair, |pair| &mut pair.1);
    /// let item = OwnedMappedMutexGuard::map(guard, |items| &mut items[1]);
    /// assert_eq!(*item, 2);
    /// ```
    pub fn map<S, F>(this: Self, f: F) -> OwnedMappedMutexGuard<T, S>
    where
        F: FnOnce(&mut U) -> &mut S,
    {
        OwnedMappedMutexGuard::new(this.0.map(f))
    }

    /// Converts `this` into a guard for the part of the value that `f` returns, if there is one.
    ///
    /// # Errors
    ///
    /// Returns `this`, which still holds the lock, if `f` returns `None`.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::{Mutex, OwnedMappedMutexGuard, OwnedMutexGuard};
    ///
    /// let mutex = Arc::new(Mutex::new(("name", [1, 2])));
    /// let pair = Arc::clone(&mutex).try_lock_owned().unwrap();
    /// let guard = OwnedMutexGuard::map(pair, |pair| &mut pair.1);
    /// let guard = OwnedMappedMutexGuard::try_map(guard, |items| items.get_mut(2)).unwrap_err();
    /// let item = OwnedMappedMutexGuard::try_map(guard, |items| items.get_mut(1)).unwrap();
    /// assert_eq!(*item, 2);
    /// ```
    pub fn try_map<S, F>(this: Self, f: F) -> Result<OwnedMappedMutexGuard<T, S>, Self>
    where
        F: FnOnce(&mut U) -> Option<&mut S>,
    {
        Ok(OwnedMappedMutexGuard::new(
            this.0.try_map(f).map_err(Self::new)?,
        ))
    }
}
