//! Identification of a waker that is stored under a lock, without taking the lock.

use std::ptr;
use std::task::Waker;

/// The addresses of a waker's data and vtable. It is unique only while that waker is alive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WakerId(usize, usize);

impl WakerId {
    /// An id that matches no waker, because no vtable is null. The data address is nonzero so that
    /// the compiler does not merge it into a wide zeroing store, which defeats store forwarding.
    pub const NONE: Self = Self(1, 0);

    /// Returns the id of `waker`. Clones of a waker usually have the same id.
    #[inline]
    pub fn of(waker: &Waker) -> Self {
        Self(waker.data().addr(), ptr::from_ref(waker.vtable()).addr())
    }
}
