//! One worker's wheel, with its lock and the two ticks that can be read without the lock.
//!
//! An entry belongs to its timer while `Entry::tick` is greater than `elapsed_tick`. After that it
//! belongs to the thread that fires the shard, and the timer never uses `Entry::key` again. Firing
//! therefore touches no timer's memory, and a timer detects that it has fired with one load.
//!
//! No waker is cloned, dropped or woken while the lock is held.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::task::Waker;
use std::{iter, mem};

use crossbeam_utils::CachePadded;
use tachio_loom::atomic::AtomicU64;
use tachio_loom::atomic::Ordering::{Acquire, Relaxed, Release};
use tachio_loom::{Mutex, MutexGuard};
use tachio_waker::WakeList;
use tachio_wheel::{Key, Wheel};

use crate::clock::tick::{NEVER, Tick};

/// The most wakers that `fire` removes before it releases the lock.
const BATCH_SIZE: usize = if tachio_loom::IS_LOOM { 1 } else { 32 };

pub(crate) type PanicPayload = Box<dyn Any + Send>;

/// The position of a waker in a wheel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub(crate) tick: Tick,
    key: Key,
}

pub(crate) struct Shard {
    wheel: Mutex<Wheel<Waker>>,
    /// The greatest tick passed to `fire`, which is `NEVER` after shutdown. It changes only under the
    /// lock. The `Release` in `fire` pairs with the `Acquire` in `elapsed_tick`, so that a timer that
    /// has fired also reads the clock at its deadline or later.
    elapsed_tick: AtomicU64,
    /// A lower bound on the ticks of the entries. It changes only under the lock. `remove` does not
    /// raise it, which costs the driver one spurious wake-up, but lets a series of cancelled timeouts
    /// skip the fence in `is_parked_past`.
    next_tick: CachePadded<AtomicU64>,
}

impl Shard {
    pub(crate) fn new() -> Self {
        Self {
            wheel: Mutex::new(Wheel::new()),
            elapsed_tick: AtomicU64::new(0),
            next_tick: CachePadded::new(AtomicU64::new(NEVER)),
        }
    }

    #[inline]
    pub(crate) fn elapsed_tick(&self) -> Tick {
        self.elapsed_tick.load(Acquire)
    }

    #[inline]
    pub(crate) fn next_tick(&self) -> Tick {
        self.next_tick.load(Relaxed)
    }

    /// Locks the wheel, or returns `None` if `tick` has elapsed.
    #[inline]
    fn lock_unless_elapsed(&self, tick: Tick) -> Option<MutexGuard<'_, Wheel<Waker>>> {
        let wheel = self.wheel.lock();
        (tick > self.elapsed_tick()).then_some(wheel)
    }

    /// Moves `waker` into the wheel, unless `tick` has elapsed. If that lowers `next_tick`, it calls
    /// `on_earliest` after it has released the lock.
    #[inline]
    pub(crate) fn insert(
        &self,
        tick: Tick,
        waker: &mut Option<Waker>,
        on_earliest: impl FnOnce(),
    ) -> Option<Entry> {
        let mut wheel = self.lock_unless_elapsed(tick)?;
        let key = wheel.insert(tick, waker.take()?);
        if tick < self.next_tick() {
            self.next_tick.store(tick, Relaxed);
            drop(wheel);
            on_earliest();
        }
        Some(Entry { tick, key })
    }

    /// Removes `entry` and returns its waker, unless it has fired.
    #[inline]
    pub(crate) fn remove(&self, entry: Entry) -> Option<Waker> {
        if entry.tick <= self.elapsed_tick() {
            return None;
        }
        Some(self.lock_unless_elapsed(entry.tick)?.remove(entry.key))
    }

    /// Exchanges the waker of `entry` with `waker`. Returns `false` if `entry` has fired.
    pub(crate) fn swap_waker(&self, entry: Entry, waker: &mut Waker) -> bool {
        self.lock_unless_elapsed(entry.tick)
            .map(|mut wheel| mem::swap(wheel.get_mut(entry.key), waker))
            .is_some()
    }

    /// Recomputes `next_tick`, which `remove` leaves too early.
    pub(crate) fn refresh_next_tick(&self) {
        let wheel = self.wheel.lock();
        self.next_tick
            .store(wheel.next_deadline().unwrap_or(NEVER), Relaxed);
    }

    /// Wakes every entry that is due at `now`, recomputes `next_tick`, and returns whether it woke
    /// any. If a waker panics, the others are still woken and the payload is put in `first_panic`.
    pub(crate) fn fire(&self, now: Tick, first_panic: &mut Option<PanicPayload>) -> bool {
        let mut has_woken = false;
        loop {
            let mut wakers = WakeList::default();
            let mut wheel = self.wheel.lock();
            self.elapsed_tick
                .store(now.max(self.elapsed_tick()), Release);
            for waker in iter::from_fn(|| wheel.pop(now)).take(BATCH_SIZE) {
                wakers.push(waker);
                has_woken = true;
            }
            let next_tick = wheel.next_deadline();
            self.next_tick.store(next_tick.unwrap_or(NEVER), Relaxed);
            drop(wheel);

            if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| drop(wakers))) {
                first_panic.get_or_insert(payload);
            }
            if next_tick.is_none_or(|next_tick| next_tick > now) {
                return has_woken;
            }
        }
    }
}
