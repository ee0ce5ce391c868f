//! The scheduler and pool cases on async-executor and blocking.

mod rt {
    pub(crate) use bench_peers::executor::{runtime, task};
    pub(crate) mod sync {
        pub(crate) use bench_peers::oneshot;
    }
}

#[path = "../../../../workloads/fixture.rs"]
mod fixture;
#[path = "../../../../workloads/pool.rs"]
mod pool;
#[path = "../../../../workloads/remote.rs"]
mod remote;
#[path = "../../../../workloads/spawn.rs"]
mod spawn;
#[path = "../../../../workloads/yielding.rs"]
mod yielding;

fn main() -> std::process::ExitCode {
    let cases: Vec<_> = [
        spawn::list_cases(),
        yielding::list_cases(),
        remote::list_cases(),
        pool::list_cases(),
    ]
    .into_iter()
    .flatten()
    .collect();
    bench_harness::run_cli(&cases, |worker_count| fixture::Fixture {
        runtime: rt::runtime::Runtime::start(worker_count),
        worker_count,
    })
}
