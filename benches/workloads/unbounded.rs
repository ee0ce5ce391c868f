//! The unbounded mpsc channel. An operation is a message.

use std::hint::black_box;

use bench_harness::Case;
use bench_harness::Category::Channel;
use bench_harness::work::{KIB, WORD, sum_below};

use super::fixture::{Fixture, create_case_factory, spawn_each};
use crate::rt::sync::mpsc;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Channel);
    vec![
        case("chan/unbounded", |f| {
            f.measure(200_000, |n| unbounded::<WORD>(n, 1))
        }),
        case("chan/unbounded-fan-in-16", |f| {
            f.measure(192_000, |n| unbounded::<WORD>(n, 16))
        }),
        case("chan/unbounded-1kib", |f| {
            f.measure(10_000, |n| unbounded::<KIB>(n, 1))
        }),
    ]
}

async fn unbounded<const WORDS: usize>(messages: u64, senders: u64) {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    spawn_each(senders, move |_| {
        let sender = sender.clone();
        async move {
            for number in 0..messages / senders {
                sender.send([number; WORDS]).unwrap();
            }
        }
    });
    let mut sum = 0;
    while let Some(message) = receiver.recv().await {
        sum += black_box(&message)[WORDS - 1];
    }
    assert_eq!(sum, senders * sum_below(messages / senders));
}
