//! The wait list and `AtomicWaker`, on one thread. Their races are in the loom models.
#![cfg(not(tachio_loom))]

use std::collections::VecDeque;
use std::panic::catch_unwind;
use std::pin::{Pin, pin};
use std::sync::Mutex;
use std::task::{Poll, Waker};

use proptest::prelude::*;
use tachio_test_support::{Log, on_drop, seeded_config, waker_fn};
use tachio_waker::AtomicWaker;
use tachio_waker::wait_list::{WaitList, Waiter};

/// Returns a waker that calls `on_wake` when it is woken and `on_release` when it is dropped.
fn waker_with_hooks(
    on_wake: impl Fn() + Send + Sync + 'static,
    on_release: impl FnOnce() + Send + Sync + 'static,
) -> Waker {
    let guard = on_drop(on_release);
    waker_fn(move || {
        let _guard = &guard;
        on_wake();
    })
}

/// Returns a waker that pushes `id` to `log`.
fn logging_waker(log: &Log<usize>, id: usize) -> Waker {
    waker_fn(log.hook(move || id))
}

fn enqueue<P>(list: &WaitList<(), P>, payload: P, waker: Waker) -> Pin<Box<Waiter<'_, (), P>>> {
    let mut waiter = Box::pin(Waiter::new(list, payload));
    list.lock().push_back(waiter.as_mut(), Some(waker));
    waiter
}

#[derive(Clone, Debug)]
enum Step {
    Push,
    Drop(usize),
    WakeFront,
    WakeBack,
    WakeFirst(usize),
    WakeMultiplesOf(usize),
}

fn step_strategy() -> impl Strategy<Value = Step> {
    prop_oneof![
        8 => Just(Step::Push),
        2 => (0..8_usize).prop_map(Step::Drop),
        1 => Just(Step::WakeFront),
        1 => Just(Step::WakeBack),
        1 => (0..4_usize).prop_map(Step::WakeFirst),
        1 => (1..5_usize).prop_map(Step::WakeMultiplesOf),
    ]
}

proptest! {
    #![proptest_config(seeded_config(256))]

    #[test]
    fn list_behaves_like_a_deque(steps in prop::collection::vec(step_strategy(), 0..60)) {
        let (list, log) = (WaitList::new(()), Log::new());
        let (mut waiters, mut model) = (Vec::new(), VecDeque::new());
        for step in steps {
            let mut expected = Vec::new();
            match step {
                Step::Push => {
                    let id = waiters.len();
                    waiters.push(Some(enqueue(&list, id, logging_waker(&log, id))));
                    model.push_back(id);
                }
                Step::Drop(index) => {
                    if let Some(id) = model.remove(index) {
                        waiters[id] = None;
                    }
                }
                Step::WakeFront => {
                    prop_assert_eq!(list.lock().wake_front(|(), _| {}), !model.is_empty());
                    expected.extend(model.pop_front());
                }
                Step::WakeBack => {
                    prop_assert_eq!(list.lock().wake_back(|(), _| {}), !model.is_empty());
                    expected.extend(model.pop_back());
                }
                Step::WakeFirst(count) => {
                    let mut remaining = 0..count;
                    list.lock().wake_while(|(), _| remaining.next().is_some());
                    expected.extend(model.drain(..count.min(model.len())));
                }
                Step::WakeMultiplesOf(factor) => {
                    list.lock().wake_if(|(), id| *id % factor == 0);
                    expected.extend(model.iter().filter(|id| *id % factor == 0));
                    model.retain(|id| id % factor != 0);
                }
            }
            prop_assert_eq!(log.take(), expected);
            prop_assert_eq!(list.lock().waiter_count(), model.len());
        }
    }
}

#[test]
fn replacing_a_waker_keeps_the_queue_position() {
    let (list, log) = (WaitList::new(()), Log::new());
    let mut first = enqueue(&list, (), logging_waker(&log, 0));
    let _second = enqueue(&list, (), logging_waker(&log, 1));
    assert_eq!(
        first.as_mut().poll_unqueued(&logging_waker(&log, 2)),
        Poll::Pending
    );
    list.lock().wake_all();
    assert_eq!(log.take(), [2, 1]);
}

#[test]
fn wakers_are_called_and_dropped_outside_the_lock() {
    static LIST: WaitList<u32> = WaitList::new(0);
    let reentrant = || waker_with_hooks(|| *LIST.lock() += 100, || *LIST.lock() += 1);
    let mut waiter = pin!(Waiter::new(&LIST, ()));
    let never = |_: &mut u32| None::<()>;

    assert!(waiter.as_mut().poll_until(&reentrant(), never).is_pending());
    assert!(waiter.as_mut().poll_until(&reentrant(), never).is_pending());
    assert_eq!(*LIST.lock(), 1, "replaced");
    waiter.as_mut().dequeue();
    assert_eq!(*LIST.lock(), 2, "cancelled");
    assert!(waiter.as_mut().poll_until(&reentrant(), never).is_pending());
    LIST.lock().wake_all();
    assert_eq!(*LIST.lock(), 103, "woken");
}

#[test]
fn panicking_waker_does_not_prevent_other_wakes() {
    let (list, log) = (WaitList::new(()), Log::new());
    let panicking_waker = || waker_fn(|| panic!("waker panic"));
    let wakers = [
        panicking_waker(),
        logging_waker(&log, 1),
        panicking_waker(),
        logging_waker(&log, 3),
    ];
    let waiters = wakers.map(|waker| enqueue(&list, (), waker));
    assert!(catch_unwind(|| list.lock().wake_all()).is_err());
    assert_eq!(log.take(), [1, 3]);
    assert!(waiters.iter().all(|waiter| !waiter.is_queued()));
}

#[test]
fn list_can_move_after_a_queued_waiter_was_leaked() {
    // Kept reachable, so that a leak checker has nothing to report.
    static LEAKED: Mutex<usize> = Mutex::new(0);
    let (list, log) = (WaitList::new(()), Log::new());
    let waiter = enqueue(&list, (), logging_waker(&log, 0));
    *LEAKED.lock().unwrap() = std::ptr::from_ref(&*waiter).expose_provenance();
    std::mem::forget(waiter);

    let moved = Box::new(list);
    let _second = enqueue(&moved, (), logging_waker(&log, 1));
    moved.lock().wake_all();
    assert_eq!(log.take(), [0, 1]);
}

#[test]
#[should_panic = "belongs to another list"]
fn waiter_cannot_be_queued_on_another_list() {
    let [own, other]: [WaitList; 2] = Default::default();
    let waiter = pin!(Waiter::new(&own, ()));
    other.lock().push_back(waiter, None);
}

#[test]
fn atomic_waker_wakes_its_latest_waker_once() {
    let (slot, log) = (AtomicWaker::new(), Log::new());
    slot.wake();
    slot.register(&logging_waker(&log, 0));
    slot.register(&logging_waker(&log, 1));
    assert_eq!(log.take(), [0; 0]);
    slot.wake();
    slot.wake();
    assert_eq!(log.take(), [1]);
}

#[test]
fn waker_may_reenter_the_atomic_waker_that_holds_it() {
    static SLOT: AtomicWaker = AtomicWaker::new();
    let log = Log::new();
    let next = logging_waker(&log, 0);
    SLOT.register(&waker_with_hooks(move || SLOT.register(&next), || {}));
    SLOT.wake();
    SLOT.wake();
    assert_eq!(log.take(), [0]);

    SLOT.register(&waker_with_hooks(|| {}, || SLOT.wake()));
    SLOT.register(&logging_waker(&log, 1));
    assert_eq!(log.take(), [1]);
}
