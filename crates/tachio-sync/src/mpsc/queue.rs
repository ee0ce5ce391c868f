//! A lock-free FIFO queue for many senders and one receiver, as a linked list of [`Block`]s.
//!
//! `tail` packs the last block's address and the index of its first unclaimed slot into one word.
//! A sender claims a slot with one compare-and-swap, which also gives it the block, and then
//! writes the slot. If the block is full, the same compare-and-swap appends a new block and claims
//! its first slot. No sender ever waits for another thread.
//!
//! 1. A sender dereferences a block only while it holds a claim: an unwritten slot of that block,
//!    or the right to set that block's `next`. A stale value of `tail` is never dereferenced.
//! 2. The receiver frees a block only after it has read every slot and `next`, so no claim remains.
//! 3. A queue has one [`Cursor`]. Its block and all later blocks are allocated.

use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::{mem, ptr};

use tachio_loom::atomic::AtomicPtr;
use tachio_loom::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::block::{BLOCK_ALIGN, Block, Header};

/// In `tail`: every claim fails.
const CLOSED: usize = BLOCK_ALIGN / 2;
/// In a packed position: the slot index, from 0 to `Block::LEN`.
const INDEX_MASK: usize = CLOSED - 1;

pub(super) struct Queue<T> {
    /// The packed position of the next slot to claim, and [`CLOSED`]. Every write is an AcqRel
    /// read-modify-write, which publishes each appended block's header to later claims.
    tail: AtomicPtr<Header>,
    /// The `next` link of the null block that precedes the first block.
    first: AtomicPtr<Header>,
    /// An empty block for the next append, or null. Only the receiver stores a block here.
    spare: AtomicPtr<Header>,
    /// The packed position of the [`Cursor`], saved by
    /// [`discard_messages`](Self::discard_messages).
    saved_head: AtomicPtr<Header>,
    messages: PhantomData<(T, *mut T)>,
}

// SAFETY: the queue moves each message from one thread to another, and never shares one.
unsafe impl<T: Send> Send for Queue<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Send> Sync for Queue<T> {}
impl<T> UnwindSafe for Queue<T> {}
impl<T> RefUnwindSafe for Queue<T> {}

/// A block and a slot index. An index of `Block::LEN` denotes the end of the block.
struct Position<T> {
    block: Block<T>,
    index: usize,
}

impl<T> Position<T> {
    /// The packed position of an unused queue: the end of the null block.
    const INITIAL: *mut Header = ptr::without_provenance_mut(Block::<T>::LEN);

    #[inline]
    fn unpack(packed: *mut Header) -> Self {
        Self {
            block: Block::from_raw(packed.map_addr(|address| address & !(BLOCK_ALIGN - 1))),
            index: packed.addr() & INDEX_MASK,
        }
    }
}

/// The exclusive right to write one slot. The receiver cannot pass the slot until it is written.
#[must_use]
pub(super) struct SlotClaim<'a, T>(Position<T>, PhantomData<&'a Queue<T>>);

impl<T> SlotClaim<'_, T> {
    /// Publishes the result of `get_message`, which must not panic.
    #[inline]
    pub(super) fn write(self, get_message: impl FnOnce() -> T) {
        // SAFETY: this is the only claim on the slot, and it is consumed.
        unsafe { self.0.block.write(self.0.index, get_message) }
    }
}

/// The receiver's position in a queue.
pub(super) struct Cursor<T> {
    head: Position<T>,
    /// The `ordinal` of `head.block`.
    ordinal: usize,
}

// SAFETY: a cursor is the right to move messages out of its queue.
unsafe impl<T: Send> Send for Cursor<T> {}
// SAFETY: a shared cursor gives access to the number of messages, and never to a message.
unsafe impl<T: Send> Sync for Cursor<T> {}
impl<T> UnwindSafe for Cursor<T> {}
impl<T> RefUnwindSafe for Cursor<T> {}

impl<T> Queue<T> {
    /// Creates an empty queue, which has no block yet, and its cursor.
    #[inline]
    pub(super) fn new() -> (Self, Cursor<T>) {
        let queue = Self {
            tail: AtomicPtr::new(Position::<T>::INITIAL),
            first: AtomicPtr::new(ptr::null_mut()),
            spare: AtomicPtr::new(ptr::null_mut()),
            saved_head: AtomicPtr::new(Position::<T>::INITIAL),
            messages: PhantomData,
        };
        let head = Position::unpack(Position::<T>::INITIAL);
        (queue, Cursor { head, ordinal: 0 })
    }

    /// Claims the next slot, or returns `None` if the queue is closed.
    #[inline]
    pub(super) fn claim_slot(&self) -> Option<SlotClaim<'_, T>> {
        // CLOSED is above every index, so one comparison checks both conditions.
        let increment = |tail: *mut Header| {
            (tail.addr() % BLOCK_ALIGN < Block::<T>::LEN).then(|| tail.wrapping_byte_add(1))
        };
        loop {
            let position = match self.tail.try_update(AcqRel, Acquire, increment) {
                Ok(tail) => Position::unpack(tail),
                Err(tail) if tail.addr() & CLOSED != 0 => return None,
                Err(tail) => match self.append_block(tail) {
                    Some(block) => Position { block, index: 0 },
                    None => continue,
                },
            };
            return Some(SlotClaim(position, PhantomData));
        }
    }

    /// Appends a block and claims its first slot, unless `self.tail` no longer equals `tail`.
    #[cold]
    fn append_block(&self, tail: *mut Header) -> Option<Block<T>> {
        // Acquire: pairs with `recycle_block`, which publishes the reset header.
        let spare = self.spare.swap(ptr::null_mut(), Acquire);
        let block = match spare.is_null() {
            true => Block::<T>::allocate(),
            false => Block::from_raw(spare),
        };
        let previous = Position::<T>::unpack(tail).block.0.addr();
        // SAFETY: `block` is not shared until the compare-and-swap succeeds.
        unsafe { (*block.0).previous = previous };
        let new_tail = block.0.wrapping_byte_add(1);
        // The next block's `previous` is a plain address, from which `claimed_count` reaches this
        // one.
        block.0.expose_provenance();
        // The address in `tail` may have been freed and reused since it was loaded. It is then the
        // last block again, and the value that the compare-and-swap returns has its provenance.
        let Ok(tail) = self.tail.compare_exchange(tail, new_tail, AcqRel, Relaxed) else {
            // SAFETY: `block` was never shared.
            unsafe { block.deallocate() };
            return None;
        };
        // SAFETY: the compare-and-swap claimed `next` of the previous block (rule 1).
        let link = unsafe { self.next_link(Position::unpack(tail).block) };
        // Release: pairs with `advance_block`, and publishes the header.
        link.store(block.0, Release);
        Some(block)
    }

    /// # Safety
    ///
    /// `block` must be null or remain allocated until the last use of the reference.
    #[inline]
    unsafe fn next_link(&self, block: Block<T>) -> &AtomicPtr<Header> {
        match block.0.is_null() {
            true => &self.first,
            // SAFETY: the caller guarantees that the header is valid.
            false => unsafe { &(*block.0).next },
        }
    }

    /// Makes every later [`claim_slot`](Self::claim_slot) fail. Existing claims stay valid.
    pub(super) fn close(&self) {
        let set_closed = |tail: *mut Header| Some(tail.map_addr(|address| address | CLOSED));
        let _ = self.tail.try_update(AcqRel, Acquire, set_closed);
    }

    #[inline]
    pub(super) fn is_closed(&self) -> bool {
        // Acquire: pairs with `close`, for the receiver's earlier writes.
        self.tail.load(Acquire).addr() & CLOSED != 0
    }

    /// Returns whether the slot at `cursor` holds a message.
    ///
    /// # Safety
    ///
    /// `cursor` must belong to this queue.
    #[inline]
    pub(super) unsafe fn is_ready(&self, cursor: &mut Cursor<T>) -> bool {
        // SAFETY: the cursor's block is allocated (rule 3), unless it is the null block, whose
        // index is `LEN`.
        unsafe {
            (cursor.head.index < Block::<T>::LEN || self.advance_block(cursor))
                && cursor.head.block.is_ready(cursor.head.index)
        }
    }

    /// Moves `cursor` from the end of its block to the next block, if that is linked.
    ///
    /// # Safety
    ///
    /// `cursor` must belong to this queue, and must be at the end of its block.
    #[cold]
    unsafe fn advance_block(&self, cursor: &mut Cursor<T>) -> bool {
        // SAFETY: the cursor's block is null or allocated (rule 3).
        // Acquire: pairs with `append_block`.
        let next = unsafe { self.next_link(cursor.head.block) }.load(Acquire);
        if next.is_null() {
            return false;
        }
        let consumed = mem::replace(&mut cursor.head, Position::unpack(next)).block;
        cursor.ordinal = cursor.ordinal.wrapping_add(1);
        if !consumed.0.is_null() {
            // SAFETY: every slot and `next` have been read (rule 2).
            unsafe { self.recycle_block(consumed) };
        }
        true
    }

    /// # Safety
    ///
    /// The caller must be the receiver, and must own `block`.
    unsafe fn recycle_block(&self, block: Block<T>) {
        // SAFETY: the caller owns `block`. Senders only store null in `spare`, so the swap below
        // overwrites no block.
        unsafe {
            if self.spare.load(Relaxed).is_null() {
                block.reset();
                // Release: pairs with `append_block`.
                self.spare.swap(block.0, Release);
            } else {
                block.deallocate();
            }
        }
    }

    /// Returns the number of slots from `cursor` on that have been claimed.
    ///
    /// # Safety
    ///
    /// `cursor` must belong to this queue.
    #[inline]
    pub(super) unsafe fn claimed_count(&self, cursor: &Cursor<T>) -> usize {
        // Acquire: pairs with `append_block`, for the headers.
        let tail = Position::<T>::unpack(self.tail.load(Acquire));
        let mut block_count = 0;
        let mut header = tail.block.0;
        // Walks back to the cursor's block or to one that an earlier call counted. Storing the
        // result in the last block makes the amortized cost constant.
        while header != cursor.head.block.0 {
            // SAFETY: `header` is after the cursor's block, so it is allocated (rule 3). Its
            // `previous` does not change once the block is shared.
            let (ordinal, previous) =
                unsafe { ((*header).ordinal.load(Relaxed), (*header).previous) };
            if ordinal != 0 {
                block_count += ordinal.wrapping_sub(cursor.ordinal);
                break;
            }
            header = ptr::with_exposed_provenance_mut(previous);
            block_count += 1;
        }
        if header != tail.block.0 {
            let ordinal = cursor.ordinal.wrapping_add(block_count);
            // SAFETY: the last block is after the cursor's block, so it is allocated (rule 3).
            unsafe { (*tail.block.0).ordinal.store(ordinal, Relaxed) };
        }
        block_count * Block::<T>::LEN + tail.index - cursor.head.index
    }

    /// Drops the ready messages in order, and calls `before_drop` before each. It continues if a
    /// destructor panics. Messages behind an unwritten slot are dropped with the queue.
    ///
    /// # Safety
    ///
    /// `cursor` must belong to this queue, and must not be used afterwards.
    pub(super) unsafe fn discard_messages(
        &self,
        cursor: &mut Cursor<T>,
        mut before_drop: impl FnMut(),
    ) {
        struct Discard<'a, T>(&'a Queue<T>, &'a mut Cursor<T>, &'a mut dyn FnMut());

        impl<T> Discard<'_, T> {
            fn run(&mut self) {
                let Self(queue, cursor, before_drop) = self;
                // SAFETY: the caller of `discard_messages` guarantees that `cursor` is the queue's.
                while unsafe { queue.is_ready(cursor) } {
                    // SAFETY: `is_ready` returned `true`.
                    let _message = unsafe { cursor.read() };
                    before_drop();
                }
                let packed = cursor.head.block.0.wrapping_byte_add(cursor.head.index);
                queue.saved_head.store(packed, Relaxed);
            }
        }

        impl<T> Drop for Discard<'_, T> {
            fn drop(&mut self) {
                self.run();
            }
        }

        let mut discard = Discard(self, cursor, &mut before_drop);
        discard.run();
        mem::forget(discard);
    }
}

impl<T> Cursor<T> {
    /// Moves the next message out of the queue.
    ///
    /// # Safety
    ///
    /// [`Queue::is_ready`] must have returned `true` since the last call, and the queue must be
    /// alive.
    #[inline]
    pub(super) unsafe fn read(&mut self) -> T {
        let index = self.head.index;
        self.head.index += 1;
        // SAFETY: the slot is ready, and the cursor has moved past it.
        unsafe { self.head.block.read(index) }
    }
}

impl<T> Drop for Queue<T> {
    fn drop(&mut self) {
        /// Frees the last block and the spare block, even if a message's destructor panics.
        struct DeallocateOnDrop<'a, T>(&'a Queue<T>);

        impl<T> Drop for DeallocateOnDrop<'_, T> {
            fn drop(&mut self) {
                for packed in [&self.0.saved_head, &self.0.spare] {
                    let block = Position::<T>::unpack(packed.load(Relaxed)).block;
                    if !block.0.is_null() {
                        // SAFETY: the queue is being dropped, and owns both blocks.
                        unsafe { block.deallocate() };
                    }
                }
            }
        }

        let _blocks = DeallocateOnDrop(self);
        let head = Position::unpack(self.saved_head.load(Relaxed));
        // SAFETY: the receiver calls `discard_messages` before it releases the queue, so this
        // cursor continues from the receiver's. No sender remains, so every claimed slot is ready.
        unsafe { self.discard_messages(&mut Cursor { head, ordinal: 0 }, || {}) };
    }
}
