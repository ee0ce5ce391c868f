//! One case of the mixed-load benchmark, and how it is sampled.

use std::str::FromStr;
use std::time::Duration;

use anyhow::Result;
use clap::ValueEnum;

use crate::build::Runtime;
use crate::client::connect_http1;
use crate::generator::{Concurrency, Generator, Load};
use crate::kernel::RealTimeGuard;
use crate::options::CommonOptions;
use crate::server::Server;

/// The binary and feature of `bench-servers`.
pub(super) const SERVER: &str = "mixed-load";

/// A sample measures the steady state. It starts after the time that every compute task needs for
/// this many polls, plus `WARM_UP`, because a scheduler learns a poll duration only by observing it.
const WARM_UP_POLL_COUNT: u32 = 3;
const WARM_UP: Duration = Duration::from_millis(80);

/// At the default rate, a request waits for a connection only if latencies exceed one second.
const CONCURRENCY: Concurrency = Concurrency {
    connection_count: 500,
    slots_per_connection: 1,
    is_broadcast: false,
};

/// How a compute task ends each poll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Suspension {
    /// It calls `yield_now`
    Yield,
    /// It exhausts its cooperative budget
    Budget,
    /// It waits on a channel for its next job
    Channel,
}

impl Suspension {
    pub(super) fn get_name(self) -> String {
        let value = self.to_possible_value().expect("no variant is skipped");
        value.get_name().to_owned()
    }
}

/// The CPU time of one poll of a compute task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PollDuration(pub(super) Duration);

impl FromStr for PollDuration {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse_with_unit = |suffix| text.trim().strip_suffix(suffix)?.trim().parse().ok();
        let duration = match (parse_with_unit("us"), parse_with_unit("ms")) {
            (Some(microseconds @ 10..=100_000), _) => Duration::from_micros(microseconds),
            (_, Some(milliseconds @ 1..=100)) => Duration::from_millis(milliseconds),
            _ => return Err("expected a duration from 10us to 100ms"),
        };
        Ok(Self(duration))
    }
}

/// Where the server and the compute tasks run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Configuration {
    Tokio,
    Tachio,
    /// Tokio, with the compute tasks on a second runtime that has as many workers.
    TwoTokioRuntimes,
}

impl Configuration {
    pub(super) const ALL: [Self; 3] = [Self::Tokio, Self::Tachio, Self::TwoTokioRuntimes];

    pub(super) fn get_runtime(self) -> Runtime {
        match self {
            Self::Tokio | Self::TwoTokioRuntimes => Runtime::Tokio,
            Self::Tachio => Runtime::Tachio,
        }
    }
}

/// The results of one sample. Latencies are in nanoseconds.
pub(super) struct Sample {
    pub(super) p50_latency: f64,
    pub(super) p99_latency: f64,
    pub(super) polls_per_second: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Case {
    pub(super) poll_duration: PollDuration,
    pub(super) suspension: Suspension,
    pub(super) worker_count: usize,
}

/// The parameters that all cases share.
pub(super) struct Sampler<'a> {
    pub(super) options: &'a CommonOptions,
    pub(super) items: &'static [String],
    pub(super) steps_per_second: f64,
    pub(super) tasks_per_worker: usize,
    pub(super) requests_per_second: f64,
}

impl Sampler<'_> {
    /// Takes one sample in a new server process.
    pub(super) fn take_sample(&self, case: Case, configuration: Configuration) -> Result<Sample> {
        let PollDuration(poll_duration) = case.poll_duration;
        let steps_per_poll = (self.steps_per_second * poll_duration.as_secs_f64()).round();
        let task_count = self.tasks_per_worker * case.worker_count.max(1);
        let runtime = configuration.get_runtime();
        let mut command =
            (self.options).create_server_command(runtime, SERVER, case.worker_count)?;
        command.arg(case.suspension.get_name());
        command.args([task_count.to_string(), steps_per_poll.to_string()]);
        command.arg(match configuration {
            Configuration::TwoTokioRuntimes => "separate",
            Configuration::Tokio | Configuration::Tachio => "shared",
        });
        let mut server = Server::start(command)?;
        let mut generator = Generator::connect(CONCURRENCY, || {
            connect_http1(server.address, self.items, None)
        })?;

        let _priority = RealTimeGuard::enter();
        // The first request for counters starts the compute tasks.
        server.read_counters()?;
        let core_count = std::thread::available_parallelism()?.get();
        let parallelism = case.worker_count.clamp(1, core_count);
        let round_duration = poll_duration * task_count.div_ceil(parallelism) as u32;
        std::thread::sleep(WARM_UP + round_duration * WARM_UP_POLL_COUNT);

        let duration = self
            .options
            .seconds
            .unwrap_or(match poll_duration.as_millis() {
                0 => Duration::from_millis(300),
                1..5 => Duration::from_millis(400),
                _ => Duration::from_millis(600),
            });
        // The replies are read afterwards, so that waiting for them does not delay any request.
        server.request_counters()?;
        generator.issue_requests(Load::FixedRate(self.requests_per_second), duration)?;
        server.request_counters()?;
        let latencies = generator.drain()?;
        let counters_before = server.receive_counters()?;
        let counters = server.receive_counters()?.subtract(counters_before);
        server.stop()?;

        let poll_count = counters.compute_steps as f64 / steps_per_poll;
        Ok(Sample {
            p50_latency: latencies.compute_quantile(0.5),
            p99_latency: latencies.compute_quantile(0.99),
            polls_per_second: poll_count * 1e9 / counters.elapsed_ns as f64,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn poll_durations_need_a_unit_and_are_range_checked() {
        let parse = |text: &str| text.parse().map(|PollDuration(it)| it.as_micros());
        assert_eq!(parse("100us"), Ok(100));
        assert_eq!(parse(" 10 ms"), Ok(10_000));
        for text in ["100", "0ms", "1s", "101ms"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
