//! The channel cases on crossfire and async-executor.

mod rt {
    pub(crate) use bench_peers::crossfire as sync;
    pub(crate) use bench_peers::executor::{runtime, task};
}

#[path = "../../../../workloads/bounded.rs"]
mod bounded;
#[path = "../../../../workloads/fixture.rs"]
mod fixture;
#[path = "../../../../workloads/oneshot.rs"]
mod oneshot;
#[path = "../../../../workloads/unbounded.rs"]
mod unbounded;

fn main() -> std::process::ExitCode {
    let cases: Vec<_> = [
        bounded::list_cases(),
        unbounded::list_cases(),
        oneshot::list_cases(),
    ]
    .into_iter()
    .flatten()
    .collect();
    bench_harness::run_cli(&cases, |worker_count| fixture::Fixture {
        runtime: rt::runtime::Runtime::start(worker_count),
        worker_count,
    })
}
