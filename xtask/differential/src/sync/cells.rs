//! `OnceCell` and `SetOnce`.

use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use tokio::sync::{OnceCell, SetOnce};

use crate::harness::{Area, Operation, Step, Tracked, observe, record};

#[derive(Default)]
pub(crate) struct Cells {
    once_cell: Rc<OnceCell<Tracked>>,
    set_once: Rc<SetOnce<Tracked>>,
}

impl Area for Cells {
    const OPERATIONS: &[Operation<Self>] = &[
        ("get_or_try_init", 10, |this, step| {
            let cell = Rc::clone(&this.once_cell);
            let outcome = step.choose("outcome", &[Some(true), Some(false), Some(false), None]);
            let suspension_count = step.choose("suspensions", &[0, 1, 2, 3]);
            let initialize = async move || {
                record("initializing");
                suspend(suspension_count).await;
                outcome.expect("injected").then(Tracked::new).ok_or(())
            };
            step.start(async move { format!("{:?}", cell.get_or_try_init(initialize).await) })
        }),
        ("set_cell", 1, |this, _| {
            record(this.once_cell.set(Tracked::new()))
        }),
        ("take_cell", 2, |this, _| {
            record(Rc::get_mut(&mut this.once_cell)?.take())
        }),
        ("wait", 4, |this, step| {
            let cell = Rc::clone(&this.set_once);
            step.start(async move { format!("{:?}", cell.wait().await) })
        }),
        ("set_once", 2, |this, _| {
            record(this.set_once.set(Tracked::new()))
        }),
        ("replace", 2, |this, _| {
            *this = Self::default();
            Some(())
        }),
    ];

    fn new(_: &mut Step<'_>) -> Self {
        Self::default()
    }

    fn observe(&mut self) {
        observe!(&self.once_cell, &self.set_once);
    }
}

/// Returns `Pending`, after waking the task, `count` times.
async fn suspend(mut count: u32) {
    poll_fn(|context| {
        if count == 0 {
            return Poll::Ready(());
        }
        count -= 1;
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
