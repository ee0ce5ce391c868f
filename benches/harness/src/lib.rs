//! The runtime-independent parts of the microbenchmarks.
//!
//! Each runtime under test has an executable that calls [`run_cli`] with its [`Case`]s.
//! `cargo xtask bench` starts one process of it for each [`Sample`].

mod case;
mod cli;
pub mod load;
pub mod loopback;
mod sample;
pub mod work;

pub use case::{Case, CaseInfo, Category, Flavors, Metric};
pub use cli::{raise_descriptor_limit, run_cli};
pub use sample::{Sample, Stopwatch, compute_median, compute_quantile};

/// The groups of cases. Each is the prefix of its cases' names, and the feature that compiles them.
pub const GROUPS: &[&str] = &[
    "sched", "chan", "pool", "timer", "lock", "io", "net", "fs", "guard", "service",
];

#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
