//! Checks that the cost of a task, a timer and a connection is the same at ten times the count.
//!
//! Each measurement runs in a new process, so that it cannot reuse memory freed by another.

mod workloads;

use std::env;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use tachio::runtime::Runtime;

use self::workloads::Workload;
use crate::process::read_peak_memory;

/// The largest allowed ratio of an item's cost at the full count to its cost at a tenth of it.
const ALLOWED_GROWTH: f64 = 1.5;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Measure only this workload
    workload: Option<Workload>,
    /// Take the median of this many runs at each size
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
    /// Run once with this many items, and print the nanoseconds and the bytes per item
    #[arg(long, requires = "workload")]
    once: Option<usize>,
}

/// The time in nanoseconds and the memory in bytes, per item.
type Cost = [f64; 2];

pub(crate) fn run(args: &Args) -> Result<()> {
    if let Some((workload, count)) = args.workload.zip(args.once) {
        let [time, memory] = measure_in_process(workload, count)?;
        println!("{time} {memory}");
        return Ok(());
    }
    let workloads = args
        .workload
        .as_ref()
        .map_or(Workload::value_variants(), std::slice::from_ref);
    println!(
        "{:12}{:>12}{:>12}{:>12}",
        "", "count", "ns each", "bytes each"
    );
    let mut failed = Vec::new();
    for &workload in workloads {
        let small = report_median_cost(workload, workload.get_full_count() / 10, args.runs)?;
        let full = report_median_cost(workload, workload.get_full_count(), args.runs)?;
        let [time, memory] = [0, 1].map(|index| full[index] / small[index]);
        println!("{:12}{:>12}{time:11.2}x{memory:11.2}x", "", "growth");
        if !(time <= ALLOWED_GROWTH && memory <= ALLOWED_GROWTH) {
            failed.push(workload.get_name());
        }
    }
    ensure!(
        failed.is_empty(),
        "the cost per item grows by more than {ALLOWED_GROWTH}x for: {}",
        failed.join(", ")
    );
    Ok(())
}

/// Prints and returns the median cost.
fn report_median_cost(workload: Workload, count: usize, runs: u8) -> Result<Cost> {
    let costs = (0..runs).map(|_| measure_in_subprocess(workload, count));
    let mut costs = costs.collect::<Result<Vec<_>>>()?;
    let [time, memory] = [0, 1].map(|index| {
        costs.sort_by(|a, b| a[index].total_cmp(&b[index]));
        costs[costs.len() / 2][index]
    });
    println!(
        "{:12}{count:12}{time:12.0}{memory:12.0}",
        workload.get_name()
    );
    Ok([time, memory])
}

fn measure_in_subprocess(workload: Workload, count: usize) -> Result<Cost> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["scale", &workload.get_name(), "--once", &count.to_string()]);
    let output = command.stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{command:?}: {}", output.status);
    let line = str::from_utf8(&output.stdout)?.trim();
    let (time, memory) = line.split_once(' ').context("expected two numbers")?;
    Ok([time.parse()?, memory.parse()?])
}

fn measure_in_process(workload: Workload, count: usize) -> Result<Cost> {
    let runtime = Runtime::new()?;
    let run = |count| runtime.block_on(runtime.spawn(workload.run(count)))?;
    // Warm up, so that one-time costs do not inflate the result at the smaller count.
    run(10)?;
    let (start, memory_before) = (Instant::now(), read_peak_memory()?);
    run(count)?;
    let time = start.elapsed().as_nanos() as f64;
    let memory = (read_peak_memory()? - memory_before) as f64;
    Ok([time, memory].map(|total| total / count as f64))
}
