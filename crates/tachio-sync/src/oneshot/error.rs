//! The errors of the oneshot channel.

use crate::macros::impl_error;

/// No value will be sent, because the sender was dropped or the receiver was closed.
///
/// # Examples
///
/// ```
/// use tachio::sync::oneshot;
///
/// let (_, receiver) = oneshot::channel::<u8>();
/// assert_eq!(receiver.blocking_recv().unwrap_err().to_string(), "channel closed");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecvError(pub(super) ());

impl_error!(RecvError { _ => "channel closed" });

/// The error of [`try_recv`](super::Receiver::try_recv).
///
/// # Examples
///
/// ```
/// use tachio::sync::oneshot::{self, error::TryRecvError};
///
/// let (_, mut receiver) = oneshot::channel::<u8>();
/// assert_eq!(receiver.try_recv(), Err(TryRecvError::Closed));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TryRecvError {
    /// The value has not been sent yet.
    Empty,
    /// The value will never be sent, or has already been received.
    Closed,
}

impl_error!(TryRecvError {
    Self::Empty => "channel empty",
    Self::Closed => "channel closed",
});
