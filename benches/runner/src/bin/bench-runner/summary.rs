//! Geometric means over sets of cases, as a table and as a panel of the chart.

use std::collections::BTreeSet;

use bench_harness::Category::{self, *};
use bench_runner::chart::{Group, Panel};
use bench_runner::compute_geometric_mean;
use bench_runner::format::{format_ratio, format_scheduler};

use crate::measurement::{Field, Measurement};
use crate::runtime::Runtime;

/// The most that one ratio contributes to a mean, so that a few outliers cannot dominate it.
const MAX_RATIO: f64 = 8.0;

/// The overall means cover schedulers with at most this many workers, so that they are comparable
/// between runs that add larger worker counts.
const MAX_OVERALL_WORKER_COUNT: usize = 2;

const RUNTIME_PACED: &[Category] = &[Scheduler, Channel, Pool, Timer, Lock, Other];
const SCHEDULING: &[Category] = &[Scheduler, Channel, Pool];

const CATEGORY_LABELS: [(Category, &str); 8] = [
    (Scheduler, "Spawn, join, yield"),
    (Channel, "mpsc, oneshot"),
    (Pool, "Blocking pool"),
    (Timer, "Timers"),
    (Lock, "Locks, watch, broadcast"),
    (Other, "Rest of the API"),
    (Service, "Service mixes"),
    (Kernel, "Sockets, files, processes"),
];

/// Returns a measurement's ratio if it belongs to a set of cases.
type SelectRatio<'a> = &'a dyn Fn(&Measurement) -> Option<f64>;

fn select_speedup(measurement: &Measurement, categories: &[Category]) -> Option<f64> {
    let speedup = measurement.compute_speedup(Field::Value);
    speedup.filter(|_| categories.contains(&measurement.case.category))
}

/// Returns the ratios, limited to `MAX_RATIO`, on the schedulers that `includes_scheduler` accepts.
fn collect_ratios(
    measurements: &[Measurement],
    select_ratio: SelectRatio<'_>,
    includes_scheduler: impl Fn(usize) -> bool,
) -> Vec<f64> {
    measurements
        .iter()
        .filter(|measurement| includes_scheduler(measurement.worker_count))
        .filter_map(select_ratio)
        .map(|ratio| ratio.min(MAX_RATIO))
        .collect()
}

fn collect_worker_counts(measurements: &[Measurement]) -> BTreeSet<usize> {
    let measurements = measurements.iter();
    measurements.map(|entry| entry.worker_count).collect()
}

/// Formats the row of one set of cases, or returns `None` if none of them was measured.
fn format_mean_row(
    measurements: &[Measurement],
    label: &str,
    select_ratio: SelectRatio<'_>,
) -> Option<String> {
    let format_mean = |includes_scheduler: &dyn Fn(usize) -> bool| {
        let ratios = collect_ratios(measurements, select_ratio, includes_scheduler);
        compute_geometric_mean(ratios).map(format_ratio)
    };
    format_mean(&|_| true)?;
    let overall = format_mean(&|count| count <= MAX_OVERALL_WORKER_COUNT).unwrap_or_default();
    let mut row = format!("| {label} | {overall} |");
    for worker_count in collect_worker_counts(measurements) {
        let mean = format_mean(&|count| count == worker_count);
        row += &format!(" {} |", mean.unwrap_or_default());
    }
    Some(row + "\n")
}

/// Returns the table of means and the range of the noise, in Markdown.
pub(crate) fn format_summary(measurements: &[Measurement]) -> String {
    let mut runtimes = measurements.iter().flat_map(Measurement::list_runtimes);
    let has_peers = runtimes.any(Runtime::is_peer);
    let mut rows = String::new();
    let mut push_row = |label: &str, select_ratio: SelectRatio<'_>| {
        rows.extend(format_mean_row(measurements, label, select_ratio));
    };
    push_row("All runtime-paced cases", &|entry| {
        select_speedup(entry, RUNTIME_PACED)
    });
    push_row("Core scheduling cases", &|entry| {
        let speedup = entry.compute_speedup(Field::Value);
        speedup.filter(|_| entry.case.is_core)
    });
    push_row("Scheduler, mpsc and pool cases", &|entry| {
        select_speedup(entry, SCHEDULING)
    });
    push_row("The same, against each case's fastest peer", &|entry| {
        let speedup = entry.compute_speedup_over_fastest();
        speedup.filter(|_| has_peers && SCHEDULING.contains(&entry.case.category))
    });
    for (category, label) in CATEGORY_LABELS {
        push_row(label, &|entry| select_speedup(entry, &[category]));
    }
    push_row("TCP echo, against a bare mio loop", &|entry| {
        entry.compute_ratio(Field::Value, Runtime::Tachio, Runtime::Mio)
    });

    let mut summary = String::new();
    if !rows.is_empty() {
        let worker_counts = collect_worker_counts(measurements).into_iter();
        let schedulers: Vec<_> = worker_counts.map(format_scheduler).collect();
        summary = format!(
            "| Geometric mean | Overall | {} |\n|---|--:|{}\n{rows}\n\
             No case counts for more than {MAX_RATIO}x in a mean. The overall mean covers \
             current-thread and up to {MAX_OVERALL_WORKER_COUNT} workers.\n",
            schedulers.join(" | "),
            "--:|".repeat(schedulers.len()),
        );
    }
    summary + &format_noise(measurements)
}

fn format_noise(measurements: &[Measurement]) -> String {
    let ratios: Vec<f64> = measurements
        .iter()
        .filter_map(|entry| entry.compute_ratio(Field::Value, Runtime::Noise, Runtime::Tokio))
        .collect();
    if ratios.is_empty() {
        return "The noise was not measured.\n".to_owned();
    }
    let [minimum, low, high, maximum] = [0.0, 0.025, 0.975, 1.0]
        .map(|fraction| format_ratio(bench_harness::compute_quantile(ratios.clone(), fraction)));
    format!(
        "Tokio against itself ranged from {minimum} to {maximum}, and from {low} to {high} in 95% \
         of the cases.\n"
    )
}

/// Returns the panel with a bar for each category and scheduler.
pub(crate) fn create_panel(measurements: &[Measurement]) -> Panel {
    let worker_counts = collect_worker_counts(measurements);
    let create_group = |(category, label): (Category, &str)| {
        let select_ratio = |entry: &Measurement| select_speedup(entry, &[category]);
        let ratios = worker_counts.iter().map(|&worker_count| {
            collect_ratios(measurements, &select_ratio, |count| count == worker_count)
        });
        Group {
            label: label.to_owned(),
            ratios: ratios.collect(),
        }
    };
    Panel {
        title: "Microbenchmarks: speed, as a multiple of Tokio's".to_owned(),
        subtitle: format!(
            "A dot is one case and a bar their geometric mean, with none counted above {MAX_RATIO}x."
        ),
        series: worker_counts
            .iter()
            .copied()
            .map(format_scheduler)
            .collect(),
        groups: CATEGORY_LABELS.map(create_group).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::measurement::tests::create_measurement;

    fn create_speedup(category: Category, speedup: f64) -> Measurement {
        let values: &[(_, &[f64])] = &[(Runtime::Tokio, &[speedup]), (Runtime::Tachio, &[1.0])];
        create_measurement(category, values)
    }

    #[test]
    fn the_runtime_paced_mean_caps_ratios_and_excludes_other_cases() {
        let mut eight_workers = create_speedup(Pool, 1.0);
        eight_workers.worker_count = 8;
        let summary = format_summary(&[
            create_speedup(Pool, 1_000.0),
            create_speedup(Lock, 2.0),
            create_speedup(Kernel, 0.5),
            eight_workers,
        ]);
        let expected = "| All runtime-paced cases | 4.00x | 4.00x | 1.00x |";
        assert!(summary.contains(expected), "{summary}");
    }

    #[test]
    fn sets_without_measurements_have_no_row() {
        let summary = format_summary(&[create_speedup(Pool, 4.0)]);
        for label in ["fastest peer", "mio", "Timers"] {
            assert!(!summary.contains(label), "{summary}");
        }
    }
}
