//! tachyonix's bounded channel.

pub use crate::oneshot;

/// The bounded channel.
pub mod mpsc {
    pub use tachyonix::Sender;

    /// The receiving end.
    pub struct Receiver<T>(tachyonix::Receiver<T>);

    impl<T> Receiver<T> {
        /// Returns the next message, or `None` once all senders are dropped.
        pub async fn recv(&mut self) -> Option<T> {
            self.0.recv().await.ok()
        }
    }

    /// Creates a channel that holds `capacity` messages.
    pub fn channel<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
        let (sender, receiver) = tachyonix::channel(capacity);
        (sender, Receiver(receiver))
    }
}
