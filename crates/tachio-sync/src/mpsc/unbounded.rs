//! The channel with no capacity limit.
#![forbid(unsafe_code)]

mod receiver;
mod sender;

pub use self::receiver::UnboundedReceiver;
pub use self::sender::{UnboundedSender, WeakUnboundedSender};
use super::consumer::Consumer;

/// Creates a channel whose senders never wait.
///
/// If messages are sent faster than they are received, they accumulate until memory is exhausted.
/// Use [`channel`](super::channel) unless something else limits the send rate.
///
/// # Examples
///
/// ```
/// use tachio::sync::mpsc;
///
/// let (sender, receiver) = mpsc::unbounded_channel();
/// (0..1000).for_each(|index| sender.send(index).unwrap());
/// assert_eq!(receiver.len(), 1000);
/// ```
pub fn unbounded_channel<T>() -> (UnboundedSender<T>, UnboundedReceiver<T>) {
    let (sender, consumer) = Consumer::create_channel(0);
    (UnboundedSender(sender), UnboundedReceiver(consumer))
}
