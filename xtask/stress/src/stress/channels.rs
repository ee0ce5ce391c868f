//! Scenarios that pass messages, while sends and receives are cancelled at random.

use std::sync::Arc;

use anyhow::{Result, ensure};
use tachio::sync::broadcast::error::RecvError;
use tachio::sync::{broadcast, mpsc, oneshot, watch};
use tachio::task;

use super::actor::{Actor, join_all};
use super::drop_tracker::DropToken;

/// The sender's index, the message's sequence number for that sender, and a drop token.
type Message = (usize, usize, DropToken);

/// Checks that every sender's messages arrive, once each and in order.
struct SequenceChecker(Vec<usize>);

impl SequenceChecker {
    fn record(&mut self, (sender, number, _): Message) {
        assert_eq!(number, self.0[sender], "a message is out of order");
        self.0[sender] += 1;
    }

    fn finish(self, messages_per_sender: usize) -> Result<()> {
        let counts = self.0;
        ensure!(
            counts.iter().all(|&count| count == messages_per_sender),
            "received {counts:?} messages, expected {messages_per_sender} from each sender"
        );
        Ok(())
    }
}

pub(super) async fn bounded(mut actor: Actor) -> Result<()> {
    let (senders, messages_per_sender, capacity) = (
        actor.random_in(1..6),
        actor.random_in(1..200),
        actor.random_in(1..10),
    );
    let (sender, mut receiver) = mpsc::channel(capacity);
    for index in 0..senders {
        let sender = sender.clone();
        if actor.is_one_in(4) {
            let actor = actor.fork();
            let send = move |number| sender.blocking_send((index, number, actor.create_token()));
            task::spawn_blocking(move || (0..messages_per_sender).try_for_each(send));
        } else {
            actor.spawn(|actor| send_with_cancellation(actor, sender, index, messages_per_sender));
        }
    }
    drop(sender);

    let (mut checker, mut batch) = (SequenceChecker(vec![0; senders]), Vec::new());
    loop {
        let limit = actor.random_in(1..4);
        let received = receiver.recv_many(&mut batch, limit);
        if actor.with_random_timeout(received).await == Some(0) {
            ensure!(
                receiver.capacity() == capacity,
                "channel capacity was leaked"
            );
            return checker.finish(messages_per_sender);
        }
        batch.drain(..).for_each(|message| checker.record(message));
        actor.yield_randomly().await;
    }
}

async fn send_with_cancellation(
    mut actor: Actor,
    sender: mpsc::Sender<Message>,
    index: usize,
    count: usize,
) -> Result<()> {
    let mut sent = 0;
    while sent < count {
        let message = (index, sent, actor.create_token());
        if actor.is_one_in(4) {
            let permit_count = actor.random_in(1..=sender.max_capacity());
            if let Some(permits) = actor
                .with_random_timeout(sender.reserve_many(permit_count))
                .await
            {
                permits?
                    .next()
                    .expect("at least one permit was reserved")
                    .send(message);
                sent += 1;
            }
        } else if let Some(result) = actor.with_random_timeout(sender.send(message)).await {
            result?;
            sent += 1;
        }
    }
    Ok(())
}

/// The receiver may close early, and must then still receive every message that was accepted.
pub(super) async fn unbounded(mut actor: Actor) -> Result<()> {
    let (count, messages_per_sender) = (actor.random_in(1..6), actor.random_in(1..400));
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let mut senders = Vec::new();
    for index in 0..count {
        let sender = sender.clone();
        senders.push(actor.spawn(|mut actor| async move {
            let mut sent = 0;
            while sent < messages_per_sender
                && sender.send((index, sent, actor.create_token())).is_ok()
            {
                sent += 1;
                actor.yield_randomly().await;
            }
            sent
        }));
    }
    drop(sender);

    let mut checker = SequenceChecker(vec![0; count]);
    loop {
        match actor.with_random_timeout(receiver.recv()).await {
            Some(Some(message)) => checker.record(message),
            Some(None) => break,
            None if actor.is_one_in(8) => receiver.close(),
            None => {}
        }
    }
    for (sender, received) in senders.into_iter().zip(checker.0) {
        assert_eq!(sender.await?, received, "an accepted message was lost");
    }
    Ok(())
}

/// Calls and replies, where either end of the oneshot may be dropped or closed.
pub(super) async fn calls(mut actor: Actor) -> Result<()> {
    let (server, mut requests) = mpsc::channel::<(bool, oneshot::Sender<DropToken>)>(1);
    actor.spawn(|mut actor| async move {
        while let Some((is_reply_expected, mut reply)) = requests.recv().await {
            actor.yield_randomly().await;
            if is_reply_expected || actor.is_one_in(2) {
                let _ = reply.send(actor.create_token());
            } else if actor.is_one_in(2) {
                reply.closed().await;
            }
        }
    });
    for _ in 0..actor.random_in(1..300) {
        let (is_reply_expected, (reply, mut response)) = (!actor.is_one_in(4), oneshot::channel());
        server.send((is_reply_expected, reply)).await?;
        actor.yield_randomly().await;
        if is_reply_expected {
            response.await?;
        } else if actor.is_one_in(2) {
            response.close();
            let _ = response.await;
        }
    }
    Ok(())
}

/// Each receiver either receives each message or has it counted in `RecvError::Lagged`.
pub(super) async fn broadcast(mut actor: Actor) -> Result<()> {
    let count = actor.random_in(1..200);
    let sender = broadcast::Sender::<(usize, Arc<DropToken>)>::new(actor.random_in(1..20));
    let mut receivers = Vec::new();
    for _ in 0..actor.random_in(1..6) {
        let mut receiver = sender.subscribe();
        receivers.push(actor.spawn(|mut actor| async move {
            let mut next = 0;
            while next < count {
                match actor.with_random_timeout(receiver.recv()).await {
                    Some(Ok((number, _))) => {
                        assert_eq!(number, next, "a broadcast is out of order");
                        next += 1;
                    }
                    Some(Err(RecvError::Lagged(missed))) => next += missed as usize,
                    Some(Err(closed)) => return Err(closed.into()),
                    None => {}
                }
            }
            Ok(())
        }));
    }
    for number in 0..count {
        sender.send((number, actor.create_token().into()))?;
        actor.yield_randomly().await;
    }
    join_all(receivers).await
}

/// Each receiver observes strictly increasing values, including the last one.
pub(super) async fn watch(mut actor: Actor) -> Result<()> {
    let last = actor.random_in(1..200);
    let sender = watch::Sender::new((0, actor.create_token()));
    let mut receivers = Vec::new();
    for _ in 0..actor.random_in(1..6) {
        let mut receiver = sender.subscribe();
        receivers.push(actor.spawn(|mut actor| async move {
            let mut last_observed = 0;
            while last_observed < last {
                if let Some(changed) = actor.with_random_timeout(receiver.changed()).await {
                    changed?;
                    let value = receiver.borrow_and_update().0;
                    assert!(value > last_observed, "a change was reported twice");
                    last_observed = value;
                }
            }
            Ok(())
        }));
    }
    for number in 1..=last {
        sender.send((number, actor.create_token()))?;
        actor.yield_randomly().await;
    }
    sender.closed().await;
    join_all(receivers).await
}
