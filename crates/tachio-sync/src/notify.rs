//! Waking tasks without sending them data.
#![forbid(unsafe_code)]

mod notified;

use std::fmt;
use std::sync::Arc;

use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use tachio_waker::wait_list::WaitList;

pub use self::notified::{Notified, OwnedNotified};

// `state` holds the generation, which counts `notify_waiters` calls in units of GENERATION_STEP,
// and at most one flag:
//
// | flag   | meaning                                                                             |
// |--------|-------------------------------------------------------------------------------------|
// | PERMIT | a notification is stored, and `waiters` is empty                                    |
// | QUEUED | `waiters` may be nonempty; only the holder of its lock sets the flag or changes     |
// |        | `state` while it is set, and it stays set until a notification finds no waiter      |
//
// Every write is a Release and every read an Acquire, so a future that completes synchronizes with
// its notifier. While QUEUED is set, the lock of `waiters` provides that order instead.
const PERMIT: usize = 1;
const QUEUED: usize = 2;
const GENERATION_STEP: usize = 4;

#[inline]
fn get_generation(state: usize) -> usize {
    state & !(PERMIT | QUEUED)
}

/// The waiters that a notification selects.
#[derive(Clone, Copy)]
#[repr(usize)] // A full word, so that a waiter has no padding to copy.
enum Target {
    Oldest,
    Newest,
    All,
}

impl Target {
    /// Returns the state that follows `state` when this notification selects no single waiter.
    #[inline]
    fn apply_to(self, state: usize) -> usize {
        match self {
            Self::Oldest | Self::Newest => state | PERMIT,
            Self::All => state.wrapping_add(GENERATION_STEP),
        }
    }
}

/// Notifies tasks of an event, without sending them data.
///
/// A [`notify_one`](Self::notify_one) that finds no waiter is stored for the next waiter, so it
/// cannot be missed. At most one notification is stored, so `Notify` does not count events; use a
/// [`Semaphore`](crate::Semaphore) for that.
///
/// # Examples
///
/// ```
/// use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
/// use tachio::sync::Notify;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// static IS_DIRTY: AtomicBool = AtomicBool::new(false);
/// static CHANGED: Notify = Notify::const_new();
///
/// tachio::spawn(async {
///     IS_DIRTY.store(true, Relaxed);
///     CHANGED.notify_one();
/// });
/// CHANGED.notified().await;
/// assert!(IS_DIRTY.load(Relaxed));
/// # }
/// ```
#[derive(Default)]
pub struct Notify {
    state: AtomicUsize,
    /// A waiter's payload is the `notify_one` or `notify_last` notification that selected it.
    waiters: WaitList<(), Option<Target>>,
}

impl Notify {
    /// Creates a `Notify` with no stored notification.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::pin::pin;
    /// use tachio::sync::Notify;
    ///
    /// let notify = Notify::new();
    /// assert!(!pin!(notify.notified()).enable());
    /// ```
    pub fn new() -> Self {
        Self::const_new()
    }

    tachio_loom::const_fn! {
        /// Like [`new`](Self::new), for a constant context such as a `static`.
        ///
        /// # Examples
        ///
        /// ```
        /// use std::pin::pin;
        /// use tachio::sync::Notify;
        ///
        /// static SHUTDOWN: Notify = Notify::const_new();
        ///
        /// SHUTDOWN.notify_one();
        /// assert!(pin!(SHUTDOWN.notified()).enable());
        /// ```
        pub fn const_new() -> Self {
            Self { state: AtomicUsize::new(0), waiters: WaitList::new(()) }
        }
    }

    /// Returns a future that waits for a notification.
    ///
    /// The future observes every [`notify_waiters`](Self::notify_waiters) after this call. It
    /// enters the wait queue for [`notify_one`](Self::notify_one) when it is first polled or
    /// [enabled](Notified::enable).
    ///
    /// # Cancel safety
    ///
    /// Dropping the future loses only its position in the wait queue. If a notification had
    /// selected it and it had not yet completed, that notification is forwarded to another waiter
    /// or stored.
    ///
    /// # Examples
    ///
    /// ```
    /// use tachio::sync::Notify;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let notify = Notify::new();
    /// let wait = async {
    ///     notify.notified().await;
    ///     "woken"
    /// };
    /// assert_eq!(tachio::join!(wait, async { notify.notify_one() }).0, "woken");
    /// # }
    /// ```
    #[inline]
    pub fn notified(&self) -> Notified<'_> {
        Notified::new(self)
    }

    /// Like [`notified`](Self::notified), for a future that keeps the `Notify` alive and so can be
    /// spawned.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::sync::Arc;
    /// use tachio::sync::Notify;
    ///
    /// # #[tachio::main(flavor = "current_thread")]
    /// # async fn main() {
    /// let notify = Arc::new(Notify::new());
    /// let task = tachio::spawn(Arc::clone(&notify).notified_owned());
    /// notify.notify_waiters();
    /// assert!(task.await.is_ok());
    /// # }
    /// ```
    #[inline]
    pub fn notified_owned(self: Arc<Self>) -> OwnedNotified {
        OwnedNotified::new(self)
    }

    /// Wakes the oldest waiter, or stores the notification if there is no waiter.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::pin::pin;
    /// use tachio::sync::Notify;
    ///
    /// let notify = Notify::new();
    /// notify.notify_one();
    /// notify.notify_one();
    /// assert!(pin!(notify.notified()).enable());
    /// assert!(!pin!(notify.notified()).enable());
    /// ```
    #[inline]
    pub fn notify_one(&self) {
        self.notify(Target::Oldest);
    }

    /// Wakes the newest waiter, or stores the notification if there is no waiter.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::pin::pin;
    /// use tachio::sync::Notify;
    ///
    /// let notify = Notify::new();
    /// let (mut older, mut newer) = (pin!(notify.notified()), pin!(notify.notified()));
    /// older.as_mut().enable();
    /// newer.as_mut().enable();
    /// notify.notify_last();
    /// assert_eq!((older.enable(), newer.enable()), (false, true));
    /// ```
    #[inline]
    pub fn notify_last(&self) {
        self.notify(Target::Newest);
    }

    /// Completes every existing [`Notified`], whether or not it has been polled. No notification is
    /// stored for later ones.
    ///
    /// # Examples
    ///
    /// ```
    /// use std::pin::pin;
    /// use tachio::sync::Notify;
    ///
    /// let notify = Notify::new();
    /// let earlier = pin!(notify.notified());
    /// notify.notify_waiters();
    /// let later = pin!(notify.notified());
    /// assert_eq!((earlier.enable(), later.enable()), (true, false));
    /// ```
    #[inline]
    pub fn notify_waiters(&self) {
        self.notify(Target::All);
    }

    #[inline]
    fn generation(&self) -> usize {
        get_generation(self.state.load(Acquire))
    }

    #[inline]
    fn update_state(&self, update: impl FnMut(usize) -> Option<usize>) -> Result<usize, usize> {
        self.state.try_update(AcqRel, Acquire, update)
    }

    #[inline]
    fn notify(&self, target: Target) {
        // This writes even if PERMIT is already set, to publish the caller's earlier writes.
        let apply = |state| (state & QUEUED == 0).then(|| target.apply_to(state));
        if self.update_state(apply).is_err() {
            self.notify_queued_waiters(target);
        }
    }

    #[inline(never)]
    fn notify_queued_waiters(&self, target: Target) {
        let mut waiters = self.waiters.lock();
        let select = |(): &mut _, payload: &mut _| *payload = Some(target);
        let is_delivered = match target {
            Target::Oldest => waiters.wake_front(select),
            Target::Newest => waiters.wake_back(select),
            Target::All => false,
        };
        if is_delivered {
            return;
        }
        // Relaxed: QUEUED changes only under the lock, and while it is set so does all of `state`.
        let state = self.state.load(Relaxed);
        if state & QUEUED != 0 {
            self.state
                .store(target.apply_to(get_generation(state)), Release);
        } else {
            let _ = self.update_state(|state| Some(target.apply_to(state)));
        }
        // After the write, so that a woken task's next future belongs to the new generation.
        waiters.wake_all();
    }

    /// Returns whether a future that was created in `generation` is complete, because the
    /// generation has changed or because this call consumed PERMIT. Otherwise sets `flag` in
    /// `state`.
    #[inline]
    fn try_consume_notification(&self, generation: usize, flag: usize) -> bool {
        let result = self.update_state(|state| match state ^ generation {
            PERMIT => Some(generation),
            0 if flag != 0 => Some(generation | flag),
            _ => None,
        });
        match result {
            Ok(previous) => previous & PERMIT != 0,
            Err(state) => get_generation(state) != generation,
        }
    }
}

impl fmt::Debug for Notify {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Notify")
            .field("state", &self.state)
            .finish_non_exhaustive()
    }
}
