//! The benchmark's workloads on Tachio.

use tachio as rt;

#[path = "../../workloads/mod.rs"]
mod workloads;

fn main() -> std::process::ExitCode {
    bench_harness::run_cli(&workloads::list_cases(), workloads::create_fixture)
}
