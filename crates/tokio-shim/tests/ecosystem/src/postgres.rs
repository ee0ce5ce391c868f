//! tokio-postgres and sqlx against a real PostgreSQL.

use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::try_join_all;
use futures_util::{SinkExt, TryStreamExt};
use sqlx::postgres::{PgListener, PgPoolOptions};
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{sleep, timeout};
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Error, NoTls};

use crate::databases::Database;
use crate::support::run_on_both_schedulers;

async fn connect(database: &Database) -> (Client, JoinHandle<Result<(), Error>>) {
    let (client, connection) = tokio_postgres::connect(&database.url, NoTls).await.unwrap();
    (client, tokio::spawn(connection))
}

/// Waits until the server is executing a call to `pg_sleep`.
async fn wait_until_pg_sleep(database: &Database) {
    let (observer, _) = connect(database).await;
    let query = "select from pg_stat_activity where wait_event = 'PgSleep'";
    while observer.query(query, &[]).await.unwrap().is_empty() {
        sleep(Duration::from_millis(5)).await;
    }
}

#[test]
fn tokio_postgres_copies_pipelines_and_cancels() {
    let database = Database::start_postgres();
    run_on_both_schedulers(async || {
        let (client, connection) = connect(&database).await;
        let create = "create temporary table numbers (n bigint)";
        client.batch_execute(create).await.unwrap();
        {
            let mut rows = pin!(client.copy_in("copy numbers from stdin").await.unwrap());
            for n in 1..=10_000 {
                rows.feed(Bytes::from(format!("{n}\n"))).await.unwrap();
            }
            assert_eq!(rows.finish().await.unwrap(), 10_000);
        }

        let count = "select count(*) from numbers where n <= $1";
        let count = client.prepare(count).await.unwrap();
        let count_to = async |n: i64| client.query_one(&count, &[&n]).await?.try_get::<_, i64>(0);
        let counts = try_join_all((0..100).map(count_to)).await.unwrap();
        assert!(counts.into_iter().eq(0..100));

        let (slept, ()) = tokio::join!(client.batch_execute("select pg_sleep(3600)"), async {
            wait_until_pg_sleep(&database).await;
            client.cancel_token().cancel_query(NoTls).await.unwrap();
        });
        assert_eq!(slept.unwrap_err().code(), Some(&SqlState::QUERY_CANCELED));

        drop((count, client));
        connection.await.unwrap().unwrap();
    });
}

#[test]
fn many_tasks_share_a_small_sqlx_pool() {
    let database = Database::start_postgres();
    run_on_both_schedulers(async || {
        let options = PgPoolOptions::new().max_connections(3);
        let pool = options.connect(&database.url).await.unwrap();
        let create = "drop table if exists counter; create table counter as select 0 as n";
        sqlx::raw_sql(create).execute(&pool).await.unwrap();

        let mut tasks = JoinSet::new();
        for task in 0..60 {
            let pool = pool.clone();
            tasks.spawn(async move {
                let mut transaction = pool.begin().await.unwrap();
                let add = sqlx::query("update counter set n = n + 1");
                add.execute(&mut *transaction).await.unwrap();
                // The others are dropped, and roll back on a task that the pool spawns.
                if task % 3 == 0 {
                    transaction.commit().await.unwrap();
                }
            });
        }
        tasks.join_all().await;
        let total = sqlx::query_scalar::<_, i32>("select n from counter");
        assert_eq!(total.fetch_one(&pool).await.unwrap(), 20);

        // A cancelled `acquire` must not leak a connection.
        let acquire_all = || try_join_all((0..3).map(|_| pool.acquire()));
        let held = acquire_all().await.unwrap();
        let extra_connection = timeout(Duration::from_millis(20), pool.acquire()).await;
        assert!(extra_connection.is_err());
        drop(held);
        drop(acquire_all().await.unwrap());

        let rows = sqlx::query_scalar::<_, i64>("select generate_series(1::bigint, 20000)");
        let sum = rows.fetch(&pool).try_fold(0, async |sum, n| Ok(sum + n));
        assert_eq!(sum.await.unwrap(), 20_000 * 20_001 / 2);

        let mut listener = PgListener::connect_with(&pool).await.unwrap();
        listener.listen("news").await.unwrap();
        let notify = sqlx::query("notify news, 'hello'");
        notify.execute(&pool).await.unwrap();
        assert_eq!(listener.recv().await.unwrap().payload(), "hello");

        drop(listener);
        pool.close().await;
    });
}

#[test]
fn clients_fail_when_the_server_is_killed_and_the_pool_reconnects() {
    let mut database = Database::start_postgres();
    run_on_both_schedulers(async || {
        let pool = sqlx::PgPool::connect(&database.url).await.unwrap();
        let create = "drop table if exists kept; create table kept as select 7 as n";
        sqlx::raw_sql(create).execute(&pool).await.unwrap();

        let (client, connection) = connect(&database).await;
        let query =
            tokio::spawn(async move { client.batch_execute("select pg_sleep(3600)").await });
        wait_until_pg_sleep(&database).await;
        database.kill();
        assert!(query.await.unwrap().is_err());
        assert!(connection.await.unwrap().is_err());

        // The server is down, so the pool retries this query until the restart.
        let mut read = pin!(sqlx::query_scalar::<_, i32>("select n from kept").fetch_one(&pool));
        assert!(timeout(Duration::from_millis(50), &mut read).await.is_err());
        database.start();
        assert_eq!(read.await.unwrap(), 7);
    });
}
