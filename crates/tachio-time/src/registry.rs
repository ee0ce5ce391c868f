//! How a timer that is used outside its runtime finds its driver.
//!
//! A timer stores a [`DriverKey`], which is `Copy`, so that creating one changes no reference count.
//! The key refers to a slot that is never freed, and is reused after its driver shuts down.
//!
//! Nothing here waits for a lock that another driver uses. In a forked child, such a lock may belong
//! to a thread that no longer exists.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use crate::shared::Shared;

/// The id and the state of the driver that occupies the slot.
type Slot = Mutex<Option<(u64, Arc<Shared>)>>;

static FREE_SLOTS: Mutex<Vec<&'static Slot>> = Mutex::new(Vec::new());

/// How often `try_lock_free_slots` retries. If it fails, one slot is allocated or leaked.
const MAX_LOCK_ATTEMPTS: usize = 64;

fn try_lock_free_slots() -> Option<MutexGuard<'static, Vec<&'static Slot>>> {
    let try_lock = |_| {
        FREE_SLOTS
            .try_lock()
            .inspect_err(|_| thread::yield_now())
            .ok()
    };
    (0..MAX_LOCK_ATTEMPTS).find_map(try_lock)
}

/// Takes a free slot that no timer of its previous driver has locked.
fn take_free_slot() -> Option<&'static Slot> {
    let mut slots = try_lock_free_slots()?;
    let index = slots.iter().rposition(|slot| slot.try_lock().is_ok())?;
    Some(slots.swap_remove(index))
}

/// Identifies a driver without keeping it alive.
#[derive(Clone, Copy)]
pub(crate) struct DriverKey {
    /// Unique in the process.
    pub(crate) id: u64,
    slot: &'static Slot,
}

impl DriverKey {
    pub(crate) fn register(shared: Arc<Shared>) -> Self {
        let key = Self {
            id: tachio_context::allocate_id().get(),
            slot: take_free_slot().unwrap_or_else(|| Box::leak(Box::default())),
        };
        *key.lock_slot() = Some((key.id, shared));
        key
    }

    /// Frees the slot. Returns `false` if an earlier call did.
    pub(crate) fn unregister(self) -> bool {
        let occupant = self.lock_slot().take_if(|(id, _)| *id == self.id);
        if occupant.is_some()
            && let Some(mut slots) = try_lock_free_slots()
        {
            slots.push(self.slot);
        }
        occupant.is_some()
    }

    /// Returns the driver's state, unless the driver has shut down.
    #[cold]
    pub(crate) fn find_driver(self) -> Option<Arc<Shared>> {
        let slot = self.lock_slot();
        let (_, shared) = slot.as_ref().filter(|(id, _)| *id == self.id)?;
        Some(Arc::clone(shared))
    }

    fn lock_slot(self) -> MutexGuard<'static, Option<(u64, Arc<Shared>)>> {
        self.slot.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(all(test, not(tachio_loom)))]
mod tests {
    use std::task::Waker;

    use super::*;
    use crate::clock::Clock;

    fn register_driver() -> DriverKey {
        let shared = Shared::new(Clock::new(false, false), 1, Waker::noop().clone());
        DriverKey::register(Arc::new(shared))
    }

    #[test]
    fn slots_are_reused_and_locks_inherited_from_a_fork_are_skipped() {
        let first = register_driver();
        assert!(first.unregister());
        let second = register_driver();
        assert!(std::ptr::eq(first.slot, second.slot));
        assert!(first.find_driver().is_none() && !first.unregister());
        assert!(second.find_driver().is_some() && second.unregister());

        let _locked_slot = second.lock_slot();
        assert!(register_driver().unregister());
        let _locked_list = FREE_SLOTS.lock().unwrap();
        assert!(register_driver().unregister());
    }
}
