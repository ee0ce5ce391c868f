//! When a batch of task polls ends, so that the main future can be polled.

use tachio_coop::{PollRecord, Yield};
use tachio_scheduler::policy::{Class, WorkerPolicy};

use crate::run_queue::RunQueue;

/// The polls between two polls of the future given to `block_on` or `run_until`.
///
/// A main future that called `yield_now` expects every ready task to run before it does, so its batch
/// ends only when a task that yielded would run again. Any other batch also ends after one poll that
/// was not short.
pub(crate) struct Batch {
    remaining_polls: usize,
    has_main_yielded: bool,
}

impl Batch {
    /// `main_record` is from the last poll of the main future.
    #[inline]
    pub(crate) fn new(policy: &WorkerPolicy, main_record: PollRecord) -> Self {
        Self {
            remaining_polls: policy.event_interval() as usize,
            has_main_yielded: main_record.yielded() == Some(Yield::Voluntary),
        }
    }

    /// Counts a poll of a task, which `yielded_class` says may have yielded. Returns whether the
    /// batch has ended. The policy ends the rounds of `Class::DEFAULT`.
    #[inline]
    pub(crate) fn count_poll(
        &mut self,
        queue: &RunQueue,
        policy: &WorkerPolicy,
        yielded_class: Option<Class>,
    ) -> bool {
        self.remaining_polls -= 1;
        if yielded_class.is_some_and(|class| class != Class::DEFAULT) {
            std::hint::cold_path();
            let ahead_count = queue.count_ready_tasks().saturating_sub(1);
            self.remaining_polls = self.remaining_polls.min(ahead_count);
        }
        let was_slow = policy.is_sharing_time() && !policy.selected_class().is_short();
        self.remaining_polls == 0 || was_slow && !self.has_main_yielded
    }
}
