//! `Notify` and `SetOnce`.

use std::pin::pin;
use std::sync::Arc;

use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::Relaxed;
use tachio_loom::loom::future::block_on;
use tachio_loom::test_util::check;
use tachio_sync::{Notify, SetOnce};

use crate::locks::{RaceCheckedCounter, poll_once, run_concurrently, start_pending};

fn consume_stored_notification(notify: &Notify) -> bool {
    pin!(notify.notified()).enable()
}

#[test]
fn two_threads_notify_each_other_alternately() {
    type Shared = (Notify, Notify, RaceCheckedCounter);
    fn respond((ping, pong, step_count): &Shared) {
        for _ in 0..2 {
            block_on(ping.notified());
            step_count.increment();
            pong.notify_one();
        }
    }
    check(|| {
        run_concurrently(&Arc::default(), &[respond], |(ping, pong, step_count)| {
            for round in 1..=2 {
                step_count.increment();
                ping.notify_one();
                block_on(pong.notified());
                assert_eq!(step_count.get(), 2 * round);
            }
        });
    });
}

#[test]
fn notifications_that_are_stored_as_one_both_publish() {
    fn send((notify, sent): &(Notify, AtomicUsize)) {
        sent.fetch_add(1, Relaxed);
        notify.notify_one();
    }
    check(|| {
        run_concurrently(&Arc::default(), &[send, send], |(notify, sent)| {
            while sent.load(Relaxed) < 2 {
                block_on(notify.notified());
            }
        });
    });
}

#[test]
fn notify_waiters_completes_every_earlier_future() {
    fn wait((notify, done): &(Notify, AtomicUsize)) {
        let notified = notify.notified();
        if done.load(Relaxed) == 0 {
            block_on(notified);
        }
        assert_eq!(done.load(Relaxed), 1);
    }
    check(|| {
        let shared = Arc::default();
        run_concurrently(&shared, &[wait, wait], |(notify, done)| {
            done.store(1, Relaxed);
            notify.notify_waiters();
        });
        assert!(!consume_stored_notification(&shared.0));
    });
}

#[test]
fn notify_waiters_reaches_all_futures_at_once() {
    check(|| {
        let notify = Arc::new(Notify::new());
        let mut unpolled = Box::pin(notify.notified());
        let mut futures = [(); 2].map(|()| start_pending(notify.notified()));
        run_concurrently(&notify, &[Notify::notify_waiters], |notify| {
            let [first, second] = &mut futures;
            let ready = [first, &mut unpolled, second].map(|future| poll_once(future).is_ready());
            assert!(ready.is_sorted(), "{ready:?}");
            if ready[0] {
                // A future that is created after one has completed is in the next generation.
                drop(start_pending(notify.notified()));
            }
        });
    });
}

#[test]
fn dropped_future_forwards_its_notification() {
    check(|| {
        let notify = Arc::new(Notify::new());
        let first = start_pending(notify.notified());
        let wait = |notify: &Notify| block_on(notify.notified());
        run_concurrently(&notify, &[Notify::notify_one, wait], |_| drop(first));
        assert!(!consume_stored_notification(&notify));
    });
}

#[test]
fn notify_waiters_does_not_discard_a_stored_notification() {
    check(|| {
        let notify = Arc::new(Notify::new());
        drop(start_pending(notify.notified()));
        run_concurrently(&notify, &[Notify::notify_waiters], Notify::notify_last);
        assert!(consume_stored_notification(&notify));
    });
}

#[test]
fn every_waiter_sees_the_one_value_that_was_set() {
    fn wait(cell: &SetOnce<u32>) {
        assert_eq!(*block_on(cell.wait()), 1);
    }
    check(|| run_concurrently(&Arc::default(), &[wait, wait], |cell| cell.set(1).unwrap()));
}
