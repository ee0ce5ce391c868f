//! Cells that are written once: [`OnceCell`] runs an initializer, and [`SetOnce`] waits for a
//! value.

mod once_cell;
mod set_once;

pub use self::once_cell::OnceCell;
pub use self::set_once::SetOnce;

/// Implements the standard traits of `$cell` in terms of its constructors and `get`.
macro_rules! impl_cell_traits {
    ($($cell:ident),+) => {$(
        impl<T> Default for $cell<T> {
            fn default() -> Self {
                Self::new()
            }
        }

        impl<T> From<T> for $cell<T> {
            fn from(value: T) -> Self {
                Self::const_new_with(value)
            }
        }

        impl<T: Clone> Clone for $cell<T> {
            fn clone(&self) -> Self {
                Self::new_with(self.get().cloned())
            }
        }

        impl<T: PartialEq> PartialEq for $cell<T> {
            fn eq(&self, other: &Self) -> bool {
                self.get() == other.get()
            }
        }

        impl<T: Eq> Eq for $cell<T> {}

        impl<T: std::fmt::Debug> std::fmt::Debug for $cell<T> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($cell))
                    .field("value", &self.get())
                    .finish()
            }
        }
    )+};
}

impl_cell_traits!(OnceCell, SetOnce);
