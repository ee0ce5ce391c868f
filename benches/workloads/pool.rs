//! The blocking pool. An operation is a job.

use bench_harness::Case;
use bench_harness::Category::Pool;
use bench_harness::work::{join_sum, sum_below};

use super::fixture::{Fixture, create_case_factory, spawn_each};
use crate::rt::task::spawn_blocking;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Pool);
    vec![
        case("pool/burst", |f| f.measure(5_000, bursts)).mark_core(),
        case("pool/round-trip", |f| {
            f.measure(1_000, |n| round_trips(n, 1))
        })
        .mark_core(),
        case("pool/round-trip-16", |f| {
            f.measure(4_000, |n| round_trips(n, 16))
        }),
    ]
}

async fn bursts(jobs: u64) {
    const BURST: u64 = 1_000;
    for _ in 0..jobs / BURST {
        let handles: Vec<_> = (0..BURST)
            .map(|number| spawn_blocking(move || number))
            .collect();
        assert_eq!(join_sum(handles).await, sum_below(BURST));
    }
}

/// Each task waits for its job before it submits the next.
async fn round_trips(jobs: u64, tasks: u64) {
    let handles = spawn_each(tasks, |_| async move {
        let mut sum = 0;
        for number in 0..jobs / tasks {
            sum += spawn_blocking(move || number).await.unwrap();
        }
        sum
    });
    assert_eq!(join_sum(handles).await, tasks * sum_below(jobs / tasks));
}
