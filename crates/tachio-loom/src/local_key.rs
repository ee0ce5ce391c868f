//! Inlined access to a thread-local, for hot paths.

use crate::thread::LocalKey;

/// A form of [`LocalKey::with`] that is inlined across crates, which `with` is not.
pub trait WithInline<T> {
    /// Calls `callback` with the value.
    ///
    /// # Panics
    ///
    /// If the thread has dropped the value. One with no destructor is never dropped.
    fn with_inline<R>(&'static self, callback: impl FnOnce(&T) -> R) -> R;
}

impl<T: 'static> WithInline<T> for LocalKey<T> {
    #[inline(always)]
    fn with_inline<R>(&'static self, callback: impl FnOnce(&T) -> R) -> R {
        match self.try_with(callback) {
            Ok(result) => result,
            Err(_) => panic!("a thread-local was used after its thread dropped it"),
        }
    }
}
