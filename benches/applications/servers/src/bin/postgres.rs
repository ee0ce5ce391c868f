//! An axum service whose handlers pipeline a prepared query over one tokio-postgres connection.
//! Argument: the PostgreSQL URL.

use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::extract::{Path, State};
use axum::routing::get;
use bench_protocol::{KEY_COUNT, format_item};
use bench_servers::{get_argument, run_server, serve_router};
use tokio_postgres::{Client, NoTls, Statement};

struct ItemStore {
    client: Client,
    select_item: Statement,
}

impl ItemStore {
    /// Connects to `url` and fills a temporary table with `KEY_COUNT` items.
    async fn connect(url: &str) -> Result<Self> {
        let (client, connection) = tokio_postgres::connect(url, NoTls).await?;
        tokio::spawn(connection);

        let create = "create temporary table items (id bigint primary key, body text)";
        client.batch_execute(create).await?;
        let insert = "insert into items select n - 1, body from unnest($1::text[]) with ordinality t(body, n)";
        let items: Vec<_> = (0..KEY_COUNT).map(format_item).collect();
        client.execute(insert, &[&items]).await?;

        let select = "select body from items where id = $1";
        let select_item = client.prepare(select).await?;
        Ok(Self {
            client,
            select_item,
        })
    }
}

async fn get_item(State(store): State<Arc<ItemStore>>, Path(id): Path<i64>) -> String {
    let row = store.client.query_one(&store.select_item, &[&id]).await;
    row.expect("SELECT failed").get(0)
}

fn main() -> Result<()> {
    run_server(async {
        let store = ItemStore::connect(&get_argument(0)?).await?;
        let router = Router::new().route("/items/{id}", get(get_item));
        serve_router(router.with_state(Arc::new(store))).await
    })
}
