//! Models of the run queues. A local queue holds two items here, so that three overflow it.
#![cfg(tachio_loom)]

use std::iter;
use std::sync::Arc;

use tachio_loom::atomic::Ordering::{Relaxed, SeqCst};
use tachio_loom::atomic::{AtomicBool, fence};
use tachio_loom::test_util::check;
use tachio_loom::thread;
use tachio_loom::thread::JoinHandle;
use tachio_queue::{CAPACITY, GlobalQueue, LocalQueue};

fn create_local_queue(
    items: impl IntoIterator<Item = usize>,
    global: &GlobalQueue<usize>,
) -> LocalQueue<usize> {
    let local = LocalQueue::new();
    for item in items {
        local.push_back(item, global);
    }
    local
}

fn pop_all(local: &LocalQueue<usize>) -> Vec<usize> {
    iter::from_fn(|| local.pop()).collect()
}

fn drain(global: &GlobalQueue<usize>) -> Vec<usize> {
    let mut drained = Vec::new();
    global.drain(|item| drained.push(item));
    drained
}

/// Spawns a thread that fills an empty queue with `take`, and returns every item that it took.
fn spawn_taker(
    take: impl FnOnce(&LocalQueue<usize>) -> Option<usize> + 'static,
) -> JoinHandle<Vec<usize>> {
    thread::spawn(move || {
        let own = LocalQueue::new();
        take(&own).into_iter().chain(pop_all(&own)).collect()
    })
}

fn spawn_stealer(victim: &LocalQueue<usize>) -> JoinHandle<Vec<usize>> {
    let victim = victim.stealer();
    spawn_taker(move |own| own.steal_half(&victim))
}

/// Spawns a thread that pushes `item`, and returns it if it was rejected.
fn spawn_pusher(global: &Arc<GlobalQueue<usize>>, item: usize) -> JoinHandle<Vec<usize>> {
    let global = Arc::clone(global);
    thread::spawn(move || Vec::from_iter(global.push(item).err()))
}

#[track_caller]
fn assert_each_once(count: usize, parts: &[Vec<usize>]) {
    let mut items = parts.concat();
    items.sort_unstable();
    assert_eq!(items, Vec::from_iter(0..count), "from {parts:?}");
}

#[test]
fn the_owner_and_two_stealers_take_each_item_once() {
    check(|| {
        let local = create_local_queue(0..CAPACITY, &GlobalQueue::new());
        let stealers = [(); 2].map(|()| spawn_stealer(&local));
        let popped = pop_all(&local);
        let [first, second] = stealers.map(|stealer| stealer.join().unwrap());
        assert_each_once(CAPACITY, &[popped, first, second]);
    });
}

#[test]
fn an_overflow_that_races_a_steal_loses_nothing_and_keeps_the_bound() {
    check(|| {
        let global = GlobalQueue::new();
        let local = create_local_queue(0..CAPACITY, &global);
        let stealing = spawn_stealer(&local);
        for item in CAPACITY..CAPACITY + 2 {
            local.push_back(item, &global);
            assert!(local.len() <= CAPACITY);
        }
        let stolen = stealing.join().unwrap();
        assert_each_once(CAPACITY + 2, &[stolen, pop_all(&local), drain(&global)]);
    });
}

#[test]
fn an_overflow_that_races_a_refill_loses_nothing() {
    check(|| {
        let global = Arc::new(GlobalQueue::new());
        let local = create_local_queue(0..=CAPACITY, &global);
        let shared = Arc::clone(&global);
        let refilling = spawn_taker(move |own| own.refill(&shared, 1));
        local.push_back(CAPACITY + 1, &global);
        let refilled = refilling.join().unwrap();
        assert_eq!(refilled.first(), Some(&0));
        assert_each_once(CAPACITY + 2, &[refilled, pop_all(&local), drain(&global)]);
    });
}

#[test]
fn a_steal_that_loses_a_race_is_retried() {
    check(|| {
        let local = create_local_queue(0..2, &GlobalQueue::new());
        let stealers = [(); 2].map(|()| spawn_stealer(&local));
        for stealer in stealers {
            assert_eq!(stealer.join().unwrap().len(), 1);
        }
    });
}

#[test]
fn the_slot_goes_to_its_owner_or_to_a_rescuer() {
    check(|| {
        let local = create_local_queue([0], &GlobalQueue::new());
        assert_eq!(local.replace_lifo_slot(1), None);
        let stealer = local.stealer();
        let rescuing = thread::spawn(move || stealer.take_all().collect());
        let kept = [
            local.replace_lifo_slot(2),
            local.take_lifo_slot(),
            local.pop(),
        ];
        let kept = kept.into_iter().flatten().collect();
        assert_each_once(3, &[kept, rescuing.join().unwrap()]);
    });
}

#[test]
fn a_push_that_races_the_drain_is_drained_or_rejected() {
    check(|| {
        let global = Arc::new(GlobalQueue::new());
        let pushing = [0, 1].map(|item| spawn_pusher(&global, item));
        let drained = drain(&global);
        let [first, second] = pushing.map(|thread| thread.join().unwrap());
        assert_each_once(2, &[drained, first, second]);
    });
}

#[test]
fn the_drain_gets_every_item_that_was_pushed_before_it() {
    check(|| {
        let global = Arc::new(GlobalQueue::new());
        global.push(0).unwrap();
        let pushing = spawn_pusher(&global, 1);
        let drained = drain(&global);
        assert_eq!(drained.first(), Some(&0));
        assert_each_once(2, &[drained, pushing.join().unwrap()]);
    });
}

#[test]
fn a_pusher_sees_the_parked_worker_or_that_worker_sees_the_item() {
    check(|| {
        let shared = Arc::new((GlobalQueue::new(), AtomicBool::new(false)));
        let worker_view = Arc::clone(&shared);
        let parking = thread::spawn(move || {
            let (global, is_parked) = &*worker_view;
            is_parked.store(true, Relaxed);
            fence(SeqCst);
            !global.is_empty()
        });
        let (global, is_parked) = &*shared;
        global.push(()).unwrap();
        let saw_parked = is_parked.load(Relaxed);
        assert!(parking.join().unwrap() || saw_parked);
    });
}
