//! An axum service whose handlers share one multiplexed Redis connection. Argument: the Redis URL.

use anyhow::Result;
use axum::Router;
use axum::extract::{Path, State};
use axum::routing::get;
use bench_protocol::{KEY_COUNT, format_item};
use bench_servers::{get_argument, run_server, serve_router};
use redis::aio::MultiplexedConnection;
use redis::{AsyncCommands, Client};

async fn get_item(State(mut redis): State<MultiplexedConnection>, Path(id): Path<u64>) -> String {
    redis.get(id).await.expect("GET failed")
}

fn main() -> Result<()> {
    run_server(async {
        let client = Client::open(get_argument(0)?)?;
        let mut connection = client.get_multiplexed_async_connection().await?;
        let items: Vec<_> = (0..KEY_COUNT).map(|id| (id, format_item(id))).collect();
        let () = connection.mset(&items).await?;

        let router = Router::new().route("/items/{id}", get(get_item));
        serve_router(router.with_state(connection)).await
    })
}
