//! Builds the driver against Tokio or against the shim, and runs a case in a process of its own.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::process::Signal;
use serde_json::Value;

use super::case::Case;
use super::trace::{HANG_EVENT, Trace};
use crate::shell::{self, CommandExt, create_cargo_command, get_output_directory, get_root};

/// The path of a built driver.
#[derive(Clone)]
pub(super) struct Driver(PathBuf);

impl Driver {
    pub(super) fn build_with_tokio() -> Result<Self> {
        Self::build(
            &get_root().join("xtask/differential"),
            "differential-driver",
        )
    }

    /// Builds the same source in a generated package, whose patch points into `checkout`.
    pub(super) fn build_with_shim(checkout: &Path) -> Result<Self> {
        let checkout = fs::canonicalize(checkout)
            .with_context(|| format!("could not open {}", checkout.display()))?;
        let name = if checkout == get_root() {
            "on-tachio"
        } else {
            "on-other-checkout"
        };
        let source = get_root().join("xtask/differential");
        let main_path = Value::from(source.join("src/main.rs").to_string_lossy());
        let manifest = format!(
            "{}\n[[bin]]\nname = '{name}'\npath = {main_path}\n\n{}",
            fs::read_to_string(source.join("Cargo.toml"))?,
            shell::format_patch_section(&checkout),
        );
        let package = get_output_directory("differential").join(name);
        shell::write(&package.join("Cargo.toml"), manifest.as_bytes())?;
        shell::ensure_patched(&package)?;
        Self::build(&package, name)
    }

    fn build(package: &Path, binary_name: &str) -> Result<Self> {
        let target_directory = get_output_directory("differential/build");
        let mut build = create_cargo_command("build --quiet --target-dir");
        build.arg(&target_directory).current_dir(package).run()?;
        Ok(Self(target_directory.join("debug").join(binary_name)))
    }

    pub(super) fn list_operations(&self) -> Result<String> {
        Command::new(&self.0).arg("list").read()
    }

    /// Runs `case` in an empty directory. A crash, or a step that exceeds `timeout`, becomes the
    /// last event of the trace.
    pub(super) fn run(&self, case: &Case, timeout: Duration) -> Result<Trace> {
        let directory = tempfile::tempdir()?;
        // Unlike a pipe, a file does not make this process wait for the driver's children.
        let log = tempfile::NamedTempFile::new()?;
        let status = Command::new(&self.0)
            .arg(timeout.as_millis().to_string())
            .args(case.to_string().split(' '))
            .current_dir(&directory)
            .env_remove("TOKIO_WORKER_THREADS")
            .env_remove("TACHIO_WORKER_THREADS")
            .stdin(Stdio::null())
            .stdout(log.as_file().try_clone()?)
            .stderr(log.as_file().try_clone()?)
            .status()?;
        let mut output = String::from_utf8_lossy(&fs::read(&log)?).into_owned();
        ensure!(
            output.starts_with("> "),
            "the driver rejected `{case}`: {status}\n{output}"
        );
        if status.signal() == Some(Signal::ALARM.as_raw()) {
            output += HANG_EVENT;
        } else if !status.success() {
            output += &format!("crash: {status}");
        }
        Ok(Trace::parse(&output))
    }
}
