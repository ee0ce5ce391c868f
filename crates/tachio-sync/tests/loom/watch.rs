use tachio_loom::loom::future::block_on;
use tachio_loom::test_util::check;
use tachio_loom::thread;
use tachio_sync::watch;

#[test]
fn send_wakes_every_receiver() {
    check(|| {
        let (sender, receiver) = watch::channel(0);
        let receiving = [receiver.clone(), receiver].map(|mut receiver| {
            thread::spawn(move || {
                block_on(receiver.changed()).unwrap();
                *receiver.borrow()
            })
        });
        sender.send(1).unwrap();
        for thread in receiving {
            assert_eq!(thread.join().unwrap(), 1);
        }
    });
}

#[test]
fn last_value_is_seen_before_the_channel_closes() {
    check(|| {
        let (sender, mut receiver) = watch::channel(0);
        let other = sender.clone();
        let sending = thread::spawn(move || other.send_modify(|count| *count += 1));
        sender.send_modify(|count| *count += 1);
        drop(sender);
        let mut last = 0;
        while block_on(receiver.changed()).is_ok() {
            let value = *receiver.borrow_and_update();
            assert!(value > last, "a value was reported increment_twice");
            last = value;
        }
        assert_eq!(last, 2);
        sending.join().unwrap();
    });
}

#[test]
fn wait_for_tries_each_value_once_and_always_the_last() {
    check(|| {
        let (sender, mut receiver) = watch::channel(0);
        let sending = thread::spawn(move || (1..=2).for_each(|value| sender.send(value).unwrap()));
        let mut attempted = Vec::new();
        let reject = |value: &u32| {
            attempted.push(*value);
            false
        };
        assert!(block_on(receiver.wait_for(reject)).is_err());
        assert!(attempted.is_sorted_by(|earlier, later| earlier < later));
        assert_eq!(attempted.last(), Some(&2));
        sending.join().unwrap();
    });
}

#[test]
fn last_receiver_wakes_closed() {
    check(|| {
        let (sender, receiver) = watch::channel(0);
        let dropping =
            [receiver.clone(), receiver].map(|handle| thread::spawn(move || drop(handle)));
        block_on(sender.closed());
        assert!(sender.send(1).is_err());
        for thread in dropping {
            thread.join().unwrap();
        }
    });
}

#[test]
fn new_receiver_starts_from_a_value_or_is_notified_of_it() {
    check(|| {
        let sender = watch::Sender::new(0);
        let other = sender.clone();
        let sending = thread::spawn(move || other.send_replace(1));
        let mut receiver = sender.subscribe();
        let first = *receiver.borrow_and_update();
        sending.join().unwrap();
        assert_eq!(receiver.has_changed().unwrap(), first == 0);
    });
}
