//! The command line of a runtime's benchmark executable.

use std::env;
use std::process::ExitCode;

use rustix::process::{Resource, getrlimit, setrlimit};

use crate::{Case, Metric};

/// The time after which `SIGALRM` terminates a process that is taking one sample.
const SAMPLE_TIMEOUT_SECONDS: u32 = 10;

/// The largest case holds both ends of 1,000 connections.
const REQUIRED_DESCRIPTORS: u64 = 4096;

const USAGE: &str = "\
usage: list                  describe every case
       CASE WORKERS [RUNS]   print a sample for each run; 0 workers selects current-thread

RUNS disables the timeout, for use under a profiler.";

/// Lists `cases`, or samples one of them on the fixture that `create_fixture(worker_count)` returns.
pub fn run_cli<F>(cases: &[Case<F>], create_fixture: fn(usize) -> F) -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let result = match &arguments[..] {
        [command] if command == "list" => {
            cases.iter().for_each(|case| println!("{}", case.info));
            Ok(())
        }
        [name, workers] => {
            // A watchdog thread would make a current-thread process multi-threaded, which changes
            // the cost of `malloc` and of descriptor lookups.
            // SAFETY: `alarm` has no preconditions.
            unsafe { libc::alarm(SAMPLE_TIMEOUT_SECONDS) };
            print_samples(cases, create_fixture, name, workers, "1")
        }
        [name, workers, runs] => print_samples(cases, create_fixture, name, workers, runs),
        _ => Err(USAGE.to_owned()),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}

fn print_samples<F>(
    cases: &[Case<F>],
    create_fixture: fn(usize) -> F,
    name: &str,
    workers: &str,
    runs: &str,
) -> Result<(), String> {
    let parse_count = |text: &str| {
        text.parse::<usize>()
            .map_err(|_| format!("`{text}` is not a non-negative integer"))
    };
    let (worker_count, run_count) = (parse_count(workers)?, parse_count(runs)?);
    let case = cases
        .iter()
        .find(|case| case.info.name == name && case.info.flavors.allows(worker_count))
        .ok_or_else(|| format!("no case `{name}` runs on {worker_count} workers; try `list`"))?;

    raise_descriptor_limit();
    let fixture = create_fixture(worker_count);
    if case.info.metric == Metric::Time {
        (case.run)(&fixture);
    }
    for _ in 0..run_count {
        println!("{}", (case.run)(&fixture));
    }
    Ok(())
}

/// Raises the soft `RLIMIT_NOFILE` to what the benchmarks need, up to the hard limit.
pub fn raise_descriptor_limit() {
    let mut limit = getrlimit(Resource::Nofile);
    let required = REQUIRED_DESCRIPTORS.min(limit.maximum.unwrap_or(u64::MAX));
    limit.current = limit.current.map(|current| current.max(required));
    // If this fails, the case that exhausts the descriptors reports `EMFILE`.
    let _ = setrlimit(Resource::Nofile, limit);
}
