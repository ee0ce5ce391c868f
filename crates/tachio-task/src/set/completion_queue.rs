//! The queue in which the tasks of a `TaskSet` report their completion.
//!
//! Each task has an index, which its join waker pushes on a lock-free stack. `CompletionQueue::pop`
//! takes the whole stack at once and reverses it. The stack's links are in blocks that `BLOCK_SIZE`
//! tasks share, and a waker's data is a block's address plus an offset, so a task needs no allocation
//! of its own.

use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::task::{RawWaker, RawWakerVTable, Waker};

use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::{Acquire, Relaxed, Release};
use tachio_waker::AtomicWaker;

/// Terminates a linked list of indices.
const END: usize = usize::MAX;

/// The links in a `Block`. An offset below its alignment fits in the low bits of its address.
const BLOCK_SIZE: usize = align_of::<Block>();

struct Stack {
    /// The index that was pushed last. The `Release` in `Block::push` pairs with the `Acquire` in
    /// `CompletionQueue::reverse_stack`, and publishes the links and that their tasks are complete.
    top: AtomicUsize,
    consumer_waker: AtomicWaker,
}

#[repr(align(16))]
struct Block {
    stack: Arc<Stack>,
    first_index: usize,
    /// A link belongs to its task until `push`, and to the `CompletionQueue` afterwards.
    links: [AtomicUsize; 16],
}

impl Block {
    fn push(&self, offset: usize) {
        let Stack {
            top,
            consumer_waker,
        } = &*self.stack;
        let previous_top = top.update(Release, Relaxed, |previous_top| {
            self.links[offset].store(previous_top, Relaxed);
            self.first_index + offset
        });
        // `CompletionQueue::register` re-checks the stack, so only the first push needs to wake.
        if previous_top == END {
            consumer_waker.wake();
        }
    }
}

/// The consuming end of the queue.
pub(super) struct CompletionQueue {
    blocks: Vec<Arc<Block>>,
    /// The first of the indices that `reverse_stack` has taken off the stack.
    head: usize,
}

impl CompletionQueue {
    pub(super) const fn new() -> Self {
        Self {
            blocks: Vec::new(),
            head: END,
        }
    }

    /// Calls `callback` with a waker that queues `index`. That waker and its clones may be woken once
    /// in total, and `index` may be reused after it has been popped.
    #[inline]
    pub(super) fn with_waker(&mut self, index: usize, callback: impl FnOnce(&Waker)) {
        while index / BLOCK_SIZE >= self.blocks.len() {
            self.add_block();
        }
        let block = Arc::as_ptr(&self.blocks[index / BLOCK_SIZE]);
        let data = block.map_addr(|address| address | (index % BLOCK_SIZE));
        // SAFETY: `data` is as `VTABLE` expects. This waker owns no reference, but it is never dropped
        // or consumed, and `self` keeps the block allocated during `callback`.
        let waker = ManuallyDrop::new(unsafe { Waker::new(data.cast(), &VTABLE) });
        callback(&waker);
    }

    fn add_block(&mut self) {
        let stack = match self.blocks.first() {
            Some(block) => Arc::clone(&block.stack),
            None => Arc::new(Stack {
                top: AtomicUsize::new(END),
                consumer_waker: AtomicWaker::new(),
            }),
        };
        self.blocks.push(Arc::new(Block {
            stack,
            first_index: self.blocks.len() * BLOCK_SIZE,
            links: Default::default(),
        }));
    }

    /// Returns whether there is an index to pop.
    #[inline]
    pub(super) fn is_ready(&self) -> bool {
        let has_entries = |stack: &Stack| stack.top.load(Relaxed) != END;
        self.head != END || self.stack().is_some_and(has_entries)
    }

    /// Takes the index that was queued first.
    #[inline]
    pub(super) fn pop(&mut self) -> Option<usize> {
        if !self.is_ready() {
            return None;
        }
        if self.head == END {
            self.head = self.reverse_stack()?;
        }
        let index = self.head;
        self.head = self.link(index).load(Relaxed);
        Some(index)
    }

    /// Empties the stack and reverses its links. Returns the index that was pushed first.
    fn reverse_stack(&self) -> Option<usize> {
        let mut index = self.stack()?.top.swap(END, Acquire);
        let mut newer = END;
        while index != END {
            let link = self.link(index);
            let older = link.load(Relaxed);
            link.store(newer, Relaxed);
            (newer, index) = (index, older);
        }
        Some(newer)
    }

    /// Wakes `waker` once there is an index to pop.
    pub(super) fn register(&self, waker: &Waker) {
        if let Some(stack) = self.stack() {
            stack.consumer_waker.register(waker);
        }
        if self.is_ready() {
            waker.wake_by_ref();
        }
    }

    /// Takes the waker that was given to `register`, unless it has been woken.
    pub(super) fn take_waker(&self) -> Option<Waker> {
        self.stack()?.consumer_waker.take()
    }

    #[inline]
    fn stack(&self) -> Option<&Stack> {
        self.blocks.first().map(|block| &*block.stack)
    }

    #[inline]
    fn link(&self, index: usize) -> &AtomicUsize {
        &self.blocks[index / BLOCK_SIZE].links[index % BLOCK_SIZE]
    }
}

/// A waker's data is the address of a block in an `Arc`, plus an offset. It owns one reference.
static VTABLE: RawWakerVTable = RawWakerVTable::new(clone_waker, wake, wake_by_ref, drop_waker);

fn block_from_data(data: *const ()) -> *const Block {
    data.map_addr(|address| address & !(BLOCK_SIZE - 1)).cast()
}

unsafe fn clone_waker(data: *const ()) -> RawWaker {
    // SAFETY: the waker that is being cloned keeps its block allocated.
    unsafe { Arc::increment_strong_count(block_from_data(data)) };
    RawWaker::new(data, &VTABLE)
}

unsafe fn wake(data: *const ()) {
    // SAFETY: a waker that is consumed owns a reference.
    unsafe { Arc::from_raw(block_from_data(data)) }.push(data.addr() % BLOCK_SIZE);
}

unsafe fn wake_by_ref(data: *const ()) {
    // SAFETY: the waker keeps its block allocated.
    unsafe { &*block_from_data(data) }.push(data.addr() % BLOCK_SIZE);
}

unsafe fn drop_waker(data: *const ()) {
    // SAFETY: a waker that is dropped owns a reference.
    unsafe { Arc::decrement_strong_count(block_from_data(data)) };
}
