//! The channel cases on tachyonix and async-executor.

mod rt {
    pub(crate) use bench_peers::executor::{runtime, task};
    pub(crate) use bench_peers::tachyonix as sync;
}

#[path = "../../../../workloads/bounded.rs"]
mod bounded;
#[path = "../../../../workloads/fixture.rs"]
mod fixture;
#[path = "../../../../workloads/oneshot.rs"]
mod oneshot;

fn main() -> std::process::ExitCode {
    let cases: Vec<_> = [bounded::list_cases(), oneshot::list_cases()]
        .into_iter()
        .flatten()
        .collect();
    bench_harness::run_cli(&cases, |worker_count| fixture::Fixture {
        runtime: rt::runtime::Runtime::start(worker_count),
        worker_count,
    })
}
