//! Verifies that each future and message is dropped exactly once.
//!
//! Every access is relaxed, so that the tracking cannot hide a missing ordering in the runtime.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicUsize};

use super::actor::SCENARIOS;

const DROPPED: u8 = u8::MAX;

/// For each of this round's tokens, the index of the scenario that created it, or `DROPPED`.
static ENTRIES: [AtomicU8; 1 << 22] = [const { AtomicU8::new(0) }; _];
static ISSUED_COUNT: AtomicUsize = AtomicUsize::new(0);

/// A value that must be dropped, once, before its round ends.
#[derive(Debug)]
pub(super) struct DropToken(usize);

impl DropToken {
    pub(super) fn new(scenario: u8) -> Self {
        let index = ISSUED_COUNT.fetch_add(1, Relaxed);
        ENTRIES[index].store(scenario, Relaxed);
        Self(index)
    }

    /// Returns a function that reports whether this token has been dropped.
    pub(super) fn create_drop_check(&self) -> impl Fn() -> bool + use<> {
        let entry = &ENTRIES[self.0];
        || entry.load(Relaxed) == DROPPED
    }
}

impl Drop for DropToken {
    fn drop(&mut self) {
        let scenario = ENTRIES[self.0].swap(DROPPED, Relaxed);
        assert!(scenario != DROPPED, "a future or a value was dropped twice");
    }
}

/// Returns the number of live tokens of each scenario.
pub(super) fn count_live_tokens() -> BTreeMap<&'static str, usize> {
    let mut counts = BTreeMap::new();
    for entry in &ENTRIES[..ISSUED_COUNT.load(Relaxed)] {
        if let Some(scenario) = SCENARIOS.get(usize::from(entry.load(Relaxed))) {
            *counts.entry(scenario.name).or_default() += 1;
        }
    }
    counts
}

pub(super) fn assert_all_dropped() {
    assert!(
        count_live_tokens().is_empty(),
        "futures or values were never dropped"
    );
}

/// Asserts that the round's tokens were all dropped, and returns their number.
pub(super) fn finish_round() -> usize {
    assert_all_dropped();
    ISSUED_COUNT.swap(0, Relaxed)
}
