//! The scheduler's settings.

use std::num::NonZeroUsize;
use std::thread;

use tachio_scheduler::CommonConfig;

/// The settings of a [`Scheduler`](crate::Scheduler). By default there is one worker per CPU, and
/// everything else is off or absent.
#[derive(Clone, Debug)]
pub struct Config {
    /// The number of workers.
    pub workers: NonZeroUsize,
    /// Sends woken tasks to the back of the worker's queue, instead of to its LIFO slot.
    pub disable_lifo_slot: bool,
    /// Seeds the random number generator of each worker and of each `block_on`.
    pub rng_seed: Option<u64>,
    /// The settings that both schedulers have. By default the global queue is checked about every
    /// 200 µs.
    pub common: CommonConfig,
}

impl Config {
    /// Returns the default settings, with this many workers.
    pub fn with_workers(workers: NonZeroUsize) -> Self {
        Self {
            workers,
            disable_lifo_slot: false,
            rng_seed: None,
            common: CommonConfig::default(),
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::with_workers(thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
    }
}
