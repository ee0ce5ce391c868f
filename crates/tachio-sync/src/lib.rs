//! Tachio's channels and locks. They depend only on wakers, so they work on any executor.
//!
//! Most programs use this crate as `tachio::sync`, whose documentation compares the types.

pub mod broadcast;
pub mod mpsc;
pub mod oneshot;
pub mod watch;

mod barrier;
mod batch_semaphore;
mod error;
mod guard;
mod macros;
mod mutex;
mod notify;
mod once;
mod rwlock;
mod semaphore;
mod sender_ref;
mod wait_until;

pub use barrier::{Barrier, BarrierWaitResult};
pub use error::{AcquireError, SetError, SetOnceError, TryAcquireError, TryLockError};
pub use mutex::{MappedMutexGuard, Mutex, MutexGuard, OwnedMappedMutexGuard, OwnedMutexGuard};
pub use notify::Notify;
pub use once::{OnceCell, SetOnce};
pub use rwlock::{
    OwnedRwLockMappedWriteGuard, OwnedRwLockReadGuard, OwnedRwLockWriteGuard, RwLock,
    RwLockMappedWriteGuard, RwLockReadGuard, RwLockWriteGuard,
};
pub use semaphore::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};

pub mod futures {
    //! Named future types, which can be stored in a struct field without boxing.

    pub use crate::notify::{Notified, OwnedNotified};
}

/// Runs `future` on the calling thread, for the `blocking_*` methods.
#[track_caller]
fn block_on<F: Future>(future: F) -> F::Output {
    tachio_context::assert_blocking_allowed();
    tachio_park::block_on(std::pin::pin!(future))
}
