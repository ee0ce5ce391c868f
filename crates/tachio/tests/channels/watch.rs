use std::task::Poll;

use proptest::prelude::*;
use proptest::sample::Index;
use tachio::sync::watch;

use crate::budget::count_completions_in_one_poll;
use tachio_test_support::run_on_both_schedulers;
use tachio_test_support::{MockTask, seeded_config};

#[test]
fn receivers_observe_increasing_values_and_always_the_last() {
    run_on_both_schedulers(|| async {
        let (sender, receiver) = watch::channel(0);
        let receiving = [receiver.clone(), receiver].map(|mut receiver| {
            tachio::spawn(async move {
                let mut last = 0;
                while receiver.changed().await.is_ok() {
                    let value = *receiver.borrow_and_update();
                    assert!(value > last);
                    last = value;
                }
                last
            })
        });
        for value in 1..=2_000 {
            sender.send(value).unwrap();
            tachio::task::yield_now().await;
        }
        drop(sender);
        for task in receiving {
            assert_eq!(task.await.unwrap(), 2_000);
        }
    });
}

#[test]
fn wait_for_tries_the_last_value_of_a_closed_channel() {
    let (sender, mut receiver) = watch::channel(0);
    let mut other = receiver.clone();
    let accepted = MockTask::start_pending(receiver.wait_for(|&value| value == 1));
    let rejected = MockTask::start_pending(other.wait_for(|&value| value == 2));
    sender.send(1).unwrap();
    drop(sender);
    let value = accepted.expect_ready().unwrap();
    // The wait marked the value as seen before it was borrowed.
    assert_eq!((*value, value.has_changed()), (1, false));
    drop(value);
    assert!(rejected.expect_ready().is_err());
}

#[test]
fn subscription_reopens_the_channel() {
    let (sender, receiver) = watch::channel(0);
    let closed = MockTask::start_pending(sender.closed());
    drop(receiver);
    closed.expect_ready();
    assert_eq!(sender.send(1), Err(watch::error::SendError(1)));
    assert_eq!(sender.send_replace(2), 0);
    assert_eq!(*sender.subscribe().borrow(), 2);
}

#[tachio::test]
async fn waiting_spends_the_budget() {
    let (sender, mut receiver) = watch::channel(());
    let changed = async || {
        sender.send(()).unwrap();
        receiver.changed().await.unwrap();
    };
    assert_eq!(count_completions_in_one_poll(changed).await, 128);
    assert!(receiver.has_changed().unwrap());
    let wait_for = async || drop(receiver.wait_for(|()| true).await);
    assert_eq!(count_completions_in_one_poll(wait_for).await, 128);
}

#[derive(Clone, Debug)]
enum Step {
    Modify,
    ModifyWithoutNotify,
    Clone,
    Subscribe,
    Update,
    MarkChanged,
    MarkUnchanged,
    /// Polls `changed`, and drops it if it waits.
    Cancel,
    /// Polls `changed`, and sends if it waits.
    Await,
}

fn step_strategy() -> impl Strategy<Value = Step> {
    prop::sample::select(&[
        Step::Modify,
        Step::ModifyWithoutNotify,
        Step::Clone,
        Step::Subscribe,
        Step::Update,
        Step::MarkChanged,
        Step::MarkUnchanged,
        Step::Cancel,
        Step::Await,
    ])
}

proptest! {
    #![proptest_config(seeded_config(500))]

    #[test]
    fn each_receiver_has_a_changed_flag_that_a_send_sets(
        steps in prop::collection::vec((step_strategy(), any::<Index>()), 0..60),
    ) {
        let (sender, receiver) = watch::channel(0);
        let (mut receivers, mut unseen, mut value) = (vec![receiver], vec![false], 0);
        for (step, index) in steps {
            let index = index.index(receivers.len());
            let receiver = &mut receivers[index];
            match step {
                Step::Modify | Step::ModifyWithoutNotify => {
                    let should_notify = matches!(step, Step::Modify);
                    value += 1;
                    sender.send_if_modified(|shared| {
                        *shared = value;
                        should_notify
                    });
                    unseen.iter_mut().for_each(|flag| *flag |= should_notify);
                }
                Step::Clone => {
                    receivers.push(receivers[index].clone());
                    unseen.push(unseen[index]);
                }
                Step::Subscribe => {
                    receivers.push(sender.subscribe());
                    unseen.push(false);
                }
                Step::Update => {
                    assert_eq!(receiver.borrow_and_update().has_changed(), unseen[index]);
                    unseen[index] = false;
                }
                Step::MarkChanged => {
                    receiver.mark_changed();
                    unseen[index] = true;
                }
                Step::MarkUnchanged => {
                    receiver.mark_unchanged();
                    unseen[index] = false;
                }
                Step::Cancel | Step::Await => {
                    let mut changed = MockTask::new(receiver.changed());
                    assert_eq!(matches!(changed.poll(), Poll::Ready(Ok(()))), unseen[index]);
                    if !unseen[index] && matches!(step, Step::Await) {
                        sender.send(value).unwrap();
                        changed.expect_ready().unwrap();
                        unseen.fill(true);
                    }
                    unseen[index] = false;
                }
            }
            assert_eq!(sender.receiver_count(), receivers.len());
            for (receiver, &unseen) in receivers.iter().zip(&unseen) {
                assert_eq!((*receiver.borrow(), receiver.has_changed().unwrap()), (value, unseen));
            }
        }
    }
}
