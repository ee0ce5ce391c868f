//! The result of one run, the clocks that measure it, and quantiles.

use std::fmt;
use std::str::FromStr;
use std::thread;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

/// The time that other threads are given to park before the CPU clock is read.
const QUIESCENCE_DELAY: Duration = Duration::from_micros(300);

/// The result of one run of a case. It is passed between processes as one line of text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    /// The quantity that the case's [`Metric`](crate::Metric) names.
    pub value: f64,
    /// CPU time per operation in nanoseconds, summed over all threads of the process.
    pub cpu_time: f64,
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3} {:.3}", self.value, self.cpu_time)
    }
}

impl FromStr for Sample {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        let mut numbers = line.split_whitespace().map(str::parse);
        match (numbers.next(), numbers.next()) {
            (Some(Ok(value)), Some(Ok(cpu_time))) => Ok(Self { value, cpu_time }),
            _ => Err(format!("expected a value and a CPU time, not `{line}`")),
        }
    }
}

/// Measures wall time and CPU time together.
#[derive(Debug)]
pub struct Stopwatch {
    start_cpu_time: Duration,
    start_instant: Instant,
}

impl Stopwatch {
    /// Starts both clocks.
    pub fn start() -> Self {
        let start_cpu_time = read_cpu_time();
        Self {
            start_cpu_time,
            start_instant: Instant::now(),
        }
    }

    /// Stops both clocks, and divides the elapsed times by `operation_count`.
    pub fn stop(self, operation_count: u64) -> Sample {
        let wall_time = self.start_instant.elapsed();
        let cpu_time = read_cpu_time() - self.start_cpu_time;
        let divide = |total: Duration| total.as_nanos() as f64 / operation_count as f64;
        Sample {
            value: divide(wall_time),
            cpu_time: divide(cpu_time),
        }
    }
}

/// Sleeps for `QUIESCENCE_DELAY`, then reads the CPU time of the process.
///
/// The kernel accounts a running thread's time only at a scheduler tick, whose period is comparable
/// to a sample. The delay also charges a runtime for spinning after its work has ended.
fn read_cpu_time() -> Duration {
    thread::sleep(QUIESCENCE_DELAY);
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.try_into().expect("CPU time is non-negative")
}

/// Returns the `fraction` quantile of `values`, with linear interpolation.
///
/// # Panics
///
/// If `values` is empty.
pub fn compute_quantile(values: impl IntoIterator<Item = f64>, fraction: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    assert!(!values.is_empty(), "`values` is empty");
    values.sort_unstable_by(f64::total_cmp);
    let rank = (values.len() - 1) as f64 * fraction;
    let (lower, upper) = (values[rank as usize], values[rank.ceil() as usize]);
    lower + (upper - lower) * rank.fract()
}

/// Returns the median of `values`.
///
/// # Panics
///
/// If `values` is empty.
pub fn compute_median(values: impl IntoIterator<Item = f64>) -> f64 {
    compute_quantile(values, 0.5)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_are_interpolated() {
        assert_eq!(compute_median([9.0, 1.0, 2.0]), 2.0);
        assert_eq!(compute_median([4.0, 1.0, 2.0, 9.0]), 3.0);
        assert_eq!(compute_quantile((0..=100).map(f64::from), 0.99), 99.0);
    }
}
