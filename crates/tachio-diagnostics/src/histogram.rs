//! Histograms of durations, and the ways to choose their buckets.
//!
//! Every layout becomes a sorted list of bucket starts in nanoseconds. The first bucket starts at zero
//! and the last has no upper bound.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{error, fmt};

use crate::HistogramOptions;

/// The greatest precision of a `LogHistogram`, which bounds the error to 0.1%.
const MAX_PRECISION: u32 = 10;

fn to_nanos(duration: Duration) -> u64 {
    duration.as_nanos().try_into().unwrap_or(u64::MAX)
}

/// The counts of one histogram, for each worker.
pub(crate) struct Histogram {
    bucket_starts: Box<[u64]>,
    /// The buckets of worker 0, then those of worker 1, and so on.
    counts: Box<[AtomicU64]>,
}

impl Histogram {
    pub(crate) fn new(options: &HistogramOptions, worker_count: usize) -> Option<Self> {
        let bucket_starts = options
            .is_enabled
            .then(|| options.configuration.list_bucket_starts())?;
        let counts = (0..worker_count * bucket_starts.len())
            .map(|_| AtomicU64::new(0))
            .collect();
        Some(Self {
            bucket_starts,
            counts,
        })
    }

    pub(crate) fn bucket_count(&self) -> usize {
        self.bucket_starts.len()
    }

    pub(crate) fn record(&self, worker: usize, duration: Duration) {
        let bucket = self
            .bucket_starts
            .partition_point(|&start| start <= to_nanos(duration))
            - 1;
        if let Some(count) = self.counts.get(worker * self.bucket_count() + bucket) {
            count.fetch_add(1, Relaxed);
        }
    }

    #[track_caller]
    fn check_bucket(&self, bucket: usize) {
        let count = self.bucket_count();
        assert!(
            bucket < count,
            "there is no bucket {bucket}: the histogram has {count}"
        );
    }

    #[track_caller]
    pub(crate) fn get_range(&self, bucket: usize) -> Range<Duration> {
        self.check_bucket(bucket);
        let end = self
            .bucket_starts
            .get(bucket + 1)
            .copied()
            .unwrap_or(u64::MAX);
        Duration::from_nanos(self.bucket_starts[bucket])..Duration::from_nanos(end)
    }

    #[track_caller]
    pub(crate) fn get_count(&self, worker: usize, bucket: usize) -> u64 {
        self.check_bucket(bucket);
        self.counts[worker * self.bucket_count() + bucket].load(Relaxed)
    }
}

/// How the buckets of `Builder::metrics_poll_count_histogram_scale` grow. New code uses
/// [`HistogramConfiguration`].
///
/// ```
/// use std::time::Duration;
/// use tachio::runtime::{Builder, HistogramScale};
///
/// #[allow(deprecated)]
/// let runtime = Builder::new_current_thread()
///     .enable_metrics_poll_time_histogram()
///     .metrics_poll_count_histogram_scale(HistogramScale::Log)
///     .metrics_poll_count_histogram_resolution(Duration::from_nanos(1024))
///     .metrics_poll_count_histogram_buckets(4)
///     .build()?;
/// assert_eq!(runtime.metrics().poll_time_histogram_bucket_range(3).start.as_nanos(), 4096);
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HistogramScale {
    /// Every bucket is as wide as the first.
    Linear,
    /// Each bucket ends at twice its start. The first one's width is rounded up to a power of two.
    Log,
}

/// The buckets of a histogram of poll times or of schedule latencies. The default is 10 linear
/// buckets of 100 µs.
///
/// ```
/// use std::time::Duration;
/// use tachio::runtime::{Builder, HistogramConfiguration};
///
/// let width = Duration::from_millis(2);
/// let runtime = Builder::new_current_thread()
///     .enable_metrics_poll_time_histogram()
///     .metrics_poll_time_histogram_configuration(HistogramConfiguration::linear(width, 5))
///     .build()?;
/// assert_eq!(runtime.metrics().poll_time_histogram_bucket_range(1), width..2 * width);
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct HistogramConfiguration {
    /// If it is set, the other fields are ignored.
    log_histogram: Option<LogHistogram>,
    scale: HistogramScale,
    first_bucket_width: Duration,
    bucket_count: usize,
}

impl Default for HistogramConfiguration {
    fn default() -> Self {
        Self {
            log_histogram: None,
            scale: HistogramScale::Linear,
            first_bucket_width: Duration::from_micros(100),
            bucket_count: 10,
        }
    }
}

impl HistogramConfiguration {
    /// Creates `num_buckets` buckets of `bucket_width`. The last one has no upper bound.
    ///
    /// [`HistogramConfiguration`] has an example.
    ///
    /// # Panics
    ///
    /// If `bucket_width` or `num_buckets` is zero.
    #[track_caller]
    pub fn linear(bucket_width: Duration, num_buckets: usize) -> Self {
        let mut configuration = Self::default();
        configuration.set_first_bucket_width(bucket_width);
        configuration.set_bucket_count(num_buckets);
        configuration
    }

    /// Creates buckets whose width is proportional to their start. [`LogHistogram`] has an example.
    pub fn log(configuration: impl Into<LogHistogram>) -> Self {
        Self {
            log_histogram: Some(configuration.into()),
            ..Self::default()
        }
    }

    #[doc(hidden)]
    pub fn set_scale(&mut self, scale: HistogramScale) {
        (self.log_histogram, self.scale) = (None, scale);
    }

    #[doc(hidden)]
    #[track_caller]
    pub fn set_first_bucket_width(&mut self, width: Duration) {
        assert!(
            !width.is_zero(),
            "a histogram's bucket width must be greater than 0"
        );
        (self.log_histogram, self.first_bucket_width) = (None, width);
    }

    #[doc(hidden)]
    #[track_caller]
    pub fn set_bucket_count(&mut self, count: usize) {
        assert!(
            count > 0,
            "a histogram's number of buckets must be greater than 0"
        );
        (self.log_histogram, self.bucket_count) = (None, count);
    }

    fn list_bucket_starts(&self) -> Box<[u64]> {
        let width = to_nanos(self.first_bucket_width);
        let get_start = |bucket: usize| match (self.log_histogram, self.scale) {
            _ if bucket == 0 => 0,
            (Some(histogram), _) => histogram.get_bucket_start(bucket),
            (None, HistogramScale::Linear) => width.saturating_mul(bucket as u64),
            (None, HistogramScale::Log) => {
                let width = width.checked_next_power_of_two().unwrap_or(u64::MAX);
                width.saturating_mul(2_u64.saturating_pow(bucket as u32 - 1))
            }
        };
        let count = self
            .log_histogram
            .map_or(self.bucket_count, |log| log.bucket_count);
        (0..count).map(get_start).collect()
    }
}

/// Buckets that cover a wide range of durations with a bounded relative error.
///
/// Each power of two is divided into `2^precision` equal buckets. The default has 119, which cover
/// 100 ns to 60 s with an error of at most 25%.
///
/// ```
/// use std::time::Duration;
/// use tachio::runtime::{Builder, HistogramConfiguration, LogHistogram};
///
/// let buckets = LogHistogram::builder()
///     .min_value(Duration::from_nanos(1024))
///     .max_value(Duration::from_nanos(4096))
///     .precision_exact(0);
/// let runtime = Builder::new_current_thread()
///     .enable_metrics_poll_time_histogram()
///     .metrics_poll_time_histogram_configuration(HistogramConfiguration::log(buckets))
///     .build()?;
/// // The buckets start at 0, 1024, 2048, 4096 and 8192 ns.
/// assert_eq!(runtime.metrics().poll_time_histogram_num_buckets(), 5);
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LogHistogram {
    precision: u32,
    /// Bucket `n`, except the first, has the grid index `index_offset + n`.
    index_offset: usize,
    bucket_count: usize,
}

/// Returns the index of the bucket of `nanos` in the grid that starts with buckets of 1 ns.
fn get_grid_index(nanos: u64, precision: u32) -> usize {
    let shift = nanos.max(1).ilog2().saturating_sub(precision);
    ((shift as usize) << precision) + (nanos >> shift) as usize
}

impl LogHistogram {
    /// Returns a builder with the default range and precision.
    ///
    /// [`LogHistogram`] has an example.
    pub fn builder() -> LogHistogramBuilder {
        LogHistogramBuilder::default()
    }

    /// Returns the start of the last, unbounded bucket, in nanoseconds.
    pub fn max_value(&self) -> u64 {
        self.get_bucket_start(self.bucket_count - 1)
    }

    /// The inverse of `get_grid_index`.
    fn get_bucket_start(&self, bucket: usize) -> u64 {
        let index = self.index_offset + bucket;
        let shift = (index >> self.precision).saturating_sub(1);
        let start = ((index - (shift << self.precision)) as u128) << shift;
        start.try_into().unwrap_or(u64::MAX)
    }
}

impl Default for LogHistogram {
    fn default() -> Self {
        Self::builder().build()
    }
}

impl From<LogHistogramBuilder> for LogHistogram {
    fn from(builder: LogHistogramBuilder) -> Self {
        builder.build()
    }
}

/// Chooses the range and precision of a [`LogHistogram`], which has an example.
#[derive(Clone, Copy, Debug)]
pub struct LogHistogramBuilder {
    min_value: Duration,
    max_value: Duration,
    precision: u32,
}

impl Default for LogHistogramBuilder {
    fn default() -> Self {
        Self {
            min_value: Duration::from_nanos(100),
            max_value: Duration::from_secs(60),
            precision: 2,
        }
    }
}

impl LogHistogramBuilder {
    /// Chooses the least precision, up to 10, at which a bucket's width is at most `max_error` times
    /// its start.
    ///
    /// ```
    /// use tachio::runtime::LogHistogram;
    ///
    /// let histogram = LogHistogram::builder().max_error(0.13).build();
    /// assert_eq!(histogram, LogHistogram::builder().precision_exact(3).build());
    /// ```
    ///
    /// # Panics
    ///
    /// Unless `max_error` is between 0 and 1, both excluded.
    #[track_caller]
    pub fn max_error(self, max_error: f64) -> Self {
        assert!(max_error > 0.0, "max_error must be greater than 0");
        assert!(max_error < 1.0, "max_error must be less than 1");
        self.precision_exact(MAX_PRECISION.min((-max_error.log2()).ceil() as u32))
    }

    /// Divides each power of two into `2^p` buckets.
    ///
    /// [`LogHistogram`] has an example.
    ///
    /// # Panics
    ///
    /// If `p` is greater than 10.
    #[track_caller]
    pub fn precision_exact(self, p: u32) -> Self {
        assert!(p <= MAX_PRECISION, "precision must be <= {MAX_PRECISION}");
        Self {
            precision: p,
            ..self
        }
    }

    /// Merges the buckets below the one that contains `duration` into the first bucket.
    ///
    /// [`LogHistogram`] has an example.
    pub fn min_value(self, duration: Duration) -> Self {
        Self {
            min_value: duration,
            ..self
        }
    }

    /// Merges the buckets above the one that contains `duration` into the last bucket.
    ///
    /// [`LogHistogram`] has an example.
    ///
    /// # Panics
    ///
    /// If `duration` is zero.
    #[track_caller]
    pub fn max_value(self, duration: Duration) -> Self {
        assert!(!duration.is_zero(), "max value must be greater than 0");
        Self {
            max_value: duration,
            ..self
        }
    }

    /// Like [`build`](Self::build), but limits the number of buckets.
    ///
    /// ```
    /// let error = tachio::runtime::LogHistogram::builder().max_buckets(100).unwrap_err();
    /// assert!(error.to_string().ends_with("119 buckets"));
    /// ```
    ///
    /// # Errors
    ///
    /// If the histogram would have more than `max_buckets`.
    pub fn max_buckets(
        &mut self,
        max_buckets: usize,
    ) -> Result<LogHistogram, InvalidHistogramConfiguration> {
        let histogram = self.build();
        match histogram.bucket_count {
            count if count <= max_buckets => Ok(histogram),
            required_bucket_count => Err(InvalidHistogramConfiguration::TooManyBuckets {
                required_bucket_count,
            }),
        }
    }

    /// Returns the layout. A `min_value` above `max_value` is lowered to it.
    ///
    /// ```
    /// let max_value = std::time::Duration::from_secs(1);
    /// let histogram = tachio::runtime::LogHistogram::builder().max_value(max_value).build();
    /// assert!(histogram.max_value() >= 1_000_000_000);
    /// ```
    pub fn build(&self) -> LogHistogram {
        let get_index = |duration| get_grid_index(to_nanos(duration), self.precision);
        let index_offset = get_index(self.min_value.min(self.max_value)).saturating_sub(1);
        LogHistogram {
            precision: self.precision,
            index_offset,
            bucket_count: get_index(self.max_value) - index_offset + 2,
        }
    }
}

/// The error of [`LogHistogramBuilder::max_buckets`].
///
/// ```
/// assert!(tachio::runtime::LogHistogram::builder().max_buckets(10).is_err());
/// ```
#[derive(Debug)]
pub enum InvalidHistogramConfiguration {
    /// The range and precision need more buckets than the limit.
    TooManyBuckets {
        /// The number that they need.
        required_bucket_count: usize,
    },
}

impl fmt::Display for InvalidHistogramConfiguration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::TooManyBuckets {
            required_bucket_count,
        } = self;
        write!(
            f,
            "The configuration for this histogram would have required {required_bucket_count} buckets"
        )
    }
}

impl error::Error for InvalidHistogramConfiguration {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_log_bucket_contains_its_start_and_respects_the_error_bound() {
        for precision in 0..=MAX_PRECISION {
            let builder = LogHistogram::builder()
                .min_value(Duration::ZERO)
                .max_value(Duration::MAX);
            let configuration = HistogramConfiguration::log(builder.precision_exact(precision));
            let starts = configuration.list_bucket_starts();
            for (index, &[start, end]) in starts.array_windows().enumerate() {
                assert_eq!(get_grid_index(start, precision), index);
                assert_eq!(get_grid_index(end - 1, precision), index);
                assert!(end - start <= (start >> precision).max(1));
            }
        }
    }
}
