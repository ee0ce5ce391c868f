//! The runtimes under test, and their benchmark executables.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Error, Result};
use bench_harness::{CaseInfo, Sample};
use bench_runner::command::read_stdout;
use clap::ValueEnum;

/// A runtime, or a combination of libraries, that runs some or all of the cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub(crate) enum Runtime {
    Tokio,
    Tachio,
    /// Tokio a second time, which measures the noise
    Noise,
    /// async-executor, with blocking as its pool
    AsyncExecutor,
    /// tachyonix's channel on async-executor
    Tachyonix,
    /// crossfire's channels on async-executor
    Crossfire,
    /// crossfire's channels on Tokio
    TokioCrossfire,
    /// monoio, on one thread
    Monoio,
    /// A bare event loop over the sockets, with no tasks
    Mio,
}

impl Runtime {
    /// Returns the value that selects this runtime on the command line.
    pub(crate) fn get_name(self) -> String {
        let value = self.to_possible_value().expect("no variant is skipped");
        value.get_name().to_owned()
    }

    pub(crate) fn get_executable_name(self) -> String {
        match self {
            Self::Noise => Self::Tokio.get_executable_name(),
            runtime => format!("bench-{}", runtime.get_name()),
        }
    }

    /// Whether the executable is built in the `runtimes/peers` workspace.
    pub(crate) fn is_peer(self) -> bool {
        !matches!(self, Self::Tokio | Self::Tachio | Self::Noise)
    }

    /// Whether it is an alternative to Tachio whose tasks are `Send` and wake from any thread.
    pub(crate) fn is_comparable(self) -> bool {
        !matches!(self, Self::Tachio | Self::Noise | Self::Monoio | Self::Mio)
    }
}

/// The built benchmark program of one runtime.
#[derive(Debug)]
pub(crate) struct Executable {
    pub(crate) runtime: Runtime,
    pub(crate) cases: Vec<CaseInfo>,
    path: PathBuf,
}

impl Executable {
    /// Runs the program at `path` to list its cases.
    pub(crate) fn open(runtime: Runtime, path: PathBuf) -> Result<Self> {
        let listing = read_stdout(Command::new(&path).arg("list"))
            .with_context(|| format!("{} did not list its cases", path.display()))?;
        let cases = listing.lines().map(|line| line.parse().map_err(Error::msg));
        Ok(Self {
            runtime,
            cases: cases.collect::<Result<_>>()?,
            path,
        })
    }

    /// Whether `case` is measured on this runtime. Only peers may omit cases.
    pub(crate) fn supports(&self, case: &CaseInfo, worker_count: usize) -> bool {
        let is_match = |own: &CaseInfo| own.name == case.name && own.flavors.allows(worker_count);
        !self.runtime.is_peer() || self.cases.iter().any(is_match)
    }

    /// Takes one sample of `case` in a new process.
    pub(crate) fn take_sample(&self, case: &CaseInfo, worker_count: usize) -> Result<Sample> {
        let name = self.runtime.get_executable_name();
        read_stdout(Command::new(&self.path).args([&*case.name, &worker_count.to_string()]))
            .and_then(|line| line.parse().map_err(Error::msg))
            .with_context(|| format!("`{name} {} {worker_count}`", case.name))
    }
}
