//! The command-line options that both benchmarks have.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::build::{Runtime, build_servers};

#[derive(Debug, clap::Args)]
pub(crate) struct CommonOptions {
    /// The duration of each sample, excluding its warm-up [default: 0.3 to 0.6]
    #[arg(long, value_parser = parse_seconds)]
    pub(crate) seconds: Option<Duration>,

    /// The number of samples in each median [default: 3, or 5 at saturation]
    #[arg(long)]
    pub(crate) rounds: Option<NonZeroUsize>,

    /// Build and measure only this runtime, for example under --wrap
    #[arg(long, value_name = "RUNTIME")]
    only: Option<Runtime>,

    /// Start each server under this command, such as "perf record -g -o /tmp/perf.data". The
    /// command is split at spaces, and runs in a temporary directory
    #[arg(long, value_name = "COMMAND")]
    wrap: Option<String>,

    /// Use the servers in this directory instead of Tokio's, such as a copy of an earlier build of
    /// `servers/tachio` from the target directory
    #[arg(long, value_name = "DIRECTORY")]
    baseline: Option<PathBuf>,

    /// Build the servers without running them
    #[arg(long)]
    pub(crate) build_only: bool,

    /// Run the servers as they were last built
    #[arg(long, conflicts_with = "build_only")]
    no_build: bool,

    /// Update this benchmark's section of STEM.md and STEM.svg [default: in the target directory]
    #[arg(long, value_name = "STEM")]
    pub(crate) save: Option<PathBuf>,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    match text.trim().parse() {
        Ok(seconds @ 0.01..=600.0) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("expected a number from 0.01 to 600"),
    }
}

impl CommonOptions {
    pub(crate) fn is_selected(&self, runtime: Runtime) -> bool {
        self.only.is_none_or(|only| only == runtime)
    }

    /// Builds `servers` on each selected runtime, unless an option supplies them.
    pub(crate) fn build_servers(&self, servers: &BTreeSet<&str>) -> Result<()> {
        for runtime in [Runtime::Tokio, Runtime::Tachio] {
            let is_replaced = runtime == Runtime::Tokio && self.baseline.is_some();
            if self.is_selected(runtime) && !is_replaced && !self.no_build {
                build_servers(runtime, servers)
                    .with_context(|| format!("could not build the servers on {runtime:?}"))?;
            }
        }
        Ok(())
    }

    /// Creates the command that starts `server` on `runtime` with `worker_count` workers.
    pub(crate) fn create_server_command(
        &self,
        runtime: Runtime,
        server: &str,
        worker_count: usize,
    ) -> Result<Command> {
        let path = match (runtime, &self.baseline) {
            (Runtime::Tokio, Some(directory)) => std::path::absolute(directory.join(server))?,
            _ => runtime.get_server_directory()?.join(server),
        };
        ensure!(path.is_file(), "{} has not been built", path.display());
        let wrapper = self.wrap.iter().flat_map(|text| text.split_whitespace());
        let mut words = wrapper.map(PathBuf::from).chain([path]);
        let mut command = Command::new(words.next().expect("`words` includes `path`"));
        command.args(words).arg(worker_count.to_string());
        Ok(command)
    }
}
