//! An axum service with reqwest clients.

use std::convert::Infallible;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::Path;
use axum::routing::{get, post};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use reqwest::{Client, Version};
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::support::{
    Event, PendingHandler, create_client_builder, install_crypto_provider, run_on_both_schedulers,
    serve,
};

/// Returns a client for each version of HTTP.
fn create_clients() -> [(Client, Version); 2] {
    let http2 = create_client_builder().http2_prior_knowledge();
    [
        (create_client_builder().build().unwrap(), Version::HTTP_11),
        (http2.build().unwrap(), Version::HTTP_2),
    ]
}

fn build_square_router() -> Router {
    let square = async |Path(n): Path<u64>| {
        let square = tokio::task::spawn_blocking(move || n * n);
        square.await.unwrap().to_string()
    };
    Router::new().route("/square/{n}", get(square))
}

#[test]
fn concurrent_requests_receive_their_own_responses() {
    run_on_both_schedulers(async || {
        let address = serve(build_square_router()).await;
        for (client, version) in create_clients() {
            let mut users = JoinSet::new();
            for user in 0..32_u64 {
                let client = client.clone();
                users.spawn(async move {
                    for n in user * 10..(user + 1) * 10 {
                        let url = format!("http://{address}/square/{n}");
                        let response = client.get(url).send().await.unwrap();
                        assert_eq!(response.version(), version);
                        assert_eq!(response.text().await.unwrap(), (n * n).to_string());
                    }
                });
            }
            users.join_all().await;
        }
    });
}

/// The blocking client starts a runtime of its own, on a thread of its own.
#[test]
fn the_blocking_client_works_beside_the_servers_runtime() {
    install_crypto_provider();
    run_on_both_schedulers(async || {
        let port = serve(build_square_router()).await.port();
        let body = tokio::task::spawn_blocking(move || {
            let client = reqwest::blocking::Client::builder().no_proxy();
            let client = client.tls_certs_only([]).build()?;
            let url = format!("http://127.0.0.1:{port}/square/12");
            client.get(url).send()?.text()
        });
        assert_eq!(body.await.unwrap().unwrap(), "144");
    });
}

/// The body is larger than the sockets' buffers and HTTP/2's windows, and flows both ways at once.
#[test]
fn a_large_body_streams_through_unchanged() {
    const CHUNK: usize = 64 * 1024;
    const TOTAL: usize = 512 * CHUNK;

    run_on_both_schedulers(async || {
        // With a prime period, a lost, duplicated or reordered chunk changes the contents.
        let period: Vec<u8> = (0..251).collect();
        let sent = Bytes::from(period.repeat(TOTAL / period.len() + 1)).slice(..TOTAL);
        let app = Router::new().route("/echo", post(async |body: Body| body));
        let address = serve(app).await;

        for (client, _) in create_clients() {
            let source = sent.clone();
            let chunks = stream::iter((0..TOTAL).step_by(CHUNK))
                .map(move |start| Ok::<_, Infallible>(source.slice(start..start + CHUNK)));
            let request = client.post(format!("http://{address}/echo"));
            let request = request.body(reqwest::Body::wrap_stream(chunks));
            let received = request.send().await.unwrap().bytes().await.unwrap();
            assert!(
                received == sent,
                "{} bytes were echoed incorrectly",
                received.len()
            );
        }
    });
}

#[test]
fn a_request_that_times_out_cancels_its_handler() {
    run_on_both_schedulers(async || {
        let (pending_handler, mut events) = PendingHandler::new();
        let address =
            serve(Router::new().route("/", get(|| pending_handler.run_until_cancelled()))).await;
        for (client, _) in create_clients() {
            let request = client.get(format!("http://{address}/")).send();
            let mut request = Box::pin(request);
            tokio::select! {
                event = events.recv() => assert_eq!(event, Some(Event::Started)),
                response = &mut request => panic!("the handler completed: {response:?}"),
            }
            let result = tokio::time::timeout(Duration::from_millis(10), request).await;
            assert!(result.is_err());
            assert_eq!(events.recv().await, Some(Event::Dropped));
        }
    });
}

#[test]
fn disconnected_clients_leak_no_tasks() {
    run_on_both_schedulers(async || {
        let (pending_handler, mut events) = PendingHandler::new();
        let app = Router::new()
            .route("/hang", get(|| pending_handler.run_until_cancelled()))
            .route("/upload", post(async |body: Bytes| body));
        let address = serve(app).await;
        let metrics = tokio::runtime::Handle::current().metrics();
        let idle_task_count = metrics.num_alive_tasks();

        let send = async |request: &str| {
            let mut stream = TcpStream::connect(address).await.unwrap();
            stream.write_all(request.as_bytes()).await.unwrap();
            stream
        };
        for round in 0..20 {
            let streams = [
                send("").await,
                send("GET /hang HT").await,
                send("POST /upload HTTP/1.1\r\ncontent-length: 9\r\n\r\nhalf").await,
                send("GET /hang HTTP/1.1\r\n\r\n").await,
            ];
            assert_eq!(events.recv().await, Some(Event::Started));
            for stream in streams {
                // Every other round ends with a reset instead of an orderly close.
                if round % 2 == 1 {
                    stream.set_zero_linger().unwrap();
                }
            }
            assert_eq!(events.recv().await, Some(Event::Dropped));
        }

        while metrics.num_alive_tasks() > idle_task_count {
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    });
}
