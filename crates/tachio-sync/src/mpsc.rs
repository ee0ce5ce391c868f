//! Channels with many senders and one receiver. Messages arrive in the order in which they were
//! sent.
//!
//! Prefer [`channel`], which has a fixed capacity. When it is full, senders wait in FIFO order,
//! which limits them to the receiver's rate. An [`unbounded_channel`] never makes a sender wait, so
//! it can be used from destructors and synchronous callbacks, but its memory has no limit. Both
//! allocate as messages accumulate, and free that memory as messages are received.
//!
//! Sending is lock-free unless it has to wait for capacity.
//!
//! # Shutdown
//!
//! After every sender is dropped, the receiver returns the remaining messages and then `None`. A
//! common mistake is to keep the original sender alive after cloning it for each task: the receiver
//! then waits forever.
//!
//! Dropping the receiver drops the unread messages in order, and makes sends fail. To shut down
//! without losing a message, [`close`](Receiver::close) the receiver and receive until `None`.
//!
//! # Examples
//!
//! ```
//! use tachio::sync::mpsc;
//!
//! # #[tachio::main(flavor = "current_thread")]
//! # async fn main() {
//! let (sender, mut receiver) = mpsc::channel(2);
//! for word in ["one", "three", "eleven"] {
//!     let sender = sender.clone();
//!     tachio::spawn(async move { sender.send(word.len()).await });
//! }
//! drop(sender);
//!
//! let mut total_length = 0;
//! while let Some(length) = receiver.recv().await {
//!     total_length += length;
//! }
//! assert_eq!(total_length, 14);
//! # }
//! ```

mod block;
mod bounded;
mod consumer;
pub mod error;
mod queue;
mod reserve;
mod shared;
mod unbounded;

pub use self::bounded::{
    OwnedPermit, Permit, PermitIterator, Receiver, Sender, WeakSender, channel,
};
pub use self::unbounded::{
    UnboundedReceiver, UnboundedSender, WeakUnboundedSender, unbounded_channel,
};
