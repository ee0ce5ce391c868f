//! The table with one row for each measurement.

use bench_harness::Metric;
use bench_runner::format::{format_duration, format_ratio, format_scheduler};
use bench_runner::table::Column::{Left, Right};
use bench_runner::table::Table;

use crate::measurement::{Field, Measurement};
use crate::runtime::Runtime;

/// A [`Table`] with the columns that the selected runtimes can fill.
pub(crate) struct CaseTable {
    pub(crate) table: Table,
    has_noise: bool,
    has_peers: bool,
}

impl CaseTable {
    pub(crate) fn new(runtimes: &[Runtime]) -> Self {
        let has_noise = runtimes.contains(&Runtime::Noise);
        let has_peers = runtimes.iter().any(|runtime| runtime.is_peer());
        let mut columns = vec![
            Left("Case", 30),
            Left("Scheduler", 14),
            Right("Tokio", 8),
            Right("Tachio", 8),
            Right("Ratio", 7),
            Right("Tokio CPU", 9),
            Right("Tachio CPU", 10),
            Right("CPU ratio", 9),
        ];
        columns.extend(has_noise.then_some(Right("Noise", 5)));
        columns.extend(has_peers.then_some(Left("Peers' ratios", 13)));
        Self {
            table: Table::new(columns),
            has_noise,
            has_peers,
        }
    }

    /// Appends the row of `measurement`, and returns its text.
    pub(crate) fn push_row(&mut self, measurement: &Measurement) -> &str {
        let mut cells = vec![
            Some(measurement.case.name.clone()),
            Some(format_scheduler(measurement.worker_count)),
        ];
        for field in [Field::Value, Field::CpuTime] {
            cells.push(format_median(measurement, field, Runtime::Tokio));
            cells.push(format_median(measurement, field, Runtime::Tachio));
            cells.push(measurement.compute_speedup(field).map(format_ratio));
        }
        if self.has_noise {
            cells.push(format_ratio_to_tokio(measurement, Runtime::Noise));
        }
        if self.has_peers {
            cells.push(format_peer_ratios(measurement));
        }
        let cells = cells.into_iter().map(Option::unwrap_or_default);
        self.table.push_row(cells)
    }
}

fn format_median(measurement: &Measurement, field: Field, runtime: Runtime) -> Option<String> {
    let median = measurement.compute_median(field, runtime)?;
    Some(match (field, measurement.case.metric) {
        (Field::Value, Metric::Bytes) => format!("{median:.0} B"),
        _ => format_duration(median),
    })
}

fn format_ratio_to_tokio(measurement: &Measurement, runtime: Runtime) -> Option<String> {
    let ratio = measurement.compute_ratio(Field::Value, runtime, Runtime::Tokio);
    ratio.map(format_ratio)
}

fn format_peer_ratios(measurement: &Measurement) -> Option<String> {
    let peers = measurement.list_runtimes().filter(|peer| peer.is_peer());
    let ratios = peers.map(|peer| {
        let ratio = format_ratio_to_tokio(measurement, peer)?;
        Some(format!("{} {ratio}", peer.get_name()))
    });
    Some(ratios.collect::<Option<Vec<_>>>()?.join(", "))
}
