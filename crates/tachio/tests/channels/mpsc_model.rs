//! A bounded channel against a reference queue with FIFO waiters, under random cancellation.

use std::collections::{BTreeMap, VecDeque};
use std::task::Poll;

use proptest::prelude::*;
use proptest::sample::Index;
use tachio::sync::mpsc::error::{TryRecvError, TrySendError};
use tachio::sync::mpsc::{self, Permit, Receiver, Sender};

use tachio_test_support::{MockTask, MockWaker, seeded_config};

/// Large, so that a few dozen messages span several blocks.
type Message = [usize; 32];

#[derive(Clone, Debug)]
enum Step {
    Send,
    Reserve(usize),
    TrySend(usize),
    Poll(Index, bool),
    Cancel(Index),
    UsePermit,
    DropPermit,
    TryRecv,
    Recv(Option<usize>, bool),
    Close,
}

fn step_strategy() -> impl Strategy<Value = Step> {
    prop_oneof![
        30 => Just(Step::Send),
        15 => (1..5_usize).prop_map(Step::Reserve),
        10 => (1..50_usize).prop_map(Step::TrySend),
        40 => any::<(Index, bool)>().prop_map(|(index, replace_waker)| Step::Poll(index, replace_waker)),
        15 => any::<Index>().prop_map(Step::Cancel),
        15 => Just(Step::UsePermit),
        15 => Just(Step::DropPermit),
        20 => Just(Step::TryRecv),
        50 => (prop::option::of(1..40_usize), any::<bool>())
            .prop_map(|(limit, replace_waker)| Step::Recv(limit, replace_waker)),
        1 => Just(Step::Close),
    ]
}

#[derive(Default)]
struct Model {
    capacity: usize,
    queue: VecDeque<Message>,
    permits: usize,
    /// Each waiter's requested and assigned permits, in arrival order.
    waiters: BTreeMap<usize, (usize, usize)>,
    closed: bool,
}

impl Model {
    fn available(&self) -> usize {
        let assigned: usize = self.waiters.values().map(|(_, assigned)| assigned).sum();
        self.capacity - self.queue.len() - self.permits - assigned
    }

    fn assign_permits(&mut self) {
        let mut available = if self.closed { 0 } else { self.available() };
        for (requested, assigned) in self.waiters.values_mut() {
            let count = available.min(*requested - *assigned);
            *assigned += count;
            available -= count;
        }
    }

    fn is_ready(&self, id: usize) -> bool {
        let (requested, assigned) = self.waiters[&id];
        self.closed || requested == assigned
    }

    fn is_disconnected(&self) -> bool {
        self.closed && self.available() == self.capacity
    }
}

/// A send yields no permit, and a failure yields `None`.
type Waiter<'a> = MockTask<'a, Option<Vec<Permit<'a, Message>>>>;

struct Fixture<'a> {
    model: Model,
    sender: &'a Sender<Message>,
    receiver: Receiver<Message>,
    waiters: Vec<(usize, Waiter<'a>)>,
    permits: Vec<Permit<'a, Message>>,
    waker: MockWaker,
    is_receiver_waiting: bool,
}

impl<'a> Fixture<'a> {
    fn apply(&mut self, id: usize, step: Step) {
        let sender = self.sender;
        match step {
            Step::Send => self.start_waiter(id, 1, async move {
                sender.send([id; _]).await.ok().map(|()| Vec::new())
            }),
            Step::Reserve(count) => {
                let count = count.min(self.model.capacity);
                self.start_waiter(id, count, async move {
                    sender.reserve_many(count).await.ok().map(Vec::from_iter)
                });
            }
            Step::TrySend(count) => (0..count).for_each(|n| self.try_send([id + 1000 * n; _])),
            Step::Poll(..) | Step::Cancel(_) if self.waiters.is_empty() => {}
            Step::Poll(index, replace_waker) => {
                self.poll(index.index(self.waiters.len()), replace_waker)
            }
            Step::Cancel(index) => {
                let (id, _) = self.waiters.remove(index.index(self.waiters.len()));
                self.model.waiters.remove(&id);
            }
            Step::UsePermit => {
                if let Some(permit) = self.permits.pop() {
                    permit.send([id; _]);
                    self.model.queue.push_back([id; _]);
                }
            }
            Step::DropPermit => drop(self.permits.pop()),
            Step::TryRecv => {
                let error = match self.model.is_disconnected() {
                    true => TryRecvError::Disconnected,
                    false => TryRecvError::Empty,
                };
                let expected = self.model.queue.pop_front().ok_or(error);
                assert_eq!(self.receiver.try_recv(), expected);
                self.is_receiver_waiting &= expected == Err(TryRecvError::Empty);
            }
            Step::Recv(limit, replace_waker) => self.recv(limit, replace_waker),
            Step::Close => {
                self.receiver.close();
                self.model.closed = true;
                self.is_receiver_waiting = false;
            }
        }
        self.model.permits = self.permits.len();
        self.model.assign_permits();
    }

    fn start_waiter(
        &mut self,
        id: usize,
        requested: usize,
        future: impl Future<Output = Option<Vec<Permit<'a, Message>>>> + 'a,
    ) {
        self.model.waiters.insert(id, (requested, 0));
        self.model.assign_permits();
        self.waiters.push((id, MockTask::new(future)));
        self.poll(self.waiters.len() - 1, false);
    }

    fn poll(&mut self, index: usize, replace_waker: bool) {
        let (id, waiter) = &mut self.waiters[index];
        if replace_waker {
            waiter.waker = MockWaker::default();
        }
        let poll_result = waiter.poll();
        assert_eq!(poll_result.is_ready(), self.model.is_ready(*id));
        let Poll::Ready(result) = poll_result else {
            return;
        };
        assert_eq!(result.is_none(), self.model.closed);
        self.model.waiters.remove(id);
        if result.as_ref().is_some_and(Vec::is_empty) {
            self.model.queue.push_back([*id; _]);
        }
        self.permits.extend(result.into_iter().flatten());
        self.waiters.remove(index);
    }

    fn try_send(&mut self, message: Message) {
        let result = self.sender.try_send(message);
        if self.model.closed {
            assert_eq!(result, Err(TrySendError::Closed(message)));
        } else if self.model.available() == 0 {
            assert_eq!(result, Err(TrySendError::Full(message)));
        } else {
            assert_eq!(result, Ok(()));
            self.model.queue.push_back(message);
        }
    }

    fn recv(&mut self, limit: Option<usize>, replace_waker: bool) {
        if replace_waker {
            self.waker = MockWaker::default();
        }
        let mut received = Vec::new();
        let poll_result = self.waker.poll_with(|cx| match limit {
            Some(limit) => self.receiver.poll_recv_many(cx, &mut received, limit),
            None => self.receiver.poll_recv(cx).map(|message| {
                received.extend(message);
                received.len()
            }),
        });
        self.is_receiver_waiting = self.model.queue.is_empty() && !self.model.is_disconnected();
        assert_eq!(poll_result.is_pending(), self.is_receiver_waiting);
        let count = self.model.queue.len().min(limit.unwrap_or(1));
        assert!(poll_result.is_pending() || poll_result == Poll::Ready(count));
        assert!(self.model.queue.drain(..count).eq(received));
    }

    fn check_invariants(&self) {
        assert_eq!(self.sender.capacity(), self.model.available());
        assert_eq!(self.receiver.len(), self.model.queue.len());
        assert_eq!(self.receiver.is_empty(), self.model.queue.is_empty());
        for (id, waiter) in &self.waiters {
            assert_eq!(waiter.is_woken(), self.model.is_ready(*id));
        }
        if self.is_receiver_waiting
            && (!self.model.queue.is_empty() || self.model.is_disconnected())
        {
            assert!(self.waker.is_woken(), "the receiver was not woken");
        }
    }
}

proptest! {
    #![proptest_config(seeded_config(500))]

    #[test]
    fn bounded_channel_matches_a_queue_with_fifo_waiters(
        capacity in prop_oneof![1..5_usize, 5..200_usize],
        steps in prop::collection::vec(step_strategy(), 0..150),
    ) {
        let (sender, receiver) = mpsc::channel(capacity);
        let mut fixture = Fixture {
            model: Model { capacity, ..Model::default() },
            sender: &sender,
            receiver,
            waiters: Vec::new(),
            permits: Vec::new(),
            waker: MockWaker::default(),
            is_receiver_waiting: false,
        };
        for (id, step) in steps.into_iter().enumerate() {
            fixture.apply(id, step);
            fixture.check_invariants();
        }
        drop(fixture);
        assert_eq!(sender.capacity(), capacity);
    }

    #[test]
    fn unbounded_channel_matches_a_queue(
        rounds in prop::collection::vec((0..120_usize, 0..120_usize, any::<bool>()), 0..12),
    ) {
        let (sender, mut receiver) = mpsc::unbounded_channel::<Message>();
        let (mut sent, mut received) = (0, Vec::new());
        for (sends, receives, use_recv_many) in rounds {
            (sent..sent + sends).for_each(|number| sender.send([number; _]).unwrap());
            sent += sends;
            let expected = sent.min(received.len() + receives);
            if use_recv_many {
                let _ = MockTask::new(receiver.recv_many(&mut received, receives)).poll();
            } else {
                received.extend((0..receives).map_while(|_| receiver.try_recv().ok()));
            }
            assert_eq!((received.len(), receiver.len()), (expected, sent - expected));
        }
        assert!(received.iter().enumerate().all(|(number, message)| *message == [number; _]));
    }
}
