//! The code that all servers share: runtime construction, listening and the control channel.

mod control;

use std::env;
use std::net::Ipv4Addr;

use anyhow::{Context, Result};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::runtime::{Builder, Runtime};

pub use crate::control::{open_control_channel, open_control_channel_with};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The listen backlog, which exceeds the number of connections that any client opens.
const BACKLOG: u32 = 1024;

/// Returns the command-line argument at `index`, counting from the one after `WORKERS`.
pub fn get_argument(index: usize) -> Result<String> {
    let argument = env::args().nth(index + 2);
    argument.with_context(|| format!("argument {index} after WORKERS is missing"))
}

/// Returns the `WORKERS` command-line argument. 0 selects the current-thread scheduler.
pub fn get_worker_count() -> Result<usize> {
    let argument = env::args().nth(1).unwrap_or_default();
    let worker_count = argument.parse();
    worker_count.with_context(|| format!("WORKERS must be a number, not `{argument}`"))
}

/// Builds a runtime with default settings: current-thread if `worker_count` is 0.
pub fn build_runtime(worker_count: usize) -> Result<Runtime> {
    let runtime = match worker_count {
        0 => Builder::new_current_thread().enable_all().build(),
        _ => Builder::new_multi_thread()
            .worker_threads(worker_count)
            .enable_all()
            .build(),
    };
    Ok(runtime?)
}

/// Runs `server` in `block_on`, as `#[tokio::main]` does, on `WORKERS` workers.
pub fn run_server(server: impl Future<Output = Result<()>>) -> Result<()> {
    build_runtime(get_worker_count()?)?.block_on(server)
}

/// Listens on a free loopback port. Accepted sockets inherit `TCP_NODELAY`.
pub fn bind_listener() -> Result<TcpListener> {
    let socket = TcpSocket::new_v4()?;
    socket.set_nodelay(true)?;
    socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    Ok(socket.listen(BACKLOG)?)
}

/// Listens on a free loopback port and reports its address to the driver.
pub fn listen() -> Result<TcpListener> {
    let listener = bind_listener()?;
    open_control_channel(listener.local_addr()?)?;
    Ok(listener)
}

/// Spawns `handle_connection` for each connection that `listener` accepts.
///
/// A handler that returns an error closes its connection, which the driver reports as a failure.
pub async fn accept_connections<F>(
    listener: TcpListener,
    mut handle_connection: impl FnMut(TcpStream) -> F,
) -> Result<()>
where
    F: Future<Output = Result<()>> + Send + 'static,
{
    loop {
        let (stream, _) = listener.accept().await?;
        tokio::spawn(handle_connection(stream));
    }
}

/// Serves `router` over HTTP/1 on a free loopback port.
#[cfg(feature = "axum")]
pub async fn serve_router(router: axum::Router) -> Result<()> {
    Ok(axum::serve(listen()?, router).await?)
}

/// Returns a router that answers `GET /items/{id}` with the item.
#[cfg(feature = "axum")]
pub fn build_item_router() -> axum::Router {
    use axum::extract::Path;

    let get_item = async |Path(id): Path<u64>| bench_protocol::format_item(id);
    axum::Router::new().route("/items/{id}", axum::routing::get(get_item))
}

/// Reads the certificate chain and the private key that the driver generated.
#[cfg(feature = "rustls")]
pub fn read_identity() -> Result<(
    Vec<rustls::pki_types::CertificateDer<'static>>,
    rustls::pki_types::PrivateKeyDer<'static>,
)> {
    let certificate = std::fs::read(bench_protocol::CERTIFICATE_FILE)?;
    let key = std::fs::read(bench_protocol::PRIVATE_KEY_FILE)?;
    let key = rustls::pki_types::PrivateKeyDer::Pkcs8(key.into());
    Ok((vec![certificate.into()], key))
}
