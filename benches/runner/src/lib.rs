//! The parts that the microbenchmark runner and the application driver share: child processes,
//! Markdown tables, the chart and the saved report.
#![forbid(unsafe_code)]

pub mod chart;
pub mod command;
pub mod format;
pub mod report;
pub mod table;

/// Returns the geometric mean of `ratios`, or `None` if there are none.
pub fn compute_geometric_mean(ratios: impl IntoIterator<Item = f64>) -> Option<f64> {
    let logarithms: Vec<f64> = ratios.into_iter().map(f64::ln).collect();
    let count = logarithms.len() as f64;
    (count > 0.0).then(|| (logarithms.iter().sum::<f64>() / count).exp())
}
