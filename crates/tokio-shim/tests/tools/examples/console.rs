//! A program to inspect with tokio-console. It serves `127.0.0.1:6669`, and exits after five minutes.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Mutex, Semaphore};
use tokio::task::{self, Builder};
use tokio::time::{interval, sleep};

#[tokio::main]
async fn main() -> std::io::Result<()> {
    console_subscriber::init();

    let connections = Arc::new(Semaphore::new(2));
    let total = Arc::new(Mutex::new(0));
    for index in 0..4 {
        let client = send_requests(connections.clone(), total.clone());
        Builder::new()
            .name(&format!("client-{index}"))
            .spawn(client)?;
    }
    Builder::new().name("compactor").spawn(compact())?;
    // Nothing can wake this task, which tokio-console reports.
    Builder::new()
        .name("stuck")
        .spawn(std::future::pending::<()>())?;
    Builder::new()
        .name("backup")
        .spawn_blocking(|| std::thread::sleep(Duration::from_secs(30)))?;

    sleep(Duration::from_secs(300)).await;
    Ok(())
}

async fn send_requests(connections: Arc<Semaphore>, total: Arc<Mutex<u64>>) {
    while let Ok(_permit) = connections.acquire().await {
        sleep(Duration::from_millis(400)).await;
        *total.lock().await += 1;
    }
}

async fn compact() {
    let mut ticks = interval(Duration::from_millis(250));
    loop {
        ticks.tick().await;
        task::yield_now().await;
    }
}
