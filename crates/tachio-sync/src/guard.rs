//! The two guards that every public guard of `Mutex` and `RwLock` wraps. Each is a [`PermitGuard`],
//! whose owner is a reference or an `Arc`, and a pointer into the lock's value. Mapping a guard
//! replaces the pointer.
//!
//! 1. A lock's value is accessed only through these guards, or through `&mut` to the lock.
//! 2. An [`ExclusiveGuard`] holds all of the lock's permits, and a [`SharedGuard`] holds one.
//! 3. A guard's owner keeps the lock alive and unmoved. Its pointer points to the lock's value,
//!    or to data that a closure borrowed from that value.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::Arc;

use crate::TryLockError;
use crate::batch_semaphore::{AsSemaphore, BatchSemaphore, PermitGuard};

/// A value and the permits that protect it.
///
/// # Safety
///
/// The lock must satisfy rule 1. Its semaphore must have `total_permits` permits, at least one,
/// which only this module acquires. If the lock can be `Sync` when `T` is not, it must never create
/// a [`SharedGuard`].
pub(crate) unsafe trait Lock<T: ?Sized>: AsSemaphore {
    fn value(&self) -> &UnsafeCell<T>;
    fn total_permits(&self) -> usize;
}

/// Makes a guard `Send` and `Sync` only if `T` is both.
pub(crate) type IfSendAndSync<T> = PhantomData<Arc<T>>;

/// Read access to a `T`.
pub(crate) struct SharedGuard<O: AsSemaphore, T: ?Sized> {
    permits: PermitGuard<O>,
    value: NonNull<T>,
}

/// Write access to a `T`.
pub(crate) struct ExclusiveGuard<O: AsSemaphore, T: ?Sized> {
    permits: PermitGuard<O>,
    // Not `NonNull`, which would make the guard covariant in `T`.
    value: *mut T,
}

// SAFETY: the guard is an `O` and a `&T` (rules 2 and 3). Any thread may release permits.
unsafe impl<O: AsSemaphore + Send, T: ?Sized + Sync> Send for SharedGuard<O, T> {}
// SAFETY: as above.
unsafe impl<O: AsSemaphore + Sync, T: ?Sized + Sync> Sync for SharedGuard<O, T> {}
// SAFETY: the guard is an `O` and a `&mut T` (rules 2 and 3). Any thread may release permits.
unsafe impl<O: AsSemaphore + Send, T: ?Sized + Send> Send for ExclusiveGuard<O, T> {}
// SAFETY: as above.
unsafe impl<O: AsSemaphore + Sync, T: ?Sized + Sync> Sync for ExclusiveGuard<O, T> {}

impl<O: AsSemaphore + Deref<Target: Lock<T>>, T: ?Sized> SharedGuard<O, T> {
    /// The fast path of [`acquire`](Self::acquire), which returns `owner` if it would have to wait.
    #[inline]
    pub(crate) fn try_acquire_with_budget(owner: O) -> Result<Self, O> {
        match owner.as_semaphore().try_acquire_with_budget(1) {
            true => Ok(Self::new(PermitGuard::new(owner, 1))),
            false => Err(owner),
        }
    }

    /// Waits for the lock in FIFO order.
    #[inline]
    pub(crate) async fn acquire(owner: O) -> Self {
        // A lock's semaphore is never closed, so this cannot fail.
        let _ = owner.as_semaphore().acquire(1).await;
        Self::new(PermitGuard::new(owner, 1))
    }

    #[inline]
    pub(crate) fn try_acquire(owner: O) -> Result<Self, TryLockError> {
        let permits = PermitGuard::try_acquire(owner, 1);
        permits.map(Self::new).map_err(|_| TryLockError(()))
    }

    #[inline]
    fn new(permits: PermitGuard<O>) -> Self {
        // SAFETY: the pointer comes from a reference.
        let value = unsafe { NonNull::new_unchecked(permits.owner.value().get()) };
        Self { permits, value }
    }
}

impl<O: AsSemaphore + Deref<Target: Lock<T>>, T: ?Sized> ExclusiveGuard<O, T> {
    /// The fast path of [`acquire`](Self::acquire), which returns `owner` if it would have to wait.
    #[inline]
    pub(crate) fn try_acquire_with_budget(owner: O) -> Result<Self, O> {
        let count = owner.total_permits();
        match owner.as_semaphore().try_acquire_with_budget(count) {
            true => Ok(Self::new(PermitGuard::new(owner, count))),
            false => Err(owner),
        }
    }

    /// Waits for the lock in FIFO order.
    #[inline]
    pub(crate) async fn acquire(owner: O) -> Self {
        let count = owner.total_permits();
        // A lock's semaphore is never closed, so this cannot fail.
        let _ = owner.as_semaphore().acquire(count).await;
        Self::new(PermitGuard::new(owner, count))
    }

    #[inline]
    pub(crate) fn try_acquire(owner: O) -> Result<Self, TryLockError> {
        let count = owner.total_permits();
        let permits = PermitGuard::try_acquire(owner, count);
        permits.map(Self::new).map_err(|_| TryLockError(()))
    }

    #[inline]
    fn new(permits: PermitGuard<O>) -> Self {
        let value = permits.owner.value().get();
        Self { permits, value }
    }
}

impl<O: AsSemaphore, T: ?Sized> SharedGuard<O, T> {
    pub(crate) fn owner(&self) -> &O {
        &self.permits.owner
    }

    pub(crate) fn map<U: ?Sized>(self, project: impl FnOnce(&T) -> &U) -> SharedGuard<O, U> {
        let value = NonNull::from(project(&self));
        let permits = self.permits;
        SharedGuard { permits, value }
    }

    pub(crate) fn try_map<U: ?Sized>(
        self,
        project: impl FnOnce(&T) -> Option<&U>,
    ) -> Result<SharedGuard<O, U>, Self> {
        let Some(value) = project(&self).map(NonNull::from) else {
            return Err(self);
        };
        let permits = self.permits;
        Ok(SharedGuard { permits, value })
    }
}

impl<O: AsSemaphore, T: ?Sized> ExclusiveGuard<O, T> {
    pub(crate) fn owner(&self) -> &O {
        &self.permits.owner
    }

    pub(crate) fn map<U: ?Sized>(
        mut self,
        project: impl FnOnce(&mut T) -> &mut U,
    ) -> ExclusiveGuard<O, U> {
        let value = std::ptr::from_mut(project(&mut self));
        let permits = self.permits;
        ExclusiveGuard { permits, value }
    }

    pub(crate) fn try_map<U: ?Sized>(
        mut self,
        project: impl FnOnce(&mut T) -> Option<&mut U>,
    ) -> Result<ExclusiveGuard<O, U>, Self> {
        let Some(value) = project(&mut self).map(std::ptr::from_mut) else {
            return Err(self);
        };
        let permits = self.permits;
        Ok(ExclusiveGuard { permits, value })
    }

    /// Keeps one permit and releases the rest, if `project` returns `Some`.
    ///
    /// # Safety
    ///
    /// The guard must never have been mapped, because other readers could then mutate its target
    /// through a cell. Its lock must be allowed to create a [`SharedGuard`], and it may have moved
    /// between threads only if `T` is `Sync`.
    pub(crate) unsafe fn try_downgrade<U: ?Sized>(
        self,
        project: impl FnOnce(&T) -> Option<&U>,
    ) -> Result<SharedGuard<O, U>, Self> {
        let Some(value) = project(&self).map(NonNull::from) else {
            return Err(self);
        };
        let mut permits = self.permits;
        permits.release_permits(permits.count - 1);
        Ok(SharedGuard { permits, value })
    }
}

/// Replaces the owner of `permits` with its semaphore, for guards whose type does not name the
/// lock.
#[inline]
fn erase_owner<L: AsSemaphore + ?Sized>(permits: PermitGuard<&L>) -> PermitGuard<&BatchSemaphore> {
    let permits = ManuallyDrop::new(permits);
    PermitGuard {
        owner: L::as_semaphore(permits.owner),
        count: permits.count,
    }
}

impl<'a, L: AsSemaphore + ?Sized, T: ?Sized> SharedGuard<&'a L, T> {
    #[inline]
    pub(crate) fn erase_owner(self) -> SharedGuard<&'a BatchSemaphore, T> {
        let (permits, value) = (erase_owner(self.permits), self.value);
        SharedGuard { permits, value }
    }
}

impl<'a, L: AsSemaphore + ?Sized, T: ?Sized> ExclusiveGuard<&'a L, T> {
    #[inline]
    pub(crate) fn erase_owner(self) -> ExclusiveGuard<&'a BatchSemaphore, T> {
        let (permits, value) = (erase_owner(self.permits), self.value);
        ExclusiveGuard { permits, value }
    }
}

impl<O: AsSemaphore, T: ?Sized> Deref for SharedGuard<O, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the pointer is valid (rule 3), and the permit excludes writers (rules 1 and 2).
        unsafe { self.value.as_ref() }
    }
}

impl<O: AsSemaphore, T: ?Sized> Deref for ExclusiveGuard<O, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the pointer is valid (rule 3), and no other guard exists (rules 1 and 2).
        unsafe { &*self.value }
    }
}

impl<O: AsSemaphore, T: ?Sized> DerefMut for ExclusiveGuard<O, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as for `deref`.
        unsafe { &mut *self.value }
    }
}

/// Implements `Deref`, `Debug`, `Display` and optionally `DerefMut` for a public guard whose first
/// field is a [`SharedGuard`] or an [`ExclusiveGuard`].
macro_rules! impl_guard_traits {
    ($guard:ident<$($lifetime:lifetime,)? $($param:ident),+> => &mut $target:ident) => {
        impl_guard_traits!($guard<$($lifetime,)? $($param),+> => &$target);

        impl<$($param: ?Sized),+> std::ops::DerefMut for $guard<$($lifetime,)? $($param),+> {
            #[inline]
            fn deref_mut(&mut self) -> &mut $target {
                &mut self.0
            }
        }
    };
    ($guard:ident<$($lifetime:lifetime,)? $($param:ident),+> => &$target:ident) => {
        impl_guard_traits!(@format Debug $guard<$($lifetime,)? $($param),+> $target);
        impl_guard_traits!(@format Display $guard<$($lifetime,)? $($param),+> $target);

        impl<$($param: ?Sized),+> std::ops::Deref for $guard<$($lifetime,)? $($param),+> {
            type Target = $target;

            #[inline]
            fn deref(&self) -> &$target {
                &self.0
            }
        }
    };
    (@format $trait:ident $guard:ident<$($lifetime:lifetime,)? $($param:ident),+> $target:ident) => {
        impl<$($param: ?Sized),+> std::fmt::$trait for $guard<$($lifetime,)? $($param),+>
        where
            $target: std::fmt::$trait,
        {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                <$target as std::fmt::$trait>::fmt(self, f)
            }
        }
    };
}
pub(crate) use impl_guard_traits;
