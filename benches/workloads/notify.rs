//! `Notify`, watch and broadcast. An operation is one notification of one task.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use bench_harness::Case;
use bench_harness::Category::Lock;
use bench_harness::work::{KIB, WORD, join_sum, sum_below};

use super::fixture::{Fixture, create_case_factory, spawn_each};
use crate::rt::sync::{Notify, broadcast, watch};
use crate::rt::task::spawn;

pub(crate) fn list_cases() -> Vec<Case<Fixture>> {
    let case = create_case_factory(Lock);
    vec![
        case("lock/notify", |f| f.measure(500_000, notify_uncontended)),
        case("lock/notify-ping-pong", |f| {
            f.measure(100_000, notify_ping_pong)
        }),
        case("lock/notify-waiters-100", |f| {
            f.measure(80_000, |n| notify_waiters(n, 100))
        }),
        case("lock/watch", |f| f.measure(100_000, watch_uncontended)),
        case("lock/watch-100", |f| {
            f.measure(50_000, |n| watch_fan_out(n, 100))
        }),
        case("lock/broadcast", |f| {
            f.measure(200_000, broadcast_uncontended)
        }),
        case("lock/broadcast-4", |f| {
            f.measure(128_000, |n| broadcast_fan_out::<WORD>(n, 4))
        }),
        case("lock/broadcast-100", |f| {
            f.measure(128_000, |n| broadcast_fan_out::<WORD>(n, 100))
        }),
        case("lock/broadcast-4-1kib", |f| {
            f.measure(64_000, |n| broadcast_fan_out::<KIB>(n, 4))
        }),
    ]
}

/// Counts acknowledgements, so that a publisher can wait for one from each of `listeners`.
struct AckCounter {
    listeners: u64,
    count: AtomicU64,
    all_acknowledged: Notify,
}

impl AckCounter {
    fn new(listeners: u64) -> Arc<Self> {
        Arc::new(Self {
            listeners,
            count: AtomicU64::new(0),
            all_acknowledged: Notify::new(),
        })
    }

    fn acknowledge(&self) {
        if self.count.fetch_add(1, SeqCst) + 1 == self.listeners {
            self.all_acknowledged.notify_one();
        }
    }

    async fn wait_for_all(&self) {
        self.all_acknowledged.notified().await;
        assert_eq!(self.count.swap(0, SeqCst), self.listeners);
    }
}

/// Each `notified` consumes the stored permit. A lost permit makes the sample time out.
async fn notify_uncontended(notifications: u64) {
    let notify = Notify::new();
    for _ in 0..notifications {
        black_box(&notify).notify_one();
        notify.notified().await;
    }
}

async fn notify_ping_pong(notifications: u64) {
    let round_trips = notifications / 2;
    let shared = Arc::new((Notify::new(), Notify::new(), AtomicU64::new(0)));
    let responder = shared.clone();
    spawn(async move {
        let (ping, pong, response_count) = &*responder;
        for _ in 0..round_trips {
            ping.notified().await;
            response_count.fetch_add(1, SeqCst);
            pong.notify_one();
        }
    });
    let (ping, pong, response_count) = &*shared;
    for number in 1..=round_trips {
        ping.notify_one();
        pong.notified().await;
        assert_eq!(response_count.load(SeqCst), number);
    }
}

async fn notify_waiters(notifications: u64, waiters: u64) {
    let rounds = notifications / waiters;
    let (notify, acks) = (Arc::new(Notify::new()), AckCounter::new(waiters));
    let handles = spawn_each(waiters, |_| {
        let (notify, acks) = (notify.clone(), acks.clone());
        async move {
            for _ in 0..rounds {
                let notified = notify.notified();
                acks.acknowledge();
                notified.await;
            }
            rounds
        }
    });
    for _ in 0..rounds {
        acks.wait_for_all().await;
        notify.notify_waiters();
    }
    assert_eq!(join_sum(handles).await, notifications);
}

async fn watch_uncontended(updates: u64) {
    let (sender, mut receiver) = watch::channel(0);
    for number in 0..updates {
        sender.send(number).unwrap();
        receiver.changed().await.unwrap();
        assert_eq!(*receiver.borrow_and_update(), number);
    }
}

/// Every receiver sees every value.
async fn watch_fan_out(deliveries: u64, receivers: u64) {
    let updates = deliveries / receivers;
    let (sender, acks) = (watch::Sender::new(0), AckCounter::new(receivers));
    let handles = spawn_each(receivers, |_| {
        let (mut receiver, acks) = (sender.subscribe(), acks.clone());
        async move {
            let mut sum = 0;
            while receiver.changed().await.is_ok() {
                sum += *receiver.borrow_and_update();
                acks.acknowledge();
            }
            sum
        }
    });
    for number in 0..updates {
        sender.send(number).unwrap();
        acks.wait_for_all().await;
    }
    drop(sender);
    assert_eq!(join_sum(handles).await, receivers * sum_below(updates));
}

async fn broadcast_uncontended(messages: u64) {
    let (sender, mut receiver) = broadcast::channel(128);
    for number in 0..messages {
        sender.send(number).unwrap();
        assert_eq!(receiver.recv().await.unwrap(), number);
    }
}

/// The sender waits for the receivers after each burst, so that none of them lags.
async fn broadcast_fan_out<const WORDS: usize>(deliveries: u64, receivers: u64) {
    const BURST: u64 = 32;
    let messages = deliveries / receivers;
    let ends_burst = |number| number % BURST == BURST - 1;
    let (sender, acks) = (
        broadcast::Sender::<[u64; WORDS]>::new(128),
        AckCounter::new(receivers),
    );
    let handles = spawn_each(receivers, |_| {
        let (mut receiver, acks) = (sender.subscribe(), acks.clone());
        async move {
            let mut sum = 0;
            for number in 0..messages {
                let message = receiver.recv().await.unwrap();
                sum += black_box(&message)[WORDS - 1];
                if ends_burst(number) {
                    acks.acknowledge();
                }
            }
            sum
        }
    });
    for number in 0..messages {
        sender.send([number; WORDS]).unwrap();
        if ends_burst(number) {
            acks.wait_for_all().await;
        }
    }
    assert_eq!(join_sum(handles).await, receivers * sum_below(messages));
}
