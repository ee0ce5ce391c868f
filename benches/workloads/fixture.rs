//! The runtime that a case receives, and the methods that run a workload on it.
#![allow(
    dead_code,
    reason = "an executable with a subset of the cases uses a subset of these items"
)]

use std::pin::Pin;
use std::thread;

use bench_harness::{Case, Category, Sample, Stopwatch};

use crate::rt::runtime::Runtime;
use crate::rt::sync::oneshot;
use crate::rt::task::{JoinHandle, spawn};

/// The body of a case.
pub(crate) type CaseBody = fn(&Fixture) -> Sample;

/// Returns a function that creates a case of `category` from a name and a body.
pub(crate) fn create_case_factory(category: Category) -> impl Fn(&str, CaseBody) -> Case<Fixture> {
    move |name, run| Case::new(name, category, run)
}

pub(crate) struct Fixture {
    pub(crate) runtime: Runtime,
    /// 0 on current-thread.
    pub(crate) worker_count: usize,
}

impl Fixture {
    /// Times `workload(operations)` inside a spawned task.
    pub(crate) fn measure<F>(&self, operations: u64, workload: impl FnOnce(u64) -> F) -> Sample
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let workload = workload(operations);
        self.run(async move {
            let stopwatch = Stopwatch::start();
            workload.await;
            stopwatch.stop(operations)
        })
    }

    /// Runs `workload`, which has its own `Stopwatch`, inside a spawned task.
    pub(crate) fn run(&self, workload: impl Future<Output = Sample> + Send + 'static) -> Sample {
        // Boxing gives all cases one task type, which shortens the build.
        self.run_boxed(Box::pin(workload))
    }

    fn run_boxed(&self, workload: Pin<Box<dyn Future<Output = Sample> + Send>>) -> Sample {
        self.runtime
            .block_on(async { spawn(workload).await.unwrap() })
    }

    /// Runs `workload` on a new OS thread, while the calling thread is in `block_on`.
    pub(crate) fn run_remote(&self, workload: impl FnOnce() -> Sample + Send) -> Sample {
        let (sender, receiver) = oneshot::channel();
        thread::scope(|scope| {
            scope.spawn(|| sender.send(workload()));
            self.runtime.block_on(receiver).unwrap()
        })
    }
}

/// Spawns `task(0)` to `task(count - 1)`.
pub(crate) fn spawn_each<F>(count: u64, task: impl FnMut(u64) -> F) -> Vec<JoinHandle<F::Output>>
where
    F: Future<Output: Send + 'static> + Send + 'static,
{
    (0..count).map(task).map(spawn).collect()
}
