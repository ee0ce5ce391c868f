//! Integration tests of the registry crates whose code depends on `--cfg tokio_unstable`.
//!
//! `cargo xtask ecosystem` runs them with and without that flag. Each test that installs a subscriber
//! has a binary of its own, because `tracing` caches the interest in a callsite for the whole process.
#![cfg(test)]

mod metrics;
mod simulation;
