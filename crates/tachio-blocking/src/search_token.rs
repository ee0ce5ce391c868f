//! The search token, whose holder is responsible for finding a thread for the queued work.
//!
//! A submitter pushes, fences and reads the flag. The holder clears the flag, fences and reads the
//! queues. So either the submitter acquires the token, or the holder sees the work. The flag
//! publishes nothing else, so its accesses are relaxed.

use tachio_loom::atomic::Ordering::{Relaxed, SeqCst};
use tachio_loom::atomic::{AtomicBool, fence};

/// Set while the [`SearchToken`] is held.
#[derive(Default)]
pub(crate) struct SearchFlag(AtomicBool);

/// The token. It must be passed to another thread or released.
#[must_use]
pub(crate) struct SearchToken(());

impl SearchFlag {
    /// Returns the token, unless it is held.
    pub(crate) fn try_acquire(&self) -> Option<SearchToken> {
        let acquire = |is_held: bool| (!is_held).then_some(true);
        let was_free = self.0.try_update(Relaxed, Relaxed, acquire).is_ok();
        was_free.then_some(SearchToken(()))
    }

    /// Releases the token. The caller must then check the queues again.
    pub(crate) fn release(&self, _token: SearchToken) {
        self.0.store(false, Relaxed);
        // Pairs with the fence in `Shared::dispatch_after_push`.
        fence(SeqCst);
    }
}
