//! A hyper HTTP/1 server that shares its runtime with tasks that compute continuously.
//!
//! Arguments: how a compute task suspends (`yield`, `budget` or `channel`), the number of compute
//! tasks, the steps of `compute` in one poll, and where the tasks run (`shared` for the server's
//! runtime, or `separate` for a second runtime with as many workers). The tasks start at the
//! driver's first request for counters, so that its connections are established without delay.

use std::hint::black_box;
use std::num::ParseIntError;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Result, bail};
use bench_harness::work::compute;
use bench_protocol::format_item;
use bench_servers::{
    accept_connections, bind_listener, build_runtime, get_argument, get_worker_count,
    open_control_channel_with,
};
use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::task::{coop, yield_now};

/// The cooperative budget of one poll. Each poll's work is divided into this many slices.
const SLICES_PER_POLL: u64 = 128;

/// How a compute task ends each poll.
#[derive(Clone, Copy)]
enum Suspension {
    /// It calls `yield_now`.
    Yield,
    /// It consumes one unit of budget for each slice, until the runtime forces a yield.
    Budget,
    /// It sends its result to a producer task, and waits on a channel for the next job.
    Channel,
}

/// The state of one compute task, aligned so that tasks share no cache line.
#[repr(align(128))]
struct ComputeTask {
    steps_per_slice: u64,
    /// Written only by the task, and read by the control thread.
    completed_steps: AtomicU64,
}

impl ComputeTask {
    fn compute_slice(&self) {
        black_box(compute(1, self.steps_per_slice));
        let completed_steps = self.completed_steps.load(Relaxed) + self.steps_per_slice;
        self.completed_steps.store(completed_steps, Relaxed);
    }

    fn compute_poll(&self) {
        (0..SLICES_PER_POLL).for_each(|_| self.compute_slice());
    }

    async fn run(self: Arc<Self>, suspension: Suspension) {
        match suspension {
            Suspension::Yield => loop {
                self.compute_poll();
                yield_now().await;
            },
            Suspension::Budget => loop {
                coop::consume_budget().await;
                self.compute_slice();
            },
            Suspension::Channel => {
                let (job_sender, mut jobs) = mpsc::channel(1);
                let (result_sender, results) = mpsc::channel(1);
                tokio::spawn(produce_jobs(job_sender, results));
                while let Some(job) = jobs.recv().await {
                    self.compute_poll();
                    result_sender.send(job).await.expect("the producer exited");
                }
            }
        }
    }
}

/// Sends each job after the result of the previous one has arrived.
async fn produce_jobs(jobs: mpsc::Sender<u64>, mut results: mpsc::Receiver<u64>) {
    for job in 0.. {
        jobs.send(job).await.expect("the compute task exited");
        assert_eq!(results.recv().await, Some(job));
    }
}

async fn get_item(request: Request<Incoming>) -> Result<Response<Full<Bytes>>, ParseIntError> {
    let id = request.uri().path().trim_start_matches("/items/").parse()?;
    Ok(Response::new(format_item(id).into()))
}

async fn serve_connection(stream: TcpStream) -> Result<()> {
    let builder = http1::Builder::new();
    let connection = builder.serve_connection(TokioIo::new(stream), service_fn(get_item));
    Ok(connection.await?)
}

fn main() -> Result<()> {
    let suspension = match get_argument(0)?.as_str() {
        "yield" => Suspension::Yield,
        "budget" => Suspension::Budget,
        "channel" => Suspension::Channel,
        other => bail!("expected `yield`, `budget` or `channel`, not `{other}`"),
    };
    let task_count: usize = get_argument(1)?.parse()?;
    let steps_per_slice = get_argument(2)?.parse::<u64>()? / SLICES_PER_POLL;
    let runtime = build_runtime(get_worker_count()?)?;
    let separate_runtime = match get_argument(3)?.as_str() {
        "shared" => None,
        "separate" => Some(build_runtime(get_worker_count()?.max(1))?),
        other => bail!("expected `shared` or `separate`, not `{other}`"),
    };
    let compute_runtime = separate_runtime.as_ref().unwrap_or(&runtime);
    let compute_handle = compute_runtime.handle().clone();

    let mut tasks = Vec::new();
    let count_steps = move || {
        while tasks.len() < task_count {
            let task = Arc::new(ComputeTask {
                steps_per_slice,
                completed_steps: AtomicU64::new(0),
            });
            compute_handle.spawn(task.clone().run(suspension));
            tasks.push(task);
        }
        let steps = tasks.iter().map(|task| task.completed_steps.load(Relaxed));
        steps.sum()
    };
    runtime.block_on(async {
        let listener = bind_listener()?;
        open_control_channel_with(listener.local_addr()?, count_steps)?;
        accept_connections(listener, serve_connection).await
    })
}
