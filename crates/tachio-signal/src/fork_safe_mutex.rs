//! A mutex for process-wide state that cannot deadlock the child of a `fork`.
//!
//! `fork` copies only the calling thread, so a mutex that another thread holds stays locked forever
//! in the child. Each process therefore locks a mutex of its own, found by process id.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::{fmt, mem, process};

use once_cell::race::OnceBox;
use tachio_loom::{Mutex, MutexGuard};

/// A mutex for a `static`. The child of a `fork` never waits for a thread of its parent.
pub struct ForkSafeMutex<T> {
    /// A list with one node for each ancestor that used the mutex. `OnceBox` never blocks, unlike
    /// `OnceLock`, whose initialization is a lock too.
    head: OnceBox<Generation<T>>,
    is_value_inherited: bool,
}

/// The mutex of one process.
struct Generation<T> {
    process_id: u32,
    value: Mutex<T>,
    /// Set, with `value` locked, once the process has tried to take its parent's value.
    is_initialized: AtomicBool,
    next: OnceBox<Self>,
}

impl<T: Default> ForkSafeMutex<T> {
    /// Creates a mutex whose value starts as `T::default()` in every process.
    pub const fn per_process() -> Self {
        Self {
            head: OnceBox::new(),
            is_value_inherited: false,
        }
    }

    /// Creates a mutex whose value a child inherits, unless it was locked at the time of the `fork`.
    /// Then it may be inconsistent, and the child starts with `T::default()`.
    pub const fn inherited() -> Self {
        Self {
            head: OnceBox::new(),
            is_value_inherited: true,
        }
    }

    /// Locks the calling process's value.
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.lock_for_process(process::id())
    }

    fn lock_for_process(&self, process_id: u32) -> MutexGuard<'_, T> {
        let create_generation = || {
            Box::new(Generation {
                process_id,
                value: Mutex::default(),
                is_initialized: AtomicBool::new(false),
                next: OnceBox::new(),
            })
        };
        let mut parent = None;
        let mut current = self.head.get_or_init(create_generation);
        // A node that has a successor belongs to an ancestor, even if its id has been reused.
        while current.process_id != process_id || current.next.get().is_some() {
            parent = Some(current);
            current = current.next.get_or_init(create_generation);
        }
        let mut value = current.value.lock();
        if self.is_value_inherited
            && let Some(parent) = parent
            && !current.is_initialized.swap(true, Relaxed)
            && let Some(mut parent_value) = parent.value.try_lock()
        {
            *value = mem::take(&mut parent_value);
        }
        value
    }
}

impl<T> fmt::Debug for ForkSafeMutex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ForkSafeMutex").finish_non_exhaustive()
    }
}

#[cfg(all(test, not(tachio_loom)))]
mod tests {
    use super::ForkSafeMutex;

    #[test]
    fn child_does_not_wait_for_a_lock_that_its_parent_held() {
        let mutex = ForkSafeMutex::<u32>::inherited();
        let mut parent_guard = mutex.lock_for_process(1);
        *parent_guard = 7;
        assert_eq!(*mutex.lock_for_process(2), 0);
    }

    #[test]
    fn child_inherits_an_unlocked_value_once() {
        let mutex = ForkSafeMutex::<u32>::inherited();
        *mutex.lock_for_process(1) = 7;
        *mutex.lock_for_process(2) += 1;
        assert_eq!(*mutex.lock_for_process(2), 8);
    }

    #[test]
    fn per_process_value_is_reset_even_if_an_ancestors_id_is_reused() {
        let mutex = ForkSafeMutex::<u32>::per_process();
        for process_id in [1, 2, 1] {
            let mut value = mutex.lock_for_process(process_id);
            assert_eq!(*value, 0);
            *value = 7;
        }
    }
}
