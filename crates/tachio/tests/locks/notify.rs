use std::pin::pin;
use std::sync::Arc;
use std::task::Context;

use tachio::sync::Notify;

use tachio_test_support::{MockTask, MockWaker, run_on_both_schedulers, waker_fn};

fn consume_stored_notification(notify: &Notify) -> bool {
    pin!(notify.notified()).enable()
}

#[test]
fn two_tasks_notify_each_other_alternately() {
    run_on_both_schedulers(|| async {
        let [ping, pong] = [(); 2].map(|()| Arc::new(Notify::new()));
        let (pinged, answer) = (ping.clone(), pong.clone());
        let partner = tachio::spawn(async move {
            for _ in 0..1000 {
                pinged.clone().notified_owned().await;
                answer.notify_one();
            }
        });
        for _ in 0..1000 {
            ping.notify_one();
            pong.notified().await;
        }
        partner.await.unwrap();
        assert!(!consume_stored_notification(&ping) && !consume_stored_notification(&pong));
    });
}

#[test]
fn one_notification_is_stored_with_or_without_earlier_waiters() {
    let notify = Notify::new();
    for _ in 0..2 {
        notify.notify_one();
        notify.notify_last();
        notify.notify_waiters();
        assert!(consume_stored_notification(&notify));
        assert!(!consume_stored_notification(&notify));
    }
}

#[test]
fn forwarded_notification_keeps_its_end_of_the_queue() {
    let notify = Notify::new();
    let [first, second, middle, fourth, fifth] =
        [(); 5].map(|()| MockTask::start_pending(notify.notified()));
    notify.notify_one();
    notify.notify_last();
    assert!(first.is_woken() && fifth.is_woken());
    drop(fifth);
    assert!(fourth.is_woken() && !second.is_woken());
    drop(first);
    second.expect_ready();
    assert!(!middle.is_woken());
    drop((middle, fourth));
    assert!(consume_stored_notification(&notify));
}

#[test]
fn notify_waiters_completes_the_futures_that_exist_and_no_others() {
    let notify = Notify::new();
    let [polled, dropped] = [(); 2].map(|()| MockTask::start_pending(notify.notified()));
    let unpolled = pin!(notify.notified());
    notify.notify_waiters();
    let later = MockTask::start_pending(notify.notified());
    polled.expect_ready();
    drop(dropped);
    assert!(unpolled.enable());
    assert!(!later.is_woken());
}

#[test]
fn enabled_future_keeps_its_queue_position_and_stays_complete() {
    let notify = Arc::new(Notify::new());
    let (mut enabled, waker) = (pin!(notify.clone().notified_owned()), MockWaker::default());
    assert!(!enabled.as_mut().enable());
    let polled = MockTask::start_pending(notify.notified());
    assert!(waker.poll_with(|cx| enabled.as_mut().poll(cx)).is_pending());
    assert!(!enabled.as_mut().enable());

    notify.notify_one();
    assert!(waker.is_woken() && enabled.as_mut().enable());
    assert!(waker.poll_with(|cx| enabled.poll(cx)).is_ready());
    assert!(!polled.is_woken());
}

#[test]
fn reentrant_notify_one_finds_the_queue_empty() {
    static NOTIFY: Notify = Notify::const_new();
    let reentrant = waker_fn(|| NOTIFY.notify_one());
    let first = pin!(NOTIFY.notified());
    assert!(
        first
            .poll(&mut Context::from_waker(&reentrant))
            .is_pending()
    );
    let waiters = [(); 100].map(|()| MockTask::start_pending(NOTIFY.notified()));
    NOTIFY.notify_waiters();
    waiters.into_iter().for_each(MockTask::expect_ready);
    assert!(consume_stored_notification(&NOTIFY));
}
