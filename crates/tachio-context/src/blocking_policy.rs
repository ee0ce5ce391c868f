//! Whether the calling thread may block, and which worker it is.

use std::marker::PhantomData;

use crate::thread_context::with_context;

/// Whether code on a thread may block it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockingPolicy {
    /// The thread runs synchronous code.
    Allowed,
    /// The thread polls futures that no other thread can take over.
    Forbidden,
    /// The thread polls futures, and may block inside `block_in_place`, which hands them off.
    AfterHandoff,
}

/// Returns the calling thread's blocking policy.
#[inline]
pub fn blocking_policy() -> BlockingPolicy {
    with_context(|context| context.blocking_policy.get())
}

/// Returns the index of the worker whose tasks the calling thread runs, or `None` on other threads.
///
/// The thread inside a current-thread runtime's `block_on` is worker 0.
#[inline]
pub fn worker_index() -> Option<usize> {
    with_context(|context| context.worker_index.get())
}

/// Sets [`worker_index`] to `None` until the innermost [`ThreadContextGuard`] is dropped.
#[inline]
pub fn clear_worker_index() {
    with_context(|context| context.worker_index.set(None));
}

/// Restores the thread's previous blocking policy and worker index when dropped.
#[derive(Debug)]
#[must_use]
pub struct ThreadContextGuard {
    previous_policy: BlockingPolicy,
    previous_worker_index: Option<usize>,
    not_send: PhantomData<*const ()>,
}

/// Sets the thread's blocking policy and worker index until the guard is dropped.
#[inline]
pub fn set_thread_context(
    policy: BlockingPolicy,
    worker_index: Option<usize>,
) -> ThreadContextGuard {
    with_context(|context| ThreadContextGuard {
        previous_policy: context.blocking_policy.replace(policy),
        previous_worker_index: context.worker_index.replace(worker_index),
        not_send: PhantomData,
    })
}

impl Drop for ThreadContextGuard {
    #[inline]
    fn drop(&mut self) {
        with_context(|context| {
            context.blocking_policy.set(self.previous_policy);
            context.worker_index.set(self.previous_worker_index);
        });
    }
}

/// Checks that the thread may call a runtime's `block_on`.
///
/// # Panics
///
/// Unless [`blocking_policy`] is `Allowed`.
#[inline]
#[track_caller]
pub fn assert_block_on_allowed() {
    assert!(
        blocking_policy() == BlockingPolicy::Allowed,
        "Cannot start a runtime from within a runtime. This happens because a function (like \
         `block_on`) attempted to block the current thread while the thread is being used to \
         drive asynchronous tasks. If you are in an async function, use `.await` on the future \
         instead of blocking on it."
    );
}

/// Checks that the thread may call a `blocking_*` method of a channel or a lock.
///
/// # Panics
///
/// Unless [`blocking_policy`] is `Allowed`.
#[inline]
#[track_caller]
pub fn assert_blocking_allowed() {
    assert!(
        blocking_policy() == BlockingPolicy::Allowed,
        "Cannot block the current thread from within a runtime. This happens because a function \
         attempted to block the current thread while the thread is being used to drive \
         asynchronous tasks."
    );
}
