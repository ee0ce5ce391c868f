//! The policies that choose which branch a poll starts at.

/// Chooses the first branch of each poll. The others follow in cyclic order.
pub trait PollOrder: Default {
    /// Returns an index below `branch_count`.
    fn next_start_index(&mut self, branch_count: usize) -> usize;
}

/// The order of `biased;`: every poll starts at branch 0.
#[derive(Debug, Default)]
pub struct Biased;

impl PollOrder for Biased {
    #[inline]
    fn next_start_index(&mut self, _branch_count: usize) -> usize {
        0
    }
}

/// The default order of `select!`: every poll starts at a random branch.
#[derive(Debug, Default)]
pub struct Random;

impl PollOrder for Random {
    #[inline]
    fn next_start_index(&mut self, branch_count: usize) -> usize {
        tachio_context::random::generate_index(branch_count)
    }
}

/// The default order of `join!` and `try_join!`: every poll starts one branch after the last.
#[derive(Debug, Default)]
pub struct RoundRobin {
    next_index: u32,
}

impl PollOrder for RoundRobin {
    #[inline]
    fn next_start_index(&mut self, branch_count: usize) -> usize {
        let index = self.next_index as usize;
        let is_last = index + 1 == branch_count;
        self.next_index = if is_last { 0 } else { self.next_index + 1 };
        index
    }
}
