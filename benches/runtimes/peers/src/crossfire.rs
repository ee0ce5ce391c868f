//! crossfire's channels.

/// The bounded and the unbounded channel.
pub mod mpsc {
    use crossfire::flavor::Flavor;
    use crossfire::mpsc::{Array, List, bounded_async, unbounded_async};
    use crossfire::{AsyncRx, MAsyncTx, MTx};

    /// A sending end of a bounded channel.
    pub type Sender<T> = MAsyncTx<Array<T>>;
    /// The receiving end of a bounded channel.
    pub type Receiver<T> = ChannelReceiver<Array<T>>;

    /// The receiving end of either channel.
    pub struct ChannelReceiver<F: Flavor>(AsyncRx<F>);

    impl<F: Flavor> ChannelReceiver<F> {
        /// Returns the next message, or `None` once all senders are dropped.
        pub async fn recv(&mut self) -> Option<F::Item> {
            self.0.recv().await.ok()
        }
    }

    /// Creates a channel that holds `capacity` messages.
    pub fn channel<T: Send + Unpin + 'static>(capacity: usize) -> (Sender<T>, Receiver<T>) {
        let (sender, receiver) = bounded_async(capacity);
        (sender, ChannelReceiver(receiver))
    }

    /// Creates an unbounded channel.
    pub fn unbounded_channel<T: Send + Unpin + 'static>() -> (MTx<List<T>>, ChannelReceiver<List<T>>)
    {
        let (sender, receiver) = unbounded_async();
        (sender, ChannelReceiver(receiver))
    }
}

/// The channel for one value.
pub mod oneshot {
    use std::convert::Infallible;

    use crossfire::oneshot::{RxOneshot, TxOneshot, oneshot};

    /// The sending end.
    pub struct Sender<T>(TxOneshot<T>);

    impl<T> Sender<T> {
        /// Sends the value.
        pub fn send(self, value: T) -> Result<(), Infallible> {
            self.0.send(value);
            Ok(())
        }
    }

    /// Creates a channel.
    pub fn channel<T>() -> (Sender<T>, RxOneshot<T>) {
        let (sender, receiver) = oneshot();
        (Sender(sender), receiver)
    }
}
