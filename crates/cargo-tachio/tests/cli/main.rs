//! Runs the `cargo-tachio` binary on temporary workspaces.

mod check;
mod failure;
mod fixture;
mod pinned;
mod round_trip;
