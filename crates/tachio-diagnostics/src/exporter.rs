//! Publishing a runtime's metrics through the `metrics` crate.

use std::time::Duration;

use metrics::{Label, Unit, counter, describe_counter, describe_gauge, gauge};

use crate::RuntimeMetrics;
use crate::histogram::Histogram;

/// A metric's name, its description and the function that reads it.
type Definition<F> = (&'static str, &'static str, F);

type RuntimeReader<T> = fn(&RuntimeMetrics) -> T;
type WorkerReader<T> = fn(&RuntimeMetrics, usize) -> T;

#[rustfmt::skip]
const RUNTIME_GAUGES: [Definition<RuntimeReader<usize>>; 7] = [
    ("tachio_workers", "Workers.", RuntimeMetrics::num_workers),
    ("tachio_alive_tasks", "Incomplete tasks.", RuntimeMetrics::num_alive_tasks),
    ("tachio_alive_local_set_tasks", "Incomplete tasks in LocalSets.", RuntimeMetrics::num_alive_local_set_tasks),
    ("tachio_global_queue_depth", "Tasks in the global queue.", RuntimeMetrics::global_queue_depth),
    ("tachio_blocking_threads", "Threads in the blocking pool.", RuntimeMetrics::num_blocking_threads),
    ("tachio_idle_blocking_threads", "Parked threads in the blocking pool.", RuntimeMetrics::num_idle_blocking_threads),
    ("tachio_blocking_queue_depth", "Jobs that wait for a blocking thread.", RuntimeMetrics::blocking_queue_depth),
];

#[rustfmt::skip]
const RUNTIME_COUNTERS: [Definition<RuntimeReader<u64>>; 5] = [
    ("tachio_spawned_tasks_total", "Tasks spawned.", RuntimeMetrics::spawned_tasks_count),
    ("tachio_remote_schedules_total", "Spawns and wakes by other threads than workers.", RuntimeMetrics::remote_schedule_count),
    ("tachio_io_registrations_total", "Descriptors registered.", RuntimeMetrics::io_driver_fd_registered_count),
    ("tachio_io_deregistrations_total", "Descriptors deregistered.", RuntimeMetrics::io_driver_fd_deregistered_count),
    ("tachio_io_events_total", "Readiness events delivered.", RuntimeMetrics::io_driver_ready_count),
];

#[rustfmt::skip]
const WORKER_COUNTERS: [Definition<WorkerReader<u64>>; 9] = [
    ("tachio_worker_polls_total", "Polls started.", RuntimeMetrics::worker_poll_count),
    ("tachio_worker_parks_total", "Parks.", RuntimeMetrics::worker_park_count),
    ("tachio_worker_noops_total", "Parks with no poll since the previous one.", RuntimeMetrics::worker_noop_count),
    ("tachio_worker_lifo_hits_total", "Polls from the LIFO slot.", RuntimeMetrics::worker_lifo_hit_count),
    ("tachio_worker_forced_yields_total", "Polls that exhausted the budget.", RuntimeMetrics::worker_forced_yield_count),
    ("tachio_worker_local_schedules_total", "Tasks put in the worker's own queue.", RuntimeMetrics::worker_local_schedule_count),
    ("tachio_worker_stolen_tasks_total", "Tasks stolen.", RuntimeMetrics::worker_steal_count),
    ("tachio_worker_rescued_tasks_total", "Tasks taken from stalled workers.", RuntimeMetrics::worker_rescue_count),
    ("tachio_worker_overflows_total", "Overflows of the local queue.", RuntimeMetrics::worker_overflow_count),
];

/// The `metrics` crate's counters are integers, so the busy time, which only grows, is a gauge.
#[rustfmt::skip]
const WORKER_DURATIONS: [Definition<WorkerReader<Duration>>; 2] = [
    ("tachio_worker_busy_seconds", "Total time not parked.", RuntimeMetrics::worker_total_busy_duration),
    ("tachio_worker_mean_poll_seconds", "Moving average of poll durations.", RuntimeMetrics::worker_mean_poll_time),
];

impl RuntimeMetrics {
    /// Writes the current value of every metric to the recorder of the
    /// [`metrics`](https://docs.rs/metrics) crate. Call it before each scrape, or on an interval from
    /// a thread of its own, so that it also runs while the workers are blocked.
    ///
    /// Each series has a `runtime` label, which is the runtime's name or else its id, and per-worker
    /// series have a `worker` label. A histogram that is enabled becomes one cumulative counter for
    /// each bucket, with an `upper_bound` label in seconds. The `metrics` crate's own histograms take
    /// samples one at a time, which would cost time and memory for each poll.
    ///
    /// ```
    /// let recorder = metrics_exporter_prometheus::PrometheusBuilder::new().build_recorder();
    /// let runtime = tachio::runtime::Builder::new_current_thread().name("api").build()?;
    ///
    /// metrics::with_local_recorder(&recorder, || runtime.metrics().publish());
    /// assert!(recorder.handle().render().contains(r#"tachio_workers{runtime="api"} 1"#));
    /// # std::io::Result::Ok(())
    /// ```
    pub fn publish(&self) {
        let runtime = Label::new(
            "runtime",
            self.0.name.clone().unwrap_or_else(|| self.0.id.to_string()),
        );
        for (name, description, read) in RUNTIME_GAUGES {
            describe_gauge!(name, description);
            gauge!(name, vec![runtime.clone()]).set(read(self) as f64);
        }
        for (name, description, read) in RUNTIME_COUNTERS {
            describe_counter!(name, description);
            counter!(name, vec![runtime.clone()]).absolute(read(self));
        }
        for worker in 0..self.num_workers() {
            self.publish_worker(
                worker,
                vec![runtime.clone(), Label::new("worker", worker.to_string())],
            );
        }
        let histograms = [
            (
                "tachio_polls_by_duration_total",
                "Polls that took less than upper_bound seconds.",
                self.poll_time_histogram(),
            ),
            (
                "tachio_polls_by_schedule_latency_total",
                "Polls whose task was queued for less than upper_bound seconds.",
                self.schedule_latency_histogram(),
            ),
        ];
        for (name, description, histogram) in histograms {
            if let Some(histogram) = histogram {
                describe_counter!(name, description);
                self.publish_histogram(name, histogram, &runtime);
            }
        }
    }

    fn publish_worker(&self, worker: usize, labels: Vec<Label>) {
        for (name, description, read) in WORKER_COUNTERS {
            describe_counter!(name, description);
            counter!(name, labels.clone()).absolute(read(self, worker));
        }
        for (name, description, read) in WORKER_DURATIONS {
            describe_gauge!(name, Unit::Seconds, description);
            gauge!(name, labels.clone()).set(read(self, worker).as_secs_f64());
        }
        describe_gauge!(
            "tachio_worker_queue_depth",
            "Tasks in the worker's local queue."
        );
        gauge!("tachio_worker_queue_depth", labels)
            .set(self.worker_local_queue_depth(worker) as f64);
    }

    /// Publishes the sum of the workers' counts, which keeps the number of series small.
    fn publish_histogram(&self, name: &'static str, histogram: &Histogram, runtime: &Label) {
        let mut total = 0;
        for bucket in 0..histogram.bucket_count() {
            total += (0..self.num_workers())
                .map(|worker| histogram.get_count(worker, bucket))
                .sum::<u64>();
            let upper_bound = match bucket + 1 == histogram.bucket_count() {
                true => "+Inf".to_owned(),
                false => histogram.get_range(bucket).end.as_secs_f64().to_string(),
            };
            counter!(
                name,
                vec![runtime.clone(), Label::new("upper_bound", upper_bound)]
            )
            .absolute(total);
        }
    }
}
