//! Waker storage: the intrusive [`wait_list`], [`AtomicWaker`] and [`ExclusiveWaker`] for a single
//! waiter, and [`WakeList`] for wakers that are collected under a lock and called after it is
//! released. Nothing here depends on tasks.

mod atomic_waker;
mod exclusive_waker;
#[cfg(tachio_loom)]
pub mod test_util;
pub mod wait_list;
mod wake_list;
mod waker_id;

pub use atomic_waker::AtomicWaker;
pub use exclusive_waker::ExclusiveWaker;
pub use wake_list::WakeList;
pub use waker_id::WakerId;
