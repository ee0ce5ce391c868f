//! The oneshot channel. An operation is one channel's creation, send and receive.

use std::hint::black_box;

use bench_harness::Case;
use bench_harness::Category::Channel;
use bench_harness::work::{join_sum, sum_below};

use super::fixture::{Fixture, create_case_factory};
use crate::rt::sync::oneshot;
use crate::rt::task::spawn;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Channel);
    vec![
        case("chan/oneshot", |f| f.measure(200_000, oneshot_ready)),
        case("chan/oneshot-across-tasks", |f| {
            f.measure(100_000, oneshot_across_tasks)
        }),
    ]
}

async fn oneshot_ready(channels: u64) {
    for number in 0..channels {
        let (sender, receiver) = black_box(oneshot::channel());
        sender.send(number).unwrap();
        assert_eq!(receiver.await.unwrap(), number);
    }
}

/// A spawned task sends on a batch of oneshots while this task awaits their receivers.
async fn oneshot_across_tasks(channels: u64) {
    const BATCH: u64 = 100;
    for _ in 0..channels / BATCH {
        let (senders, receivers): (Vec<_>, Vec<_>) = (0..BATCH).map(|_| oneshot::channel()).unzip();
        spawn(async move {
            for (number, sender) in (0..).zip(senders) {
                sender.send(number).unwrap();
            }
        });
        assert_eq!(join_sum(receivers).await, sum_below(BATCH));
    }
}
