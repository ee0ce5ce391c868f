//! A line protocol on tokio-util's `LinesCodec`. A request is `GET <id>`, and a response an item.

use anyhow::{Context, Result};
use bench_protocol::format_item;
use bench_servers::{accept_connections, listen, run_server};
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio_util::codec::{Framed, LinesCodec};

async fn answer_requests(stream: TcpStream) -> Result<()> {
    let mut lines = Framed::new(stream, LinesCodec::new());
    while let Some(line) = lines.next().await.transpose()? {
        let id = line.strip_prefix("GET ").context("expected `GET <id>`")?;
        lines.send(format_item(id.parse()?)).await?;
    }
    Ok(())
}

fn main() -> Result<()> {
    run_server(async { accept_connections(listen()?, answer_requests).await })
}
