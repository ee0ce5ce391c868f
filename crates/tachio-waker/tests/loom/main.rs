//! Models of the wait list and the waker slots. Loom reports a lost wake as a deadlock.
#![cfg(tachio_loom)]

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Poll, Waker};

use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::Relaxed;
use tachio_loom::loom::future::block_on;
use tachio_loom::test_util::check;
use tachio_loom::thread;
use tachio_waker::wait_list::{WaitList, Waiter};
use tachio_waker::{AtomicWaker, ExclusiveWaker};

fn spawn_with<T: 'static>(shared: &Arc<T>, body: fn(&T)) -> thread::JoinHandle<()> {
    let shared = shared.clone();
    thread::spawn(move || body(&shared))
}

#[test]
fn waiter_that_changes_its_waker_observes_its_payload() {
    check(|| {
        let list = Arc::new(WaitList::new(()));
        let mut waiter = pin!(Waiter::new(&list, 0));
        list.lock().push_back(waiter.as_mut(), None);
        let waking = spawn_with(&list, |list| {
            assert!(list.lock().wake_front(|(), payload| *payload = 7));
        });
        block_on(poll_fn(|cx| waiter.as_mut().poll_unqueued(cx.waker())));
        assert_eq!(*waiter.payload(), 7);
        waking.join().unwrap();
    });
}

#[test]
fn waiter_is_either_woken_or_cancelled() {
    check(|| {
        let list = Arc::new(WaitList::new(()));
        let mut waiters = [0; 2].map(|payload| Box::pin(Waiter::new(&list, payload)));
        for waiter in &mut waiters {
            let waker = Waker::noop().clone();
            list.lock().push_back(waiter.as_mut(), Some(waker));
        }
        let waking = spawn_with(&list, |list| {
            list.lock().wake_front(|(), payload| *payload = 1);
        });
        let [mut first, mut second] = waiters;
        let cancelled = first.as_mut().cancel().is_some();
        assert_eq!(*first.as_mut().payload(), u8::from(!cancelled));
        drop(first);
        waking.join().unwrap();
        second.as_mut().dequeue();
        assert_eq!(*second.as_mut().payload(), u8::from(cancelled));
    });
}

#[test]
fn waiter_observes_the_condition_or_is_woken() {
    fn wait(list: &WaitList<bool>) {
        let mut waiter = pin!(Waiter::new(list, ()));
        let is_ready = |is_ready: &mut bool| is_ready.then_some(());
        block_on(poll_fn(|cx| {
            waiter.as_mut().poll_until(cx.waker(), is_ready)
        }));
    }
    check(|| {
        let list = Arc::new(WaitList::new(false));
        let waiting = [(); 2].map(|()| spawn_with(&list, wait));
        let mut guard = list.lock();
        *guard = true;
        guard.wake_all();
        drop(guard);
        waiting
            .into_iter()
            .for_each(|thread| thread.join().unwrap());
        assert!(!list.lock().has_waiters());
    });
}

#[derive(Default)]
struct Events {
    count: AtomicUsize,
    waker: AtomicWaker,
}

impl Events {
    fn publish(&self) {
        self.count.fetch_add(1, Relaxed);
        self.waker.wake();
    }

    fn wait_for(&self, count: usize) {
        block_on(poll_fn(|cx| {
            self.waker.register(cx.waker());
            match self.count.load(Relaxed) == count {
                true => Poll::Ready(()),
                false => Poll::Pending,
            }
        }));
    }
}

#[test]
fn atomic_waker_loses_neither_of_two_wakes() {
    check(|| {
        let events = Arc::new(Events::default());
        let publishers = [(); 2].map(|()| spawn_with(&events, Events::publish));
        events.wait_for(2);
        publishers
            .into_iter()
            .for_each(|thread| thread.join().unwrap());
    });
}

#[test]
fn atomic_waker_loses_no_wake_during_replacement() {
    check(|| {
        let events = Arc::new(Events::default());
        events.waker.register(Waker::noop());
        let publishers = spawn_with(&events, Events::publish);
        events.wait_for(1);
        publishers.join().unwrap();
    });
}

#[test]
fn exclusive_waker_loses_no_wake_during_replacement() {
    fn publish((count, waker): &(AtomicUsize, ExclusiveWaker)) {
        count.fetch_add(1, Relaxed);
        waker.wake();
    }
    check(|| {
        let shared = Arc::new((AtomicUsize::new(0), ExclusiveWaker::default()));
        let (count, slot) = &*shared;
        // SAFETY: only this thread registers.
        let register = |waker: &Waker| unsafe { slot.register(waker.clone()) };
        register(Waker::noop());
        let publisher = spawn_with(&shared, publish);
        block_on(poll_fn(|cx| {
            register(cx.waker());
            match count.load(Relaxed) {
                0 => Poll::Pending,
                _ => Poll::Ready(()),
            }
        }));
        publisher.join().unwrap();
    });
}
