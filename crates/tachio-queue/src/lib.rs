//! Run queues: a [`LocalQueue`] with a LIFO slot for each worker, and the [`GlobalQueue`] that they
//! share.
//!
//! ```text
//!   replace_lifo_slot ► [slot] ───────┐
//!   push_back ────────────────────────┴─► [ local, 256 ] ──► pop
//!                                  overflow │   ▲   │ steal half
//!                                           ▼   │   └──────────────► another local queue
//!   any thread ─────────────────────────► [ global ]
//! ```
//!
//! The queues are generic over the item, and never unpark a thread.
//!
//! ```
//! use tachio_queue::{GlobalQueue, LocalQueue};
//!
//! let global = GlobalQueue::new();
//! let (busy, idle) = (LocalQueue::new(), LocalQueue::new());
//! for job in 1..=5 {
//!     busy.push_back(job, &global);
//! }
//! assert_eq!(idle.steal_half(&busy.stealer()), Some(1));
//! assert_eq!((idle.len(), busy.len()), (2, 2));
//! ```
#![forbid(unsafe_code)]

#[cfg_attr(not(tachio_loom), path = "deque/native.rs")]
#[cfg_attr(tachio_loom, path = "deque/model.rs")]
mod deque;
mod global;
mod local;

pub use deque::CAPACITY;
pub use global::GlobalQueue;
pub use local::{LocalQueue, Stealer};

use crossbeam_deque::Steal;

/// Repeats a steal until it returns `Success` or `Empty`. `Retry` does not mean that the queue is empty.
#[inline]
fn retry_steal<T>(mut steal: impl FnMut() -> Steal<T>) -> Option<T> {
    loop {
        match steal() {
            Steal::Success(item) => return Some(item),
            Steal::Empty => return None,
            Steal::Retry => tachio_loom::hint::spin_loop(),
        }
    }
}
