//! Runtimes, servers and clients for the tests.

use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::runtime::Builder;
use tokio::sync::mpsc;
use tokio_rustls::rustls::crypto::ring;

/// Longer than any test takes, so a sleep of this length ends only by being dropped.
pub(crate) const LONG_SLEEP: Duration = Duration::from_secs(3600);

const TEST_TIMEOUT: Duration = Duration::from_secs(60);

/// Runs `test` on each scheduler, and panics if it exceeds `TEST_TIMEOUT`.
pub(crate) fn run_on_both_schedulers(mut test: impl AsyncFnMut()) {
    let builders = [
        ("current-thread", Builder::new_current_thread()),
        ("multi-thread", Builder::new_multi_thread()),
    ];
    for (scheduler, mut builder) in builders {
        println!("on the {scheduler} scheduler");
        let runtime = builder.worker_threads(2).enable_all().build().unwrap();
        runtime.block_on(async {
            // Poll the timeout first: a final poll of `test` would hide a lost wake-up.
            tokio::select! {
                biased;
                () = tokio::time::sleep(TEST_TIMEOUT) => panic!("the test timed out"),
                () = test() => {}
            }
        });
    }
}

/// Listens on a free loopback port.
pub(crate) async fn listen() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

/// Serves `app` until the runtime shuts down.
pub(crate) async fn serve(app: Router) -> SocketAddr {
    let (listener, address) = listen().await;
    let listener = listener.tap_io(|stream| stream.set_nodelay(true).unwrap());
    tokio::spawn(axum::serve(listener, app).into_future());
    address
}

/// Installs ring as rustls's default provider. reqwest needs it even for plain HTTP.
#[allow(deprecated, reason = "ring builds faster than the default provider")]
pub(crate) fn install_crypto_provider() {
    // An error means that another test has installed it.
    let _ = ring::default_provider().install_default();
}

/// Returns a client builder that ignores the system's proxy settings and root certificates.
pub(crate) fn create_client_builder() -> reqwest::ClientBuilder {
    install_crypto_provider();
    reqwest::Client::builder().no_proxy().tls_certs_only([])
}

/// A request handler that never completes, and reports an [`Event`] when it starts and is dropped.
#[derive(Clone)]
pub(crate) struct PendingHandler(mpsc::UnboundedSender<Event>);

#[derive(Debug, PartialEq)]
pub(crate) enum Event {
    Started,
    Dropped,
}

impl PendingHandler {
    pub(crate) fn new() -> (PendingHandler, mpsc::UnboundedReceiver<Event>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        (PendingHandler(sender), receiver)
    }

    /// Sends `Event::Started`, sleeps until it is cancelled, and then sends `Event::Dropped`.
    pub(crate) async fn run_until_cancelled(self) {
        struct Guard(PendingHandler);

        impl Drop for Guard {
            fn drop(&mut self) {
                // An error means that the test has dropped the receiver.
                let _ = self.0.0.send(Event::Dropped);
            }
        }

        self.0.send(Event::Started).unwrap();
        let _guard = Guard(self);
        tokio::time::sleep(LONG_SLEEP).await;
    }
}
