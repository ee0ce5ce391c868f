//! The guards that keep an [`RwLock`] alive.

use std::marker::PhantomData;
use std::sync::Arc;

use super::RwLock;
use crate::guard::{ExclusiveGuard, IfSendAndSync, SharedGuard, impl_guard_traits};

/// Holds shared read access to an [`RwLock`] until it is dropped, and dereferences to the value. It
/// is returned by [`RwLock::read_owned`]. It keeps the lock alive through an `Arc`.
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
/// assert!(lock.try_write().is_err());
/// ```
#[clippy::has_significant_drop]
pub struct OwnedRwLockReadGuard<T: ?Sized, U: ?Sized = T>(
    pub(super) SharedGuard<Arc<RwLock<T>>, U>,
);

/// Holds exclusive write access to an [`RwLock`] until it is dropped, and dereferences to the
/// value. It is returned by [`RwLock::write_owned`]. It keeps the lock alive through an `Arc`.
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
/// drop(guard);
/// assert_eq!(*lock.try_read().unwrap(), 2);
/// ```
#[clippy::has_significant_drop]
pub struct OwnedRwLockWriteGuard<T: ?Sized>(pub(super) ExclusiveGuard<Arc<RwLock<T>>, T>);

/// A guard for a part of the value of an [`RwLock`], from [`OwnedRwLockWriteGuard::map`]. It holds
/// the whole lock until it is dropped. It cannot be downgraded. It keeps the lock alive through an
/// `Arc`.
///
/// # Examples
///
/// ```
/// use std::sync::Arc;
/// use tachio::sync::{OwnedRwLockWriteGuard, RwLock};
///
/// let lock = Arc::new(RwLock::new(("name", 1)));
/// let pair = Arc::clone(&lock).try_write_owned().unwrap();
/// let mut guard = OwnedRwLockWriteGuard::map(pair, |pair| &mut pair.1);
/// *guard += 1;
/// drop(guard);
/// assert_eq!(lock.try_read().unwrap().1, 2);
/// ```
#[clippy::has_significant_drop]
pub struct OwnedRwLockMappedWriteGuard<T: ?Sized, U: ?Sized = T>(
    ExclusiveGuard<Arc<RwLock<T>>, U>,
    IfSendAndSync<U>,
);

impl_guard_traits!(OwnedRwLockReadGuard<T, U> => &U);
impl_guard_traits!(OwnedRwLockWriteGuard<T> => &mut T);
impl_guard_traits!(OwnedRwLockMappedWriteGuard<T, U> => &mut U);

impl<T: ?Sized, U: ?Sized> OwnedRwLockReadGuard<T, U> {
    /// Converts `this` into a guard for the part of the value that `f` returns. The lock stays
    /// held.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::{OwnedRwLockReadGuard, RwLock};
    ///
    /// let lock = Arc::new(RwLock::new([1, 2]));
    /// let guard = Arc::clone(&lock).try_read_owned().unwrap();
    /// let item = OwnedRwLockReadGuard::map(guard, |items| &items[1]);
    /// assert_eq!(*item, 2);
    /// ```
    pub fn map<F, V: ?Sized>(this: Self, f: F) -> OwnedRwLockReadGuard<T, V>
    where
        F: FnOnce(&U) -> &V,
    {
        OwnedRwLockReadGuard(this.0.map(f))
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
    /// use tachio::sync::{OwnedRwLockReadGuard, RwLock};
    ///
    /// let lock = Arc::new(RwLock::new([1, 2]));
    /// let guard = Arc::clone(&lock).try_read_owned().unwrap();
    /// let guard = OwnedRwLockReadGuard::try_map(guard, |items| items.get(2)).unwrap_err();
    /// let item = OwnedRwLockReadGuard::try_map(guard, |items| items.get(1)).unwrap();
    /// assert_eq!(*item, 2);
    /// ```
    pub fn try_map<F, V: ?Sized>(this: Self, f: F) -> Result<OwnedRwLockReadGuard<T, V>, Self>
    where
        F: FnOnce(&U) -> Option<&V>,
    {
        Ok(OwnedRwLockReadGuard(this.0.try_map(f).map_err(Self)?))
    }

    /// Returns the lock that `this` holds.
    pub fn rwlock(this: &Self) -> &Arc<RwLock<T>> {
        this.0.owner()
    }
}

impl<T: ?Sized> OwnedRwLockWriteGuard<T> {
    /// Converts `this` into a guard for the part of the value that `f` returns. The lock stays
    /// held.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::{OwnedRwLockWriteGuard, RwLock};
    ///
    /// let lock = Arc::new(RwLock::new([1, 2]));
    /// let guard = Arc::clone(&lock).try_write_owned().unwrap();
    /// let item = OwnedRwLockWriteGuard::map(guard, |items| &mut items[1]);
    /// assert_eq!(*item, 2);
    /// ```
    pub fn map<F, U: ?Sized>(this: Self, f: F) -> OwnedRwLockMappedWriteGuard<T, U>
    where
        F: FnOnce(&mut T) -> &mut U,
    {
        OwnedRwLockMappedWriteGuard::new(this.0.map(f))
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
    /// use tachio::sync::{OwnedRwLockWriteGuard, RwLock};
    ///
    /// let lock = Arc::new(RwLock::new([1, 2]));
    /// let guard = Arc::clone(&lock).try_write_owned().unwrap();
    /// let guard = OwnedRwLockWriteGuard::try_map(guard, |items| items.get_mut(2)).unwrap_err();
    /// let item = OwnedRwLockWriteGuard::try_map(guard, |items| items.get_mut(1)).unwrap();
    /// assert_eq!(*item, 2);
    /// ```
    pub fn try_map<F, U: ?Sized>(
        this: Self,
        f: F,
    ) -> Result<OwnedRwLockMappedWriteGuard<T, U>, Self>
    where
        F: FnOnce(&mut T) -> Option<&mut U>,
    {
        Ok(OwnedRwLockMappedWriteGuard::new(
            this.0.try_map(f).map_err(Self)?,
        ))
    }

    /// Converts `this` into a mapped guard for the whole value.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::{OwnedRwLockWriteGuard, RwLock};
    ///
    /// let lock = Arc::new(RwLock::new(1));
    /// let guard = Arc::clone(&lock).try_write_owned().unwrap();
    /// assert_eq!(*OwnedRwLockWriteGuard::into_mapped(guard), 1);
    /// ```
    pub fn into_mapped(this: Self) -> OwnedRwLockMappedWriteGuard<T> {
        Self::map(this, |value| value)
    }

    /// Atomically converts write access into read access, so that no other writer can intervene.
    /// Readers that are queued ahead of the next writer are woken.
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
    /// let guard = guard.downgrade();
    /// assert_eq!((*guard, *lock.try_read().unwrap()), (2, 2));
    /// ```
    pub fn downgrade(self) -> OwnedRwLockReadGuard<T> {
        Self::downgrade_map(self, |value| value)
    }

    /// Like [`downgrade`](Self::downgrade), for the part of the value that `f` returns. `f` runs
    /// before the downgrade.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::{OwnedRwLockWriteGuard, RwLock};
    ///
    /// let lock = Arc::new(RwLock::new([1, 2]));
    /// let guard = Arc::clone(&lock).try_write_owned().unwrap();
    /// let item = OwnedRwLockWriteGuard::downgrade_map(guard, |items| &items[1]);
    /// assert_eq!(*item, 2);
    /// assert!(lock.try_read().is_ok());
    /// ```
    pub fn downgrade_map<F, U: ?Sized>(this: Self, f: F) -> OwnedRwLockReadGuard<T, U>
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
    /// use std::sync::Arc;
    /// use tachio::sync::{OwnedRwLockWriteGuard, RwLock};
    ///
    /// let lock = Arc::new(RwLock::new([1, 2]));
    /// let guard = Arc::clone(&lock).try_write_owned().unwrap();
    /// let result = OwnedRwLockWriteGuard::try_downgrade_map(guard, |items| items.get(2));
    /// assert!(result.is_err() && lock.try_read().is_err());
    /// ```
    pub fn try_downgrade_map<F, U: ?Sized>(
        this: Self,
        f: F,
    ) -> Result<OwnedRwLockReadGuard<T, U>, Self>
    where
        F: FnOnce(&T) -> Option<&U>,
    {
        // SAFETY: this type is an `RwLock`'s, is never mapped, and is `Send` only if `T` is `Sync`.
        let downgraded = unsafe { this.0.try_downgrade(f) };
        downgraded.map(OwnedRwLockReadGuard).map_err(Self)
    }

    /// Returns the lock that `this` holds.
    pub fn rwlock(this: &Self) -> &Arc<RwLock<T>> {
        this.0.owner()
    }
}

impl<T: ?Sized, U: ?Sized> OwnedRwLockMappedWriteGuard<T, U> {
    fn new(guard: ExclusiveGuard<Arc<RwLock<T>>, U>) -> Self {
        Self(guard, PhantomData)
    }

    /// Converts `this` into a guard for the part of the value that `f` returns. The lock stays
    /// held.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::{OwnedRwLockMappedWriteGuard, OwnedRwLockWriteGuard, RwLock};
    ///
    /// let lock = Arc::new(RwLock::new(("name", [1, 2])));
    /// let pair = Arc::clone(&lock).try_write_owned().unwrap();
    /// let guard = OwnedRwLockWriteGuard::map(pair, |pair| &mut pair.1);
    /// let item = OwnedRwLockMappedWriteGuard::map(guard, |items| &mut items[1]);
    /// assert_eq!(*item, 2);
    /// ```
    pub fn map<F, V: ?Sized>(this: Self, f: F) -> OwnedRwLockMappedWriteGuard<T, V>
    where
        F: FnOnce(&mut U) -> &mut V,
    {
        OwnedRwLockMappedWriteGuard::new(this.0.map(f))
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
    /// use tachio::sync::{OwnedRwLockMappedWriteGuard, OwnedRwLockWriteGuard, RwLock};
    ///
    /// let lock = Arc::new(RwLock::new(("name", [1, 2])));
    /// let pair = Arc::clone(&lock).try_write_owned().unwrap();
    /// let guard = OwnedRwLockWriteGuard::map(pair, |pair| &mut pair.1);
    /// let guard = OwnedRwLockMappedWriteGuard::try_map(guard, |items| items.get_mut(2)).unwrap_err();
    /// let item = OwnedRwLockMappedWriteGuard::try_map(guard, |items| items.get_mut(1)).unwrap();
    /// assert_eq!(*item, 2);
    /// ```
    pub fn try_map<F, V: ?Sized>(
        this: Self,
        f: F,
    ) -> Result<OwnedRwLockMappedWriteGuard<T, V>, Self>
    where
        F: FnOnce(&mut U) -> Option<&mut V>,
    {
        Ok(OwnedRwLockMappedWriteGuard::new(
            this.0.try_map(f).map_err(Self::new)?,
        ))
    }

    /// Returns the lock that `this` holds.
    pub fn rwlock(this: &Self) -> &Arc<RwLock<T>> {
        this.0.owner()
    }
}
