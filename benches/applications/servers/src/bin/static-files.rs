//! Static files from tower-http's `ServeDir`, which reads them through `tokio::fs`.

use axum::Router;
use bench_protocol::STATIC_DIRECTORY;
use bench_servers::{run_server, serve_router};
use tower_http::services::ServeDir;

fn main() -> anyhow::Result<()> {
    let router = Router::new().nest_service("/items", ServeDir::new(STATIC_DIRECTORY));
    run_server(serve_router(router))
}
