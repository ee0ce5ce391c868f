//! A task's state word: its flags and reference count, and every transition between them.
//!
//! The *lock owner* is the thread that set `LOCKED`, or took it over with a `Runnable`. The `unsafe` code of
//! this crate cites these rules.
//!
//! 1. **Memory** is freed by the thread that brings the word to zero, ignoring `CANCELLED` and `NOTIFIED`. So
//!    each of `INCOMPLETE`, `LOCKED`, `REMOTE_SCHEDULED`, `JOIN_HANDLE` and a reference keeps it
//!    allocated.
//! 2. **`Cell::stage`** (the future, later the output) belongs to the lock owner while `INCOMPLETE` is
//!    set, and to the `JoinHandle` afterwards. With no `JoinHandle`, the lock owner empties it first.
//! 3. **`Header::owner_registry`** is written once, by the lock owner, before it first clears
//!    `LOCKED`. Any thread may read it after that. Only an idle task can become `REMOTE_SCHEDULED`,
//!    so such a task has a registry.
//! 4. **`Header::join_waker`** belongs to the `JoinHandle` while `JOIN_WAKER` is clear. While the bit
//!    is set, both sides may only read it. The `JoinHandle` may clear the bit while `INCOMPLETE` is
//!    set, and the lock owner clears it after waking. If `JOIN_HANDLE` is clear by then, the lock
//!    owner drops the waker.
//! 5. **The reference count** omits the wakers that the polling thread clones and drops during a
//!    poll (`CurrentTask::ref_delta`), and so may be negative. The lock owner adds them before it
//!    clears `LOCKED` or `INCOMPLETE`.
//!
//! Every transition is `AcqRel`: the thread that transfers one of these rights releases its writes, and
//! the thread that takes the right acquires them. A wake that finds `LOCKED` or `REMOTE_SCHEDULED` set
//! still writes the word, so the next poll sees the writes that preceded the wake.

use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::{AcqRel, Acquire, Relaxed};

/// The future has neither returned nor been dropped.
const INCOMPLETE: usize = 1;
/// One thread has exclusive access to the future. A task that is new, has yielded or was woken on its
/// scheduler's thread stays locked in the run queue, so running it takes no read-modify-write.
const LOCKED: usize = 1 << 1;
/// A wake from another thread created a `Runnable`, which has not set `LOCKED` yet.
const REMOTE_SCHEDULED: usize = 1 << 2;
/// The task was woken while it was not idle.
const NOTIFIED: usize = 1 << 3;
/// The next lock owner must drop the future instead of polling it.
const CANCELLED: usize = 1 << 4;
/// The `JoinHandle` exists.
const JOIN_HANDLE: usize = 1 << 5;
/// `Header::join_waker` is shared with the lock owner (rule 4).
const JOIN_WAKER: usize = 1 << 6;
/// One waker or `TaskRef`. The reference count takes the remaining bits.
const REF_ONE: usize = 1 << 7;

#[inline]
fn add_ref_delta(word: usize, ref_delta: isize) -> usize {
    word.wrapping_add(ref_delta.cast_unsigned().wrapping_mul(REF_ONE))
}

/// Stops leaked wakers from wrapping the reference count, which is signed because of rule 5.
#[inline]
fn abort_on_ref_overflow(word: usize) {
    if word.cast_signed() > isize::MAX / 2 {
        std::process::abort();
    }
}

#[inline]
fn is_idle(word: usize) -> bool {
    word & (INCOMPLETE | LOCKED | REMOTE_SCHEDULED) == INCOMPLETE
}

/// Whether the caller must free the task (rule 1).
#[must_use]
#[derive(PartialEq, Eq)]
pub(crate) enum ReleaseAction {
    Keep,
    Free,
}

impl ReleaseAction {
    #[inline]
    fn from_word(word: usize) -> Self {
        match word & !(CANCELLED | NOTIFIED) {
            0 => Self::Free,
            _ => Self::Keep,
        }
    }
}

/// The change that a wake makes to the word in every state: it sets `CANCELLED`, subtracts a
/// reference, or does neither.
#[derive(Clone, Copy)]
pub(crate) struct WakeKind(usize);

impl WakeKind {
    pub(crate) const BY_VALUE: Self = Self(REF_ONE.wrapping_neg());
    pub(crate) const BY_REF: Self = Self(0);
    pub(crate) const ABORT: Self = Self(CANCELLED);

    #[inline]
    fn apply(self, word: usize) -> usize {
        (word | (self.0 & CANCELLED)).wrapping_add(self.0 & !CANCELLED)
    }
}

/// The bit that a wake sets if the task is idle.
#[derive(Clone, Copy)]
#[repr(usize)]
pub(crate) enum ScheduleMode {
    Local = LOCKED,
    /// Leaves `LOCKED` clear for shutdown, because the waking thread must not drop the future.
    Remote = REMOTE_SCHEDULED,
}

#[must_use]
pub(crate) enum WakeAction {
    /// The caller set the bit of its [`ScheduleMode`], and must give the scheduler a `Runnable`.
    Schedule,
    Release(ReleaseAction),
}

#[must_use]
pub(crate) enum RunAction {
    Poll,
    Cancel,
    /// Shutdown locked the task while this `Runnable` was queued.
    Release(ReleaseAction),
}

#[must_use]
pub(crate) enum CompleteAction {
    /// `LOCKED` is clear, and the `JoinHandle` will take the output.
    None,
    /// Wake `join_waker`, then call [`State::unlock_after_join_wake`].
    WakeJoinHandle,
    /// There is no `JoinHandle`: drop the output, then call [`State::transition_to_terminal`].
    DropOutput,
}

/// What remains to be done when a `JoinHandle` is dropped.
#[must_use]
pub(crate) enum DetachAction {
    None,
    /// Nothing else refers to the task: free it, which also drops the output.
    Free,
    /// `JOIN_HANDLE` has become a reference. Drop the fields that are `true`, then release it.
    Drop {
        output: bool,
        join_waker: bool,
    },
}

pub(crate) struct State(AtomicUsize);

impl State {
    #[inline]
    pub(crate) fn new() -> Self {
        Self(AtomicUsize::new(INCOMPLETE | LOCKED | JOIN_HANDLE))
    }

    /// Applies `transition` atomically. If it returns no new word, nothing is written.
    #[inline]
    fn update<T>(&self, transition: impl Fn(usize) -> (Option<usize>, T)) -> T {
        let mut word = self.0.load(Acquire);
        loop {
            let (next, action) = transition(word);
            let Some(next) = next else { return action };
            match self.0.compare_exchange_weak(word, next, AcqRel, Acquire) {
                Ok(_) => return action,
                Err(actual) => word = actual,
            }
        }
    }

    #[inline]
    fn subtract(&self, bits: usize) -> ReleaseAction {
        ReleaseAction::from_word(self.0.fetch_sub(bits, AcqRel).wrapping_sub(bits))
    }

    #[inline]
    pub(crate) fn is_complete(&self) -> bool {
        self.0.load(Acquire) & INCOMPLETE == 0
    }

    #[inline]
    pub(crate) fn is_idle(&self) -> bool {
        is_idle(self.0.load(Acquire))
    }

    /// Adds `ref_delta` references. The caller owns `LOCKED` or `ref_delta` is positive, so the task
    /// is never freed.
    #[inline]
    pub(crate) fn add_refs(&self, ref_delta: isize) {
        // Relaxed: the caller keeps the task allocated, and releases its writes when it stops.
        abort_on_ref_overflow(self.0.fetch_add(add_ref_delta(0, ref_delta), Relaxed));
    }

    #[inline]
    pub(crate) fn drop_ref(&self) -> ReleaseAction {
        self.subtract(REF_ONE)
    }

    /// Applies `kind`, and sets the bit of `mode` if the task is idle, or else `NOTIFIED` if it is
    /// incomplete.
    #[inline]
    pub(crate) fn transition_to_notified(&self, kind: WakeKind, mode: ScheduleMode) -> WakeAction {
        self.update(|word| {
            let next = kind.apply(word);
            if is_idle(word) {
                (Some(next | mode as usize), WakeAction::Schedule)
            } else if word & INCOMPLETE == 0 {
                (
                    Some(next),
                    WakeAction::Release(ReleaseAction::from_word(next)),
                )
            } else {
                (
                    Some(next | NOTIFIED),
                    WakeAction::Release(ReleaseAction::Keep),
                )
            }
        })
    }

    /// Sets `LOCKED` for a `Runnable` that does not own it yet, and clears `REMOTE_SCHEDULED` and
    /// `NOTIFIED`.
    #[inline]
    pub(crate) fn transition_to_running(&self) -> RunAction {
        match self.0.load(Acquire) & (REMOTE_SCHEDULED | NOTIFIED | CANCELLED) {
            0 => RunAction::Poll,
            _ => self.transition_to_running_slow(),
        }
    }

    fn transition_to_running_slow(&self) -> RunAction {
        self.update(|word| {
            if word & REMOTE_SCHEDULED != 0 && word & (LOCKED | INCOMPLETE) != INCOMPLETE {
                let next = word - REMOTE_SCHEDULED;
                return (
                    Some(next),
                    RunAction::Release(ReleaseAction::from_word(next)),
                );
            }
            let next = (word | LOCKED) & !(REMOTE_SCHEDULED | NOTIFIED);
            let action = match word & CANCELLED {
                0 => RunAction::Poll,
                _ => RunAction::Cancel,
            };
            ((next != word).then_some(next), action)
        })
    }

    /// Clears `REMOTE_SCHEDULED` for a discarded `Runnable`. Returns `None` if the `Runnable` owns
    /// `LOCKED` instead, and so must cancel the task.
    pub(crate) fn clear_remote_scheduled(&self) -> Option<ReleaseAction> {
        // Relaxed: only the task's one `Runnable` clears the bit.
        (self.0.load(Relaxed) & REMOTE_SCHEDULED != 0).then(|| self.subtract(REMOTE_SCHEDULED))
    }

    /// Clears `LOCKED` and adds `ref_delta` to the reference count in one compare-and-swap. Returns
    /// `false`, with the state unchanged, if `NOTIFIED` is set.
    #[inline]
    pub(crate) fn transition_to_idle(&self, ref_delta: isize) -> bool {
        self.update(|word| match word & NOTIFIED {
            0 => {
                abort_on_ref_overflow(word);
                (Some(add_ref_delta(word - LOCKED, ref_delta)), true)
            }
            _ => (None, false),
        })
    }

    /// Sets `CANCELLED` on an incomplete task, and returns whether the caller became the lock owner.
    /// If not, `NOTIFIED` stops the current lock owner from making the task idle.
    pub(crate) fn transition_to_shutdown(&self) -> bool {
        self.0.fetch_or(LOCKED | CANCELLED | NOTIFIED, AcqRel) & LOCKED == 0
    }

    /// Clears `INCOMPLETE`, if there is a `JoinHandle`, after the lock owner has stored the output.
    #[inline]
    pub(crate) fn transition_to_complete(&self) -> CompleteAction {
        self.update(|word| match word & (JOIN_HANDLE | JOIN_WAKER) {
            0 => (None, CompleteAction::DropOutput),
            JOIN_HANDLE => (Some(word - INCOMPLETE - LOCKED), CompleteAction::None),
            _ => (Some(word - INCOMPLETE), CompleteAction::WakeJoinHandle),
        })
    }

    /// Clears `JOIN_WAKER` and `LOCKED`. Returns `false`, with the state unchanged, if the
    /// `JoinHandle` has been dropped: drop `join_waker`, then call [`Self::transition_to_terminal`].
    #[inline]
    pub(crate) fn unlock_after_join_wake(&self) -> bool {
        self.update(|word| match word & JOIN_HANDLE {
            0 => (None, false),
            _ => (Some(word - JOIN_WAKER - LOCKED), true),
        })
    }

    /// Clears the lock owner's bits of a task with no `JoinHandle`, whose stage is empty.
    #[inline]
    pub(crate) fn transition_to_terminal(&self) -> ReleaseAction {
        const OWNED_BITS: usize = INCOMPLETE | LOCKED | JOIN_WAKER;
        // `Free` needs no write: the task has left its registry and its directory, so with no other
        // owner no thread can reach it.
        self.update(|word| match ReleaseAction::from_word(word & !OWNED_BITS) {
            ReleaseAction::Free => (None, ReleaseAction::Free),
            ReleaseAction::Keep => (Some(word & !OWNED_BITS), ReleaseAction::Keep),
        })
    }

    #[inline]
    pub(crate) fn has_join_waker(&self) -> bool {
        self.0.load(Acquire) & JOIN_WAKER != 0
    }

    /// Sets `JOIN_WAKER` to `is_shared` for the `JoinHandle`. Returns `false` if the task is complete.
    #[inline]
    pub(crate) fn try_share_join_waker(&self, is_shared: bool) -> bool {
        let bit = if is_shared { JOIN_WAKER } else { 0 };
        self.update(|word| match word & INCOMPLETE {
            0 => (None, false),
            _ => (Some(word & !JOIN_WAKER | bit), true),
        })
    }

    /// Clears `JOIN_HANDLE`, because the `JoinHandle` is being dropped.
    #[inline]
    pub(crate) fn transition_to_detached(&self) -> DetachAction {
        self.update(|word| {
            let next = word - JOIN_HANDLE;
            let drop = |output, join_waker| DetachAction::Drop { output, join_waker };
            match (word & INCOMPLETE != 0, word & JOIN_WAKER != 0) {
                (true, false) => (Some(next), DetachAction::None),
                (true, true) => (Some(add_ref_delta(next - JOIN_WAKER, 1)), drop(false, true)),
                (false, _) if ReleaseAction::from_word(next) == ReleaseAction::Free => {
                    (None, DetachAction::Free)
                }
                (false, is_being_woken) => (Some(next + REF_ONE), drop(true, !is_being_woken)),
            }
        })
    }
}
