//! A WebSocket chat room on tokio-tungstenite. Every client receives every message.

use anyhow::Result;
use bench_servers::{accept_connections, listen, run_server};
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::sync::broadcast;
use tokio_tungstenite::tungstenite::Message;

/// Exceeds the number of messages that the driver has in flight, so no receiver lags.
const ROOM_CAPACITY: usize = 1024;

async fn relay_messages(stream: TcpStream, room: broadcast::Sender<Message>) -> Result<()> {
    let mut subscription = room.subscribe();
    let mut socket = tokio_tungstenite::accept_async(stream).await?;
    loop {
        tokio::select! {
            message = subscription.recv() => socket.send(message?).await?,
            message = socket.next() => match message.transpose()? {
                Some(message @ Message::Text(_)) => drop(room.send(message)?),
                Some(_) => {}
                None => return Ok(()),
            },
        }
    }
}

fn main() -> Result<()> {
    let room = broadcast::Sender::new(ROOM_CAPACITY);
    run_server(async {
        accept_connections(listen()?, |stream| relay_messages(stream, room.clone())).await
    })
}
