//! A broadcast channel against a log of every sent message, under random cancellation.

use std::rc::Rc;
use std::task::Poll;

use proptest::prelude::*;
use proptest::sample::Index;
use tachio::sync::broadcast::{Sender, error::RecvError};

use tachio_test_support::{MockTask, seeded_config};

#[derive(Clone, Debug)]
enum Step {
    Send,
    Subscribe,
    Drop(Index),
    /// Polls a receive. If it is pending, it is cancelled or completed by a send.
    Recv(Index, bool),
}

fn step_strategy() -> impl Strategy<Value = Step> {
    prop_oneof![
        4 => Just(Step::Send),
        1 => Just(Step::Subscribe),
        1 => any::<Index>().prop_map(Step::Drop),
        8 => any::<(Index, bool)>().prop_map(|(index, cancel)| Step::Recv(index, cancel)),
    ]
}

/// Sends the next number, and logs it if the channel has a receiver.
fn send(sender: &Sender<Rc<usize>>, log: &mut Vec<Rc<usize>>) -> usize {
    let message = Rc::new(log.len());
    let receivers = sender.send(message.clone()).unwrap_or(0);
    log.extend((receivers > 0).then_some(message));
    receivers
}

proptest! {
    #![proptest_config(seeded_config(500))]

    #[test]
    fn each_receiver_reads_a_window_of_the_log(
        capacity in 1..9_usize,
        steps in prop::collection::vec(step_strategy(), 0..120),
    ) {
        let sender = Sender::new(capacity);
        let window = capacity.next_power_of_two();
        let (mut log, mut receivers) = (Vec::new(), Vec::new());
        for step in steps {
            let count = receivers.len();
            match step {
                Step::Send => assert_eq!(send(&sender, &mut log), count),
                Step::Subscribe => receivers.push((sender.subscribe(), log.len())),
                _ if count == 0 => {}
                Step::Drop(index) => drop(receivers.remove(index.index(count))),
                Step::Recv(index, cancel) => {
                    let (receiver, next) = &mut receivers[index.index(count)];
                    let missed = log.len().saturating_sub(*next + window);
                    let mut recv = MockTask::new(receiver.recv());
                    let poll_result = recv.poll();
                    assert_eq!(poll_result.is_pending(), *next == log.len());
                    let result = match poll_result {
                        Poll::Ready(result) => result,
                        Poll::Pending if cancel => continue,
                        Poll::Pending => {
                            send(&sender, &mut log);
                            recv.expect_ready()
                        }
                    };
                    match missed {
                        0 => assert_eq!(result, Ok(Rc::new(*next))),
                        _ => assert_eq!(result, Err(RecvError::Lagged(missed as u64))),
                    }
                    *next += missed.max(1);
                }
            }
            let slowest = receivers.iter().map(|(_, next)| *next).min().unwrap_or(log.len());
            let retained_count = window.min(log.len() - slowest);
            assert_eq!(sender.len(), retained_count);
            for (age, message) in log.iter().rev().enumerate() {
                assert_eq!(Rc::strong_count(message) == 2, age < retained_count);
            }
            for (receiver, next) in &receivers {
                assert_eq!(receiver.len(), log.len() - next);
            }
        }
    }
}
