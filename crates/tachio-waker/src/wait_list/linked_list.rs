//! The doubly linked list of nodes that live inside pinned waiters.
//!
//! 1. A node's `queued` flag is set exactly while the node is in a list.
//! 2. While it is set, the node's `slot` is owned by the holder of `&mut` to that list. While it
//!    is clear, `slot` is owned by the waiter.
//! 3. A queued node is neither freed nor moved. No node points to the list, so the list may move.

use std::marker::PhantomPinned;
use std::ptr::NonNull;
use std::task::Waker;

use tachio_loom::UnsafeCell;
use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::WakeList;

type Link<P> = Option<NonNull<Node<P>>>;

pub(super) struct Node<P> {
    /// A full word, because padding makes the compiler copy a new waiter with narrow stores, which
    /// defeat store forwarding.
    queued: AtomicUsize,
    pub(super) slot: UnsafeCell<Slot<P>>,
    _pinned: PhantomPinned,
}

pub(super) struct Slot<P> {
    /// The adjacent node in the direction of each [`End`].
    neighbors: [Link<P>; 2],
    pub(super) waker: Option<Waker>,
    pub(super) payload: P,
}

impl<P> Node<P> {
    #[inline]
    pub(super) fn new(payload: P) -> Self {
        Self {
            queued: AtomicUsize::new(0),
            slot: UnsafeCell::new(Slot {
                // `[None; 2]` would be filled in on the stack and copied, which also defeats store
                // forwarding.
                neighbors: [None, None],
                waker: None,
                payload,
            }),
            _pinned: PhantomPinned,
        }
    }

    #[inline]
    pub(super) fn is_queued(&self) -> bool {
        // Acquire: pairs with `unlink`, which returns `slot` to the waiter.
        self.queued.load(Acquire) != 0
    }
}

#[derive(Clone, Copy)]
pub(super) enum End {
    Front,
    Back,
}

/// The action that [`LinkedList::scan`] takes on the current node.
pub(super) enum Step {
    Remove,
    RemoveAndStop,
    Skip,
    Stop,
}

pub(super) struct LinkedList<P> {
    /// The node at each [`End`].
    ends: [Link<P>; 2],
    len: usize,
}

// SAFETY: a list represents exclusive access to its nodes' wakers and payloads (rule 2).
unsafe impl<P: Send> Send for LinkedList<P> {}

impl<P> LinkedList<P> {
    pub(super) const fn new() -> Self {
        Self {
            ends: [None; 2],
            len: 0,
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// # Safety
    ///
    /// `node` must be in this list.
    #[inline]
    unsafe fn with_slot<R>(
        &mut self,
        node: NonNull<Node<P>>,
        callback: impl FnOnce(&mut Slot<P>) -> R,
    ) -> R {
        // SAFETY: the node is alive (rule 3), and `&mut self` owns its `slot` (rule 2).
        unsafe { node.as_ref().slot.with_mut(|slot| callback(&mut *slot)) }
    }

    /// Makes `front` and `back` adjacent. `None` denotes that end of the list.
    ///
    /// # Safety
    ///
    /// Both must be in this list.
    #[inline]
    unsafe fn connect(&mut self, front: Link<P>, back: Link<P>) {
        for (node, side, other) in [(front, End::Back, back), (back, End::Front, front)] {
            match node {
                // SAFETY: the caller guarantees that `node` is in this list.
                Some(node) => unsafe {
                    self.with_slot(node, |slot| slot.neighbors[side as usize] = other);
                },
                None => self.ends[1 - side as usize] = other,
            }
        }
    }

    /// # Safety
    ///
    /// `node` must not be in a list, and must satisfy rule 3 until it is unlinked.
    #[inline]
    pub(super) unsafe fn push_back(&mut self, node: &Node<P>) {
        node.queued.store(1, Relaxed);
        self.len += 1;
        let node = Some(NonNull::from(node));
        // SAFETY: the old last node is in this list, and the new one is from now on.
        unsafe {
            self.connect(self.ends[End::Back as usize], node);
            self.connect(node, None);
        }
    }

    /// Removes `node` and returns its waker. The waiter may free `node` as soon as `queued` is
    /// clear.
    ///
    /// # Safety
    ///
    /// `node` must be in this list.
    #[inline]
    pub(super) unsafe fn unlink(&mut self, node: NonNull<Node<P>>) -> Option<Waker> {
        self.len -= 1;
        // SAFETY: `node` and its neighbors are in this list until the store to `queued`.
        unsafe {
            let ([front, back], waker) =
                self.with_slot(node, |slot| (slot.neighbors, slot.waker.take()));
            self.connect(front, back);
            // Release: pairs with `is_queued`, and publishes `slot` and the event behind the wake.
            (*node.as_ptr()).queued.store(0, Release);
            waker
        }
    }

    /// Traverses the list from the end `from`, and pushes the waker of each removed node to
    /// `wakers`.
    #[inline]
    pub(super) fn scan(
        &mut self,
        from: End,
        wakers: &mut WakeList,
        mut visit: impl FnMut(&mut P) -> Step,
    ) {
        let mut next = self.ends[from as usize];
        while let Some(node) = next {
            // SAFETY: the node was reached through this list, which `visit` cannot change.
            let step = unsafe {
                self.with_slot(node, |slot| {
                    next = slot.neighbors[1 - from as usize];
                    visit(&mut slot.payload)
                })
            };
            if matches!(step, Step::Remove | Step::RemoveAndStop)
                // SAFETY: as above.
                && let Some(waker) = unsafe { self.unlink(node) }
            {
                wakers.push(waker);
            }
            if matches!(step, Step::Stop | Step::RemoveAndStop) {
                return;
            }
        }
    }
}
