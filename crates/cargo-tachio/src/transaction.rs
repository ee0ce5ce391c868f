//! Restores the manifest, the lock file and the generated shim when a command fails.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, anyhow, ensure};
use signal_hook::consts::TERM_SIGNALS;

use crate::generated_shim;
use crate::workspace::{Workspace, read_optional_file, write_file};

/// Runs `operation`, and keeps its changes only if it succeeds and no termination signal arrives.
pub(crate) fn apply<T>(workspace: &Workspace, operation: impl FnOnce() -> Result<T>) -> Result<T> {
    let snapshot = Snapshot::capture(workspace)?;
    let result = operation().and_then(|output| {
        ensure!(!snapshot.is_interrupted(), "interrupted by a signal");
        snapshot.restore_lock_line_endings()?;
        Ok(output)
    });
    result.map_err(|error| match snapshot.restore_files() {
        Ok(()) => anyhow!("{error:#}\nnote: no file was changed"),
        Err(restore_error) => anyhow!("{error:#}\nerror: {restore_error:#}"),
    })
}

/// Runs `operation`, and always reverts its changes.
pub(crate) fn dry_run<T>(
    workspace: &Workspace,
    operation: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let snapshot = Snapshot::capture(workspace)?;
    let result = operation();
    snapshot.restore_files()?;
    result
}

struct Snapshot<'a> {
    workspace: &'a Workspace,
    /// The contents of each file that a command may change, or `None` if it did not exist.
    files: Vec<(PathBuf, Option<String>)>,
    has_received_signal: Arc<AtomicBool>,
}

impl<'a> Snapshot<'a> {
    /// Reads the files, and intercepts termination signals so that this process can restore them.
    /// Ctrl-C still terminates a running Cargo, which makes the operation fail promptly.
    fn capture(workspace: &'a Workspace) -> Result<Self> {
        let has_received_signal = Arc::default();
        for &signal in TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&has_received_signal))?;
        }
        let files = [workspace.manifest_path.clone(), workspace.lock_path.clone()]
            .into_iter()
            .chain(generated_shim::list_paths(workspace))
            .map(|path| read_optional_file(&path).map(|contents| (path, contents)))
            .collect::<Result<_>>()?;
        Ok(Self {
            workspace,
            files,
            has_received_signal,
        })
    }

    fn is_interrupted(&self) -> bool {
        self.has_received_signal.load(Ordering::Relaxed)
    }

    /// Restores every file that differs from the snapshot, even if restoring another one fails.
    fn restore_files(&self) -> Result<()> {
        let mut result = Ok(());
        for (path, original) in &self.files {
            if read_optional_file(path).is_ok_and(|current| current == *original) {
                continue;
            }
            result = result.and(match original {
                Some(text) => write_file(path, text),
                None => self.workspace.remove_file(path),
            });
        }
        result.context("cannot restore the original files")
    }

    /// Converts the lock file back to CRLF if it had those line endings. Cargo always writes LF.
    fn restore_lock_line_endings(&self) -> Result<()> {
        let lock_path = &self.workspace.lock_path;
        let had_crlf = self.files.iter().any(|(path, original)| {
            path == lock_path && original.as_ref().is_some_and(|text| text.contains("\r\n"))
        });
        match read_optional_file(lock_path)? {
            Some(text) if had_crlf && !text.contains("\r\n") => {
                write_file(lock_path, &text.replace('\n', "\r\n"))
            }
            _ => Ok(()),
        }
    }
}
