//! Runs Cargo. The current directory is inherited, so Cargo reads the same configuration files as
//! it does for the user's own commands.

use std::env;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Metadata, MetadataCommand};

/// Runs `cargo ARGUMENTS` and captures its output. On failure, the error includes Cargo's stderr.
pub(crate) fn run_cargo(arguments: &[&str], manifest_path: Option<&Path>) -> Result<Output> {
    let program = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let mut command = Command::new(&program);
    command.args(arguments);
    if let Some(path) = manifest_path {
        command.arg("--manifest-path").arg(path);
    }
    let output = command
        .output()
        .with_context(|| format!("cannot run `{}`", program.display()))?;
    ensure!(
        output.status.success(),
        "`cargo {}` failed ({})\n{}",
        arguments[0],
        output.status,
        String::from_utf8_lossy(&output.stderr).trim_end(),
    );
    Ok(output)
}

/// Runs `cargo metadata` with every feature enabled, which is the graph that the lock file holds.
/// Creates or updates the lock file if it is missing or out of date.
pub(crate) fn load_metadata(manifest_path: &Path, extra_arguments: &[&str]) -> Result<Metadata> {
    let mut arguments = vec!["metadata", "--format-version=1", "--all-features"];
    arguments.extend(extra_arguments);
    let output = run_cargo(&arguments, Some(manifest_path))?;
    MetadataCommand::parse(String::from_utf8(output.stdout)?)
        .context("cannot parse the output of `cargo metadata`")
}
