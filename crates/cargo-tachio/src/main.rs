//! `cargo tachio`: moves a workspace from Tokio to Tachio, and back.
//!
//! `enable`, `disable` and `check` each implement one subcommand. Each runs in a `transaction`,
//! which restores the workspace's files if a step fails.

#![forbid(unsafe_code)]

mod cargo;
mod check;
mod config;
mod disable;
mod enable;
mod generated_shim;
mod graph;
mod lock_file;
mod manifest;
mod shim;
mod source;
mod transaction;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Args, Parser, Subcommand};

use crate::source::GitSource;
use crate::workspace::Workspace;

/// Cargo runs `cargo tachio ARGS` as `cargo-tachio tachio ARGS`.
#[derive(Parser)]
#[command(name = "cargo", bin_name = "cargo", about = None)]
enum CargoCommand {
    /// Move a workspace from Tokio to Tachio, and back
    #[command(version)]
    Tachio(Arguments),
}

#[derive(Args)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Path to the Cargo.toml of the workspace or of any member
    #[arg(short, long, global = true, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Patch Tokio with Tachio, and update Cargo.lock
    Enable(GitSource),
    /// Remove the patch, and return Cargo.lock to the registry's Tokio
    Disable,
    /// Fail if the dependency graph contains Tokio, and name the dependencies responsible
    Check,
}

fn main() -> ExitCode {
    let CargoCommand::Tachio(arguments) = CargoCommand::parse();
    match run_command(arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_command(arguments: Arguments) -> Result<()> {
    let workspace = Workspace::locate(arguments.manifest_path.as_deref())?;
    let summary = match arguments.command {
        Command::Enable(source) => {
            transaction::apply(&workspace, || enable::enable_patch(&workspace, &source))
        }
        Command::Disable => transaction::apply(&workspace, || disable::disable_patch(&workspace)),
        Command::Check => transaction::dry_run(&workspace, || check::check_graph(&workspace)),
    }?;
    eprintln!("{summary}");
    Ok(())
}
