//! Tasks that only yield. An operation is a yield.

use bench_harness::Case;
use bench_harness::Category::Scheduler;
use bench_harness::work::join_sum;

use super::fixture::{Fixture, create_case_factory, spawn_each};
use crate::rt::task::yield_now;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Scheduler);
    vec![
        case("sched/yield-1", |f| f.measure(30_000, |n| yields(n, 1))),
        case("sched/yield-100", |f| {
            f.measure(200_000, |n| yields(n, 100))
        })
        .mark_core(),
        case("sched/yield-5000", |f| {
            f.measure(200_000, |n| yields(n, 5_000))
        }),
    ]
}

async fn yields(total: u64, tasks: u64) {
    let handles = spawn_each(tasks, |_| async move {
        let mut yield_count = 0;
        while yield_count < total / tasks {
            yield_now().await;
            yield_count += 1;
        }
        yield_count
    });
    assert_eq!(join_sum(handles).await, total);
}
