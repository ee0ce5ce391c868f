//! Compares the run queues with `VecDeque`s.
#![cfg(not(tachio_loom))]

use std::collections::VecDeque;
use std::iter;

use proptest::prelude::*;
use tachio_queue::{GlobalQueue, LocalQueue};

const CAPACITY: usize = 256;
const HALF_CAPACITY: usize = 128;
const WORKER_COUNT: usize = 3;

#[derive(Clone, Copy, Debug)]
enum Step {
    Push(usize),
    Pop(usize),
    PushGlobal(usize),
    PopGlobal,
    ReplaceLifoSlot,
    TakeLifoSlot,
    Refill,
    StealFrom(usize),
    Rescue,
}

fn generate_step() -> impl Strategy<Value = Step> {
    prop_oneof![
        4 => (1..2 * CAPACITY).prop_map(Step::Push),
        2 => (1..CAPACITY).prop_map(Step::Pop),
        1 => (1..CAPACITY).prop_map(Step::PushGlobal),
        1 => Just(Step::PopGlobal),
        2 => Just(Step::ReplaceLifoSlot),
        1 => Just(Step::TakeLifoSlot),
        2 => Just(Step::Refill),
        3 => (0..WORKER_COUNT).prop_map(Step::StealFrom),
        1 => Just(Step::Rescue),
    ]
}

#[derive(Default)]
struct Worker {
    real: LocalQueue<usize>,
    queue: VecDeque<usize>,
    slot: Option<usize>,
    /// The model of `LocalQueue::imported_count`.
    imported_count: usize,
}

impl Worker {
    fn pop(&mut self) {
        self.imported_count = self.imported_count.saturating_sub(1);
        assert_eq!(self.real.pop(), self.queue.pop_front());
    }

    fn pop_all(&mut self) {
        (0..=self.queue.len()).for_each(|_| self.pop());
    }

    /// Asserts that `first` is the first item of `batch`, and models the others as queued.
    fn import(&mut self, first: Option<usize>, batch: Vec<usize>) {
        self.queue = batch.into();
        assert_eq!(first, self.queue.pop_front());
        if first.is_some() {
            self.imported_count = self.queue.len();
        }
    }
}

/// The real queues, and their models.
#[derive(Default)]
struct Queues {
    workers: [Worker; WORKER_COUNT],
    real_global: GlobalQueue<usize>,
    global: VecDeque<usize>,
    last_item: usize,
}

impl Queues {
    fn new_item(&mut self) -> usize {
        self.last_item += 1;
        self.last_item
    }

    fn push(&mut self, index: usize) {
        let item = self.new_item();
        let worker = &mut self.workers[index];
        let overflowed = match (worker.queue.len(), worker.imported_count) {
            (CAPACITY, 0) => 0..HALF_CAPACITY,
            (CAPACITY, _) => HALF_CAPACITY..CAPACITY,
            _ => 0..0,
        };
        let moved_count = worker.real.push_back(item, &self.real_global);
        assert_eq!(moved_count, overflowed.len());
        self.global.extend(worker.queue.drain(overflowed));
        worker.queue.push_back(item);
    }

    fn push_global(&mut self) {
        let item = self.new_item();
        self.real_global.push(item).unwrap();
        self.global.push_back(item);
    }

    fn replace_lifo_slot(&mut self, index: usize) {
        let item = self.new_item();
        let worker = &mut self.workers[index];
        assert_eq!(
            worker.real.replace_lifo_slot(item),
            worker.slot.replace(item)
        );
    }

    /// How large a batch is depends on where crossbeam's blocks end, so only its bounds are checked.
    fn refill(&mut self, index: usize) {
        let worker = &mut self.workers[index];
        worker.pop_all();
        let first = worker.real.refill(&self.real_global, 1);
        assert_eq!(first.is_none(), self.global.is_empty());
        let count = worker.real.len() + usize::from(first.is_some());
        assert!(count <= HALF_CAPACITY);
        worker.import(first, self.global.drain(..count).collect());
    }

    fn steal(&mut self, stealer: usize, victim: usize) {
        let Ok([stealer, victim]) = self.workers.get_disjoint_mut([stealer, victim]) else {
            return;
        };
        stealer.pop_all();
        let half = victim.queue.len().div_ceil(2);
        let first = stealer.real.steal_half(&victim.real.stealer());
        stealer.import(first, victim.queue.drain(..half).collect());
    }

    fn rescue(&mut self, index: usize) {
        let worker = &mut self.workers[index];
        let expected = worker.slot.take().into_iter().chain(worker.queue.drain(..));
        assert!(worker.real.stealer().take_all().eq(expected));
    }

    fn apply(&mut self, index: usize, step: Step) {
        let worker = &mut self.workers[index];
        match step {
            Step::Push(count) => (0..count).for_each(|_| self.push(index)),
            Step::Pop(count) => (0..count).for_each(|_| worker.pop()),
            Step::PushGlobal(count) => (0..count).for_each(|_| self.push_global()),
            Step::PopGlobal => assert_eq!(self.real_global.pop(), self.global.pop_front()),
            Step::ReplaceLifoSlot => self.replace_lifo_slot(index),
            Step::TakeLifoSlot => assert_eq!(worker.real.take_lifo_slot(), worker.slot.take()),
            Step::Refill => self.refill(index),
            Step::StealFrom(victim) => self.steal(index, victim),
            Step::Rescue => self.rescue(index),
        }
        assert_eq!(self.real_global.len(), self.global.len());
        for worker in &self.workers {
            assert_eq!(worker.real.len(), worker.queue.len());
            assert!(worker.real.len() <= CAPACITY);
        }
    }
}

proptest! {
    #![proptest_config(tachio_test_support::seeded_config(128))]

    #[test]
    fn the_queues_match_the_model(steps in prop::collection::vec((0..WORKER_COUNT, generate_step()), 0..60)) {
        let mut queues = Queues::default();
        for (worker, step) in steps {
            queues.apply(worker, step);
        }
        (0..WORKER_COUNT).for_each(|worker| queues.rescue(worker));
        let mut drained = Vec::new();
        queues.real_global.drain(|item| drained.push(item));
        prop_assert_eq!(queues.global, drained);
    }

    /// Otherwise an item could cycle between the two queues forever.
    #[test]
    fn an_item_that_came_from_the_global_queue_never_overflows_back(
        item_count in 2..CAPACITY,
        bursts in prop::collection::vec(0..2 * CAPACITY, 1..8),
    ) {
        let (global, local) = (GlobalQueue::new(), LocalQueue::new());
        (0..item_count).for_each(|item| global.push(Some(item)).unwrap());
        prop_assert_eq!(local.refill(&global, 1), Some(Some(0)));
        let batch = 1..=local.len();
        for (item, burst) in iter::zip(batch, bursts.into_iter().cycle()) {
            (0..burst).for_each(|_| _ = local.push_back(None, &global));
            prop_assert_eq!(local.pop(), Some(Some(item)));
        }
    }
}

#[test]
fn a_closed_queue_rejects_new_items_and_keeps_the_old_for_the_drain() {
    let global = GlobalQueue::new();
    assert_eq!(global.push(1), Ok(()));
    global.close();
    assert_eq!(global.push(2), Err(2));
    let mut drained = Vec::new();
    global.drain(|item| drained.push(item));
    assert_eq!(drained, [1]);
}

#[test]
fn appending_keeps_the_order_and_stops_at_half_of_the_capacity() {
    let (global, local, victim) = (GlobalQueue::new(), LocalQueue::new(), LocalQueue::new());
    (0..100).for_each(|item| _ = local.push_back(item, &global));
    (100..300).for_each(|item| _ = victim.push_back(item, &global));
    assert_eq!(local.append_from_victim(&victim.stealer(), 8), 8);
    assert_eq!(local.append_from_victim(&victim.stealer(), 100), 20);
    global.push(300).unwrap();
    local.append_from_global(&global);
    assert!(iter::from_fn(|| local.pop()).eq(0..HALF_CAPACITY));
    local.append_from_global(&global);
    assert_eq!(local.pop(), Some(300));
}
