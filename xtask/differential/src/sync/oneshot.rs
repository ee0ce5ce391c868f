//! `oneshot` channels.

use std::future::poll_fn;
use std::pin::Pin;

use tokio::sync::oneshot;

use crate::harness::{Area, Operation, Pool, Step, Tracked, observe, record};

pub(crate) struct Oneshot {
    senders: Pool<oneshot::Sender<Tracked>>,
    receivers: Pool<oneshot::Receiver<Tracked>>,
}

impl Area for Oneshot {
    const OPERATIONS: &[Operation<Self>] = &[
        ("channel", 4, |this, _| {
            let (sender, receiver) = oneshot::channel();
            this.senders.insert(sender);
            this.receivers.insert(receiver)
        }),
        ("send", 4, |this, step| {
            record(this.senders.take(step)?.send(Tracked::new()))
        }),
        ("closed", 3, |this, step| {
            let mut sender = this.senders.check_out(step)?;
            step.start(async move { sender.closed().await })
        }),
        ("drop_sender", 2, |this, step| {
            this.senders.take(step).map(drop)
        }),
        ("recv", 5, |this, step| {
            let mut receiver = this.receivers.check_out(step)?;
            step.start(poll_fn(move |context| {
                Pin::new(&mut *receiver).poll(context)
            }))
        }),
        ("try_recv", 3, |this, step| {
            record(this.receivers.check_out(step)?.try_recv())
        }),
        ("close", 2, |this, step| {
            this.receivers.check_out(step)?.close();
            Some(())
        }),
        ("drop_receiver", 3, |this, step| {
            this.receivers.take(step).map(drop)
        }),
    ];

    fn new(_: &mut Step<'_>) -> Self {
        let (sender, receiver) = oneshot::channel();
        Self {
            senders: Pool::new("sender", [sender]),
            receivers: Pool::new("receiver", [receiver]),
        }
    }

    fn observe(&mut self) {
        if let Some(sender) = self.senders.check_out_first() {
            observe!(sender.is_closed());
        }
        if let Some(receiver) = self.receivers.check_out_first() {
            observe!(receiver.is_empty(), receiver.is_terminated());
        }
    }
}
