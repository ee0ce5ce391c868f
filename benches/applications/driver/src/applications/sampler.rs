//! Takes one sample of an application, in a new server process.

use std::fs::{self, File};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use bench_protocol::LOG_FILE;

use super::catalog::{Application, Backend};
use crate::build::Runtime;
use crate::database::Database;
use crate::fixtures::Fixtures;
use crate::generator::{Generator, Load};
use crate::kernel::{RealTimeGuard, count_sent_packets, count_system_calls, read_thread_cpu_time};
use crate::options::CommonOptions;
use crate::server::Server;
use crate::upstream::start_upstream;

const DEFAULT_DURATION: Duration = Duration::from_millis(400);
const SATURATION_WARM_UP: Duration = Duration::from_millis(80);
const FIXED_RATE_WARM_UP: Duration = Duration::from_millis(40);
const SYSTEM_CALL_DURATION: Duration = Duration::from_millis(100);

/// The results of one sample. Times are in nanoseconds, and costs are per request.
pub(super) struct Sample {
    pub(super) requests_per_second: f64,
    pub(super) p50_latency: f64,
    pub(super) p99_latency: f64,
    pub(super) cpu_time: f64,
    pub(super) context_switches: f64,
    pub(super) packets: f64,
    pub(super) system_calls: Option<f64>,
    /// The fraction of one core that the load generator used.
    pub(super) generator_utilization: f64,
}

/// An application whose backend is running.
pub(super) struct Sampler<'a> {
    application: &'a Application,
    fixtures: &'a Fixtures,
    options: &'a CommonOptions,
    server_argument: Option<String>,
    _database: Option<Database>,
}

impl<'a> Sampler<'a> {
    pub(super) fn start(
        application: &'a Application,
        fixtures: &'a Fixtures,
        options: &'a CommonOptions,
    ) -> Result<Self> {
        let mut database = None;
        let server_argument = match application.backend {
            Backend::None => None,
            Backend::Upstream => Some(start_upstream(fixtures.items)?.to_string()),
            Backend::Redis => Some(database.insert(Database::start_redis()?).url.clone()),
            Backend::Postgres => Some(database.insert(Database::start_postgres()?).url.clone()),
            Backend::Log(destination) => Some(destination.to_owned()),
        };
        Ok(Self {
            application,
            fixtures,
            options,
            server_argument,
            _database: database,
        })
    }

    /// Times one run. With `include_system_calls`, an untimed run follows in which they are counted.
    pub(super) fn take_sample(
        &self,
        runtime: Runtime,
        worker_count: usize,
        load: Load,
        include_system_calls: bool,
    ) -> Result<Sample> {
        let application = self.application;
        let log_path = self.fixtures.get_directory().join(LOG_FILE);
        let mut command =
            (self.options).create_server_command(runtime, application.server, worker_count)?;
        command.args(&self.server_argument);
        command.current_dir(self.fixtures.get_directory());
        command.stdout(File::create(&log_path)?);
        let mut server = Server::start(command)?;
        let mut generator = Generator::connect(application.concurrency, || {
            application.connect(server.address, self.fixtures)
        })?;

        let mut sample = self.time_run(&mut server, &mut generator, load)?;
        if include_system_calls {
            let sent_before = generator.count_sent_requests();
            let count = count_system_calls(server.get_pid(), || {
                let _priority = raise_priority(load);
                generator.run(load, SYSTEM_CALL_DURATION).map(drop)
            })?;
            let request_count = generator.count_sent_requests() - sent_before;
            sample.system_calls = count.map(|count| count as f64 / request_count as f64);
        }
        // The server closes first, so `TIME_WAIT` does not consume the client's ephemeral ports.
        server.stop()?;

        if let Backend::Log(_) = application.backend {
            let line_count = fs::read_to_string(log_path)?.lines().count() as u64;
            let request_count = generator.count_sent_requests();
            ensure!(
                line_count == request_count,
                "the log has {line_count} lines for {request_count} requests"
            );
        }
        Ok(sample)
    }

    /// Warms up and times one run. The counters are read while no request is in flight.
    fn time_run(
        &self,
        server: &mut Server,
        generator: &mut Generator,
        load: Load,
    ) -> Result<Sample> {
        let _priority = raise_priority(load);
        let warm_up = match load {
            Load::Saturation => SATURATION_WARM_UP,
            Load::FixedRate(_) => FIXED_RATE_WARM_UP,
        };
        generator.run(load, warm_up)?;

        let packets_before = count_sent_packets()?;
        let counters_before = server.read_counters()?;
        let (start, generator_cpu_before) = (Instant::now(), read_thread_cpu_time());
        let latencies = generator.run(load, self.options.seconds.unwrap_or(DEFAULT_DURATION))?;
        let generator_cpu = read_thread_cpu_time() - generator_cpu_before;
        let elapsed = start.elapsed();
        let counters = server.read_counters()?.subtract(counters_before);
        let packets = count_sent_packets()? - packets_before;

        let request_count = latencies.get_count();
        Ok(Sample {
            requests_per_second: request_count / elapsed.as_secs_f64(),
            p50_latency: latencies.compute_quantile(0.5),
            p99_latency: latencies.compute_quantile(0.99),
            cpu_time: counters.cpu_ns as f64 / request_count,
            context_switches: counters.context_switches as f64 / request_count,
            packets: packets as f64 / request_count,
            system_calls: None,
            generator_utilization: generator_cpu.div_duration_f64(elapsed),
        })
    }
}

/// Requests real-time priority for an open loop. In a closed loop the generator would preempt the
/// server for every response.
fn raise_priority(load: Load) -> Option<RealTimeGuard> {
    match load {
        Load::Saturation => None,
        Load::FixedRate(_) => RealTimeGuard::enter(),
    }
}
