//! A work-stealing scheduler.
//!
//! Each worker has a queue of 256 tasks and a LIFO slot for the task that it runs next. A task that is
//! spawned or woken on a worker takes that slot; one from any other thread enters the global queue.
//! An idle worker steals half of a queue whose tasks would otherwise wait. If a worker stays in one
//! poll for several milliseconds, the others take its slot, its queue and the driver.
//! `tachio_scheduler::policy` makes the decisions, and `idle.rs` explains how a worker is unparked.
//!
//! ```
//! use tachio_multi_thread::{Config, Scheduler};
//!
//! let scheduler = Scheduler::start(Config::default())?;
//! let squares: Vec<_> = (1..=4).map(|n| scheduler.handle().spawn(async move { n * n })).collect();
//! let sum = scheduler.handle().block_on(async {
//!     let mut sum = 0;
//!     for square in squares {
//!         sum += square.await.unwrap();
//!     }
//!     sum
//! });
//! assert_eq!(sum, 30);
//! # std::io::Result::Ok(())
//! ```
//!
//! Nothing here knows about timers or sockets. To have them, give [`Scheduler::new`] a driver to
//! park on; the `drivers` example does.
#![forbid(unsafe_code)]

mod config;
mod handle;
mod handoff_slot;
mod idle;
mod scheduler;
mod shared;
mod stealable_set;
mod thread_spawner;
mod worker;

pub use config::Config;
pub use handle::Handle;
pub use scheduler::Scheduler;
pub use tachio_coop::yield_now;
pub use tachio_scheduler::{CommonConfig, Hook};
pub use tachio_task::{JoinError, JoinHandle};
pub use thread_spawner::{OsThreads, Threads, Work};
pub use worker::block_in_place;
