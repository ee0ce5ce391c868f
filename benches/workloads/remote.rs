//! Submitting work to the runtime from synchronous code. An operation is a task, or a `block_on`.

use std::hint::black_box;

use bench_harness::Category::{Other, Scheduler};
use bench_harness::work::{join_sum, sum_below};
use bench_harness::{Case, Sample, Stopwatch};

use super::fixture::{Fixture, create_case_factory};

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Scheduler);
    let other = create_case_factory(Other);
    vec![
        case("sched/spawn-outside", spawn_batches).mark_core(),
        case("sched/one-job", spawn_and_join).mark_core(),
        case("sched/one-job-remote", spawn_and_join_remote),
        other("sched/block-on", block_on),
    ]
}

/// Another thread spawns a batch through a handle, and waits for it.
fn spawn_batches(fixture: &Fixture) -> Sample {
    const TASKS: u64 = 20_000;
    const BATCH: u64 = 1_000;
    let handle = fixture.runtime.handle();
    fixture.run_remote(|| {
        let stopwatch = Stopwatch::start();
        for _ in 0..TASKS / BATCH {
            let tasks: Vec<_> = (0..BATCH)
                .map(|number| handle.spawn(async move { number }))
                .collect();
            assert_eq!(handle.block_on(join_sum(tasks)), sum_below(BATCH));
        }
        stopwatch.stop(TASKS)
    })
}

/// The thread that owns the runtime spawns one task at a time, and joins it in `block_on`.
fn spawn_and_join(fixture: &Fixture) -> Sample {
    // On current-thread no other thread is woken, so an operation is much shorter.
    let jobs = if fixture.worker_count == 0 {
        20_000
    } else {
        1_000
    };
    let runtime = &fixture.runtime;
    let stopwatch = Stopwatch::start();
    for number in 0..jobs {
        let job = runtime.handle().spawn(async move { number });
        assert_eq!(runtime.block_on(job).unwrap(), number);
    }
    stopwatch.stop(jobs)
}

/// Like `spawn_and_join`, from another thread and through a `Handle`.
fn spawn_and_join_remote(fixture: &Fixture) -> Sample {
    const JOBS: u64 = 1_000;
    let handle = fixture.runtime.handle();
    fixture.run_remote(|| {
        let stopwatch = Stopwatch::start();
        for number in 0..JOBS {
            let job = handle.spawn(async move { number });
            assert_eq!(handle.block_on(job).unwrap(), number);
        }
        stopwatch.stop(JOBS)
    })
}

/// Entering and leaving the runtime, with a future that is ready.
fn block_on(fixture: &Fixture) -> Sample {
    const CALLS: u64 = 100_000;
    let stopwatch = Stopwatch::start();
    for number in 0..CALLS {
        assert_eq!(
            fixture.runtime.block_on(async { black_box(number) }),
            number
        );
    }
    stopwatch.stop(CALLS)
}
