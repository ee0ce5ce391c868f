//! The program whose clean build is timed: a server that numbers lines, and a client that verifies it.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, oneshot};
use tokio::time::{sleep, timeout};

type Counter = mpsc::Sender<oneshot::Sender<u64>>;

const IO_TIMEOUT: Duration = Duration::from_secs(5);

#[tokio::main]
async fn main() -> io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let mut client = TcpStream::connect(listener.local_addr()?).await?;
    tokio::spawn(accept_connections(listener));

    client.write_all(b"hello\n").await?;
    let mut responses = BufReader::new(client).lines();
    let response = timeout(IO_TIMEOUT, responses.next_line()).await??;
    assert_eq!(response.as_deref(), Some("1 hello"));
    Ok(())
}

async fn accept_connections(listener: TcpListener) -> io::Result<()> {
    let (counter, mut requests): (Counter, _) = mpsc::channel(16);
    let mut count = 0;
    loop {
        tokio::select! {
            accepted = listener.accept() => {
                tokio::spawn(number_lines(accepted?.0, counter.clone()));
            }
            Some(reply) = requests.recv() => {
                count += 1;
                let _ = reply.send(count);
            }
            () = sleep(IO_TIMEOUT) => return Ok(()),
        }
    }
}

async fn number_lines(stream: TcpStream, counter: Counter) -> io::Result<()> {
    let (reader, mut writer) = stream.into_split();
    let mut lines = BufReader::new(reader).lines();
    while let Some(line) = lines.next_line().await? {
        let (reply, number) = oneshot::channel();
        counter.send(reply).await.map_err(io::Error::other)?;
        let number = number.await.map_err(io::Error::other)?;
        writer
            .write_all(format!("{number} {line}\n").as_bytes())
            .await?;
    }
    Ok(())
}
