//! An allocator that overwrites what it frees. The atomics and cells of a task that is freed too
//! early then name objects that loom does not have, and their next use fails the model.

use std::alloc::{GlobalAlloc, Layout, System};

struct Poisoning;

#[global_allocator]
static ALLOCATOR: Poisoning = Poisoning;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Poisoning {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller transfers ownership of `block`, which has this layout.
        unsafe {
            block.write_bytes(0xDD, layout.size());
            System.dealloc(std::hint::black_box(block), layout);
        }
    }
}
