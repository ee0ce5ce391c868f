//! Times a clean release build of one program on each runtime's `full` feature.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};
use bench_harness::compute_median;
use bench_runner::command::{create_cargo_command, get_benches_directory, read_stdout};
use bench_runner::format::{format_duration, format_ratio};

const PROGRAM: &str = include_str!("../../../../workloads/build_time.rs");

/// Builds the program `round_count` times on each runtime, and returns a table of the medians.
pub(crate) fn compare_build_times(round_count: usize) -> Result<String> {
    let directory = tempfile::tempdir()?;
    let [tokio, tachio] = ["tokio", "tachio"].map(|name| directory.path().join(name));
    let facade = get_benches_directory().join("../crates/tachio");
    create_package(&tokio, r#"version = "=1.55.1""#)?;
    create_package(
        &tachio,
        &format!(r#"package = "tachio", path = {facade:?}"#),
    )?;

    let mut times = Vec::new();
    for round in 1..=round_count {
        eprintln!("Building both, round {round} of {round_count}");
        times.push((time_clean_build(&tokio)?, time_clean_build(&tachio)?));
    }
    let tokio = format_duration(compute_median(times.iter().map(|(tokio, _)| *tokio)));
    let tachio = format_duration(compute_median(times.iter().map(|(_, tachio)| *tachio)));
    let ratios = times.iter().map(|(tokio, tachio)| tokio / tachio);
    let ratio = format_ratio(compute_median(ratios));
    Ok(format!(
        "| Case | Tokio | Tachio | Ratio |\n|---|--:|--:|--:|\n\
         | Clean release build | {tokio} | {tachio} | {ratio} |\n"
    ))
}

/// Creates a package whose `tokio` dependency comes from `source`, and fetches its dependencies.
fn create_package(directory: &Path, source: &str) -> Result<()> {
    let manifest = format!(
        "[package]\nname = \"program\"\nedition = \"2024\"\n\n[workspace]\n\n\
         [dependencies]\ntokio = {{ {source}, features = [\"full\"] }}\n"
    );
    fs::create_dir_all(directory.join("src"))?;
    fs::write(directory.join("Cargo.toml"), manifest)?;
    fs::write(directory.join("src/main.rs"), PROGRAM)?;
    read_stdout(create_cargo_command(directory).args(["fetch", "--quiet"]))
        .context("could not fetch the dependencies")?;
    Ok(())
}

/// Returns the duration of one clean build in nanoseconds, after checking that the program runs.
fn time_clean_build(directory: &Path) -> Result<f64> {
    let target_directory = tempfile::tempdir_in(directory)?;
    let run_cargo = |action| {
        let mut command = create_cargo_command(directory);
        command.args([action, "--release", "--quiet", "--offline", "--target-dir"]);
        // An empty `RUSTC_WRAPPER` disables any compiler cache.
        command
            .arg(target_directory.path())
            .env("RUSTC_WRAPPER", "");
        read_stdout(&mut command)
            .with_context(|| format!("could not {action} {}", directory.display()))
    };
    let start = Instant::now();
    run_cargo("build")?;
    let duration = start.elapsed();
    run_cargo("run")?;
    Ok(duration.as_nanos() as f64)
}
