//! HTTPS, with tokio-rustls under both axum and reqwest.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::routing::post;
use reqwest::{Certificate, Version};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::ServerConfig;
use tokio_rustls::rustls::crypto::CryptoProvider;
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::server::TlsStream;

use crate::support::{
    create_client_builder, install_crypto_provider, listen, run_on_both_schedulers,
};

struct TlsListener {
    tcp: TcpListener,
    acceptor: TlsAcceptor,
}

impl axum::serve::Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (stream, peer) = self.tcp.accept().await.unwrap();
            if let Ok(stream) = self.acceptor.accept(stream).await {
                return (stream, peer);
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.tcp.local_addr()
    }
}

/// Starts an echo service, and returns its URL and its self-signed certificate.
async fn serve_tls() -> (String, Certificate) {
    install_crypto_provider();
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let certificate = identity.cert.der();
    let key = PrivateKeyDer::Pkcs8(identity.signing_key.serialize_der().into());
    let crypto = CryptoProvider::get_default().unwrap().clone();
    let mut config = ServerConfig::builder_with_provider(crypto)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate.clone()], key)
        .unwrap();
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];

    let (tcp, address) = listen().await;
    let acceptor = TlsAcceptor::from(Arc::new(config));
    let app = Router::new().route("/", post(async |body: String| body));
    tokio::spawn(axum::serve(TlsListener { tcp, acceptor }, app).into_future());
    let certificate = Certificate::from_der(certificate).unwrap();
    (format!("https://{address}/"), certificate)
}

#[test]
fn both_versions_of_http_run_over_tls() {
    run_on_both_schedulers(async || {
        let (url, certificate) = serve_tls().await;
        let text = "over many records ".repeat(50_000);
        for (client, version) in [
            (create_client_builder().http1_only(), Version::HTTP_11),
            (create_client_builder(), Version::HTTP_2),
        ] {
            let client = client.tls_certs_only([certificate.clone()]);
            let request = client.build().unwrap().post(&url).body(text.clone());
            let response = request.send().await.unwrap();
            assert_eq!(response.version(), version);
            assert!(response.text().await.unwrap() == text);
        }
    });
}

#[test]
fn the_server_continues_after_a_failed_handshake() {
    run_on_both_schedulers(async || {
        let (url, certificate) = serve_tls().await;
        let client_without_root = create_client_builder().build().unwrap();
        let error = client_without_root.post(&url).send().await.unwrap_err();
        assert!(error.is_connect(), "{error:?}");

        let client_with_root = create_client_builder()
            .tls_certs_only([certificate])
            .build()
            .unwrap();
        let response = client_with_root
            .post(&url)
            .body("again")
            .send()
            .await
            .unwrap();
        assert_eq!(response.text().await.unwrap(), "again");
    });
}
