//! The settings that both schedulers have.

use std::fmt;
use std::num::NonZeroU32;
use std::sync::Arc;

use crate::Observer;

/// A callback that runs on a worker's thread.
pub type Hook = Arc<dyn Fn() + Send + Sync>;

/// The settings that both schedulers have. Everything is off or absent by default.
#[derive(Clone, Default)]
pub struct CommonConfig {
    /// Polls the driver after exactly this many polls, instead of after 61 or a millisecond.
    pub event_interval: Option<NonZeroU32>,
    /// Checks the global queue first after exactly this many polls.
    pub global_queue_interval: Option<NonZeroU32>,
    /// Makes placement and order independent of how long polls take.
    pub disable_adaptive_scheduling: bool,
    /// Runs before a worker parks. If it makes a task ready, the worker does not park.
    pub on_park: Option<Hook>,
    /// Runs after a worker has been parked.
    pub on_unpark: Option<Hook>,
    /// Receives every [`Event`](crate::Event).
    pub observer: Option<Arc<dyn Observer>>,
}

impl fmt::Debug for CommonConfig {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CommonConfig")
            .field("event_interval", &self.event_interval)
            .field("global_queue_interval", &self.global_queue_interval)
            .field(
                "disable_adaptive_scheduling",
                &self.disable_adaptive_scheduling,
            )
            .finish_non_exhaustive()
    }
}
