//! The tables and the chart panel of the application benchmark.

use bench_runner::chart::{Group, Panel};
use bench_runner::compute_geometric_mean;
use bench_runner::format::{format_count, format_duration, format_ratio, format_scheduler};
use bench_runner::table::Column::{Left, Right};
use bench_runner::table::Table;

use super::catalog::APPLICATIONS;
use super::rate::Rate;
use super::sampler::Sample;
use crate::build::Runtime::{self, Tachio, Tokio};
use crate::comparison::{Comparison, Metric};

/// The worker count that the chart shows, if the run includes it.
const CHART_WORKER_COUNT: usize = 2;

pub(super) const THROUGHPUT: Metric<Sample> = Metric {
    title: "Requests per second",
    read: |sample| Some(sample.requests_per_second),
    format: format_count,
    is_higher_better: true,
};
const CPU_TIME: Metric<Sample> = define_cost("CPU", |s| Some(s.cpu_time), format_duration);
const METRICS: [Metric<Sample>; 7] = [
    THROUGHPUT,
    define_cost("p50", |s| Some(s.p50_latency), format_duration),
    define_cost("p99", |s| Some(s.p99_latency), format_duration),
    CPU_TIME,
    define_cost("System calls", |s| s.system_calls, format_count),
    define_cost("Segments", |s| Some(s.packets), format_count),
    define_cost(
        "Context switches",
        |s| Some(s.context_switches),
        format_count,
    ),
];
const METRIC_WIDTHS: [usize; 7] = [21, 25, 25, 25, 19, 19, 19];
const GENERATOR_UTILIZATION: Metric<Sample> = define_cost(
    "Generator",
    |sample| Some(sample.generator_utilization),
    |fraction| format!("{:.0}%", fraction * 100.0),
);

const fn define_cost(
    title: &'static str,
    read: fn(&Sample) -> Option<f64>,
    format: fn(f64) -> String,
) -> Metric<Sample> {
    Metric {
        title,
        read,
        format,
        is_higher_better: false,
    }
}

/// The samples of one application, on one scheduler, at one rate.
pub(super) struct Measurement {
    pub(super) application: &'static str,
    pub(super) worker_count: usize,
    pub(super) rate: Rate,
    pub(super) comparison: Comparison<Runtime, Sample>,
}

impl Measurement {
    fn compute_ratio(&self, metric: &Metric<Sample>) -> Option<f64> {
        self.comparison.compute_ratio(metric, Tokio, Tachio)
    }

    /// Returns the cells of this measurement's row in [`create_table`].
    pub(super) fn format_cells(&self) -> Vec<String> {
        let mut cells = vec![
            self.application.to_owned(),
            format_scheduler(self.worker_count),
            self.rate.to_string(),
        ];
        let format_cell = |metric| self.comparison.format_cell(metric, &[Tokio, Tachio]);
        cells.extend(METRICS.iter().map(format_cell));
        let utilizations = [Tokio, Tachio]
            .map(|runtime| (self.comparison).compute_median(&GENERATOR_UTILIZATION, runtime));
        let maximum = utilizations.into_iter().flatten().fold(0.0, f64::max);
        cells.push((GENERATOR_UTILIZATION.format)(maximum));
        cells
    }
}

pub(super) fn create_table() -> Table {
    let mut columns = vec![
        Left("Application", 16),
        Left("Scheduler", 14),
        Right("Rate", 4),
    ];
    let metrics = METRICS.iter().zip(METRIC_WIDTHS);
    columns.extend(metrics.map(|(metric, width)| Right(metric.title, width)));
    columns.push(Right(GENERATOR_UTILIZATION.title, 9));
    Table::new(columns)
}

/// Returns a table of the geometric mean of each ratio, for each worker count and rate.
pub(super) fn format_means(
    measurements: &[Measurement],
    worker_counts: &[usize],
    rates: &[Rate],
) -> String {
    let mut columns = vec![Left("Geometric mean", 14), Right("Rate", 4)];
    columns.extend(METRICS.map(|metric| Right(metric.title, metric.title.len().max(5))));
    let mut table = Table::new(columns);
    for &worker_count in worker_counts {
        for &rate in rates {
            let format_mean = |metric: Metric<Sample>| {
                let ratios = measurements
                    .iter()
                    .filter(|entry| entry.worker_count == worker_count && entry.rate == rate)
                    .filter_map(|entry| entry.compute_ratio(&metric));
                compute_geometric_mean(ratios).map_or_else(|| "-".to_owned(), format_ratio)
            };
            let labels = [format_scheduler(worker_count), rate.to_string()];
            table.push_row(labels.into_iter().chain(METRICS.map(format_mean)));
        }
    }
    table.as_markdown().to_owned()
}

/// Returns the panel for `CHART_WORKER_COUNT` workers, or else for the first of `worker_counts`.
pub(super) fn create_panel(measurements: &[Measurement], worker_counts: &[usize]) -> Panel {
    let worker_count = match worker_counts.contains(&CHART_WORKER_COUNT) {
        true => CHART_WORKER_COUNT,
        false => worker_counts[0],
    };
    let create_group = |name: &str| {
        let collect_ratios = |metric, is_saturation| {
            measurements
                .iter()
                .filter(|entry| entry.application == name && entry.worker_count == worker_count)
                .filter(|entry| (entry.rate == Rate::Saturation) == is_saturation)
                .filter_map(|entry| entry.compute_ratio(metric))
                .collect()
        };
        Group {
            label: name.to_owned(),
            ratios: vec![
                collect_ratios(&THROUGHPUT, true),
                collect_ratios(&CPU_TIME, false),
            ],
        }
    };
    let names = APPLICATIONS.iter().map(|application| application.name);
    Panel {
        title: "Applications: performance, as a multiple of Tokio's".to_owned(),
        subtitle: format!(
            "Unchanged registry crates on {}. Longer is better. A dot is one fixed rate.",
            format_scheduler(worker_count)
        ),
        series: vec![
            "Throughput at saturation".to_owned(),
            "Requests per CPU second at fixed rates".to_owned(),
        ],
        groups: names.map(create_group).collect(),
    }
}
