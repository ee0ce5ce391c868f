//! The `watch` channel.

use std::rc::Rc;

use tokio::sync::watch;

use crate::harness::{Area, Operation, Pool, Step, Tracked, observe, record};

pub(crate) struct Watch {
    senders: Pool<Rc<watch::Sender<Tracked>>>,
    receivers: Pool<watch::Receiver<Tracked>>,
}

impl Area for Watch {
    // Tokio assigns each waiter to one of several lists at random.
    const HAS_ORDERED_WAKES: bool = false;

    const OPERATIONS: &[Operation<Self>] = &[
        ("send", 6, |this, step| {
            record(this.senders.share(step)?.send(Tracked::new()))
        }),
        ("send_replace", 2, |this, step| {
            record(this.senders.share(step)?.send_replace(Tracked::new()))
        }),
        ("send_if_modified", 3, |this, step| {
            let sender = this.senders.share(step)?;
            let outcome = step.choose("outcome", &[Some(true), Some(false), None]);
            record(sender.send_if_modified(|value| {
                *value = Tracked::new();
                outcome.expect("injected")
            }))
        }),
        ("subscribe", 3, |this, step| {
            this.receivers.insert(this.senders.share(step)?.subscribe())
        }),
        ("clone_receiver", 2, |this, step| {
            this.receivers
                .insert(this.receivers.check_out(step)?.clone())
        }),
        ("changed", 8, |this, step| {
            let mut receiver = this.receivers.check_out(step)?;
            step.start(async move { receiver.changed().await })
        }),
        ("wait_for", 4, |this, step| {
            let mut receiver = this.receivers.check_out(step)?;
            let mut remaining_calls = step.choose("accepted_call", &[1, 2, 3]);
            step.start(async move {
                let result = receiver.wait_for(|value| {
                    record(("predicate", value));
                    remaining_calls -= 1;
                    remaining_calls == 0
                });
                let result = result.await;
                result.map(|value| format!("{:?} {}", *value, value.has_changed()))
            })
        }),
        ("borrow", 2, |this, step| {
            let receiver = this.receivers.check_out(step)?;
            let value = receiver.borrow();
            record((&*value, value.has_changed()))
        }),
        ("borrow_and_update", 2, |this, step| {
            let mut receiver = this.receivers.check_out(step)?;
            let value = receiver.borrow_and_update();
            record((&*value, value.has_changed()))
        }),
        ("mark", 2, |this, step| {
            let mut receiver = this.receivers.check_out(step)?;
            match step.choose_flag("changed") {
                true => receiver.mark_changed(),
                false => receiver.mark_unchanged(),
            }
            Some(())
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
    ];

    fn new(_: &mut Step<'_>) -> Self {
        let (sender, receiver) = watch::channel(Tracked::new());
        Self {
            senders: Pool::new("sender", [Rc::new(sender)]),
            receivers: Pool::new("receiver", [receiver]),
        }
    }

    fn observe(&mut self) {
        if let Some(sender) = self.senders.check_out_first() {
            observe!(sender.is_closed(), sender.receiver_count());
            observe!(sender.sender_count(), &*sender.borrow());
        }
        if let Some(receiver) = self.receivers.check_out_first() {
            observe!(receiver.has_changed());
        }
    }
}
