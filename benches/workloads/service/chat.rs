//! Chat rooms. Members send in round-robin order, and receive in a `select!` with an idle timer
//! and a shutdown signal. A request is a message, which every member of the room receives.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use bench_harness::work::join_sum;

use super::spawn_each;
use crate::rt::select;
use crate::rt::sync::{broadcast, watch};
use crate::rt::time::{Instant, sleep};

const ROOMS: u64 = 12;
const MEMBERS: u64 = 15;
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);

type Message = (u64, Arc<str>);

pub(super) async fn run(messages: u64) {
    let messages_per_room = messages / ROOMS;
    let (_shutdown_sender, shutdown) = watch::channel(());
    let rooms: Vec<_> = (0..ROOMS).map(|_| broadcast::Sender::new(64)).collect();
    let members = spawn_each(ROOMS * MEMBERS, |number| {
        let room = rooms[(number / MEMBERS) as usize].clone();
        let receiver = room.subscribe();
        run_member(
            number % MEMBERS,
            messages_per_room,
            room,
            receiver,
            shutdown.clone(),
        )
    });
    for room in rooms {
        room.send((0, "welcome".into())).unwrap();
    }
    assert_eq!(join_sum(members).await, messages * MEMBERS);
}

/// Returns the number of messages that the member received.
async fn run_member(
    member_index: u64,
    messages: u64,
    room: broadcast::Sender<Message>,
    mut receiver: broadcast::Receiver<Message>,
    mut shutdown: watch::Receiver<()>,
) -> u64 {
    let mut idle_timer = pin!(sleep(IDLE_TIMEOUT));
    let mut received_count = 0;
    while received_count < messages {
        let (number, text) = select! {
            message = receiver.recv() => message.unwrap(),
            _ = shutdown.changed() => break,
            () = &mut idle_timer => break,
        };
        idle_timer.as_mut().reset(Instant::now() + IDLE_TIMEOUT);
        assert!(number == received_count && !text.is_empty());
        received_count += 1;
        if received_count < messages && received_count % MEMBERS == member_index {
            room.send((
                received_count,
                format!("line {received_count} from {member_index}").into(),
            ))
            .unwrap();
        }
    }
    received_count
}
