//! The mixed-load benchmark: the latency of an HTTP server that shares its runtime with compute
//! tasks, and the throughput of those tasks.

mod case;

use std::hint::black_box;
use std::num::{NonZeroU16, NonZeroUsize};

use anyhow::{Context, Result, ensure};
use bench_harness::raise_descriptor_limit;
use bench_harness::work::compute;
use bench_protocol::{KEY_COUNT, format_item};
use bench_runner::chart::{Group, Panel};
use bench_runner::format::{format_count, format_duration, format_scheduler};
use bench_runner::report::{Section, describe_run};
use bench_runner::table::Column::{Left, Right};
use bench_runner::table::Table;
use clap::Parser;

use self::case::{Case, Configuration, PollDuration, SERVER, Sample, Sampler, Suspension};
use crate::comparison::{Comparison, Metric};
use crate::kernel::{RealTimeGuard, read_thread_cpu_time};
use crate::options::CommonOptions;

const COMMAND: &str = "cargo xtask bench-mixed-load";
const ROUND_COUNT: usize = 3;

const P50_LATENCY: Metric<Sample> = Metric {
    title: "Request p50",
    read: |sample| Some(sample.p50_latency),
    format: format_duration,
    is_higher_better: false,
};
const P99_LATENCY: Metric<Sample> = Metric {
    title: "Request p99",
    read: |sample| Some(sample.p99_latency),
    ..P50_LATENCY
};
const COMPUTE_THROUGHPUT: Metric<Sample> = Metric {
    title: "Compute polls per second",
    read: |sample| Some(sample.polls_per_second),
    format: format_count,
    is_higher_better: true,
};

/// Measures the latency of an HTTP server that shares its runtime with compute tasks.
#[derive(Debug, Parser)]
#[command(bin_name = COMMAND)]
struct Args {
    /// The CPU time of one poll of a compute task
    #[arg(long, value_delimiter = ',', default_value = "100us,1ms,10ms")]
    polls: Vec<PollDuration>,

    /// How a compute task ends each poll
    #[arg(long, value_delimiter = ',', default_value = "yield,budget,channel")]
    tasks: Vec<Suspension>,

    /// The worker counts to run on, where 0 selects the current-thread scheduler
    #[arg(long, value_delimiter = ',', default_value = "0,1,2,8")]
    workers: Vec<usize>,

    /// The number of compute tasks for each worker
    #[arg(long, default_value = "20")]
    tasks_per_worker: NonZeroU16,

    /// HTTP requests per second
    #[arg(long, default_value = "500")]
    rate: NonZeroU16,

    #[command(flatten)]
    options: CommonOptions,
}

impl Args {
    fn list_cases(&self) -> Vec<Case> {
        let mut cases = Vec::new();
        for &poll_duration in &self.polls {
            for &suspension in &self.tasks {
                cases.extend(self.workers.iter().map(|&worker_count| Case {
                    poll_duration,
                    suspension,
                    worker_count,
                }));
            }
        }
        cases
    }
}

/// Runs the benchmark with this process's command-line arguments.
pub fn run() -> Result<()> {
    let args = Args::parse();
    let options = &args.options;
    options.build_servers(&[SERVER].into())?;
    if options.build_only {
        return Ok(());
    }

    raise_descriptor_limit();
    let sampler = Sampler {
        options,
        items: Vec::leak((0..KEY_COUNT).map(format_item).collect()),
        steps_per_second: measure_steps_per_second(),
        tasks_per_worker: args.tasks_per_worker.get().into(),
        requests_per_second: args.rate.get().into(),
    };
    let round_count = options.rounds.map_or(ROUND_COUNT, NonZeroUsize::get);
    let heading = format!(
        "{}{} compute tasks for each worker, and {} requests per second in an open loop. \
         Medians of {round_count} interleaved rounds.\n\
         Each cell is Tokio / Tachio / Tokio with a second runtime for the compute tasks. \
         The ratio is above 1x if Tachio is better than Tokio.\n{}\n\n",
        describe_run(COMMAND),
        args.tasks_per_worker,
        args.rate,
        RealTimeGuard::describe_availability(),
    );
    let metrics = [P50_LATENCY, P99_LATENCY, COMPUTE_THROUGHPUT];
    let mut columns = vec![Right("Poll", 5), Left("Tasks", 7), Left("Scheduler", 14)];
    columns.extend(metrics.iter().map(|metric| Right(metric.title, 35)));
    let mut table = Table::new(columns);
    print!("{heading}{}", table.as_markdown());

    let mut configurations = Configuration::ALL.to_vec();
    configurations.retain(|configuration| options.is_selected(configuration.get_runtime()));
    let (mut p99_ratios, mut failures) = (Vec::new(), String::new());
    for case in args.list_cases() {
        let labels = [
            format!("{:?}", case.poll_duration.0),
            case.suspension.get_name(),
            format_scheduler(case.worker_count),
        ];
        let result =
            Comparison::collect(configurations.clone(), round_count, |configuration, _| {
                let sample = sampler.take_sample(case, configuration);
                sample.with_context(|| format!("{configuration:?}"))
            });
        match result {
            Ok(comparison) => {
                let format_cell = |metric| comparison.format_cell(metric, &Configuration::ALL);
                let cells = labels.into_iter().chain(metrics.iter().map(format_cell));
                print!("{}", table.push_row(cells));
                let ratio = comparison.compute_ratio(
                    &P99_LATENCY,
                    Configuration::Tokio,
                    Configuration::Tachio,
                );
                p99_ratios.extend(ratio.map(|ratio| (case, ratio)));
            }
            Err(error) => {
                let message = format!("\n{} failed: {error:#}\n", labels.join(", "));
                eprint!("{message}");
                failures += &message;
            }
        }
    }

    let markdown = heading + table.as_markdown() + &failures;
    let panel = create_panel(&args, &p99_ratios);
    Section::MixedLoad.save(options.save.as_deref(), &markdown, Some(&panel))?;
    ensure!(failures.is_empty(), "some cases failed");
    Ok(())
}

/// Calibrates `compute`, so that every configuration does the same work in each poll.
fn measure_steps_per_second() -> f64 {
    const STEP_COUNT: u64 = 5_000_000;
    let measure_rate = |_| {
        let start = read_thread_cpu_time();
        black_box(compute(1, STEP_COUNT));
        STEP_COUNT as f64 / (read_thread_cpu_time() - start).as_secs_f64()
    };
    bench_harness::compute_median((0..9).map(measure_rate))
}

fn create_panel(args: &Args, p99_ratios: &[(Case, f64)]) -> Panel {
    let create_group = |&poll_duration: &PollDuration| {
        let collect_ratios = |&worker_count: &usize| {
            p99_ratios
                .iter()
                .filter(|(case, _)| case.poll_duration == poll_duration)
                .filter(|(case, _)| case.worker_count == worker_count)
                .map(|&(_, ratio)| ratio)
                .collect()
        };
        Group {
            label: format!("Polls of {:?}", poll_duration.0),
            ratios: args.workers.iter().map(collect_ratios).collect(),
        }
    };
    Panel {
        title: "Mixed load: Tokio's p99 request latency, divided by Tachio's".to_owned(),
        subtitle: format!(
            "An HTTP server beside {} compute tasks for each worker. Longer is better. \
             A dot is one kind of task.",
            args.tasks_per_worker
        ),
        series: args.workers.iter().copied().map(format_scheduler).collect(),
        groups: args.polls.iter().map(create_group).collect(),
    }
}
