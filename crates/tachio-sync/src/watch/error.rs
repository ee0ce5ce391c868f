//! The errors of the watch channel.

use crate::macros::{impl_error, impl_opaque_debug};

/// The channel has no receiver. The field is the value that was not sent.
///
/// # Examples
///
/// ```
/// use tachio::sync::watch;
///
/// let sender = watch::Sender::new(0);
/// assert_eq!(sender.send(1).unwrap_err().0, 1);
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SendError<T>(pub T);

impl_opaque_debug!(SendError<T> => "SendError { .. }");
impl_error!(SendError<T> { _ => "channel closed" });

/// Every sender has been dropped, so the value cannot change again.
///
/// # Examples
///
/// ```
/// use tachio::sync::watch;
///
/// let (_, receiver) = watch::channel(0);
/// assert_eq!(receiver.has_changed().unwrap_err().to_string(), "channel closed");
/// ```
#[derive(Clone, Debug)]
pub struct RecvError(pub(super) ());

impl_error!(RecvError { _ => "channel closed" });
