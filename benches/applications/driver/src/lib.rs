//! The driver of the application and mixed-load benchmarks.
//!
//! It builds each server on Tokio and on Tachio, starts it as a child process, and generates its
//! load from one thread that uses no async runtime. `benches/README.md` describes the method.

#[cfg(not(target_os = "linux"))]
compile_error!("the application benchmarks require Linux, for timerfd and /proc/net/snmp");

pub mod applications;
mod build;
mod client;
mod comparison;
mod database;
mod fixtures;
mod generator;
mod kernel;
pub mod mixed_load;
mod options;
mod server;
mod upstream;
