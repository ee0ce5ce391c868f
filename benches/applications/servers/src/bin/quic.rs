//! A quinn server. Each request is a bidirectional stream that carries an ID and returns an item.

use std::net::Ipv4Addr;

use anyhow::Result;
use bench_protocol::format_item;
use bench_servers::{open_control_channel, read_identity, run_server};
use quinn::{Endpoint, Incoming, RecvStream, SendStream, ServerConfig};

const MAX_REQUEST_BYTES: usize = 64;

async fn answer_request(mut response: SendStream, mut request: RecvStream) -> Result<()> {
    let id = request.read_to_end(MAX_REQUEST_BYTES).await?;
    let item = format_item(str::from_utf8(&id)?.parse()?);
    response.write_all(item.as_bytes()).await?;
    Ok(response.finish()?)
}

async fn accept_streams(incoming: Incoming) -> Result<()> {
    let connection = incoming.await?;
    loop {
        let (response, request) = connection.accept_bi().await?;
        tokio::spawn(answer_request(response, request));
    }
}

fn main() -> Result<()> {
    let (certificates, key) = read_identity()?;
    let config = ServerConfig::with_single_cert(certificates, key)?;
    run_server(async {
        let endpoint = Endpoint::server(config, (Ipv4Addr::LOCALHOST, 0).into())?;
        open_control_channel(endpoint.local_addr()?)?;
        while let Some(incoming) = endpoint.accept().await {
            tokio::spawn(accept_streams(incoming));
        }
        Ok(())
    })
}
