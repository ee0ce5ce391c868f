//! The application benchmark: services on unchanged registry crates, at saturation and at fixed
//! rates.

mod catalog;
mod rate;
mod report;
mod sampler;

use std::num::NonZeroUsize;

use anyhow::{Context, Result, ensure};
use bench_runner::format::format_scheduler;
use bench_runner::report::{Section, describe_run};
use bench_runner::table::Table;
use clap::Parser;

use self::catalog::{APPLICATIONS, Application};
use self::rate::Rate;
use self::report::{Measurement, THROUGHPUT};
use self::sampler::Sampler;
use crate::build::Runtime;
use crate::comparison::Comparison;
use crate::fixtures::Fixtures;
use crate::generator::Load;
use crate::kernel::RealTimeGuard;
use crate::options::CommonOptions;

const COMMAND: &str = "cargo xtask bench-applications";
const SATURATION_ROUND_COUNT: usize = 5;
const FIXED_RATE_ROUND_COUNT: usize = 3;

const LEGEND: &str = "\
Each cell is Tokio / Tachio, as medians of interleaved rounds. A ratio above 1x is better than Tokio.
CPU, system calls and context switches are the server's, per request. System calls need `perf` with access to tracepoints.
Segments are TCP segments and UDP datagrams per request, in both directions. Generator is the load generator's use of one core.
";

/// Compares Tachio with Tokio on services that are built from unchanged registry crates.
#[derive(Debug, Parser)]
#[command(bin_name = COMMAND)]
struct Args {
    /// Build and run only the applications whose names contain one of these
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,

    /// The worker counts to run on, where 0 selects the current-thread scheduler
    #[arg(long, value_delimiter = ',', default_value = "0,2,8")]
    workers: Vec<usize>,

    /// The request rates: `max` for saturation, a percentage of Tokio's throughput at saturation,
    /// or a number of requests per second
    #[arg(long, value_delimiter = ',', default_value = "max,5%,30%")]
    rates: Vec<Rate>,

    /// Skip the untimed run in which system calls are counted
    #[arg(long)]
    no_system_calls: bool,

    /// List the applications, without building them
    #[arg(long)]
    list: bool,

    #[command(flatten)]
    options: CommonOptions,
}

/// Runs the benchmark with this process's command-line arguments.
pub fn run() -> Result<()> {
    let args = Args::parse();
    let applications = select_applications(&args.filters)?;
    if args.list {
        for application in applications {
            println!("{}", application.name);
        }
        return Ok(());
    }
    let servers = applications.iter().map(|application| application.server);
    args.options.build_servers(&servers.collect())?;
    if args.options.build_only {
        return Ok(());
    }

    let fixtures = Fixtures::create()?;
    let priority = RealTimeGuard::describe_availability();
    let heading = format!("{}{LEGEND}{priority}\n\n", describe_run(COMMAND));
    let mut run = Run {
        args: &args,
        table: report::create_table(),
        measurements: Vec::new(),
    };
    print!("{heading}{}", run.table.as_markdown());
    let mut failures = String::new();
    for application in applications {
        if let Err(error) = run.measure_application(application, &fixtures) {
            let message = format!("\n`{}` failed: {error:#}\n", application.name);
            eprint!("{message}");
            failures += &message;
        }
    }

    let summary = report::format_means(&run.measurements, &args.workers, &args.rates) + &failures;
    print!("\n{summary}");
    let markdown = format!("{heading}{summary}\n{}", run.table.as_markdown());
    let panel = report::create_panel(&run.measurements, &args.workers);
    Section::Applications.save(args.options.save.as_deref(), &markdown, Some(&panel))?;
    ensure!(failures.is_empty(), "some applications failed");
    Ok(())
}

fn select_applications(filters: &[String]) -> Result<Vec<&'static Application>> {
    for filter in filters {
        let is_used = APPLICATIONS.iter().any(|entry| entry.name.contains(filter));
        ensure!(is_used, "no application matches `{filter}`; see --list");
    }
    let is_selected = |application: &&Application| {
        let is_match = |filter: &String| application.name.contains(filter);
        filters.is_empty() || filters.iter().any(is_match)
    };
    Ok(APPLICATIONS.iter().filter(is_selected).collect())
}

/// The results so far.
struct Run<'a> {
    args: &'a Args,
    table: Table,
    measurements: Vec<Measurement>,
}

impl Run<'_> {
    fn measure_application(
        &mut self,
        application: &'static Application,
        fixtures: &Fixtures,
    ) -> Result<()> {
        let sampler = Sampler::start(application, fixtures, &self.args.options)?;
        for &worker_count in &self.args.workers {
            self.measure_rates(&sampler, application.name, worker_count)
                .with_context(|| format_scheduler(worker_count))?;
        }
        Ok(())
    }

    /// Measures each rate on one scheduler, and prints each row as it completes.
    fn measure_rates(
        &mut self,
        sampler: &Sampler<'_>,
        application: &'static str,
        worker_count: usize,
    ) -> Result<()> {
        let options = &self.args.options;
        let mut runtimes = vec![Runtime::Tokio, Runtime::Tachio];
        runtimes.retain(|&runtime| options.is_selected(runtime));
        let baseline = runtimes[0];
        let mut baseline_throughput = None;

        for &rate in &self.args.rates {
            let load = match rate {
                Rate::Saturation => Load::Saturation,
                Rate::PerSecond(rate) => Load::FixedRate(rate.into()),
                Rate::Percent(percent) => {
                    let throughput = match baseline_throughput {
                        Some(throughput) => throughput,
                        None => {
                            sampler
                                .take_sample(baseline, worker_count, Load::Saturation, false)?
                                .requests_per_second
                        }
                    };
                    baseline_throughput = Some(throughput);
                    Load::FixedRate(throughput * f64::from(percent) / 100.0)
                }
            };
            let default_round_count = match load {
                Load::Saturation => SATURATION_ROUND_COUNT,
                Load::FixedRate(_) => FIXED_RATE_ROUND_COUNT,
            };
            let round_count = options
                .rounds
                .map_or(default_round_count, NonZeroUsize::get);
            let take_sample = |runtime, round| {
                let include_system_calls = round == 0 && !self.args.no_system_calls;
                sampler
                    .take_sample(runtime, worker_count, load, include_system_calls)
                    .with_context(|| format!("{runtime:?} at rate {rate}"))
            };
            let comparison = Comparison::collect(runtimes.clone(), round_count, take_sample)?;
            if rate == Rate::Saturation {
                baseline_throughput = comparison.compute_median(&THROUGHPUT, baseline);
            }
            let measurement = Measurement {
                application,
                worker_count,
                rate,
                comparison,
            };
            print!("{}", self.table.push_row(measurement.format_cells()));
            self.measurements.push(measurement);
        }
        Ok(())
    }
}
