//! The set of workers whose queues may be stolen from.

use std::iter;

use crossbeam_utils::CachePadded;
use tachio_loom::atomic::AtomicUsize;
use tachio_loom::atomic::Ordering::Relaxed;

const WORD_BITS: usize = usize::BITS as usize;

/// One bit for each worker, so that a search reads one word for 64 workers instead of every queue.
///
/// Only a worker itself changes its bit. The bits publish nothing: the fences that `idle.rs`
/// describes order them with the pushes.
pub(crate) struct StealableSet(Box<[CachePadded<AtomicUsize>]>);

impl StealableSet {
    pub(crate) fn new(worker_count: usize) -> Self {
        let words = iter::repeat_with(CachePadded::default);
        Self(words.take(worker_count.div_ceil(WORD_BITS)).collect())
    }

    /// Adds or removes the calling worker, and returns whether that changed the set.
    #[inline]
    pub(crate) fn set(&self, worker_index: usize, is_stealable: bool) -> bool {
        let (word, bit) = (
            &self.0[worker_index / WORD_BITS],
            1 << (worker_index % WORD_BITS),
        );
        let is_changed = (word.load(Relaxed) & bit != 0) != is_stealable;
        if is_changed {
            word.fetch_xor(bit, Relaxed);
        }
        is_changed
    }

    /// Returns the workers in the set, beginning at `start_index` and wrapping around.
    pub(crate) fn iter_from(&self, start_index: usize) -> impl Iterator<Item = usize> {
        let (start_word, from_start) = (
            start_index / WORD_BITS,
            usize::MAX << (start_index % WORD_BITS),
        );
        let other_words = (start_word + 1..self.0.len()).chain(0..start_word);
        let masked_words = iter::once((start_word, from_start))
            .chain(other_words.map(|word_index| (word_index, usize::MAX)))
            .chain(iter::once((start_word, !from_start)));
        masked_words
            .filter(|&(_, mask)| mask != 0)
            .flat_map(|(word_index, mask)| {
                let mut bits = self.0[word_index].load(Relaxed) & mask;
                iter::from_fn(move || {
                    let bit_index = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
                    bits &= bits - 1;
                    Some(word_index * WORD_BITS + bit_index)
                })
            })
    }
}

#[cfg(all(test, not(tachio_loom)))]
mod tests {
    use super::*;

    #[test]
    fn iteration_visits_each_member_once_from_any_start() {
        let (set, members) = (StealableSet::new(200), [0, 5, 63, 64, 130, 199]);
        assert!(members.iter().all(|&index| set.set(index, true)));
        assert!(!set.set(5, true) && !set.set(6, false));
        for start_index in 0..200 {
            let mut expected = members;
            expected.rotate_left(members.partition_point(|&index| index < start_index));
            assert_eq!(Vec::from_iter(set.iter_from(start_index)), expected);
        }
    }
}
