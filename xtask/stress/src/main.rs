//! Stress and scalability tests of the whole runtime. They are a separate package so that building
//! `xtask` does not build Tachio.
#![forbid(unsafe_code)]

mod process;
mod scale;
mod stress;

use clap::Parser;

#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Check that the cost of a task, a timer and a connection does not grow with their number
    Scale(scale::Args),
    /// Run seeded random scenarios, and check that nothing hangs or leaks
    Stress(stress::Args),
}

fn main() -> anyhow::Result<()> {
    process::raise_descriptor_limit()?;
    match Command::parse() {
        Command::Scale(args) => scale::run(&args),
        Command::Stress(args) => stress::run(&args),
    }
}
