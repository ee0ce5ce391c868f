//! `cargo xtask bench`: runs the microbenchmarks on each runtime in interleaved rounds, and reports
//! the ratios. `benches/README.md` describes the method.
#![forbid(unsafe_code)]

mod build;
mod build_time;
mod case_table;
mod measurement;
mod runtime;
mod summary;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use bench_harness::CaseInfo;
use bench_runner::command::get_target_directory;
use bench_runner::report::{Section, describe_run};
use clap::{Parser, ValueEnum};

use crate::case_table::CaseTable;
use crate::measurement::Measurement;
use crate::runtime::{Executable, Runtime};

const COMMAND: &str = "cargo xtask bench";

/// Compares Tachio with Tokio and other runtimes on microbenchmarks.
#[derive(Debug, Parser)]
#[command(bin_name = COMMAND)]
struct Args {
    /// Run only the cases whose names contain one of these. If each starts with a group, as `chan/`
    /// and `sched/yield` do, only those groups are compiled
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,

    /// The runtimes to compare with Tokio [default: all, or only Tachio if a filter is given]
    #[arg(long = "sides", value_delimiter = ',')]
    runtimes: Vec<Runtime>,

    /// Compare all runtimes, even if a filter is given
    #[arg(long = "all-sides", conflicts_with = "runtimes")]
    all_runtimes: bool,

    /// The worker counts to run on, where 0 selects the current-thread scheduler
    #[arg(long, value_delimiter = ',', default_value = "0,2")]
    workers: Vec<usize>,

    /// The number of samples in each median [default: 9, or 3 with --build-time]
    #[arg(long)]
    rounds: Option<NonZeroUsize>,

    /// Use mimalloc with every runtime
    #[arg(long)]
    mimalloc: bool,

    /// Time clean release builds of a program on the `full` feature, instead of the cases
    #[arg(long, conflicts_with_all = ["filters", "runtimes", "all_runtimes", "mimalloc", "list"])]
    build_time: bool,

    /// Build the executables and list the cases, without running them
    #[arg(long)]
    list: bool,

    /// Run the executables as they were last built
    #[arg(long, conflicts_with = "mimalloc")]
    no_build: bool,

    /// Use this executable for a runtime, such as a copy of an earlier build
    #[arg(long = "program", value_name = "RUNTIME=PATH", value_parser = parse_override)]
    overrides: Vec<(Runtime, PathBuf)>,

    /// Update this benchmark's section of STEM.md and STEM.svg [default: in the target directory]
    #[arg(long, value_name = "STEM")]
    save: Option<PathBuf>,
}

fn parse_override(text: &str) -> Result<(Runtime, PathBuf), String> {
    let (runtime, path) = text.split_once('=').ok_or("expected RUNTIME=PATH")?;
    Ok((Runtime::from_str(runtime, false)?, path.into()))
}

impl Args {
    /// Returns Tokio, which is the baseline of every ratio, followed by the selected runtimes.
    fn select_runtimes(&self) -> Vec<Runtime> {
        let selected = match &self.runtimes[..] {
            [] if self.all_runtimes || self.filters.is_empty() => Runtime::value_variants(),
            [] => &[Runtime::Tachio],
            runtimes => runtimes,
        };
        let all = Runtime::value_variants().iter().copied();
        all.filter(|runtime| *runtime == Runtime::Tokio || selected.contains(runtime))
            .collect()
    }

    fn is_selected(&self, case: &CaseInfo) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|filter| case.name.contains(filter))
    }

    /// Returns the path that `--program` gives for the executable of `runtime`.
    fn find_override(&self, runtime: Runtime) -> Option<PathBuf> {
        let name = runtime.get_executable_name();
        let mut overrides = self.overrides.iter();
        let (_, path) = overrides.find(|(key, _)| key.get_executable_name() == name)?;
        Some(path.clone())
    }
}

fn main() -> Result<()> {
    let args = Args::parse();
    let default_round_count = if args.build_time { 3 } else { 9 };
    let round_count = args.rounds.map_or(default_round_count, NonZeroUsize::get);
    let heading = describe_run(COMMAND)
        + &format!("Medians of {round_count} rounds. A ratio above 1x is better than Tokio.\n\n");
    if args.build_time {
        let report = heading + &build_time::compare_build_times(round_count)?;
        print!("{report}");
        return Section::BuildTime.save(args.save.as_deref(), &report, None);
    }

    let executables = prepare_executables(&args)?;
    let mut cases: Vec<&CaseInfo> = executables[0].cases.iter().collect();
    cases.retain(|case| args.is_selected(case));
    if args.list {
        cases.iter().for_each(|case| println!("{}", case.name));
        return Ok(());
    }
    run_cases(&args, &executables, &cases, round_count, &heading)
}

/// Builds the executables that `--program` does not override, and lists the cases of each.
fn prepare_executables(args: &Args) -> Result<Vec<Executable>> {
    let runtimes = args.select_runtimes();
    if !args.no_build {
        let mut to_build = runtimes.clone();
        to_build.retain(|&runtime| args.find_override(runtime).is_none());
        build::build_executables(&to_build, &args.filters, args.mimalloc)?;
    }
    let output_directory = get_target_directory()?.join("release");
    let open_executable = |runtime: Runtime| {
        let default_path = output_directory.join(runtime.get_executable_name());
        Executable::open(runtime, args.find_override(runtime).unwrap_or(default_path))
    };
    runtimes.into_iter().map(open_executable).collect()
}

/// Measures `cases`, printing each row as it completes, then prints the means and saves the report.
fn run_cases(
    args: &Args,
    executables: &[Executable],
    cases: &[&CaseInfo],
    round_count: usize,
    heading: &str,
) -> Result<()> {
    let runs = cases.iter().flat_map(|&case| {
        let worker_counts = args.workers.iter().copied();
        let worker_counts = worker_counts.filter(|&count| case.flavors.allows(count));
        worker_counts.map(move |worker_count| (case, worker_count))
    });
    let runs: Vec<_> = runs.collect();
    ensure!(!runs.is_empty(), "no case matches; --list names them");

    let mut case_table = CaseTable::new(&args.select_runtimes());
    print!("{heading}{}", case_table.table.as_markdown());
    let (mut measurements, mut failures) = (Vec::new(), String::new());
    for (case, worker_count) in runs {
        match Measurement::collect(executables, case, worker_count, round_count) {
            Ok(measurement) => {
                print!("{}", case_table.push_row(&measurement));
                measurements.push(measurement);
            }
            Err(error) => {
                eprintln!("{error:#}");
                failures += &format!("\nFailed, and excluded from the means: {error:#}\n");
            }
        }
    }

    let summary = summary::format_summary(&measurements) + &failures;
    print!("\n{summary}");
    let report = format!("{heading}{summary}\n{}", case_table.table.as_markdown());
    let panel = summary::create_panel(&measurements);
    Section::Microbenchmarks.save(args.save.as_deref(), &report, Some(&panel))?;
    ensure!(failures.is_empty(), "some cases failed");
    Ok(())
}
