//! Under loom a block holds two messages, so these models also append, recycle and free blocks.
//! Each races only one or two messages, because every lock-free load multiplies the executions.

use tachio_loom::loom::future::block_on;
use tachio_loom::test_util::check;
use tachio_loom::{Arc, thread};
use tachio_sync::mpsc::{self, Receiver};

use crate::locks::start_pending;

fn drain<T>(receiver: &mut Receiver<T>) -> Vec<T> {
    std::iter::from_fn(|| block_on(receiver.recv())).collect()
}

#[test]
fn messages_cross_a_full_channel_in_order() {
    check(|| {
        let (sender, mut receiver) = mpsc::channel(1);
        sender.try_send(0).unwrap();
        let other = sender.clone();
        let sending = thread::spawn(move || block_on(other.send(1)).unwrap());
        assert_eq!(receiver.try_recv(), Ok(0));
        assert_eq!(block_on(receiver.recv()), Some(1));
        sending.join().unwrap();
        assert_eq!(receiver.capacity(), 1);
    });
}

#[test]
fn released_permit_reaches_a_sender_that_is_about_to_wait() {
    check(|| {
        let (sender, mut receiver) = mpsc::channel(2);
        sender.try_send(0).unwrap();
        sender.try_send(1).unwrap();
        assert_eq!(receiver.try_recv(), Ok(0));
        sender.try_send(2).unwrap();
        let sending = thread::spawn(move || block_on(sender.send(3)).unwrap());
        assert_eq!(receiver.try_recv(), Ok(1));
        sending.join().unwrap();
        assert_eq!(receiver.capacity(), 0);
        assert_eq!(drain(&mut receiver), [2, 3]);
    });
}

#[test]
fn two_senders_race_for_one_permit() {
    check(|| {
        let (sender, mut receiver) = mpsc::channel(1);
        let other = sender.clone();
        let sending = thread::spawn(move || other.try_send(1).is_ok());
        let is_sent = sender.try_send(2).is_ok();
        assert_ne!(sending.join().unwrap(), is_sent);
        assert_eq!(receiver.try_recv(), Ok(if is_sent { 2 } else { 1 }));
    });
}

#[test]
fn cancelled_waiter_releases_its_permit() {
    check(|| {
        let (sender, mut receiver) = mpsc::channel(1);
        sender.try_send(0).unwrap();
        let (first, second) = (
            start_pending(sender.reserve()),
            start_pending(sender.send(1)),
        );
        let receiving = thread::spawn(move || (receiver.try_recv(), receiver));
        drop(first);
        block_on(second).unwrap();
        let (received, mut receiver) = receiving.join().unwrap();
        assert_eq!([received, receiver.try_recv()], [Ok(0), Ok(1)]);
    });
}

#[test]
fn close_loses_no_accepted_message_and_no_permit() {
    check(|| {
        let (sender, mut receiver) = mpsc::channel(1);
        sender.try_send(0).unwrap();
        let other = sender.clone();
        let sending = thread::spawn(move || block_on(other.send(1)).is_ok());
        assert_eq!(receiver.try_recv(), Ok(0));
        receiver.close();
        let received = drain(&mut receiver);
        assert_eq!(received.len(), usize::from(sending.join().unwrap()));
        assert_eq!(sender.capacity(), 1);
    });
}

#[test]
fn last_permit_ends_a_closed_channel() {
    check(|| {
        let (sender, mut receiver) = mpsc::channel(2);
        let [used, unused] = [(); 2].map(|()| sender.clone().try_reserve_owned().unwrap());
        receiver.close();
        let sending = thread::spawn(move || {
            used.send(7);
            drop(unused);
        });
        assert_eq!(drain(&mut receiver), [7]);
        sending.join().unwrap();
    });
}

#[test]
fn dropping_the_receiver_wakes_closed_and_leaks_no_message() {
    check(|| {
        let message = Arc::new(());
        let (sender, receiver) = mpsc::channel(2);
        let permit = sender.try_reserve().unwrap();
        let dropping = thread::spawn(move || drop(receiver));
        permit.send(message.clone());
        block_on(sender.closed());
        dropping.join().unwrap();
        // A message that is being written during the drop is dropped with the channel.
        drop(sender);
        assert_eq!(Arc::strong_count(&message), 1);
    });
}

#[test]
fn unbounded_receiver_that_changed_its_waker_gets_the_last_message() {
    check(|| {
        let (sender, mut receiver) = mpsc::unbounded_channel();
        drop(start_pending(receiver.recv()));
        let sending = thread::spawn(move || sender.send(1).unwrap());
        assert_eq!(block_on(receiver.recv()), Some(1));
        assert_eq!(block_on(receiver.recv()), None);
        sending.join().unwrap();
    });
}

#[test]
fn upgrade_that_races_the_last_drop_either_fails_or_delivers() {
    check(|| {
        let (sender, mut receiver) = mpsc::channel(1);
        let weak = sender.downgrade();
        let upgrading =
            thread::spawn(move || weak.upgrade().map(|handle| handle.try_send(7).unwrap()));
        drop(sender);
        let received = drain(&mut receiver);
        assert_eq!(received.len(), upgrading.join().unwrap().iter().count());
    });
}

#[test]
fn recv_many_releases_the_permits_for_reserve_many() {
    check(|| {
        let (sender, mut receiver) = mpsc::channel(2);
        (0..2).for_each(|number| sender.try_send(number).unwrap());
        let reserving = thread::spawn(move || block_on(sender.reserve_many(2)).unwrap().len());
        assert_eq!(block_on(receiver.recv_many(&mut Vec::new(), 3)), 2);
        assert_eq!(reserving.join().unwrap(), 2);
    });
}

#[test]
fn two_senders_race_to_append_a_block() {
    check(|| {
        let (sender, mut receiver) = mpsc::unbounded_channel();
        // Fills and reads two blocks, so that the first is the spare block.
        for number in 0..4 {
            sender.send(number).unwrap();
            assert_eq!(receiver.try_recv(), Ok(number));
        }
        let other = sender.clone();
        let sending = thread::spawn(move || other.send(4).unwrap());
        sender.send(5).unwrap();
        let first = receiver.try_recv().unwrap();
        sending.join().unwrap();
        assert!(matches!(
            (first, receiver.try_recv()),
            (4, Ok(5)) | (5, Ok(4))
        ));
    });
}

#[test]
fn completed_send_is_visible_behind_an_unwritten_slot() {
    check(|| {
        let (sender, mut receiver) = mpsc::unbounded_channel();
        let other = sender.clone();
        let sending = thread::spawn(move || other.send(1).unwrap());
        sender.send(2).unwrap();
        assert!(matches!(receiver.len(), 1 | 2));
        assert!(receiver.try_recv().is_ok());
        sending.join().unwrap();
        assert_eq!(receiver.len(), 1);
    });
}

#[test]
fn unbounded_close_loses_no_accepted_message() {
    check(|| {
        let (sender, mut receiver) = mpsc::unbounded_channel();
        let other = sender.clone();
        let sending = thread::spawn(move || other.send(1).is_ok());
        receiver.close();
        assert_eq!(block_on(receiver.recv()).is_some(), sending.join().unwrap());
        assert_eq!(block_on(receiver.recv()), None);
    });
}
