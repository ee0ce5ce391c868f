//! A future's entry in a wait list. The numbered rules are those of [`super::linked_list`].

use std::fmt;
use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::pin::Pin;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::task::{Poll, Waker};

use super::linked_list::{LinkedList, Node, Slot};
use super::{Guard, WaitList};
use crate::WakerId;

/// An entry for one [`WaitList`], which it either borrows or keeps alive through an owner `O`.
///
/// It can be queued any number of times, and is dequeued when it is dropped. If a wake transfers a
/// resource through the payload, call [`cancel`](Self::cancel) and check the payload before the
/// drop.
pub struct Waiter<'a, S = (), P = (), O = ()> {
    /// Valid for as long as `borrow` and `owner` are.
    list: NonNull<WaitList<S, P>>,
    node: Node<P>,
    /// The id of the waker in `node`, so that a repeated poll with that waker needs no lock.
    registered: WakerId,
    borrow: PhantomData<&'a ()>,
    owner: O,
}

// SAFETY: a waiter is a `&WaitList<S, P>`, a `P`, a waker and an `O`.
unsafe impl<S: Send, P: Send, O: Send> Send for Waiter<'_, S, P, O> {}
// SAFETY: a shared waiter gives access only to the list, the owner and an atomic flag.
unsafe impl<S: Send, P: Send, O: Sync> Sync for Waiter<'_, S, P, O> {}
impl<S, P, O: UnwindSafe> UnwindSafe for Waiter<'_, S, P, O> {}
impl<S, P, O: RefUnwindSafe> RefUnwindSafe for Waiter<'_, S, P, O> {}

impl<'a, S, P> Waiter<'a, S, P> {
    /// Creates a waiter for `list` that is not yet queued.
    #[inline]
    pub fn new(list: &'a WaitList<S, P>, payload: P) -> Self {
        Self::from_parts(NonNull::from(list), (), payload)
    }
}

impl<'a, S, P, T> Waiter<'a, S, P, &'a T> {
    /// Like [`owned`](Waiter::owned), for a borrowed owner.
    #[inline]
    pub fn borrowed(owner: &'a T, get_list: fn(&T) -> &WaitList<S, P>, payload: P) -> Self {
        Self::from_parts(NonNull::from(get_list(owner)), owner, payload)
    }
}

impl<'a, S, P, T: 'a> Waiter<'a, S, P, Arc<T>> {
    /// Like [`new`](Waiter::new), for a list that `get_list` selects from `owner`.
    #[inline]
    pub fn owned(owner: Arc<T>, get_list: fn(&T) -> &WaitList<S, P>, payload: P) -> Self {
        // The `T` is neither moved nor borrowed mutably while the waiter holds the `Arc`.
        Self::from_parts(NonNull::from(get_list(&owner)), owner, payload)
    }
}

impl<S, P, O> Waiter<'_, S, P, O> {
    #[inline]
    fn from_parts(list: NonNull<WaitList<S, P>>, owner: O, payload: P) -> Self {
        Self {
            list,
            node: Node::new(payload),
            registered: WakerId::NONE,
            borrow: PhantomData,
            owner,
        }
    }

    /// Returns the owner that keeps the list alive.
    #[inline]
    pub fn owner(&self) -> &O {
        &self.owner
    }

    /// Returns whether the waiter is queued. After `false`, every write that preceded its removal
    /// from the queue is visible.
    #[inline]
    pub fn is_queued(&self) -> bool {
        self.node.is_queued()
    }

    /// Returns a mutable reference to the payload.
    ///
    /// # Panics
    ///
    /// If the waiter is queued.
    #[inline]
    pub fn payload(self: Pin<&mut Self>) -> &mut P {
        assert!(!self.is_queued(), "`payload` was called on a queued waiter");
        // SAFETY: the waiter owns `slot` (rule 2), and cannot be queued while `self` is borrowed.
        self.node
            .slot
            .with_mut(|slot| unsafe { &mut (*slot).payload })
    }

    /// Returns `Ready` if the waiter is not queued. Otherwise it keeps its queue position, and
    /// `waker` replaces its waker. Only a change of waker takes the lock.
    #[inline]
    pub fn poll_unqueued(self: Pin<&mut Self>, waker: &Waker) -> Poll<()> {
        if !self.is_queued() {
            Poll::Ready(())
        } else if self.registered == WakerId::of(waker) {
            Poll::Pending
        } else {
            self.change_waker(waker.clone())
        }
    }

    #[cold]
    fn change_waker(self: Pin<&mut Self>, waker: Waker) -> Poll<()> {
        // SAFETY: the node is not moved.
        let this = unsafe { self.get_unchecked_mut() };
        this.registered = WakerId::of(&waker);
        let Some(mut guard) = this.lock_if_queued() else {
            return Poll::Ready(());
        };
        // SAFETY: the node is queued and `guard` locks its list (rule 2).
        let replace = |slot: *mut Slot<P>| unsafe { (*slot).waker.replace(waker) };
        guard.discarded = this.node.slot.with_mut(replace);
        Poll::Pending
    }

    /// Calls `check` under the lock, and queues the waiter if it returns `None`. While the waiter
    /// is queued, `check` is not called again.
    #[inline]
    pub fn poll_until<R>(
        mut self: Pin<&mut Self>,
        waker: &Waker,
        check: impl FnOnce(&mut S) -> Option<R>,
    ) -> Poll<R> {
        std::task::ready!(self.as_mut().poll_unqueued(waker));
        self.queue_unless(Some(waker), |_, state, _| check(state))
    }

    /// Calls `check` under the lock, with the owner, the state and the payload. If it returns
    /// `None`, the waiter is queued behind all others.
    ///
    /// # Panics
    ///
    /// If the waiter is already queued.
    #[inline]
    pub fn queue_unless<R>(
        self: Pin<&mut Self>,
        waker: Option<&Waker>,
        check: impl FnOnce(&O, &mut S, &mut P) -> Option<R>,
    ) -> Poll<R> {
        assert!(!self.is_queued(), "the waiter is already queued");
        // Declared before the guard, so that it is also dropped outside the lock.
        let waker = waker.cloned();
        // SAFETY: the node is not moved.
        let this = unsafe { self.get_unchecked_mut() };
        // SAFETY: `self` keeps the list alive.
        let mut locked = unsafe { this.list.as_ref() }.0.lock();
        let result = this.node.slot.with_mut(|slot| {
            // SAFETY: the node is not queued, so the waiter owns `slot` (rule 2).
            let payload = unsafe { &mut (*slot).payload };
            check(&this.owner, &mut locked.state, payload)
        });
        if let Some(result) = result {
            return Poll::Ready(result);
        }
        // SAFETY: the waiter is pinned and not queued, and `locked.queue` belongs to its list.
        unsafe { this.link(&mut locked.queue, waker) };
        Poll::Pending
    }

    /// # Safety
    ///
    /// The waiter must be pinned and not queued, and `queue` must be that of its list.
    #[inline]
    unsafe fn link(&mut self, queue: &mut LinkedList<P>, waker: Option<Waker>) {
        self.registered = waker.as_ref().map_or(WakerId::NONE, WakerId::of);
        // SAFETY: the node is not queued, so the waiter owns `slot` (rule 2), and has no waker to
        // drop. The waiter is pinned, so its memory is not reused before `drop` has unlinked it
        // (rule 3).
        unsafe {
            let slot = &self.node.slot;
            slot.with_mut(|slot| (&raw mut (*slot).waker).write(waker));
            queue.push_back(&self.node);
        }
    }

    /// Dequeues the waiter without waking it. If it was still queued, returns the guard and the
    /// payload, so that the caller can update the state in the same critical section.
    #[inline]
    pub fn cancel(self: Pin<&mut Self>) -> Option<(Guard<'_, S, P>, &mut P)> {
        let this = self.into_ref().get_ref();
        let mut guard = this.lock_if_queued()?;
        // SAFETY: the node is queued, and `push_back` accepts it for this list only.
        guard.discarded = unsafe { guard.locked.queue.unlink(NonNull::from(&this.node)) };
        // SAFETY: the waiter owns `slot` again (rule 2), and `self` was borrowed exclusively.
        let payload = |slot: *mut Slot<P>| unsafe { &mut (*slot).payload };
        Some((guard, this.node.slot.with_mut(payload)))
    }

    /// Like [`cancel`](Self::cancel), for a caller that has nothing to do under the lock.
    #[inline(never)]
    pub fn dequeue(self: Pin<&mut Self>) {
        if !self.is_queued() {
            return;
        }
        // Declared before `locked`, so that it is dropped outside the lock.
        let _waker;
        // SAFETY: `self` keeps the list alive.
        let mut locked = unsafe { self.list.as_ref() }.0.lock();
        if self.is_queued() {
            // SAFETY: the node is queued, and `push_back` accepts it for this list only.
            _waker = unsafe { locked.queue.unlink(NonNull::from(&self.node)) };
        }
    }

    #[inline]
    fn lock_if_queued(&self) -> Option<Guard<'_, S, P>> {
        if !self.is_queued() {
            return None;
        }
        // SAFETY: `self` keeps the list alive.
        let guard = unsafe { self.list.as_ref() }.lock();
        self.is_queued().then_some(guard)
    }
}

impl<S, P> Guard<'_, S, P> {
    /// Queues `waiter` behind all others. Clone the waker before you take the lock. A waiter with
    /// no waker keeps its queue position until [`Waiter::poll_unqueued`] gives it one.
    ///
    /// # Panics
    ///
    /// If the waiter is already queued, or was created for another list.
    #[inline]
    pub fn push_back<O>(&mut self, waiter: Pin<&mut Waiter<'_, S, P, O>>, waker: Option<Waker>) {
        assert!(
            ptr::eq(self.list, waiter.list.as_ptr()) && !waiter.is_queued(),
            "the waiter is already queued or belongs to another list"
        );
        // SAFETY: the node is not moved, and the assertion checks the other conditions.
        unsafe {
            let waiter = waiter.get_unchecked_mut();
            waiter.link(&mut self.locked.queue, waker);
        }
    }
}

impl<S, P, O> Drop for Waiter<'_, S, P, O> {
    #[inline]
    fn drop(&mut self) {
        if self.is_queued() {
            // SAFETY: the waiter is never moved again.
            unsafe { Pin::new_unchecked(self) }.dequeue();
        }
    }
}

impl<S, P, O> fmt::Debug for Waiter<'_, S, P, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Waiter")
            .field("queued", &self.is_queued())
            .finish_non_exhaustive()
    }
}
