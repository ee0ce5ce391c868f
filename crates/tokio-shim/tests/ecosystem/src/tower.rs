//! tower's timeouts and limits, which are built on the runtime's timers and semaphore.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use axum::Router;
use axum::error_handling::HandleErrorLayer;
use axum::http::StatusCode;
use axum::routing::get;
use futures_util::future::join_all;
use tokio::sync::Barrier;
use tower::limit::GlobalConcurrencyLimitLayer;
use tower::{BoxError, Service, ServiceBuilder, ServiceExt};

use crate::support::{Event, PendingHandler, create_client_builder, run_on_both_schedulers, serve};

async fn map_error_to_status(error: BoxError) -> StatusCode {
    match error.is::<tower::timeout::error::Elapsed>() {
        true => StatusCode::GATEWAY_TIMEOUT,
        false => StatusCode::SERVICE_UNAVAILABLE,
    }
}

#[test]
fn a_timeout_returns_an_error_and_drops_the_handler() {
    const LIMIT: Duration = Duration::from_millis(30);

    run_on_both_schedulers(async || {
        let (pending_handler, mut events) = PendingHandler::new();
        let layers = ServiceBuilder::new().layer(HandleErrorLayer::new(map_error_to_status));
        let route = get(|| pending_handler.run_until_cancelled()).layer(layers.timeout(LIMIT));
        let address = serve(Router::new().route("/", route)).await;

        let request = create_client_builder()
            .build()
            .unwrap()
            .get(format!("http://{address}/"));
        let start = Instant::now();
        let response = request.send().await.unwrap();
        assert!(start.elapsed() >= LIMIT);
        assert_eq!(response.status(), StatusCode::GATEWAY_TIMEOUT);
        assert_eq!(events.recv().await, Some(Event::Started));
        assert_eq!(events.recv().await, Some(Event::Dropped));
    });
}

#[test]
fn a_concurrency_limit_is_reached_and_never_exceeded() {
    const LIMIT: usize = 4;

    run_on_both_schedulers(async || {
        let state = Arc::new((AtomicUsize::new(0), Barrier::new(LIMIT)));
        let handler = async move || {
            let (running, barrier) = &*state;
            let other_count = running.fetch_add(1, SeqCst);
            barrier.wait().await;
            running.fetch_sub(1, SeqCst);
            other_count.to_string()
        };
        let route = get(handler).layer(GlobalConcurrencyLimitLayer::new(LIMIT));
        let address = serve(Router::new().route("/", route)).await;

        let client = create_client_builder().build().unwrap();
        let requests = (0..10 * LIMIT).map(|_| client.get(format!("http://{address}/")).send());
        for response in join_all(requests).await {
            let other_count: usize = response.unwrap().text().await.unwrap().parse().unwrap();
            assert!(other_count < LIMIT);
        }
    });
}

#[test]
fn load_is_shed_while_the_limit_is_in_use() {
    run_on_both_schedulers(async || {
        let (pending_handler, mut events) = PendingHandler::new();
        let layers = ServiceBuilder::new()
            .layer(HandleErrorLayer::new(map_error_to_status))
            .load_shed()
            .layer(GlobalConcurrencyLimitLayer::new(1));
        let address = serve(Router::new().route(
            "/",
            get(|| pending_handler.run_until_cancelled()).layer(layers),
        ))
        .await;
        let client = create_client_builder().build().unwrap();
        let request = || client.get(format!("http://{address}/")).send();

        tokio::spawn(request());
        assert_eq!(events.recv().await, Some(Event::Started));
        let shed = request().await.unwrap();
        assert_eq!(shed.status(), StatusCode::SERVICE_UNAVAILABLE);
    });
}

#[tokio::test(start_paused = true)]
async fn a_rate_limit_keeps_exact_time_on_the_paused_clock() {
    let start = tokio::time::Instant::now();
    let mut service = ServiceBuilder::new()
        .rate_limit(2, Duration::from_secs(10))
        .service_fn(async |()| Ok::<_, Infallible>(start.elapsed()));

    for seconds in [0, 0, 10, 10, 20] {
        let called_at = service.ready().await.unwrap().call(()).await.unwrap();
        assert_eq!(called_at, Duration::from_secs(seconds));
    }
}
