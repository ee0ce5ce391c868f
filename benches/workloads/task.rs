//! The rest of the task API: local tasks, sets, aborts, task-locals, and runtime construction.

use std::future::pending;
use std::hint::black_box;

use bench_harness::Category::{Kernel, Other, Scheduler};
use bench_harness::work::{join_sum, sum_below, suspend};
use bench_harness::{Case, Flavors, Sample, Stopwatch};

use super::fixture::{Fixture, create_case_factory, spawn_each};
use crate::rt::sync::oneshot;
use crate::rt::task::{JoinSet, LocalSet, block_in_place, spawn, spawn_local};

const BATCH: u64 = 100;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Scheduler);
    let other = create_case_factory(Other);
    let kernel = create_case_factory(Kernel);
    vec![
        case("sched/spawn-local", local_tasks),
        case("sched/join-set-10", |f| {
            f.measure(20_000, |n| join_set(n, 10))
        }),
        case("sched/join-set-10000", |f| {
            f.measure(20_000, |n| join_set(n, 10_000))
        }),
        case("sched/abort", |f| f.measure(20_000, abort)),
        other("sched/task-local", |f| f.measure(100_000, task_local)),
        other("sched/block-in-place", |f| {
            f.measure(5_000, call_block_in_place)
        })
        .with_flavors(Flavors::MultiThread),
        kernel("sched/build-runtime", build_runtime),
    ]
}

fn local_tasks(fixture: &Fixture) -> Sample {
    const TASKS: u64 = 40_000;
    let workload = async {
        let stopwatch = Stopwatch::start();
        for _ in 0..TASKS / BATCH {
            let handles: Vec<_> = (0..BATCH)
                .map(|number| spawn_local(async move { number }))
                .collect();
            assert_eq!(join_sum(handles).await, sum_below(BATCH));
        }
        stopwatch.stop(TASKS)
    };
    let set = LocalSet::new();
    set.block_on(&fixture.runtime, set.spawn_local(workload))
        .unwrap()
}

async fn join_set(tasks: u64, batch: u64) {
    for _ in 0..tasks / batch {
        let mut set = JoinSet::new();
        for number in 0..batch {
            set.spawn(async move { number });
        }
        let mut sum = 0;
        while let Some(result) = set.join_next().await {
            sum += result.unwrap();
        }
        assert_eq!(sum, sum_below(batch));
    }
}

/// Aborts tasks that have started and are waiting.
async fn abort(tasks: u64) {
    for _ in 0..tasks / BATCH {
        let mut starts = Vec::with_capacity(BATCH as usize);
        let handles = spawn_each(BATCH, |_| {
            let (start, started) = oneshot::channel();
            starts.push(started);
            async move {
                start.send(()).unwrap();
                pending::<()>().await;
            }
        });
        for (started, handle) in starts.into_iter().zip(&handles) {
            started.await.unwrap();
            handle.abort();
        }
        for handle in handles {
            assert!(handle.await.unwrap_err().is_cancelled());
        }
    }
}

crate::rt::task_local! {
    static REQUEST_ID: u64;
}

/// An operation is a scope, whose value is read before and after a suspension.
async fn task_local(scopes: u64) {
    let handles = spawn_each(BATCH, |_| async move {
        let mut sum = 0;
        for id in 0..scopes / BATCH {
            let request = async {
                let before = REQUEST_ID.get();
                suspend().await;
                before + REQUEST_ID.get()
            };
            sum += REQUEST_ID.scope(id, request).await;
        }
        sum
    });
    assert_eq!(
        join_sum(handles).await,
        2 * BATCH * sum_below(scopes / BATCH)
    );
}

/// Suspends between calls, so that each call starts on a worker thread.
async fn call_block_in_place(calls: u64) {
    for number in 0..calls {
        assert_eq!(block_in_place(|| black_box(number)), number);
        suspend().await;
    }
}

/// An operation builds a runtime, runs one task on it and drops it.
fn build_runtime(fixture: &Fixture) -> Sample {
    let runtimes = if fixture.worker_count == 0 { 400 } else { 80 };
    let stopwatch = Stopwatch::start();
    for number in 0..runtimes {
        let runtime = super::runtime::build_runtime(fixture.worker_count);
        let result = runtime.block_on(async { spawn(async move { number }).await });
        assert_eq!(result.unwrap(), number);
    }
    stopwatch.stop(runtimes)
}
