//! The errors of the broadcast channel.

use std::fmt::Debug;

use crate::macros::impl_error;

/// The channel has no receiver. The field is the message that was not sent.
///
/// # Examples
///
/// ```
/// use tachio::sync::broadcast;
///
/// let sender = broadcast::Sender::new(1);
/// assert_eq!(sender.send("unsent").unwrap_err().0, "unsent");
/// ```
#[derive(Debug)]
pub struct SendError<T>(pub T);

impl_error!(SendError<T: Debug> { _ => "channel closed" });

/// The error of [`recv`](super::Receiver::recv).
///
/// # Examples
///
/// ```
/// use tachio::sync::broadcast::{self, error::RecvError};
///
/// let (_, mut receiver) = broadcast::channel::<u8>(1);
/// assert_eq!(receiver.blocking_recv(), Err(RecvError::Closed));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RecvError {
    /// Every sender has been dropped, and the receiver has read every retained message.
    Closed,
    /// This many messages were overwritten before the receiver read them. The receiver stays
    /// usable.
    Lagged(u64),
}

impl_error!(RecvError {
    Self::Closed => "channel closed",
    Self::Lagged(missed_count) => "channel lagged by {missed_count}",
});

/// The error of [`try_recv`](super::Receiver::try_recv).
///
/// # Examples
///
/// ```
/// use tachio::sync::broadcast::{self, error::TryRecvError};
///
/// let (sender, mut receiver) = broadcast::channel(1);
/// (0..3).for_each(|index| assert!(sender.send(index).is_ok()));
/// assert_eq!(receiver.try_recv(), Err(TryRecvError::Lagged(2)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TryRecvError {
    /// The receiver has read every message, but another may still be sent.
    Empty,
    /// Every sender has been dropped, and the receiver has read every retained message.
    Closed,
    /// This many messages were overwritten before the receiver read them. The receiver stays
    /// usable.
    Lagged(u64),
}

impl_error!(TryRecvError {
    Self::Empty => "channel empty",
    Self::Closed => "channel closed",
    Self::Lagged(missed_count) => "channel lagged by {missed_count}",
});
