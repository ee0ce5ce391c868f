//! The memory of an idle task, measured as the growth of `RssAnon` in `/proc/self/status`.

use std::future::pending;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bench_harness::Category::Guard;
use bench_harness::{Case, Metric, Sample, Stopwatch};

use super::fixture::{Fixture, create_case_factory};
use crate::rt::task::{spawn, yield_now};

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Guard);
    let idle = case("guard/idle-task-bytes", |f| f.run(measure_idle_tasks()));
    vec![idle.with_metric(Metric::Bytes)]
}

fn read_resident_bytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let field = status
        .lines()
        .find_map(|line| line.strip_prefix("RssAnon:"))
        .unwrap();
    field.trim_end_matches("kB").trim().parse::<f64>().unwrap() * 1024.0
}

/// Spawns tasks in batches, so that the growth of the run queues is not measured.
async fn measure_idle_tasks() -> Sample {
    const TASKS: u64 = 200_000;
    const BATCH: u64 = 100;
    static STARTED: AtomicU64 = AtomicU64::new(0);

    let before = read_resident_bytes();
    let stopwatch = Stopwatch::start();
    for _ in 0..TASKS / BATCH {
        STARTED.store(0, Relaxed);
        for _ in 0..BATCH {
            spawn(async {
                STARTED.fetch_add(1, Relaxed);
                pending::<()>().await;
            });
        }
        while STARTED.load(Relaxed) < BATCH {
            yield_now().await;
        }
    }
    let sample = stopwatch.stop(TASKS);
    Sample {
        value: (read_resident_bytes() - before) / TASKS as f64,
        ..sample
    }
}
