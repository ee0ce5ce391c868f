//! The redis crate against a real Redis.

use std::time::Duration;

use futures_util::StreamExt;
use redis::aio::{ConnectionManager, ConnectionManagerConfig};
use redis::{AsyncTypedCommands, Client};
use tokio::task::JoinSet;
use tokio::time::sleep;

use crate::databases::Database;
use crate::support::run_on_both_schedulers;

/// Connects to the database and flushes it. Timeouts are disabled, because a loaded machine
/// could exceed them.
async fn connect(database: &Database) -> (Client, ConnectionManager) {
    let client = Client::open(database.url.as_str()).unwrap();
    let config = ConnectionManagerConfig::new()
        .set_connection_timeout(None)
        .set_response_timeout(None);
    let connection = ConnectionManager::new_with_config(client.clone(), config);
    let mut connection = connection.await.unwrap();
    connection.flushall().await.unwrap();
    (client, connection)
}

#[test]
fn many_tasks_share_one_connection_and_a_subscriber_receives_every_message() {
    let database = Database::start_redis();
    run_on_both_schedulers(async || {
        let (client, connection) = connect(&database).await;
        let mut subscriber = client.get_async_pubsub().await.unwrap();
        subscriber.subscribe("tickets").await.unwrap();

        let mut tasks = JoinSet::new();
        for _ in 0..20 {
            let mut connection = connection.clone();
            tasks.spawn(async move {
                for _ in 0..50 {
                    let ticket = connection.incr("counter", 1).await.unwrap();
                    connection.publish("tickets", ticket).await.unwrap();
                }
            });
        }
        tasks.join_all().await;

        let messages = subscriber.on_message().take(1000);
        let tickets = messages.map(|message| message.get_payload::<u32>().unwrap());
        let mut tickets: Vec<_> = tickets.collect().await;
        tickets.sort_unstable();
        assert!(tickets.into_iter().eq(1..=1000));
    });
}

#[test]
fn the_connection_manager_reconnects_after_the_server_is_killed() {
    let mut database = Database::start_redis();
    run_on_both_schedulers(async || {
        let (client, mut connection) = connect(&database).await;
        connection.set("kept", "yes").await.unwrap();
        let mut subscriber = client.get_async_pubsub().await.unwrap();
        subscriber.subscribe("unused").await.unwrap();

        database.kill();
        assert!(subscriber.on_message().next().await.is_none());
        assert!(client.get_multiplexed_async_connection().await.is_err());

        database.start();
        let kept = loop {
            match connection.get("kept").await {
                Ok(kept) => break kept,
                Err(_) => sleep(Duration::from_millis(10)).await,
            }
        };
        assert_eq!(kept.as_deref(), Some("yes"));
    });
}
