//! Rounds of random scenarios, each on a new runtime that completes them or is shut down early.
//!
//! A seed determines a round's configuration and scenarios, but not the interleaving of threads.

mod actor;
mod blocking;
mod channels;
mod drop_tracker;
mod locks;
mod round;
mod streams;
mod tasks;
mod timers;
mod wait_tracker;
mod watchdog;

use std::time::{Duration, Instant};

use anyhow::Result;
use tachio::runtime::Builder;

use self::round::Round;
use self::watchdog::Watchdog;
use crate::process::ResourceUsage;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// How long to run
    #[arg(long, default_value_t = 20)]
    seconds: u64,
    /// The first round's seed, which is incremented for each later round [default: random]
    #[arg(long)]
    seed: Option<u64>,
    /// Give every round the same seed, to reproduce a rare failure
    #[arg(long, requires = "seed")]
    repeat: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let first_seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    println!("stress: {} s from seed {first_seed}", args.seconds);

    let watchdog = Watchdog::start();
    // The first runtime opens the process-wide descriptor for signals, which is never closed.
    drop(Builder::new_current_thread().enable_all().build()?);
    let initial_usage = ResourceUsage::measure()?;
    let start = Instant::now();
    let (mut round_count, mut interrupted_count, mut token_count) = (0_u64, 0, 0);
    while start.elapsed() < Duration::from_secs(args.seconds) {
        let seed = first_seed.wrapping_add(if args.repeat { 0 } else { round_count });
        let round = Round::generate(seed);
        watchdog.begin_round(seed, &round);
        round.run();
        watchdog.wait_for_resource_release(&initial_usage)?;
        round_count += 1;
        interrupted_count += u64::from(round.is_interrupted());
        token_count += drop_tracker::finish_round();
    }
    println!(
        "ok: {round_count} rounds, {interrupted_count} of them shut down early; \
         {token_count} futures and values, each dropped once; \
         the longest wait of a ready task was {} polls",
        wait_tracker::get_longest_wait()
    );
    Ok(())
}
