//! The bounded and the unbounded `mpsc` channel.

use std::rc::Rc;

use tokio::sync::mpsc;

use crate::harness::{Area, Operation, Pool, Step, Tracked, observe, record};

/// Expands to the operations that both channels have, followed by `$extra`. Their types have the
/// same methods but share no trait.
macro_rules! with_common_operations {
    ($($extra:expr),* $(,)?) => {
        &[
            ("recv", 8, |this, step| {
                let mut receiver = this.receiver.check_out(step)?;
                step.start(async move { receiver.recv().await })
            }),
            ("recv_many", 5, |this, step| {
                let mut receiver = this.receiver.check_out(step)?;
                let limit = step.choose("limit", &[100, 0, 1, 2, 3]);
                step.start(async move {
                    let mut values = Vec::new();
                    (receiver.recv_many(&mut values, limit).await, values)
                })
            }),
            ("try_recv", 5, |this, step| record(this.receiver.check_out(step)?.try_recv())),
            ("close", 1, |this, step| record(this.receiver.check_out(step)?.close())),
            ("drop_receiver", 1, |this, step| this.receiver.take(step).map(drop)),
            ("closed", 1, |this, step| {
                let sender = this.senders.share(step)?;
                step.start(async move { sender.closed().await })
            }),
            ("clone_sender", 2, |this, step| {
                let sender = this.senders.share(step)?;
                this.senders.insert(Rc::new((*sender).clone()))
            }),
            ("drop_sender", 2, |this, step| this.senders.take(step).map(drop)),
            ("downgrade", 1, |this, step| {
                this.weak_senders.insert(this.senders.share(step)?.downgrade())
            }),
            ("upgrade", 1, |this, step| {
                let sender = this.weak_senders.take(step)?.upgrade();
                record(sender.is_some());
                this.senders.insert(Rc::new(sender?))
            }),
            $($extra),*
        ]
    };
}

pub(crate) struct Bounded {
    receiver: Pool<mpsc::Receiver<Tracked>>,
    senders: Pool<Rc<mpsc::Sender<Tracked>>>,
    weak_senders: Pool<mpsc::WeakSender<Tracked>>,
    permits: Pool<mpsc::OwnedPermit<Tracked>>,
}

impl Area for Bounded {
    const OPERATIONS: &[Operation<Self>] = with_common_operations![
        ("send", 12, |this, step| {
            let (sender, value) = (this.senders.share(step)?, Tracked::new());
            step.start(async move { sender.send(value).await })
        }),
        ("try_send", 6, |this, step| {
            record(this.senders.share(step)?.try_send(Tracked::new()))
        }),
        ("try_send_burst", 1, |this, step| {
            let sender = this.senders.share(step)?;
            let results = (0..35).map(|_| sender.try_send(Tracked::new()));
            record(results.take_while(Result::is_ok).count())
        }),
        ("reserve_owned", 3, |this, step| {
            let sender = (*this.senders.share(step)?).clone();
            let permits = this.permits.clone();
            step.start(async move { sender.reserve_owned().await.map(|p| permits.insert(p)) })
        }),
        ("reserve_many", 3, |this, step| {
            let sender = this.senders.share(step)?;
            let count = step.choose("count", &[2, 0, 1, 3]);
            let send_count = step.choose("send_count", &[0, 1, 3]);
            step.start(async move {
                let permits = sender.reserve_many(count).await;
                permits.map(|all| all.take(send_count).for_each(|p| p.send(Tracked::new())))
            })
        }),
        ("try_reserve_many", 1, |this, step| {
            let sender = this.senders.share(step)?;
            let count = step.choose("count", &[1, 0, 2, 5]);
            record(sender.try_reserve_many(count).map(|permits| permits.len()))
        }),
        ("send_with_permit", 3, |this, step| {
            this.permits.take(step)?.send(Tracked::new());
            Some(())
        }),
        ("drop_permit", 2, |this, step| this
            .permits
            .take(step)
            .map(drop)),
    ];

    fn new(step: &mut Step<'_>) -> Self {
        let (sender, receiver) = mpsc::channel(step.choose("capacity", &[1, 2, 3, 8, 64]));
        Self {
            receiver: Pool::new("receiver", [receiver]),
            senders: Pool::new("sender", [Rc::new(sender)]),
            weak_senders: Pool::new("weak_sender", []),
            permits: Pool::new("permit", []),
        }
    }

    fn observe(&mut self) {
        if let Some(sender) = self.senders.check_out_first() {
            observe!(sender.capacity(), sender.is_closed());
            observe!(sender.strong_count(), sender.weak_count());
        }
        if let Some(receiver) = self.receiver.check_out_first() {
            observe!(receiver.len(), receiver.is_empty(), receiver.is_closed());
            observe!(receiver.capacity(), receiver.sender_strong_count());
        }
    }
}

pub(crate) struct Unbounded {
    receiver: Pool<mpsc::UnboundedReceiver<Tracked>>,
    senders: Pool<Rc<mpsc::UnboundedSender<Tracked>>>,
    weak_senders: Pool<mpsc::WeakUnboundedSender<Tracked>>,
}

impl Area for Unbounded {
    const OPERATIONS: &[Operation<Self>] = with_common_operations![("send", 12, |this, step| {
        let sender = this.senders.share(step)?;
        let count = step.choose("count", &[1, 1, 1, 2, 3, 35]);
        (0..count).try_for_each(|_| record(sender.send(Tracked::new())))
    })];

    fn new(_: &mut Step<'_>) -> Self {
        let (sender, receiver) = mpsc::unbounded_channel();
        Self {
            receiver: Pool::new("receiver", [receiver]),
            senders: Pool::new("sender", [Rc::new(sender)]),
            weak_senders: Pool::new("weak_sender", []),
        }
    }

    fn observe(&mut self) {
        if let Some(sender) = self.senders.check_out_first() {
            observe!(
                sender.is_closed(),
                sender.strong_count(),
                sender.weak_count()
            );
        }
        if let Some(receiver) = self.receiver.check_out_first() {
            observe!(receiver.len(), receiver.is_empty(), receiver.is_closed());
        }
    }
}
