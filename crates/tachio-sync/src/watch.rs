//! A channel that holds only its latest value, such as a configuration or a shutdown flag.
//!
//! Any sender can replace the value, and any receiver can borrow it or wait for it to change. Each
//! receiver tracks the version that it has seen. A slow receiver skips to the latest value; to get
//! every value, use [`broadcast`](crate::broadcast).
//!
//! Two mistakes are common. Holding a [`Ref`] across an `.await` or a send blocks every sender. And
//! calling [`borrow`](Receiver::borrow) after [`changed`](Receiver::changed) can process one value
//! twice; call [`borrow_and_update`](Receiver::borrow_and_update) instead.
//!
//! # Examples
//!
//! ```
//! use tachio::sync::watch;
//!
//! # #[tachio::main(flavor = "current_thread")]
//! # async fn main() {
//! let (sender, mut receiver) = watch::channel(0);
//! tachio::spawn(async move {
//!     for percent in [30, 60, 100] {
//!         sender.send_replace(percent);
//!         tachio::task::yield_now().await;
//!     }
//! });
//! assert!(receiver.wait_for(|&percent| percent == 100).await.is_ok());
//! # }
//! ```
#![forbid(unsafe_code)]

pub mod error;
mod receiver;
mod sender;

use std::fmt;
use std::ops::Deref;

use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::Acquire;
use tachio_loom::{RwLock, RwLockReadGuard};
use tachio_waker::wait_list::WaitList;

pub use self::receiver::Receiver;
pub use self::sender::Sender;
use crate::sender_ref::{Channel, SenderCounts};

/// Creates a channel that holds `init`. The receiver starts with that value marked as seen.
///
/// # Examples
///
/// ```
/// use tachio::sync::watch;
///
/// let (_sender, receiver) = watch::channel("starting");
/// assert_eq!(*receiver.borrow(), "starting");
/// assert!(!receiver.has_changed().unwrap());
/// ```
pub fn channel<T>(init: T) -> (Sender<T>, Receiver<T>) {
    let sender = Sender::new(init);
    let receiver = sender.subscribe();
    (sender, receiver)
}

/// Identifies one value of a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Version(usize);

impl Version {
    /// The difference between consecutive versions. It is 2 so that `Debug` prints Tokio's numbers.
    const STEP: usize = 2;
}

struct Shared<T> {
    value: RwLock<T>,
    /// The [`Version`] of `value`, which wraps. It is written only under the write lock of `value`.
    version: AtomicUsize,
    /// Receivers that wait for a new version, or for the last sender to be dropped.
    change_waiters: WaitList,
    sender_counts: SenderCounts,
    receiver_count: AtomicUsize,
    /// Senders that wait for the last receiver to be dropped.
    close_waiters: WaitList,
}

impl<T> Shared<T> {
    #[inline]
    fn version(&self) -> Version {
        // Acquire: pairs with `send_if_modified`, for the sender's earlier writes.
        Version(self.version.load(Acquire))
    }

    #[inline]
    fn is_disconnected(&self) -> bool {
        self.sender_counts.strong_count() == 0
    }

    /// Locks `value` for reading, and sets `seen_version` to its version.
    #[inline]
    fn borrow_value(&self, seen_version: &mut Version) -> Ref<'_, T> {
        let inner = self.value.read();
        let version = self.version();
        let has_changed = std::mem::replace(seen_version, version) != version;
        Ref { inner, has_changed }
    }
}

impl<T> Channel for Shared<T> {
    #[inline]
    fn sender_counts(&self) -> &SenderCounts {
        &self.sender_counts
    }

    fn disconnect(&self) {
        self.change_waiters.wake_all();
    }
}

impl<T: fmt::Debug> fmt::Debug for Shared<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shared")
            .field("value", &self.value)
            .field("version", &self.version())
            .field("is_closed", &self.is_disconnected())
            .field("ref_count_rx", &self.receiver_count)
            .finish()
    }
}

/// A reference to the value of a watch [`channel`].
///
/// It holds a read lock, which blocks the thread of any sender. Drop it before you `.await`, send,
/// or borrow the value again.
///
/// # Examples
///
/// ```
/// use tachio::sync::watch;
///
/// let (sender, receiver) = watch::channel(vec![1]);
/// sender.send_modify(|items| items.push(2));
/// let items = receiver.borrow();
/// assert_eq!((items.len(), items.has_changed()), (2, true));
/// ```
#[derive(Debug)]
pub struct Ref<'a, T> {
    inner: RwLockReadGuard<'a, T>,
    has_changed: bool,
}

impl<T> Ref<'_, T> {
    /// Returns whether the receiver had not seen this value when it was borrowed. It is always
    /// `false` for [`Sender::borrow`].
    #[inline]
    pub fn has_changed(&self) -> bool {
        self.has_changed
    }
}

impl<T> Deref for Ref<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.inner
    }
}
