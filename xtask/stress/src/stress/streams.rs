//! Scenarios that transfer bytes in chunks of random size, while reads and writes are cancelled at random.

use anyhow::{Result, ensure};
use tachio::io::{self, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tachio::net::{TcpListener, TcpStream, UnixStream, unix};

use super::actor::{Actor, join_all};

/// The length of the repeating pattern that is sent. It is prime, so it divides no buffer size.
const PERIOD: usize = 251;
const MAX_CHUNK_BYTES: usize = 1 << 16;

static PATTERN: [u8; PERIOD + MAX_CHUNK_BYTES] = {
    let (mut bytes, mut index) = ([0; _], 0);
    while index < bytes.len() {
        bytes[index] = (index % PERIOD) as u8;
        index += 1;
    }
    bytes
};

pub(super) async fn tcp(actor: Actor) -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let connect = TcpStream::connect(listener.local_addr()?);
    let ((server, _), client) = tachio::try_join!(listener.accept(), connect)?;
    // Closing with a reset avoids `TIME_WAIT`, so a long run does not exhaust the ephemeral ports.
    client.set_zero_linger()?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    echo(actor, client, server).await
}

pub(super) async fn unix(actor: Actor) -> Result<()> {
    let (client, server) = UnixStream::pair()?;
    echo(actor, client, server).await
}

pub(super) async fn duplex(mut actor: Actor) -> Result<()> {
    let (client, server) = io::duplex(actor.random_in(512..MAX_CHUNK_BYTES));
    echo(actor, client, server).await
}

pub(super) async fn pipe(actor: Actor) -> Result<()> {
    let (sender, receiver) = unix::pipe::pipe()?;
    transfer(actor, sender, receiver).await
}

async fn echo<S>(mut actor: Actor, client: S, server: S) -> Result<()>
where
    S: AsyncRead + AsyncWrite + Send + 'static,
{
    let (mut requests, mut replies) = io::split(server);
    let server = actor.spawn(|_| async move { io::copy(&mut requests, &mut replies).await });
    let (reader, writer) = io::split(client);
    transfer(actor, writer, reader).await?;
    // The server task ends with the connection, which may have been reset.
    let _ = server.await?;
    Ok(())
}

/// Writes the pattern on one task, and checks it on another.
async fn transfer(
    mut actor: Actor,
    mut writer: impl AsyncWrite + Send + Unpin + 'static,
    mut reader: impl AsyncRead + Send + Unpin + 'static,
) -> Result<()> {
    let max_chunk_bytes = 1 << actor.random_in(..=MAX_CHUNK_BYTES.ilog2() as usize);
    let total = actor.random_in(1..max_chunk_bytes * 40);
    let writer_task = actor.spawn(|mut actor| async move {
        let mut sent = 0;
        while sent < total {
            let bytes =
                &PATTERN[sent % PERIOD..][..actor.random_in(1..=max_chunk_bytes).min(total - sent)];
            sent += actor
                .with_random_timeout(writer.write(bytes))
                .await
                .unwrap_or(Ok(0))?;
            actor.yield_randomly().await;
        }
        Ok(())
    });
    let reader_task = actor.spawn(|mut actor| async move {
        let (mut received, mut buffer) = (0, vec![0; max_chunk_bytes]);
        while received < total {
            let destination = &mut buffer[..actor.random_in(1..=max_chunk_bytes)];
            if let Some(count) = actor
                .with_random_timeout(reader.read(destination))
                .await
                .transpose()?
            {
                ensure!(
                    count > 0,
                    "the stream ended after {received} of {total} bytes"
                );
                let expected = &PATTERN[received % PERIOD..][..count];
                assert!(
                    destination[..count] == *expected,
                    "bytes were lost or changed"
                );
                received += count;
            }
            actor.yield_randomly().await;
        }
        Ok(())
    });
    join_all(vec![writer_task, reader_task]).await
}
