//! The channel cases on crossfire and Tokio's schedulers.

mod rt {
    pub(crate) use bench_peers::crossfire as sync;
    pub(crate) use tokio::{net, runtime, task};
}

#[path = "../../../../workloads/bounded.rs"]
mod bounded;
#[path = "../../../../workloads/fixture.rs"]
mod fixture;
#[path = "../../../../workloads/oneshot.rs"]
mod oneshot;
#[path = "../../../../workloads/runtime.rs"]
mod runtime;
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
    bench_harness::run_cli(&cases, runtime::create_fixture)
}
