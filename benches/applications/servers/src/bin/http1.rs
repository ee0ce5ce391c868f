//! axum over HTTP/1.

use bench_servers::{build_item_router, run_server, serve_router};

fn main() -> anyhow::Result<()> {
    run_server(serve_router(build_item_router()))
}
