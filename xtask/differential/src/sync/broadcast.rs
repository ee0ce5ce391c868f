//! The `broadcast` channel.

use std::rc::Rc;

use tokio::sync::broadcast;

use crate::harness::{Area, Operation, Pool, Step, Tracked, observe, record};

pub(crate) struct Broadcast {
    senders: Pool<Rc<broadcast::Sender<Tracked>>>,
    weak_senders: Pool<broadcast::WeakSender<Tracked>>,
    receivers: Pool<broadcast::Receiver<Tracked>>,
}

impl Area for Broadcast {
    const OPERATIONS: &[Operation<Self>] = &[
        ("send", 12, |this, step| {
            record(this.senders.share(step)?.send(Tracked::new()))
        }),
        ("subscribe", 4, |this, step| {
            this.receivers.insert(this.senders.share(step)?.subscribe())
        }),
        ("resubscribe", 2, |this, step| {
            this.receivers
                .insert(this.receivers.check_out(step)?.resubscribe())
        }),
        ("recv", 10, |this, step| {
            let mut receiver = this.receivers.check_out(step)?;
            step.start(async move { receiver.recv().await })
        }),
        ("try_recv", 5, |this, step| {
            record(this.receivers.check_out(step)?.try_recv())
        }),
        ("drop_receiver", 3, |this, step| {
            this.receivers.take(step).map(drop)
        }),
        ("closed", 1, |this, step| {
            let sender = this.senders.share(step)?;
            step.start(async move { sender.closed().await })
        }),
        ("clone_sender", 1, |this, step| {
            let sender = this.senders.share(step)?;
            this.senders.insert(Rc::new((*sender).clone()))
        }),
        ("drop_sender", 1, |this, step| {
            this.senders.take(step).map(drop)
        }),
        ("downgrade", 1, |this, step| {
            this.weak_senders
                .insert(this.senders.share(step)?.downgrade())
        }),
        ("upgrade", 1, |this, step| {
            let sender = this.weak_senders.take(step)?.upgrade();
            record(sender.is_some());
            this.senders.insert(Rc::new(sender?))
        }),
    ];

    fn new(step: &mut Step<'_>) -> Self {
        let (sender, receiver) = broadcast::channel(step.choose("capacity", &[1, 2, 3, 8]));
        Self {
            senders: Pool::new("sender", [Rc::new(sender)]),
            weak_senders: Pool::new("weak_sender", []),
            receivers: Pool::new("receiver", [receiver]),
        }
    }

    fn observe(&mut self) {
        if let Some(sender) = self.senders.check_out_first() {
            observe!(sender.len(), sender.is_empty(), sender.receiver_count());
            observe!(sender.strong_count(), sender.weak_count());
        }
        if let Some(receiver) = self.receivers.check_out_first() {
            observe!(receiver.len(), receiver.is_empty(), receiver.is_closed());
        }
    }
}
