//! The wheel against a sorted map, and its use of memory.
#![cfg(not(tachio_loom))]

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use tachio_wheel::{Key, Wheel};

#[derive(Clone, Debug)]
enum Step {
    Insert {
        delay: u64,
        copies: usize,
    },
    Remove(Index),
    /// Advances the time, and stops after `limit` values as a driver does between batches.
    Advance {
        duration: u64,
        limit: usize,
    },
    AdvanceToNext,
}

/// Generates delays of every magnitude up to `2^bits`, often at the edge of a slot.
fn generate_delay(bits: u32) -> impl Strategy<Value = u64> {
    let shift = 64 - bits..64;
    prop_oneof![
        0..130_u64,
        (any::<u64>(), shift.clone()).prop_map(|(number, shift)| number >> shift),
        (shift, 0..3_u64).prop_map(|(shift, more)| (u64::MAX >> shift).saturating_add(more)),
    ]
}

fn generate_step() -> impl Strategy<Value = Step> {
    let copies = prop_oneof![30 => 1..4_usize, 1 => 500..600_usize];
    prop_oneof![
        4 => (generate_delay(64), copies).prop_map(|(delay, copies)| Step::Insert { delay, copies }),
        2 => any::<Index>().prop_map(Step::Remove),
        2 => (generate_delay(44), 1..700_usize).prop_map(|(duration, limit)| Step::Advance { duration, limit }),
        1 => Just(Step::AdvanceToNext),
    ]
}

/// A deadline and a serial number.
type Timer = (u64, usize);

#[derive(Default)]
struct Fixture {
    wheel: Wheel<Timer>,
    model: BTreeMap<Timer, Key>,
    now: u64,
    serial: usize,
}

impl Fixture {
    fn apply_step(&mut self, step: Step) {
        match step {
            Step::Insert { delay, copies } => {
                for _ in 0..copies {
                    self.serial += 1;
                    let timer = (self.now.saturating_add(delay), self.serial);
                    self.model.insert(timer, self.wheel.insert(timer.0, timer));
                }
            }
            Step::Remove(_) if self.model.is_empty() => {}
            Step::Remove(index) => {
                let index = index.index(self.model.len());
                let (&timer, &key) = self.model.iter().nth(index).unwrap();
                self.model.remove(&timer);
                assert_eq!(*self.wheel.get_mut(key), timer);
                assert_eq!(self.wheel.remove(key), timer);
            }
            Step::Advance { duration, limit } => {
                self.advance(self.now.saturating_add(duration), limit)
            }
            Step::AdvanceToNext => {
                let next = self.wheel.next_deadline().unwrap_or(0);
                self.advance(next.max(self.now), usize::MAX);
            }
        }
        assert_eq!(self.wheel.len(), self.model.len());
        let least = self.model.keys().next().map(|timer| timer.0);
        assert_eq!(self.wheel.next_deadline().is_some(), least.is_some());
        assert!(self.wheel.next_deadline() <= least);
    }

    fn advance(&mut self, now: u64, limit: usize) {
        self.now = now;
        for _ in 0..limit {
            let due = self.model.first_entry().filter(|due| due.key().0 <= now);
            let due = due.map(|due| due.remove_entry().0);
            assert_eq!(self.wheel.pop(now), due);
            if due.is_none() {
                assert!(self.wheel.next_deadline().is_none_or(|next| next > now));
                return;
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn behaves_like_a_sorted_map(now in generate_delay(64), steps in prop::collection::vec(generate_step(), 0..120)) {
        let mut fixture = Fixture { now, ..Fixture::default() };
        for step in steps {
            fixture.apply_step(step);
        }
        fixture.advance(u64::MAX, usize::MAX);
        prop_assert!(fixture.wheel.is_empty());
    }
}

#[test]
fn a_single_value_costs_one_wake_up_at_any_level() {
    for deadline in (0..64).map(|shift| u64::MAX >> shift) {
        let mut wheel = Wheel::new();
        wheel.insert(deadline, ());
        assert_eq!(wheel.next_deadline(), Some(deadline));
        assert_eq!(wheel.pop(deadline - 1), None);
        assert_eq!(wheel.pop(deadline), Some(()));
    }
}

#[test]
fn a_deadline_in_the_past_is_due_at_once() {
    let mut wheel = Wheel::new();
    wheel.insert(9_000, "first");
    assert_eq!(wheel.pop(10_000), Some("first"));
    wheel.insert(5, "overdue");
    assert_eq!(wheel.pop(10_000), Some("overdue"));
}

#[test]
fn a_survivor_does_not_hold_the_memory_of_a_burst() {
    let mut wheel = Wheel::new();
    for deadline in 0..100_000 {
        wheel.insert(deadline, ());
    }
    let survivor = wheel.insert(u64::MAX, ());
    while wheel.pop(100_000).is_some() {}
    assert!(wheel.capacity() <= 1024);
    wheel.remove(survivor);
    assert_eq!(wheel.capacity(), 0);
}

#[test]
fn scattered_survivors_keep_their_keys_and_little_memory() {
    let mut wheel = Wheel::new();
    let mut survivors = Vec::new();
    // Each later burst expands the pages that the previous one compacted.
    for _ in 0..3 {
        let burst: Vec<_> = (0..100_000)
            .map(|deadline| (wheel.insert(deadline, deadline), deadline))
            .collect();
        for (key, deadline) in burst {
            if deadline % 1000 == 0 {
                survivors.push((key, deadline));
            } else {
                assert_eq!(wheel.remove(key), deadline);
            }
        }
        assert!(wheel.capacity() <= 4 * survivors.len() + 1024);
    }
    for &(key, deadline) in &survivors {
        assert_eq!(*wheel.get_mut(key), deadline);
    }
    let popped: Vec<_> = std::iter::from_fn(|| wheel.pop(u64::MAX)).collect();
    assert!(popped.is_sorted());
    assert_eq!(popped.len(), survivors.len());
}
