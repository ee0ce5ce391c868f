//! Sharing a worker's time between classes, by start-time fair queueing.

use std::time::Duration;

use super::class::{Class, ClassSet, LEVEL_COUNT};
use super::poll_timer::{Nanos, to_nanos};

/// The shares of `High`, `Normal` and `Low`.
const PRIORITY_WEIGHTS: [u64; LEVEL_COUNT] = [16, 4, 1];

/// The shares of short, medium and long polls within one priority.
const LENGTH_WEIGHTS: [u64; LEVEL_COUNT] = [4, 2, 1];

/// A priority goes ahead of the next one until its `virtual_nanos` is this far ahead. So one that was
/// idle gets a burst, and one preempted poll does not cost it its precedence.
const PRIORITY_LEAD: Nanos = 1_000_000;

/// The same for poll lengths. It is small, because in a saturated service the tasks with longer polls
/// serve requests too, and wait for this times the weight of short polls.
const LENGTH_LEAD: Nanos = 50_000;

/// The most that one poll is charged. It bounds how long a class waits after a task in it blocked.
const MAX_CHARGE: Nanos = to_nanos(Duration::from_millis(20));

/// The time that each of three levels has used, divided by its weight.
#[derive(Clone, Copy, Debug, Default)]
struct Levels {
    virtual_nanos: [u64; LEVEL_COUNT],
}

impl Levels {
    /// Returns the level to run, of those whose bit is set in `ready`.
    fn select(&mut self, ready: u16, lead: Nanos) -> Option<usize> {
        let is_ready = |level: &usize| ready & 1 << level != 0;
        let rank = |&level: &usize| self.virtual_nanos[level] + level as u64 * lead;
        let selected = (0..LEVEL_COUNT).filter(is_ready).min_by_key(rank)?;
        // A level accumulates no credit while it has nothing to run.
        let current = self.virtual_nanos[selected];
        for level in (0..LEVEL_COUNT).filter(|level| !is_ready(level)) {
            self.virtual_nanos[level] = self.virtual_nanos[level].max(current);
        }
        Some(selected)
    }
}

/// One worker's account of the time that each class has used.
#[derive(Debug, Default)]
pub(super) struct FairShare {
    priorities: Levels,
    lengths: [Levels; LEVEL_COUNT],
}

impl FairShare {
    /// Returns the class to run, unless `ready` is empty.
    pub(super) fn select(&mut self, ready: ClassSet) -> Option<Class> {
        let to_bit = |level| u16::from(ready.length_levels(level) != 0) << level;
        let priority_level = self
            .priorities
            .select((0..LEVEL_COUNT).map(to_bit).sum(), PRIORITY_LEAD)?;
        let ready_lengths = ready.length_levels(priority_level);
        let length_level = self.lengths[priority_level].select(ready_lengths, LENGTH_LEAD)?;
        Some(Class::from_levels(priority_level, length_level))
    }

    /// Records that tasks of `class` ran for `elapsed`.
    pub(super) fn charge(&mut self, class: Class, elapsed: Nanos) {
        let nanos = elapsed.min(MAX_CHARGE);
        let (priority, length) = (class.priority_level(), class.length_level());
        self.priorities.virtual_nanos[priority] += nanos.div_ceil(PRIORITY_WEIGHTS[priority]);
        self.lengths[priority].virtual_nanos[length] += nanos.div_ceil(LENGTH_WEIGHTS[length]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const POLL: Nanos = 100_000;

    /// Returns the percentage of `poll_count` equal polls that each of `classes` gets.
    fn measure_shares<const N: usize>(
        share: &mut FairShare,
        classes: [Class; N],
        poll_count: usize,
    ) -> [usize; N] {
        let ready = classes
            .into_iter()
            .fold(ClassSet::default(), ClassSet::with);
        let mut counts = [0; Class::COUNT];
        for _ in 0..poll_count {
            let class = share.select(ready).unwrap();
            share.charge(class, POLL);
            counts[class.index()] += 1;
        }
        classes.map(|class| (counts[class.index()] * 100 + poll_count / 2) / poll_count)
    }

    #[test]
    fn saturated_levels_share_time_by_weight() {
        let priorities = [0, 1, 2].map(|level| Class::from_levels(level, 0));
        assert_eq!(
            measure_shares(&mut FairShare::default(), priorities, 100_000),
            [76, 19, 5]
        );
        let lengths = [0, 1, 2].map(|level| Class::from_levels(1, level));
        assert_eq!(
            measure_shares(&mut FairShare::default(), lengths, 100_000),
            [57, 29, 14]
        );
    }

    #[test]
    fn an_idle_level_goes_first_but_has_saved_no_credit() {
        let (mut share, high) = (FairShare::default(), Class::from_levels(0, 0));
        measure_shares(&mut share, [Class::DEFAULT], 100_000);
        assert_eq!(
            measure_shares(&mut share, [high, Class::DEFAULT], 100),
            [100, 0]
        );
        assert_eq!(
            measure_shares(&mut share, [high, Class::DEFAULT], 10_000),
            [80, 20]
        );
    }
}
