//! A reverse proxy: axum in front of hyper-util's pooling client. Argument: the upstream address.

use anyhow::Result;
use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use bench_servers::{get_argument, run_server, serve_router};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;

fn main() -> Result<()> {
    let upstream: &str = get_argument(0)?.leak();
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    let client = Client::builder(TokioExecutor::new()).build(connector);
    let forward_request = move |mut request: Request| async move {
        let uri = format!("http://{upstream}{}", request.uri().path());
        *request.uri_mut() = uri.parse().map_err(|_| StatusCode::BAD_REQUEST)?;
        let response = client.request(request).await;
        response.map_err(|_| StatusCode::BAD_GATEWAY)
    };
    run_server(serve_router(Router::new().fallback(forward_request)))
}
