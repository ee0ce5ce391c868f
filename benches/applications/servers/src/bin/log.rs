//! An axum service that writes and flushes one log line before each response.
//! Argument: `file` or `stdout`.

use std::io;
use std::sync::Arc;

use anyhow::{Result, bail};
use axum::Router;
use axum::extract::{Path, State};
use axum::routing::get;
use bench_protocol::{LOG_FILE, format_item};
use bench_servers::{get_argument, run_server, serve_router};
use tokio::fs::File;
use tokio::io::{AsyncWrite, AsyncWriteExt};
use tokio::sync::Mutex;

type Log = Arc<Mutex<dyn AsyncWrite + Send + Unpin>>;

async fn append_line(log: &Log, line: &str) -> io::Result<()> {
    let mut writer = log.lock().await;
    writer.write_all(line.as_bytes()).await?;
    writer.flush().await
}

async fn get_item(State(log): State<Log>, Path(id): Path<u64>) -> String {
    let item = format_item(id);
    let line = format!("INFO method=GET path=/items/{id} bytes={}\n", item.len());
    append_line(&log, &line).await.expect("log write failed");
    item
}

fn main() -> Result<()> {
    run_server(async {
        let log: Log = match get_argument(0)?.as_str() {
            "file" => Arc::new(Mutex::new(File::create(LOG_FILE).await?)),
            "stdout" => Arc::new(Mutex::new(tokio::io::stdout())),
            other => bail!("the log destination must be `file` or `stdout`, not `{other}`"),
        };
        let router = Router::new().route("/items/{id}", get(get_item));
        serve_router(router.with_state(log)).await
    })
}
