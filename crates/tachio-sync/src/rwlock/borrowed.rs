//! The guards that borrow an [`RwLock`](super::RwLock).

use std::marker::PhantomData;

use crate::batch_semaphore::BatchSemaphore;
use crate::guard::{ExclusiveGuard, IfSendAndSync, SharedGuard, impl_guard_traits};

/// Holds shared read access to an [`RwLock`](super::RwLock) until it is dropped, and dereferences
/// to the value. It is returned by [`RwLock::read`](super::RwLock::read).
///
/// # Examples
///
/// ```
/// use tachio::sync::RwLock;
///
/// let lock = RwLock::new(1);
/// let guard = lock.try_read().unwrap();
/// assert_eq!(*guard, 1);
/// assert!(lock.try_write().is_err());
/// ```
#[must_use = "the lock is released as soon as the guard is dropped"]
#[clippy::has_significant_drop]
pub struct RwLockReadGuard<'a, T: ?Sized>(pub(super) SharedGuard<&'a BatchSemaphore, T>);

/// Holds exclusive write access to an [`RwLock`](super::RwLock) until it is dropped, and
/// dereferences to the value. It is returned by [`RwLock::write`](super::RwLock::write).
///
/// # Examples
///
/// ```
/// use tachio::sync::RwLock;
///
/// let lock = RwLock::new(1);
/// let mut guard = lock.try_write().unwrap();
/// *guard += 1;
/// drop(guard);
/// assert_eq!(*lock.try_read().unwrap(), 2);
/// ```
#[must_use = "the lock is released as soon as the guard is dropped"]
#[clippy::has_significant_drop]
pub struct RwLockWriteGuard<'a, T: ?Sized>(ExclusiveGuard<&'a BatchSemaphore, T>, IfSendAndSync<T>);

/// A guard for a part of the value of an [`RwLock`](super::RwLock), from [`RwLockWriteGuard::map`].
/// It holds the whole lock until it is dropped. It cannot be downgraded.
///
/// # Examples
///
/// ```
/// use tachio::sync::{RwLock, RwLockWriteGuard};
///
/// let lock = RwLock::new(("name", 1));
/// let pair = lock.try_write().unwrap();
/// let mut guard = RwLockWriteGuard::map(pair, |pair| &mut pair.1);
/// *guard += 1;
/// drop(guard);
/// assert_eq!(lock.try_read().unwrap().1, 2);
/// ```
#[clippy::has_significant_drop]
pub struct RwLockMappedWriteGuard<'a, T: ?Sized>(
    ExclusiveGuard<&'a BatchSemaphore, T>,
    IfSendAndSync<T>,
);

impl_guard_traits!(RwLockReadGuard<'_, T> => &T);
impl_guard_traits!(RwLockWriteGuard<'_, T> => &mut T);
impl_guard_traits!(RwLockMappedWriteGuard<'_, T> => &mut T);

impl<'a, T: ?Sized> RwLockReadGuard<'a, T> {
    /// Converts `this` into a guard for the part of the value that `f` returns. The lock stays
    /// held.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::{RwLock, RwLockReadGuard};
    ///
    /// let lock = RwLock::new([1, 2]);
    /// let guard = lock.try_read().unwrap();
    /// let item = RwLockReadGuard::map(guard, |items| &items[1]);
    /// assert_eq!(*item, 2);
    /// ```
    pub fn map<F, U: ?Sized>(this: Self, f: F) -> RwLockReadGuard<'a, U>
    where
        F: FnOnce(&T) -> &U,
    {
        RwLockReadGuard(this.0.map(f))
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
    /// use tachio::sync::{RwLock, RwLockReadGuard};
    ///
    /// let lock = RwLock::new([1, 2]);
    /// let guard = lock.try_read().unwrap();
    /// let guard = RwLockReadGuard::try_map(guard, |items| items.get(2)).unwrap_err();
    /// let item = RwLockReadGuard::try_map(guard, |items| items.get(1)).unwrap();
    /// assert_eq!(*item, 2);
    /// ```
    pub fn try_map<F, U: ?Sized>(this: Self, f: F) -> Result<RwLockReadGuard<'a, U>, Self>
    where
        F: FnOnce(&T) -> Option<&U>,
    {
        Ok(RwLockReadGuard(this.0.try_map(f).map_err(Self)?))
    }
}

impl<'a, T: ?Sized> RwLockWriteGuard<'a, T> {
    #[inline]
    pub(super) fn new(guard: ExclusiveGuard<&'a BatchSemaphore, T>) -> Self {
        Self(guard, PhantomData)
    }

    /// Converts `this` into a guard for the part of the value that `f` returns. The lock stays
    /// held.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::{RwLock, RwLockWriteGuard};
    ///
    /// let lock = RwLock::new([1, 2]);
    /// let guard = lock.try_write().unwrap();
    /// let item = RwLockWriteGuard::map(guard, |items| &mut items[1]);
    /// assert_eq!(*item, 2);
    /// ```
    pub fn map<F, U: ?Sized>(this: Self, f: F) -> RwLockMappedWriteGuard<'a, U>
    where
        F: FnOnce(&mut T) -> &mut U,
    {
        RwLockMappedWriteGuard::new(this.0.map(f))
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
    /// use tachio::sync::{RwLock, RwLockWriteGuard};
    ///
    /// let lock = RwLock::new([1, 2]);
    /// let guard = lock.try_write().unwrap();
    /// let guard = RwLockWriteGuard::try_map(guard, |items| items.get_mut(2)).unwrap_err();
    /// let item = RwLockWriteGuard::try_map(guard, |items| items.get_mut(1)).unwrap();
    /// assert_eq!(*item, 2);
    /// ```
    pub fn try_map<F, U: ?Sized>(this: Self, f: F) -> Result<RwLockMappedWriteGuard<'a, U>, Self>
    where
        F: FnOnce(&mut T) -> Option<&mut U>,
    {
        Ok(RwLockMappedWriteGuard::new(
            this.0.try_map(f).map_err(Self::new)?,
        ))
    }

    /// Converts `this` into a mapped guard for the whole value.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::{RwLock, RwLockWriteGuard};
    ///
    /// let lock = RwLock::new(1);
    /// let guard = lock.try_write().unwrap();
    /// assert_eq!(*RwLockWriteGuard::into_mapped(guard), 1);
    /// ```
    pub fn into_mapped(this: Self) -> RwLockMappedWriteGuard<'a, T> {
        Self::map(this, |value| value)
    }

    /// Atomically converts write access into read access, so that no other writer can intervene.
    /// Readers that are queued ahead of the next writer are woken.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::RwLock;
    ///
    /// let lock = RwLock::new(1);
    /// let mut guard = lock.try_write().unwrap();
    /// *guard += 1;
    /// let guard = guard.downgrade();
    /// assert_eq!((*guard, *lock.try_read().unwrap()), (2, 2));
    /// ```
    pub fn downgrade(self) -> RwLockReadGuard<'a, T> {
        Self::downgrade_map(self, |value| value)
    }

    /// Like [`downgrade`](Self::downgrade), for the part of the value that `f` returns. `f` runs
    /// before the downgrade.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::{RwLock, RwLockWriteGuard};
    ///
    /// let lock = RwLock::new([1, 2]);
    /// let guard = lock.try_write().unwrap();
    /// let item = RwLockWriteGuard::downgrade_map(guard, |items| &items[1]);
    /// assert_eq!(*item, 2);
    /// assert!(lock.try_read().is_ok());
    /// ```
    pub fn downgrade_map<F, U: ?Sized>(this: Self, f: F) -> RwLockReadGuard<'a, U>
    where
        F: FnOnce(&T) -> &U,
    {
        Self::try_downgrade_map(this, |value| Some(f(value))).unwrap_or_else(|_| unreachable!())
    }

    /// Like [`downgrade_map`](Self::downgrade_map), for a part that may not exist.
    ///
    /// # Errors
    ///
    /// Returns `this`, which has held write access throughout, if `f` returns `None`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::{RwLock, RwLockWriteGuard};
    ///
    /// let lock = RwLock::new([1, 2]);
    /// let guard = lock.try_write().unwrap();
    /// let result = RwLockWriteGuard::try_downgrade_map(guard, |items| items.get(2));
    /// assert!(result.is_err() && lock.try_read().is_err());
    /// ```
    pub fn try_downgrade_map<F, U: ?Sized>(this: Self, f: F) -> Result<RwLockReadGuard<'a, U>, Self>
    where
        F: FnOnce(&T) -> Option<&U>,
    {
        // SAFETY: this type is an `RwLock`'s, is never mapped, and is `Send` only if `T` is `Sync`.
        let downgraded = unsafe { this.0.try_downgrade(f) };
        downgraded.map(RwLockReadGuard).map_err(Self::new)
    }
}

impl<'a, T: ?Sized> RwLockMappedWriteGuard<'a, T> {
    fn new(guard: ExclusiveGuard<&'a BatchSemaphore, T>) -> Self {
        Self(guard, PhantomData)
    }

    /// Converts `this` into a guard for the part of the value that `f` returns. The lock stays
    /// held.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::{RwLock, RwLockMappedWriteGuard, RwLockWriteGuard};
    ///
    /// let lock = RwLock::new(("name", [1, 2]));
    /// let pair = lock.try_write().unwrap();
    /// let guard = RwLockWriteGuard::map(pair, |pair| &mut pair.1);
    /// let item = RwLockMappedWriteGuard::map(guard, |items| &mut items[1]);
    /// assert_eq!(*item, 2);
    /// ```
    pub fn map<F, U: ?Sized>(this: Self, f: F) -> RwLockMappedWriteGuard<'a, U>
    where
        F: FnOnce(&mut T) -> &mut U,
    {
        RwLockMappedWriteGuard::new(this.0.map(f))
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
    /// use tachio::sync::{RwLock, RwLockMappedWriteGuard, RwLockWriteGuard};
    ///
    /// let lock = RwLock::new(("name", [1, 2]));
    /// let pair = lock.try_write().unwrap();
    /// let guard = RwLockWriteGuard::map(pair, |pair| &mut pair.1);
    /// let guard = RwLockMappedWriteGuard::try_map(guard, |items| items.get_mut(2)).unwrap_err();
    /// let item = RwLockMappedWriteGuard::try_map(guard, |items| items.get_mut(1)).unwrap();
    /// assert_eq!(*item, 2);
    /// ```
    pub fn try_map<F, U: ?Sized>(this: Self, f: F) -> Result<RwLockMappedWriteGuard<'a, U>, Self>
    where
        F: FnOnce(&mut T) -> Option<&mut U>,
    {
        Ok(RwLockMappedWriteGuard::new(
            this.0.try_map(f).map_err(Self::new)?,
        ))
    }
}
