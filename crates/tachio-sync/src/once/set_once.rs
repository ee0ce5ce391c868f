//! A cell whose value tasks can wait for.
#![forbid(unsafe_code)]

use std::sync::OnceLock;

use crate::{Notify, SetOnceError};

/// A value that one task sets and any number of tasks wait for.
///
/// Unlike a [`oneshot`](crate::oneshot) channel, it has any number of readers, who borrow the
/// value.
///
/// # Examples
///
/// ```
/// use tachio::sync::SetOnce;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// static LEADER: SetOnce<&str> = SetOnce::const_new();
///
/// tachio::spawn(async { LEADER.set("node-1") });
/// assert_eq!(*LEADER.wait().await, "node-1");
/// assert!(LEADER.set("node-2").is_err());
/// # }
/// ```
pub struct SetOnce<T> {
    slot: Slot<T>,
    /// Notifies all its waiters once `slot` has been set.
    notify: Notify,
}

impl<T> SetOnce<T> {
    /// Creates an empty cell.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::SetOnce;
    ///
    /// assert_eq!(SetOnce::<u8>::new().get(), None);
    /// ```
    pub fn new() -> Self {
        Self::const_new()
    }

    /// Creates a cell that holds `value` if it is `Some`, and is empty otherwise.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::SetOnce;
    ///
    /// assert_eq!(SetOnce::new_with(Some(1)).get(), Some(&1));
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
        /// use tachio::sync::SetOnce;
        ///
        /// static CELL: SetOnce<u8> = SetOnce::const_new();
        ///
        /// assert!(!CELL.initialized());
        /// ```
        pub fn const_new() -> Self {
            Self { slot: Slot::new(), notify: Notify::const_new() }
        }
    }

    tachio_loom::const_fn! {
        /// Creates a cell that holds `value`, in a constant context such as a `static`.
        ///
        /// # Examples
        ///
        /// ```
        /// use tachio::sync::SetOnce;
        ///
        /// static CELL: SetOnce<u8> = SetOnce::const_new_with(1);
        ///
        /// assert_eq!(CELL.get(), Some(&1));
        /// ```
        pub fn const_new_with(value: T) -> Self {
            Self { slot: Slot::Preinitialized(value), notify: Notify::const_new() }
        }
    }

    /// Returns whether the cell has a value.
    #[inline]
    pub fn initialized(&self) -> bool {
        self.get().is_some()
    }

    /// Returns a reference to the value, or `None` if the cell is empty.
    #[inline]
    pub fn get(&self) -> Option<&T> {
        self.slot.get()
    }

    /// Returns a mutable reference to the value, or `None` if the cell is empty.
    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.slot.get_mut()
    }

    /// Consumes the cell and returns its value, or `None` if it is empty.
    pub fn into_inner(self) -> Option<T> {
        self.slot.into_inner()
    }

    /// Sets the value, and wakes every task in [`wait`](Self::wait).
    ///
    /// # Errors
    ///
    /// Returns `value` in a [`SetOnceError`] if the cell already has a value.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::SetOnce;
    ///
    /// let cell = SetOnce::new();
    /// assert!(cell.set(1).is_ok());
    /// assert!(cell.set(2).is_err());
    /// assert_eq!(cell.get(), Some(&1));
    /// ```
    pub fn set(&self, value: T) -> Result<(), SetOnceError<T>> {
        self.slot.set(value).map_err(SetOnceError)?;
        self.notify.notify_waiters();
        Ok(())
    }

    /// Waits until the cell has a value, and returns a reference to it.
    ///
    /// # Cancel safety
    ///
    /// This method is cancel safe.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::SetOnce;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let cell = SetOnce::new();
    /// let (value, _) = tachio::join!(cell.wait(), async { cell.set(7) });
    /// assert_eq!(*value, 7);
    /// # }
    /// ```
    pub async fn wait(&self) -> &T {
        // Created before the check, so that it observes a `set` that the check misses.
        let notified = self.notify.notified();
        if !self.initialized() {
            notified.await;
        }
        self.get()
            .expect("`notify` is notified only after `slot` is set")
    }
}

/// A `OnceLock` that a `const fn` can also create with a value.
enum Slot<T> {
    Preinitialized(T),
    Lazy(OnceLock<T>),
}

impl<T> Slot<T> {
    const fn new() -> Self {
        Self::Lazy(OnceLock::new())
    }

    fn set(&self, value: T) -> Result<(), T> {
        match self {
            Self::Preinitialized(_) => Err(value),
            Self::Lazy(cell) => cell.set(value),
        }
    }

    #[inline]
    fn get(&self) -> Option<&T> {
        match self {
            Self::Preinitialized(value) => Some(value),
            Self::Lazy(cell) => cell.get(),
        }
    }

    fn get_mut(&mut self) -> Option<&mut T> {
        match self {
            Self::Preinitialized(value) => Some(value),
            Self::Lazy(cell) => cell.get_mut(),
        }
    }

    fn into_inner(self) -> Option<T> {
        match self {
            Self::Preinitialized(value) => Some(value),
            Self::Lazy(cell) => cell.into_inner(),
        }
    }
}
