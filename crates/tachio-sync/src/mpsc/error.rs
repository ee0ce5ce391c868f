//! The errors of the mpsc channels.

use std::fmt;

use crate::macros::{impl_error, impl_opaque_debug};

/// The receiver has been closed or dropped. The field is the message that was not sent.
///
/// # Examples
///
/// ```
/// use tachio::sync::mpsc;
///
/// let (sender, _) = mpsc::unbounded_channel();
/// assert_eq!(sender.send("unsent").unwrap_err().0, "unsent");
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SendError<T>(pub T);

impl_opaque_debug!(SendError<T> => "SendError { .. }");
impl_error!(SendError<T> { _ => "channel closed" });

/// The error of [`try_recv`](super::Receiver::try_recv).
///
/// # Examples
///
/// ```
/// use tachio::sync::mpsc::{self, error::TryRecvError};
///
/// let (sender, mut receiver) = mpsc::channel::<u8>(1);
/// assert_eq!(receiver.try_recv(), Err(TryRecvError::Empty));
/// drop(sender);
/// assert_eq!(receiver.try_recv(), Err(TryRecvError::Disconnected));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TryRecvError {
    /// The channel is empty, but a message may still be sent.
    Empty,
    /// The channel is empty, and no further message can be sent.
    Disconnected,
}

impl_error!(TryRecvError {
    Self::Empty => "receiving on an empty channel",
    Self::Disconnected => "receiving on a closed channel",
});

/// The error of [`try_send`](super::Sender::try_send) and of the `try_reserve` methods.
///
/// # Examples
///
/// ```
/// use tachio::sync::mpsc::{self, error::TrySendError};
///
/// let (sender, _) = mpsc::channel(1);
/// assert_eq!(sender.try_send(1), Err(TrySendError::Closed(1)));
/// ```
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TrySendError<T> {
    /// The channel has no capacity.
    Full(T),
    /// The receiver has been closed or dropped.
    Closed(T),
}

impl<T> TrySendError<T> {
    /// Returns the message that was not sent.
    pub fn into_inner(self) -> T {
        let (Self::Full(message) | Self::Closed(message)) = self;
        message
    }
}

impl<T> fmt::Debug for TrySendError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Full(_) => "Full(..)".fmt(f),
            Self::Closed(_) => "Closed(..)".fmt(f),
        }
    }
}

impl_error!(TrySendError<T> {
    Self::Full(_) => "no available capacity",
    Self::Closed(_) => "channel closed",
});

impl<T> From<SendError<T>> for TrySendError<T> {
    fn from(SendError(message): SendError<T>) -> Self {
        Self::Closed(message)
    }
}

/// The error of [`send_timeout`](super::Sender::send_timeout).
///
/// # Examples
///
/// ```
/// use std::time::Duration;
/// use tachio::sync::mpsc;
///
/// # #[tachio::main(flavor = "current_thread")]
/// # async fn main() {
/// let (sender, _) = mpsc::channel(1);
/// let error = sender.send_timeout("unsent", Duration::from_secs(1)).await.unwrap_err();
/// assert_eq!(error.into_inner(), "unsent");
/// # }
/// ```
#[cfg(feature = "time")]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SendTimeoutError<T> {
    /// The timeout expired before the channel had capacity.
    Timeout(T),
    /// The receiver has been closed or dropped.
    Closed(T),
}

#[cfg(feature = "time")]
impl<T> SendTimeoutError<T> {
    /// Returns the message that was not sent.
    pub fn into_inner(self) -> T {
        let (Self::Timeout(message) | Self::Closed(message)) = self;
        message
    }
}

#[cfg(feature = "time")]
impl<T> fmt::Debug for SendTimeoutError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Timeout(_) => "Timeout(..)".fmt(f),
            Self::Closed(_) => "Closed(..)".fmt(f),
        }
    }
}

#[cfg(feature = "time")]
impl_error!(SendTimeoutError<T> {
    Self::Timeout(_) => "timed out waiting on send operation",
    Self::Closed(_) => "channel closed",
});

/// No function returns this error. It exists so that code that names it still compiles.
#[doc(hidden)]
#[deprecated(note = "`recv` returns `None`, not an error, when the channel is closed")]
#[derive(Clone, Debug)]
pub struct RecvError(());

#[expect(deprecated, reason = "the impls of a deprecated type")]
const _: () = {
    impl_error!(RecvError { _ => "channel closed" });
};
