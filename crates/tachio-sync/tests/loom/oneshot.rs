//! Each message is a loom `Arc`, so a model fails if one is leaked.

use std::pin::Pin;
use std::task::{Context, Waker};

use tachio_loom::loom::future::block_on;
use tachio_loom::test_util::check;
use tachio_loom::{Arc, thread};
use tachio_sync::oneshot::{self, error::TryRecvError};

#[test]
fn send_wakes_a_receiver_that_changed_its_waker() {
    check(|| {
        let (sender, mut receiver) = oneshot::channel();
        let sending = thread::spawn(move || sender.send(Arc::new(7)).unwrap());
        let first = Pin::new(&mut receiver).poll(&mut Context::from_waker(Waker::noop()));
        let value = match first {
            std::task::Poll::Ready(value) => value,
            std::task::Poll::Pending => block_on(receiver),
        };
        assert_eq!(*value.unwrap(), 7);
        sending.join().unwrap();
    });
}

#[test]
fn dropping_the_sender_wakes_the_receiver() {
    check(|| {
        let (sender, receiver) = oneshot::channel::<()>();
        let dropping = thread::spawn(move || drop(sender));
        assert!(block_on(receiver).is_err());
        dropping.join().unwrap();
    });
}

#[test]
fn send_that_races_close_is_either_received_or_returned() {
    check(|| {
        let (sender, mut receiver) = oneshot::channel();
        let sending = thread::spawn(move || sender.send(Arc::new(7)).is_ok());
        receiver.close();
        let received = receiver.try_recv().map(|value| *value);
        let sent = sending.join().unwrap();
        assert_eq!(received, sent.then_some(7).ok_or(TryRecvError::Closed));
    });
}

#[test]
fn send_that_races_the_receivers_drop_leaks_nothing() {
    check(|| {
        let value = Arc::new(7);
        let (sender, receiver) = oneshot::channel();
        let dropping = thread::spawn(move || drop(receiver));
        drop(sender.send(value.clone()));
        dropping.join().unwrap();
        assert_eq!(Arc::strong_count(&value), 1);
    });
}

#[test]
fn dropping_the_receiver_wakes_closed() {
    check(|| {
        let (mut sender, receiver) = oneshot::channel();
        let dropping = thread::spawn(move || drop(receiver));
        block_on(sender.closed());
        assert_eq!(sender.send(7), Err(7));
        dropping.join().unwrap();
    });
}

#[test]
fn send_that_races_a_drop_with_both_wakers_registered_leaks_nothing() {
    check(|| {
        let value = Arc::new(7);
        let (mut sender, mut receiver) = oneshot::channel();
        let mut cx = Context::from_waker(Waker::noop());
        assert!(Pin::new(&mut receiver).poll(&mut cx).is_pending());
        assert!(sender.poll_closed(&mut cx).is_pending());
        let dropping = thread::spawn(move || {
            receiver.close();
            drop(receiver);
        });
        let _ = sender.poll_closed(&mut cx);
        drop(sender.send(value.clone()));
        dropping.join().unwrap();
        assert_eq!(Arc::strong_count(&value), 1);
    });
}
