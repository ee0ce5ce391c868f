//! A cell with an asynchronous initializer.

use std::convert::identity;
use std::mem;
use std::panic::{RefUnwindSafe, UnwindSafe};

use tachio_context::wait::Resource;
use tachio_loom::UnsafeCell;

use crate::batch_semaphore::{BatchSemaphore, PermitGuard};
use crate::{SetError, TryAcquireError};

/// A value that is initialized asynchronously by the first task that needs it.
///
/// To wait for a value that another task provides, use [`SetOnce`](crate::SetOnce).
///
/// # Examples
///
/// ```
/// use tachio::sync::OnceCell;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// static PORT: OnceCell<u16> = OnceCell::const_new();
///
/// assert_eq!(*PORT.get_or_init(async || 8080).await, 8080);
/// assert_eq!(*PORT.get_or_init(async || 9090).await, 8080);
/// # }
/// ```
pub struct OnceCell<T> {
    value: UnsafeCell<Option<T>>,
    /// While it is open, only the holder of its one permit accesses `value` through a shared
    /// reference. That holder closes it after writing `value`, which is read-only from then on.
    semaphore: BatchSemaphore,
}

// SAFETY: `semaphore` orders the one write before every read. One thread may store a `T` that others
// borrow and another drops.
unsafe impl<T: Send + Sync> Sync for OnceCell<T> {}
impl<T: RefUnwindSafe + UnwindSafe> RefUnwindSafe for OnceCell<T> {}

impl<T> OnceCell<T> {
    /// Creates an empty cell.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::OnceCell;
    ///
    /// assert_eq!(OnceCell::<u8>::new().get(), None);
    /// ```
    pub fn new() -> Self {
        Self::const_new()
    }

    /// Creates a cell that holds `value` if it is `Some`, and is empty otherwise.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::OnceCell;
    ///
    /// assert_eq!(OnceCell::new_with(Some(1)).get(), Some(&1));
    /// ```
    pub fn new_with(value: Option<T>) -> Self {
        value.map_or_else(Self::new, Self::const_new_with)
    }

    tachio_loom::const_fn! {
        /// Creates an empty cell, in a constant context such as a `static`.
        ///
        /// # Examples
        ///
        /// ```
        /// use tachio::sync::OnceCell;
        ///
        /// static CELL: OnceCell<u8> = OnceCell::const_new();
        ///
        /// assert!(!CELL.initialized());
        /// ```
        pub fn const_new() -> Self {
            let semaphore = BatchSemaphore::new(1, Resource::Semaphore);
            Self { value: UnsafeCell::new(None), semaphore }
        }
    }

    tachio_loom::const_fn! {
        /// Creates a cell that holds `value`, in a constant context such as a `static`.
        ///
        /// # Examples
        ///
        /// ```
        /// use tachio::sync::OnceCell;
        ///
        /// static CELL: OnceCell<u8> = OnceCell::const_new_with(1);
        ///
        /// assert_eq!(CELL.get(), Some(&1));
        /// ```
        pub fn const_new_with(value: T) -> Self {
            let semaphore = BatchSemaphore::new_closed(Resource::Semaphore);
            Self { value: UnsafeCell::new(Some(value)), semaphore }
        }
    }

    /// Returns whether the cell has a value.
    #[inline]
    pub fn initialized(&self) -> bool {
        self.semaphore.is_closed()
    }

    /// Returns a reference to the value, or `None` if the cell is empty.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        // SAFETY: `semaphore` is closed, so `value` is read-only.
        let read = || self.value.with(|value| unsafe { (*value).as_ref() });
        self.initialized().then(read)?
    }

    /// Returns a mutable reference to the value, or `None` if the cell is empty.
    pub fn get_mut(&mut self) -> Option<&mut T> {
        // SAFETY: `self` is borrowed exclusively.
        self.value.with_mut(|value| unsafe { (*value).as_mut() })
    }

    /// Consumes the cell and returns its value, or `None` if it is empty.
    pub fn into_inner(self) -> Option<T> {
        self.value.into_inner()
    }

    /// Sets the value if the cell is empty. It never waits.
    ///
    /// # Errors
    ///
    /// Returns `value` in [`SetError::AlreadyInitializedError`] if the cell has a value, or in
    /// [`SetError::InitializingError`] if another task is initializing it.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::OnceCell;
    ///
    /// let cell = OnceCell::new();
    /// assert!(cell.set(1).is_ok());
    /// assert!(cell.set(2).unwrap_err().is_already_init_err());
    /// ```
    pub fn set(&self, value: T) -> Result<(), SetError<T>> {
        match PermitGuard::try_acquire(&self.semaphore, 1) {
            Ok(permit) => {
                // SAFETY: `permit` is that of `self.semaphore`.
                unsafe { self.store_value(permit, value) };
                Ok(())
            }
            Err(TryAcquireError::NoPermits) if !self.initialized() => {
                Err(SetError::InitializingError(value))
            }
            Err(_) => Err(SetError::AlreadyInitializedError(value)),
        }
    }

    /// Returns the value, after initializing it with `f` if the cell is empty.
    ///
    /// One task runs its `f` at a time, and the others wait in FIFO order. An `f` that waits for
    /// the same cell deadlocks.
    ///
    /// # Panics
    ///
    /// If `f` panics, the panic propagates, the cell stays empty, and the next waiter runs its `f`.
    ///
    /// # Cancel safety
    ///
    /// Cancelling the future drops the future of `f`. The cell stays empty, and the next waiter
    /// runs its `f`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::OnceCell;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let cell = OnceCell::new();
    /// assert_eq!(cell.get_or_init(async || "token").await, &"token");
    /// assert!(cell.initialized());
    /// # }
    /// ```
    pub async fn get_or_init<F, Fut>(&self, f: F) -> &T
    where
        F: FnOnce() -> Fut,
        Fut: Future<Output = T>,
    {
        let Ok(value) = self.initialize(f, Ok::<T, !>).await;
        value
    }

    /// Like [`get_or_init`](Self::get_or_init), for an initializer that can fail. It treats panics
    /// and cancellation in the same way.
    ///
    /// # Errors
    ///
    /// Returns the error of `f`. The cell stays empty, and the next waiter runs its `f`.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::OnceCell;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let cell = OnceCell::<u16>::new();
    /// assert!(cell.get_or_try_init(async || "http".parse()).await.is_err());
    /// assert_eq!(cell.get_or_try_init(async || "80".parse()).await, Ok(&80));
    /// # }
    /// ```
    pub async fn get_or_try_init<E, F, Fut>(&self, f: F) -> Result<&T, E>
    where
        F: FnOnce() -> Fut,
        Fut: Future<Output = Result<T, E>>,
    {
        self.initialize(f, identity).await
    }

    async fn initialize<E, Fut: Future>(
        &self,
        create_future: impl FnOnce() -> Fut,
        into_result: impl FnOnce(Fut::Output) -> Result<T, E>,
    ) -> Result<&T, E> {
        if !self.initialized()
            && (self.semaphore.try_acquire_with_budget(1)
                || self.semaphore.acquire(1).await.is_ok())
        {
            let permit = PermitGuard::new(&self.semaphore, 1);
            let value = into_result(create_future().await)?;
            // SAFETY: `permit` is that of `self.semaphore`.
            unsafe { self.store_value(permit, value) };
        }
        Ok(self
            .get()
            .expect("`semaphore` is closed only after `value` is set"))
    }

    /// Stores `value` and closes `semaphore`, which wakes the waiting tasks.
    ///
    /// # Safety
    ///
    /// `permit` must be the permit of `self.semaphore`.
    #[inline]
    unsafe fn store_value(&self, mut permit: PermitGuard<&BatchSemaphore>, value: T) {
        // SAFETY: only the permit's holder closes `semaphore`, so it is open and the caller has
        // exclusive access. The previous value is `None`, and needs no drop.
        self.value
            .with_mut(|slot| unsafe { slot.write(Some(value)) });
        permit.forget_permits(1);
        self.semaphore.close();
    }

    /// Removes and returns the value, so that the cell can be initialized again.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::OnceCell;
    ///
    /// let mut cell = OnceCell::from(1);
    /// assert_eq!(cell.take(), Some(1));
    /// assert!(cell.set(2).is_ok());
    /// ```
    pub fn take(&mut self) -> Option<T> {
        mem::take(self).into_inner()
    }
}
