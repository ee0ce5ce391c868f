//! The bounded mpsc channel. An operation is a message, or a call with its reply.

use std::hint::black_box;

use bench_harness::Case;
use bench_harness::Category::Channel;
use bench_harness::work::{KIB, WORD, join_sum, sum_below};

use super::fixture::{Fixture, create_case_factory, spawn_each};
use crate::rt::sync::{mpsc, oneshot};
use crate::rt::task::spawn;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Channel);
    vec![
        case("chan/call-reply-1", |f| {
            f.measure(32_000, |n| call_reply(n, 1))
        })
        .mark_core(),
        case("chan/call-reply-64", |f| {
            f.measure(32_000, |n| call_reply(n, 64))
        })
        .mark_core(),
        case("chan/ping-pong", |f| f.measure(40_000, ping_pong)),
        case("chan/fan-in-16", |f| {
            f.measure(96_000, |n| fan_in::<WORD>(n, 16, 128))
        })
        .mark_core(),
        case("chan/fan-in-1000", |f| {
            f.measure(50_000, |n| fan_in::<WORD>(n, 1_000, 128))
        }),
        case("chan/pipeline", |f| f.measure(128_000, pipeline)).mark_core(),
        case("chan/capacity-1", |f| {
            f.measure(50_000, |n| fan_in::<WORD>(n, 1, 1))
        }),
        case("chan/capacity-100", |f| {
            f.measure(150_000, |n| fan_in::<WORD>(n, 1, 100))
        }),
        case("chan/capacity-10000", |f| {
            f.measure(150_000, |n| fan_in::<WORD>(n, 1, 10_000))
        }),
        case("chan/capacity-100-1kib", |f| {
            f.measure(40_000, |n| fan_in::<KIB>(n, 1, 100))
        }),
        case("chan/uncontended", |f| f.measure(200_000, uncontended)),
    ]
}

/// Clients send requests to one actor, which replies to each on a oneshot.
async fn call_reply(calls: u64, clients: u64) {
    let (requests, mut receiver) = mpsc::channel::<(u64, oneshot::Sender<u64>)>(64);
    let actor = spawn(async move {
        while let Some((number, reply)) = receiver.recv().await {
            reply.send(number * 2).unwrap();
        }
    });
    let handles = spawn_each(clients, move |_| {
        let requests = requests.clone();
        async move {
            let mut sum = 0;
            for number in 0..calls / clients {
                let (reply, response) = oneshot::channel();
                requests.send((number, reply)).await.unwrap();
                sum += response.await.unwrap();
            }
            sum
        }
    });
    assert_eq!(
        join_sum(handles).await,
        2 * clients * sum_below(calls / clients)
    );
    actor.await.unwrap();
}

/// Forwards each message from `input` to `output`, incremented by one.
async fn forward_incremented(mut input: mpsc::Receiver<u64>, output: mpsc::Sender<u64>) {
    while let Some(number) = input.recv().await {
        output.send(number + 1).await.unwrap();
    }
}

async fn ping_pong(round_trips: u64) {
    let (ping_sender, ping_receiver) = mpsc::channel(1);
    let (pong_sender, mut pong_receiver) = mpsc::channel(1);
    let responder = spawn(forward_incremented(ping_receiver, pong_sender));
    for number in 0..round_trips {
        ping_sender.send(number).await.unwrap();
        assert_eq!(pong_receiver.recv().await, Some(number + 1));
    }
    drop(ping_sender);
    responder.await.unwrap();
}

/// An operation is a message crossing one of the channels.
async fn pipeline(transfers: u64) {
    const CHANNELS: u64 = 8;
    let messages = transfers / CHANNELS;
    let (source, mut sink) = mpsc::channel(32);
    for _ in 1..CHANNELS {
        let (output, next) = mpsc::channel(32);
        spawn(forward_incremented(sink, output));
        sink = next;
    }
    spawn(async move {
        for number in 0..messages {
            source.send(number).await.unwrap();
        }
    });
    for number in 0..messages {
        assert_eq!(sink.recv().await, Some(number + CHANNELS - 1));
    }
    assert_eq!(sink.recv().await, None);
}

async fn fan_in<const WORDS: usize>(messages: u64, senders: u64, capacity: usize) {
    let (sender, mut receiver) = mpsc::channel(capacity);
    spawn_each(senders, move |_| {
        let sender = sender.clone();
        async move {
            for number in 0..messages / senders {
                sender.send([number; WORDS]).await.unwrap();
            }
        }
    });
    let mut sum = 0;
    while let Some(message) = receiver.recv().await {
        sum += black_box(&message)[WORDS - 1];
    }
    assert_eq!(sum, senders * sum_below(messages / senders));
}

/// One task holds both ends, so no operation suspends.
async fn uncontended(messages: u64) {
    let (sender, mut receiver) = mpsc::channel(100);
    for number in 0..messages {
        sender.send(number).await.unwrap();
        assert_eq!(receiver.recv().await, Some(number));
    }
}
