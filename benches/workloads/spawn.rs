//! Spawning and joining from inside a task. An operation is a task.

use std::hint::black_box;

use bench_harness::Case;
use bench_harness::Category::Scheduler;
use bench_harness::work::{join_sum, sum_below};

use super::fixture::{Fixture, create_case_factory, spawn_each};
use crate::rt::sync::oneshot;
use crate::rt::task::spawn;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Scheduler);
    vec![
        case("sched/spawn-join-1", |f| f.measure(30_000, join_each)),
        case("sched/spawn-join-100", |f| {
            f.measure(30_000, |n| join_batches(n, 100))
        })
        .mark_core(),
        case("sched/spawn-join-10000", |f| {
            f.measure(30_000, |n| join_batches(n, 10_000))
        })
        .mark_core(),
        case("sched/spawn-1kib", |f| f.measure(20_000, join_large)),
        case("sched/spawn-tree", |f| f.measure((1 << 15) - 1, join_tree)).mark_core(),
        case("sched/spawn-suspend", |f| f.measure(20_000, join_suspended)).mark_core(),
    ]
}

async fn join_each(tasks: u64) {
    for number in 0..tasks {
        assert_eq!(spawn(async move { number }).await.unwrap(), number);
    }
}

async fn join_batches(tasks: u64, batch: u64) {
    for _ in 0..tasks / batch {
        let handles = spawn_each(batch, |number| async move { number });
        assert_eq!(join_sum(handles).await, sum_below(batch));
    }
}

/// Each task carries 1 KiB of state.
async fn join_large(tasks: u64) {
    const BATCH: u64 = 100;
    for _ in 0..tasks / BATCH {
        let handles = spawn_each(BATCH, |number| {
            let state = [number; 128];
            async move { black_box(&state)[127] }
        });
        assert_eq!(join_sum(handles).await, sum_below(BATCH));
    }
}

async fn join_tree(tasks: u64) {
    assert_eq!(count_subtree(tasks).await, tasks);
}

/// Counts the nodes of a full binary tree, with a task for each.
#[expect(
    clippy::manual_async_fn,
    reason = "a recursive spawn needs the `Send` bound spelled out"
)]
fn count_subtree(nodes: u64) -> impl Future<Output = u64> + Send {
    async move {
        if nodes == 1 {
            return 1;
        }
        let (left, right) = (
            spawn(count_subtree(nodes / 2)),
            spawn(count_subtree(nodes / 2)),
        );
        1 + left.await.unwrap() + right.await.unwrap()
    }
}

/// Each task signals that it has started, and then waits for its input.
async fn join_suspended(tasks: u64) {
    const BATCH: u64 = 100;
    for _ in 0..tasks / BATCH {
        let mut waiting = Vec::with_capacity(BATCH as usize);
        let handles = spawn_each(BATCH, |_| {
            let (start, started) = oneshot::channel();
            let (input_sender, input) = oneshot::channel();
            waiting.push((started, input_sender));
            async move {
                start.send(()).unwrap();
                input.await.unwrap()
            }
        });
        for (number, (started, input_sender)) in (0..).zip(waiting) {
            started.await.unwrap();
            input_sender.send(number).unwrap();
        }
        assert_eq!(join_sum(handles).await, sum_below(BATCH));
    }
}
