//! Catching a panic that no task or caller can receive.

use std::panic::{self, AssertUnwindSafe};

/// Runs user code that belongs to no task, such as a waker, a hook or the destructor of an unread
/// output. If `user_code` panics, the panic hook reports it and this function returns normally.
#[inline]
pub fn catch_and_discard_panic<R>(user_code: impl FnOnce() -> R) {
    if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| drop(user_code()))) {
        // The payload's destructor may panic too.
        let second_panic = panic::catch_unwind(AssertUnwindSafe(|| drop(payload)));
        std::mem::forget(second_panic);
    }
}
