//! The fixed-size blocks that a [`Queue`](super::queue::Queue) stores its messages in.
//!
//! A block is a [`Header`] followed by [`Block::LEN`] slots. It is aligned to [`BLOCK_ALIGN`], so
//! that the queue can pack a slot index and a flag into the low bits of its address.

use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr;

use tachio_loom::atomic::Ordering::{Acquire, Release};
use tachio_loom::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use tachio_loom::{IS_LOOM, UnsafeCell};

/// The minimum alignment of a block.
pub(super) const BLOCK_ALIGN: usize = 64;

/// The maximum number of slots in a block. An index from 0 to `MAX_LEN` and one flag fit below
/// [`BLOCK_ALIGN`]. Loom models cross a block boundary with their third message.
const MAX_LEN: usize = if IS_LOOM { 2 } else { BLOCK_ALIGN / 2 - 1 };

/// The minimum number of slots in a block, which limits how often large messages allocate.
const MIN_LEN: usize = if IS_LOOM { 2 } else { 8 };

/// The size that a block's slots stay within, unless that is fewer than [`MIN_LEN`] slots. An idle
/// channel retains two blocks.
const TARGET_BYTES: usize = 4096;

type Slot<T> = UnsafeCell<MaybeUninit<T>>;

pub(super) struct Header {
    /// The next block, or null until the sender that appended it has linked it.
    pub(super) next: AtomicPtr<Header>,
    /// The address of the previous block, which may have been freed. It is 0 for the first block.
    pub(super) previous: usize,
    /// The number of blocks up to and including this one, or 0 until the receiver has counted them.
    pub(super) ordinal: AtomicUsize,
    /// Whether each slot has been written.
    is_ready: [AtomicBool; MAX_LEN],
    /// The offset of this header from the start of its allocation.
    padding: u8,
}

/// The slots are in a zero-length array, which gives their offset and alignment.
#[repr(C)]
struct BlockLayout<T> {
    header: Header,
    slots: [Slot<T>; 0],
}

/// A pointer to a block, or null. It does not own the block.
pub(super) struct Block<T>(pub(super) *mut Header, PhantomData<*mut T>);

impl<T> Clone for Block<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Block<T> {}

impl<T> Block<T> {
    /// The number of slots.
    pub(super) const LEN: usize = match TARGET_BYTES.checked_div(size_of::<T>()) {
        Some(..MIN_LEN) => MIN_LEN,
        Some(len) if len < MAX_LEN => len,
        _ => MAX_LEN,
    };

    /// The allocation includes up to `BLOCK_ALIGN` bytes of padding, because allocators serve
    /// over-aligned layouts from a much slower path.
    const ALLOCATION: Layout = {
        let align = align_of::<BlockLayout<T>>();
        let size = size_of::<BlockLayout<T>>() + Self::LEN * size_of::<Slot<T>>();
        match Layout::from_size_align(size + BLOCK_ALIGN.saturating_sub(align), align) {
            Ok(layout) => layout,
            Err(_) => panic!("the message type is too large for a channel"),
        }
    };

    #[inline]
    pub(super) fn from_raw(header: *mut Header) -> Self {
        Self(header, PhantomData)
    }

    /// Allocates an empty block.
    pub(super) fn allocate() -> Self {
        // SAFETY: the layout includes a header, so its size is nonzero.
        let allocation = unsafe { alloc::alloc(Self::ALLOCATION) };
        if allocation.is_null() {
            alloc::handle_alloc_error(Self::ALLOCATION);
        }
        let padding = allocation.addr().wrapping_neg() % BLOCK_ALIGN;
        // SAFETY: `allocation` is aligned for the block, so `padding` is at most the extra size in
        // `ALLOCATION`, and preserves that alignment.
        unsafe {
            let block = Self::from_raw(allocation.add(padding).cast());
            block.initialize(padding as u8);
            block
        }
    }

    /// # Safety
    ///
    /// The caller must have exclusive access to the block's memory.
    unsafe fn initialize(self, padding: u8) {
        let header = Header {
            next: AtomicPtr::new(ptr::null_mut()),
            previous: 0,
            ordinal: AtomicUsize::new(0),
            is_ready: std::array::from_fn(|_| AtomicBool::new(false)),
            padding,
        };
        // SAFETY: the header and `LEN` slots are inside the allocation, which the caller owns.
        unsafe {
            self.0.write(header);
            // Outside loom, an uninitialized slot is already a valid `Slot`.
            if IS_LOOM {
                for index in 0..Self::LEN {
                    let slot = UnsafeCell::new(MaybeUninit::uninit());
                    self.slot(index).write(slot);
                }
            }
        }
    }

    /// Makes the block empty again.
    ///
    /// # Safety
    ///
    /// The caller must have exclusive access to the block.
    pub(super) unsafe fn reset(self) {
        // SAFETY: the caller has exclusive access.
        unsafe { self.initialize((*self.0).padding) }
    }

    /// Frees the block, without dropping any message.
    ///
    /// # Safety
    ///
    /// The caller must have exclusive access to the block, and must not use it again.
    pub(super) unsafe fn deallocate(self) {
        // SAFETY: this reverses the offset that `allocate` applied.
        unsafe {
            let allocation = self.0.cast::<u8>().sub((*self.0).padding.into());
            alloc::dealloc(allocation, Self::ALLOCATION);
        }
    }

    /// # Safety
    ///
    /// The block must be allocated, and `index` must be less than [`Self::LEN`].
    #[inline]
    unsafe fn slot(self, index: usize) -> *mut Slot<T> {
        // SAFETY: `LEN` slots follow the header in the same allocation.
        unsafe {
            let slots = &raw mut (*self.0.cast::<BlockLayout<T>>()).slots;
            slots.cast::<Slot<T>>().add(index)
        }
    }

    /// Writes the result of `get_message` to the slot at `index`, and marks the slot as ready. The
    /// closure lets a large message be copied directly from its source.
    ///
    /// # Safety
    ///
    /// The caller must have claimed the slot. It must not use the block afterwards.
    #[inline]
    pub(super) unsafe fn write(self, index: usize, get_message: impl FnOnce() -> T) {
        // SAFETY: a claimed slot is in bounds and exclusive, and keeps the block allocated until
        // the store. No reference to anything but the flag is live during the store.
        unsafe {
            (*self.slot(index)).with_mut(|slot| slot.cast::<T>().write(get_message()));
            // Release: pairs with `is_ready`, and publishes the message.
            (*self.0).is_ready[index].store(true, Release);
        }
    }

    /// # Safety
    ///
    /// The block must be allocated.
    #[inline]
    pub(super) unsafe fn is_ready(self, index: usize) -> bool {
        // SAFETY: the caller guarantees that the header is valid.
        // Acquire: pairs with `write`.
        unsafe { (*self.0).is_ready[index].load(Acquire) }
    }

    /// Moves the message out of the slot at `index`.
    ///
    /// # Safety
    ///
    /// [`is_ready`](Self::is_ready) must have returned `true`, and the slot must be unread.
    #[inline]
    pub(super) unsafe fn read(self, index: usize) -> T {
        // SAFETY: the slot holds a message, which is moved out only once.
        unsafe { (*self.slot(index)).with(|slot| slot.cast::<T>().read()) }
    }
}
