//! axum over HTTP/1 with tokio-rustls.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use bench_servers::{build_item_router, listen, read_identity, run_server};
use rustls::ServerConfig;
use rustls::crypto::ring;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

/// Completes handshakes serially, which is sufficient because none occurs during a measurement.
struct TlsListener {
    listener: TcpListener,
    acceptor: TlsAcceptor,
}

impl axum::serve::Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        let (stream, peer) = self.listener.accept().await.expect("accept failed");
        let handshake = self.acceptor.accept(stream);
        (handshake.await.expect("the TLS handshake failed"), peer)
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }
}

#[allow(deprecated, reason = "ring builds faster than the default provider")]
fn main() -> Result<()> {
    let (certificates, key) = read_identity()?;
    let config = ServerConfig::builder_with_provider(Arc::new(ring::default_provider()))
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(certificates, key)?;
    run_server(async {
        let listener = TlsListener {
            listener: listen()?,
            acceptor: TlsAcceptor::from(Arc::new(config)),
        };
        Ok(axum::serve(listener, build_item_router()).await?)
    })
}
