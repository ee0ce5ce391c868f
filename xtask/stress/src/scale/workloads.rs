//! The measured workloads. Each has all of its items alive at once, and then completes them.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tachio::io::{AsyncReadExt, AsyncWriteExt};
use tachio::net::{TcpListener, TcpStream};
use tachio::sync::Barrier;
use tachio::task::{self, JoinSet};
use tachio::time::{self, Instant, Sleep};

/// The number of round trips on each connection.
const ROUND_TRIP_COUNT: u64 = 10;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(super) enum Workload {
    Tasks,
    Timers,
    Connections,
}

impl Workload {
    pub(super) fn get_name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(super) fn get_full_count(self) -> usize {
        match self {
            Self::Tasks => 10_000_000,
            Self::Timers => 5_000_000,
            Self::Connections => 9_000,
        }
    }

    pub(super) async fn run(self, count: usize) -> Result<()> {
        match self {
            Self::Tasks => run_tasks(count).await,
            Self::Timers => task::unconstrained(run_timers(count)).await,
            Self::Connections => run_connections(count).await,
        }
    }
}

/// Each task is spawned, waits until all have started, and is joined.
async fn run_tasks(count: usize) -> Result<()> {
    let barrier = Arc::new(Barrier::new(count));
    let spawn = |number| {
        let barrier = Arc::clone(&barrier);
        task::spawn(async move {
            barrier.wait().await;
            number
        })
    };
    let tasks: Vec<_> = (0..count).map(spawn).collect();
    for (number, task) in tasks.into_iter().enumerate() {
        ensure!(task.await? == number, "a task returned another's output");
    }
    Ok(())
}

/// Registers each timer with a random deadline in the next hour. Then half are cancelled, and the
/// other half are reset to a near deadline and fire.
async fn run_timers(count: usize) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut timers = Vec::with_capacity(count);
    for _ in 0..count {
        let wait = Duration::from_millis(rng.u64(600_000..3_600_000));
        let mut timer = Box::pin(time::sleep(wait));
        ensure!(
            poll_once(timer.as_mut()).await.is_pending(),
            "a timer fired early"
        );
        timers.push(timer);
    }
    timers.truncate(count / 2);
    for timer in &mut timers {
        let deadline = Instant::now() + Duration::from_millis(1);
        timer.as_mut().reset(deadline);
    }
    for timer in timers {
        timer.await;
    }
    Ok(())
}

async fn poll_once(mut timer: Pin<&mut Sleep>) -> Poll<()> {
    poll_fn(|cx| Poll::Ready(timer.as_mut().poll(cx))).await
}

/// Each connection has a task at both ends, and exchanges a few messages once all are open.
async fn run_connections(count: usize) -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let barrier = Arc::new(Barrier::new(count));
    let mut endpoints = JoinSet::new();
    for _ in 0..count {
        let connect = TcpStream::connect(listener.local_addr()?);
        let (client, (server, _)) = tachio::try_join!(connect, listener.accept())
            .with_context(|| format!("{count} connections need twice as many descriptors"))?;
        endpoints.spawn(run_echo_server(server));
        endpoints.spawn(run_client(client, Arc::clone(&barrier)));
    }
    endpoints.join_all().await.into_iter().collect()
}

async fn run_client(mut stream: TcpStream, barrier: Arc<Barrier>) -> Result<()> {
    // Closing with a reset avoids `TIME_WAIT`, which would slow the next run.
    stream.set_zero_linger()?;
    barrier.wait().await;
    for number in 0..ROUND_TRIP_COUNT {
        stream.write_u64(number).await?;
        ensure!(
            stream.read_u64().await? == number,
            "the echo differs from the request"
        );
    }
    Ok(())
}

async fn run_echo_server(mut stream: TcpStream) -> Result<()> {
    while let Ok(number) = stream.read_u64().await {
        stream.write_u64(number).await?;
    }
    Ok(())
}
