//! `Notify`.

use std::pin::Pin;
use std::sync::Arc;

use tokio::sync::Notify;
use tokio::sync::futures::OwnedNotified;

use crate::harness::{Area, Operation, Pool, Step, record};

pub(crate) struct Notifications {
    notify: Arc<Notify>,
    waiters: Pool<Pin<Box<OwnedNotified>>>,
}

impl Area for Notifications {
    const OPERATIONS: &[Operation<Self>] = &[
        ("notified", 8, |this, step| {
            let notify = Arc::clone(&this.notify);
            step.start(async move { notify.notified().await })
        }),
        ("create_waiter", 4, |this, _| {
            this.waiters
                .insert(Box::pin(Arc::clone(&this.notify).notified_owned()))
        }),
        ("enable_waiter", 4, |this, step| {
            record(this.waiters.check_out(step)?.as_mut().enable())
        }),
        ("await_waiter", 4, |this, step| {
            let mut waiter = this.waiters.check_out(step)?;
            step.start(async move { waiter.as_mut().await })
        }),
        ("drop_waiter", 3, |this, step| {
            this.waiters.take(step).map(drop)
        }),
        ("notify", 10, |this, step| {
            match step.choose("target", &["one", "last", "one", "waiters"]) {
                "one" => this.notify.notify_one(),
                "last" => this.notify.notify_last(),
                _ => this.notify.notify_waiters(),
            }
            Some(())
        }),
    ];

    fn new(_: &mut Step<'_>) -> Self {
        Self {
            notify: Arc::default(),
            waiters: Pool::new("waiter", []),
        }
    }
}
