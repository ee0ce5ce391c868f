//! Reading a runtime's histograms.

use std::ops::Range;
use std::time::Duration;

use super::RuntimeMetrics;
use crate::histogram::Histogram;

/// The histograms, which are off until the runtime's builder enables them.
/// [`HistogramConfiguration`](crate::HistogramConfiguration) has an example.
///
/// A histogram that is off has no buckets, an empty range and a count of zero for every index. If it
/// is on, a method panics unless `bucket` is below its number of buckets.
impl RuntimeMetrics {
    pub(crate) fn poll_time_histogram(&self) -> Option<&Histogram> {
        self.0.instruments.as_ref()?.poll_time_histogram.as_ref()
    }

    /// Returns whether the runtime records the histogram of poll durations.
    pub fn poll_time_histogram_enabled(&self) -> bool {
        self.poll_time_histogram().is_some()
    }

    /// Returns the number of buckets in the poll-time histogram.
    pub fn poll_time_histogram_num_buckets(&self) -> usize {
        self.poll_time_histogram()
            .map_or(0, Histogram::bucket_count)
    }

    /// Returns the durations that one bucket of the poll-time histogram counts.
    #[track_caller]
    pub fn poll_time_histogram_bucket_range(&self, bucket: usize) -> Range<Duration> {
        get_range(self.poll_time_histogram(), bucket)
    }

    /// Returns the number of the worker's polls in one bucket of the poll-time histogram.
    #[track_caller]
    pub fn poll_time_histogram_bucket_count(&self, worker: usize, bucket: usize) -> u64 {
        self.get_count(self.poll_time_histogram(), worker, bucket)
    }

    pub(crate) fn schedule_latency_histogram(&self) -> Option<&Histogram> {
        self.0
            .instruments
            .as_ref()?
            .schedule_latency_histogram
            .as_ref()
    }

    /// Returns whether the runtime records the histogram of the times that tasks were queued before a poll.
    pub fn schedule_latency_histogram_enabled(&self) -> bool {
        self.schedule_latency_histogram().is_some()
    }

    /// Returns the number of buckets in the schedule-latency histogram.
    pub fn schedule_latency_histogram_num_buckets(&self) -> usize {
        self.schedule_latency_histogram()
            .map_or(0, Histogram::bucket_count)
    }

    /// Returns the durations that one bucket of the schedule-latency histogram counts.
    #[track_caller]
    pub fn schedule_latency_histogram_bucket_range(&self, bucket: usize) -> Range<Duration> {
        get_range(self.schedule_latency_histogram(), bucket)
    }

    /// Returns the number of the worker's polls in one bucket of the schedule-latency histogram.
    #[track_caller]
    pub fn schedule_latency_histogram_bucket_count(&self, worker: usize, bucket: usize) -> u64 {
        self.get_count(self.schedule_latency_histogram(), worker, bucket)
    }

    #[track_caller]
    fn get_count(&self, histogram: Option<&Histogram>, worker: usize, bucket: usize) -> u64 {
        self.get_stats(worker);
        let Some(histogram) = histogram else { return 0 };
        histogram.get_count(worker, bucket)
    }

    #[doc(hidden)]
    #[deprecated = "renamed to `poll_time_histogram_enabled`"]
    pub fn poll_count_histogram_enabled(&self) -> bool {
        self.poll_time_histogram_enabled()
    }

    #[doc(hidden)]
    #[deprecated = "renamed to `poll_time_histogram_num_buckets`"]
    pub fn poll_count_histogram_num_buckets(&self) -> usize {
        self.poll_time_histogram_num_buckets()
    }

    #[doc(hidden)]
    #[deprecated = "renamed to `poll_time_histogram_bucket_range`"]
    #[track_caller]
    pub fn poll_count_histogram_bucket_range(&self, bucket: usize) -> Range<Duration> {
        self.poll_time_histogram_bucket_range(bucket)
    }

    #[doc(hidden)]
    #[deprecated = "renamed to `poll_time_histogram_bucket_count`"]
    #[track_caller]
    pub fn poll_count_histogram_bucket_count(&self, worker: usize, bucket: usize) -> u64 {
        self.poll_time_histogram_bucket_count(worker, bucket)
    }
}

#[track_caller]
fn get_range(histogram: Option<&Histogram>, bucket: usize) -> Range<Duration> {
    match histogram {
        Some(histogram) => histogram.get_range(bucket),
        None => Range::default(),
    }
}
