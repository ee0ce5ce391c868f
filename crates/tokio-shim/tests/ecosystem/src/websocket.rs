//! A chat room: axum's WebSockets, tungstenite clients, and a broadcast channel between them.

use axum::Router;
use axum::extract::ws::{self, WebSocket};
use axum::extract::{State, WebSocketUpgrade};
use axum::response::Response;
use axum::routing::get;
use futures_util::{SinkExt, StreamExt};
use tokio::sync::broadcast;
use tokio::task::JoinSet;
use tokio_tungstenite::tungstenite::Message;

use crate::support::{run_on_both_schedulers, serve};

const MEMBER_COUNT: usize = 8;
const LINES_PER_MEMBER: usize = 50;

type Room = broadcast::Sender<ws::Message>;

async fn join_room(State(room): State<Room>, upgrade: WebSocketUpgrade) -> Response {
    let subscription = room.subscribe();
    upgrade.on_upgrade(|socket| relay_messages(socket, room, subscription))
}

async fn relay_messages(
    mut socket: WebSocket,
    room: Room,
    mut subscription: broadcast::Receiver<ws::Message>,
) {
    loop {
        tokio::select! {
            line = subscription.recv() => socket.send(line.unwrap()).await.unwrap(),
            message = socket.recv() => match message {
                Some(Ok(line @ ws::Message::Text(_))) => drop(room.send(line)),
                Some(Ok(_)) => {}
                Some(Err(_)) | None => return,
            },
        }
    }
}

#[test]
fn every_member_receives_the_same_messages_in_the_same_order() {
    run_on_both_schedulers(async || {
        let room = Room::new(MEMBER_COUNT * LINES_PER_MEMBER);
        let address = serve(Router::new().route("/", get(join_room)).with_state(room)).await;
        let mut sockets = Vec::new();
        for _ in 0..MEMBER_COUNT {
            let connecting = tokio_tungstenite::connect_async(format!("ws://{address}/"));
            sockets.push(connecting.await.unwrap().0);
        }

        let mut members = JoinSet::new();
        for (member, mut socket) in sockets.into_iter().enumerate() {
            members.spawn(async move {
                for line in 0..LINES_PER_MEMBER {
                    let line = Message::text(format!("{member} {line:02}"));
                    socket.send(line).await.unwrap();
                }
                let lines = socket.by_ref().take(MEMBER_COUNT * LINES_PER_MEMBER);
                let lines = lines.map(|line| line.unwrap().to_string());
                let transcript: Vec<_> = lines.collect().await;

                socket.close(None).await.unwrap();
                assert!(socket.next().await.unwrap().unwrap().is_close());
                transcript
            });
        }

        let mut transcripts = members.join_all().await;
        transcripts.dedup();
        assert_eq!(transcripts.len(), 1, "the members saw different orders");
        for member in 0..MEMBER_COUNT {
            let prefix = format!("{member} ");
            let own = transcripts[0]
                .iter()
                .filter_map(|l| l.strip_prefix(&prefix));
            assert!(own.eq((0..LINES_PER_MEMBER).map(|line| format!("{line:02}"))));
        }
    });
}
