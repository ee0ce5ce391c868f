//! Receiving in batches, which has no equivalent in the peers. An operation is a message.

use bench_harness::Case;
use bench_harness::Category::Channel;
use bench_harness::work::sum_below;

use super::fixture::{Fixture, create_case_factory, spawn_each};
use crate::rt::sync::mpsc;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Channel);
    vec![case("chan/recv-many", |f| f.measure(200_000, recv_many))]
}

async fn recv_many(messages: u64) {
    const SENDERS: u64 = 4;
    let (sender, mut receiver) = mpsc::channel(1_000);
    spawn_each(SENDERS, move |_| {
        let sender = sender.clone();
        async move {
            for number in 0..messages / SENDERS {
                sender.send(number).await.unwrap();
            }
        }
    });
    let (mut batch, mut sum) = (Vec::new(), 0);
    while receiver.recv_many(&mut batch, 64).await > 0 {
        sum += batch.drain(..).sum::<u64>();
    }
    assert_eq!(sum, SENDERS * sum_below(messages / SENDERS));
}
