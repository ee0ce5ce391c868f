//! The fair permit counter behind `Semaphore`, `Mutex`, `RwLock`, `OnceCell` and bounded channels.
//!
//! While no task waits, acquiring or releasing permits is one atomic operation. Otherwise released
//! permits are assigned directly to the oldest waiter, which accumulates them until it has enough.
//! No later request can overtake it, and it does not compete for permits after it is woken.
#![forbid(unsafe_code)]

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::{mem, ptr};

use pin_project_lite::pin_project;
use tachio_context::locks::{self, LockEvent};
use tachio_context::wait::{self, Resource};
use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use tachio_tracing::{Operation, ResourceSpan};
use tachio_waker::wait_list::{WaitList, Waiter};

use crate::{AcquireError, TryAcquireError};

// | `state`                      | meaning                                                       |
// |------------------------------|---------------------------------------------------------------|
// | available << SHIFT           | `waiters` is empty                                            |
// | QUEUED                       | no permit is available, and `waiters` may be nonempty; only   |
// |                              | the holder of its lock enters or exits this state             |
// | available << SHIFT, + CLOSED | `waiters` is empty, and every acquisition fails               |
//
// Every write is a Release and every read an Acquire, so acquiring a permit synchronizes with all
// earlier releases. While QUEUED is set, the lock of `waiters` provides that order instead.
const CLOSED: usize = 1;
const QUEUED: usize = 2;
const SHIFT: u32 = 2;

/// The maximum number of available permits.
pub(crate) const MAX_PERMITS: usize = usize::MAX >> 3;

/// Panics if `count` exceeds [`MAX_PERMITS`].
#[inline]
#[track_caller]
pub(crate) fn assert_permit_count(count: usize) {
    assert!(
        count <= MAX_PERMITS,
        "a semaphore may not have more than MAX_PERMITS permits ({MAX_PERMITS})"
    );
}

pub(crate) struct BatchSemaphore {
    state: AtomicUsize,
    /// Each waiter's payload is the number of permits that it still needs.
    waiters: WaitList<(), usize>,
    /// What a task list says that a waiter waits for.
    resource: Resource,
    span: ResourceSpan,
}

impl BatchSemaphore {
    tachio_loom::const_fn! {
        #[inline]
        #[track_caller]
        pub(crate) fn new(count: usize, resource: Resource) -> Self {
            assert!(count <= MAX_PERMITS, "a semaphore may not have more than MAX_PERMITS permits");
            let state = AtomicUsize::new(count << SHIFT);
            Self { state, waiters: WaitList::new(()), resource, span: ResourceSpan::NONE }
        }
    }

    tachio_loom::const_fn! {
        /// Creates a semaphore that is closed and has no permits.
        pub(crate) fn new_closed(resource: Resource) -> Self {
            let state = AtomicUsize::new(CLOSED);
            Self { state, waiters: WaitList::new(()), resource, span: ResourceSpan::NONE }
        }
    }

    /// Opens the span of a new semaphore with `count` permits, which a `const fn` cannot do.
    #[inline]
    #[track_caller]
    pub(crate) fn open_span(&mut self, count: usize) {
        self.span = ResourceSpan::new(self.resource, count);
    }

    #[inline]
    pub(crate) fn available_permits(&self) -> usize {
        self.state.load(Acquire) >> SHIFT
    }

    #[inline]
    pub(crate) fn is_closed(&self) -> bool {
        self.state.load(Acquire) & CLOSED != 0
    }

    #[inline]
    fn update_state(&self, update: impl FnMut(usize) -> Option<usize>) -> Result<usize, usize> {
        self.state.try_update(AcqRel, Acquire, update)
    }

    #[inline]
    pub(crate) fn try_acquire(&self, count: usize) -> Result<(), TryAcquireError> {
        assert_permit_count(count);
        let subtract = |state| match state & CLOSED {
            0 => usize::checked_sub(state, count << SHIFT),
            _ => None,
        };
        match self.update_state(subtract) {
            Ok(_) => Ok(()),
            Err(state) if state & CLOSED != 0 => Err(TryAcquireError::Closed),
            Err(_) => Err(TryAcquireError::NoPermits),
        }
    }

    /// Acquires `count` permits and spends a unit of the budget, if both are available. This is
    /// the fast path of [`acquire`](Self::acquire); on `false` it has changed nothing. An `async fn`
    /// calls it first, so that it constructs and drops no waiter unless it has to wait.
    #[inline]
    pub(crate) fn try_acquire_with_budget(&self, count: usize) -> bool {
        tachio_coop::try_with_budget(|| self.try_acquire(count).is_ok())
    }

    /// Waits for `count` permits in FIFO order. The caller must release them, as a [`PermitGuard`]
    /// does.
    #[inline]
    pub(crate) fn acquire(&self, count: usize) -> AcquireFuture<'_> {
        AcquireFuture {
            waiter: Waiter::borrowed(self, |semaphore| &semaphore.waiters, count),
            requested_permits: count,
            is_started: false,
            operation: self.span.start_operation(),
        }
    }

    /// Removes up to `count` available permits, and returns the number removed.
    pub(crate) fn forget_permits(&self, count: usize) -> usize {
        let removed = |state: usize| count.min(state >> SHIFT);
        let subtract = |state| (state & QUEUED == 0).then(|| state - (removed(state) << SHIFT));
        self.update_state(subtract).map_or(0, removed)
    }

    #[inline]
    #[track_caller]
    pub(crate) fn release(&self, count: usize) {
        let add = |state: usize| {
            let is_in_range = count <= MAX_PERMITS - (state >> SHIFT);
            (state & QUEUED == 0 && is_in_range).then(|| state + (count << SHIFT))
        };
        if self.update_state(add).is_err() {
            self.release_to_waiters(count);
        }
    }

    #[inline(never)]
    #[track_caller]
    fn release_to_waiters(&self, mut count: usize) {
        assert!(
            count <= MAX_PERMITS,
            "cannot add more than MAX_PERMITS permits ({MAX_PERMITS})"
        );
        let mut waiters = self.waiters.lock();
        // Relaxed: QUEUED changes only under the lock.
        if self.state.load(Relaxed) & QUEUED == 0 {
            drop(waiters);
            assert!(
                self.available_permits() + count <= MAX_PERMITS,
                "number of added permits ({count}) would overflow MAX_PERMITS ({MAX_PERMITS})"
            );
            return self.release(count);
        }
        waiters.wake_while(|(), remaining_permits| {
            let assigned = count.min(*remaining_permits);
            count -= assigned;
            *remaining_permits -= assigned;
            if *remaining_permits == 0 {
                self.report(|| LockEvent::Granted(get_waiter_address(remaining_permits)));
            }
            *remaining_permits == 0
        });
        // A nonzero `count` means that `waiters` is empty. Otherwise QUEUED stays set, which saves
        // the next waiter a compare-and-swap.
        if count != 0 {
            self.state.store(count << SHIFT, Release);
        }
    }

    #[inline]
    pub(crate) fn close(&self) {
        let close_if_idle = |state| (state & QUEUED == 0).then_some(state | CLOSED);
        if self.update_state(close_if_idle).is_err() {
            self.close_with_waiters();
        }
    }

    #[inline(never)]
    fn close_with_waiters(&self) {
        let mut waiters = self.waiters.lock();
        let _ = self.update_state(|state| Some(state & !QUEUED | CLOSED));
        waiters.wake_all();
    }

    /// Assigns available permits to a new waiter, and sets QUEUED if there are too few. Returns
    /// whether the waiter must be queued. The caller holds the lock of `waiters`.
    #[inline]
    fn assign_available_permits(&self, remaining_permits: &mut usize) -> bool {
        let result = self.update_state(|state| {
            let surplus = state.checked_sub(*remaining_permits << SHIFT);
            (state & (CLOSED | QUEUED) == 0).then_some(surplus.unwrap_or(QUEUED))
        });
        match result {
            Ok(state) => *remaining_permits = remaining_permits.saturating_sub(state >> SHIFT),
            Err(state) if state & CLOSED != 0 => return false,
            Err(_) => {}
        }
        if *remaining_permits != 0 {
            self.report(|| LockEvent::Queued(get_waiter_address(remaining_permits)));
        }
        *remaining_permits != 0
    }

    /// Passes an event to the lock tracker, if that is on and this is not a channel's semaphore.
    #[inline]
    fn report(&self, create_event: impl FnOnce() -> LockEvent) {
        if let Some(observer) = locks::get_observer() {
            std::hint::cold_path();
            if self.resource != Resource::MpscCapacity {
                observer(ptr::from_ref(self).addr(), self.resource, create_event());
            }
        }
    }
}

/// Identifies a waiter by the address of its payload, which is pinned.
fn get_waiter_address(remaining_permits: &usize) -> usize {
    ptr::from_ref(remaining_permits).addr()
}

pin_project! {
    /// The future of [`BatchSemaphore::acquire`]. Dropping it releases the permits assigned to it.
    pub(crate) struct AcquireFuture<'a> {
        #[pin]
        waiter: Waiter<'a, (), usize, &'a BatchSemaphore>,
        requested_permits: usize,
        // Whether it is queued or holds permits that it has not yet returned to its caller.
        is_started: bool,
        operation: Operation,
    }

    impl PinnedDrop for AcquireFuture<'_> {
        fn drop(this: Pin<&mut Self>) {
            if this.is_started {
                this.cancel();
            }
        }
    }
}

impl AcquireFuture<'_> {
    #[cold]
    fn cancel(self: Pin<&mut Self>) {
        let mut this = self.project();
        this.waiter.as_mut().dequeue();
        let semaphore = *this.waiter.owner();
        semaphore
            .report(|| LockEvent::Dequeued(get_waiter_address(this.waiter.as_mut().payload())));
        let assigned = *this.requested_permits - *this.waiter.as_mut().payload();
        if assigned != 0 {
            semaphore.release(assigned);
        }
    }
}

impl Future for AcquireFuture<'_> {
    type Output = Result<(), AcquireError>;

    #[inline(never)]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let mut this = self.project();
        let scope = this.operation.enter();
        let semaphore = *this.waiter.owner();
        // The waiter is queued before the budget is checked, so that a forced yield does not let
        // a later request overtake it.
        let poll = if mem::replace(this.is_started, true) {
            this.waiter.as_mut().poll_unqueued(cx.waker())
        } else {
            assert_permit_count(*this.requested_permits);
            let try_assign = |_: &_, (): &mut _, remaining_permits: &mut _| {
                (!semaphore.assign_available_permits(remaining_permits)).then_some(())
            };
            this.waiter
                .as_mut()
                .queue_unless(Some(cx.waker()), try_assign)
        };
        ready!(wait::record_if_pending(semaphore.resource, poll));
        // A failure spends the budget too, so that a retry loop on a closed semaphore yields.
        ready!(tachio_coop::poll_proceed(cx)).made_progress();
        if semaphore.is_closed() {
            return scope.finish(Poll::Ready(Err(AcquireError(()))));
        }
        *this.is_started = false;
        semaphore.report(|| LockEvent::Dequeued(get_waiter_address(this.waiter.payload())));
        scope.finish(Poll::Ready(Ok(())))
    }
}

/// A value that contains or points to a [`BatchSemaphore`], and always the same one.
pub(crate) trait AsSemaphore {
    /// Whether this is an `Arc`, so that a guard which holds it can move to any task.
    const IS_OWNED: bool = false;

    fn as_semaphore(&self) -> &BatchSemaphore;
}

impl AsSemaphore for BatchSemaphore {
    #[inline]
    fn as_semaphore(&self) -> &BatchSemaphore {
        self
    }
}

impl<O: AsSemaphore + ?Sized> AsSemaphore for &O {
    #[inline]
    fn as_semaphore(&self) -> &BatchSemaphore {
        O::as_semaphore(self)
    }
}

impl<O: AsSemaphore + ?Sized> AsSemaphore for Arc<O> {
    const IS_OWNED: bool = true;

    #[inline]
    fn as_semaphore(&self) -> &BatchSemaphore {
        O::as_semaphore(self)
    }
}

/// Holds `count` permits of the semaphore of `owner`, and releases them when it is dropped.
pub(crate) struct PermitGuard<O: AsSemaphore> {
    pub(crate) owner: O,
    pub(crate) count: usize,
}

impl<O: AsSemaphore> PermitGuard<O> {
    #[inline]
    pub(crate) fn try_acquire(owner: O, count: usize) -> Result<Self, TryAcquireError> {
        owner.as_semaphore().try_acquire(count)?;
        Ok(Self::new(owner, count))
    }

    /// Takes ownership of `count` permits that the caller has just acquired from `owner`.
    #[inline]
    pub(crate) fn new(owner: O, count: usize) -> Self {
        if count != 0 {
            owner.as_semaphore().span.record_acquire(count);
            owner.as_semaphore().report(|| LockEvent::Acquired {
                count,
                is_owned: O::IS_OWNED,
            });
        }
        Self { owner, count }
    }

    /// Stops owning `count` of the permits, without releasing them.
    #[inline]
    pub(crate) fn forget_permits(&mut self, count: usize) {
        self.owner
            .as_semaphore()
            .report(|| LockEvent::Released(count));
        self.owner.as_semaphore().span.record_release(count);
        self.count -= count;
    }

    /// Releases `count` of the permits.
    #[inline]
    pub(crate) fn release_permits(&mut self, count: usize) {
        self.forget_permits(count);
        self.owner.as_semaphore().release(count);
    }
}

impl<O: AsSemaphore> Drop for PermitGuard<O> {
    #[inline]
    fn drop(&mut self) {
        if self.count != 0 {
            self.release_permits(self.count);
        }
    }
}
