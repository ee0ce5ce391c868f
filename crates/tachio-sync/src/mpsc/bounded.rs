//! The channel with a fixed capacity.
#![forbid(unsafe_code)]

mod permit;
mod receiver;
mod sender;

pub use self::permit::{OwnedPermit, Permit, PermitIterator};
pub use self::receiver::Receiver;
pub use self::sender::{Sender, WeakSender};
use super::consumer::Consumer;
use crate::batch_semaphore::assert_permit_count;

/// Creates a channel that holds at most `buffer` messages.
///
/// Memory is allocated as messages are sent, so a large `buffer` costs nothing until it is used.
///
/// # Panics
///
/// Panics if `buffer` is 0 or exceeds [`Semaphore::MAX_PERMITS`](crate::Semaphore::MAX_PERMITS).
///
/// # Examples
///
/// ```
/// use tachio::sync::mpsc;
///
/// let (sender, mut receiver) = mpsc::channel(1);
/// assert!(sender.try_send("first").is_ok());
/// assert!(sender.try_send("second").is_err());
/// assert_eq!(receiver.try_recv(), Ok("first"));
/// ```
#[track_caller]
pub fn channel<T>(buffer: usize) -> (Sender<T>, Receiver<T>) {
    assert!(buffer > 0, "mpsc bounded channel requires buffer > 0");
    assert_permit_count(buffer);
    let (sender, consumer) = Consumer::create_channel(buffer);
    (Sender(sender), Receiver(consumer))
}
