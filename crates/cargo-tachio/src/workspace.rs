//! The paths of the workspace that a command operates on, and file access with errors that name
//! the path.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use crate::cargo::run_cargo;
use crate::config::find_lock_path;

pub(crate) struct Workspace {
    pub(crate) root: PathBuf,
    /// The root manifest, which is the only one whose `[patch]` table Cargo reads.
    pub(crate) manifest_path: PathBuf,
    pub(crate) lock_path: PathBuf,
}

impl Workspace {
    /// Finds the workspace that contains `manifest_path`, or else the current directory.
    pub(crate) fn locate(manifest_path: Option<&Path>) -> Result<Self> {
        let arguments = ["locate-project", "--workspace", "--message-format=plain"];
        let stdout = String::from_utf8(run_cargo(&arguments, manifest_path)?.stdout)?;
        let manifest_path = PathBuf::from(stdout.trim_end());
        Ok(Self {
            root: manifest_path
                .parent()
                .context("`cargo locate-project` printed no path")?
                .to_owned(),
            lock_path: find_lock_path()?
                .unwrap_or_else(|| manifest_path.with_file_name("Cargo.lock")),
            manifest_path,
        })
    }

    /// Removes `path` if it exists, then each empty ancestor directory below `self.root`.
    pub(crate) fn remove_file(&self, path: &Path) -> Result<()> {
        if path.is_file() {
            fs::remove_file(path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
        let is_below_root = |path: &&Path| path.starts_with(&self.root) && *path != self.root;
        for directory in path.ancestors().skip(1).take_while(is_below_root) {
            // Fails if `directory` is missing or contains other files, and neither is an error.
            let _ = fs::remove_dir(directory);
        }
        Ok(())
    }
}

pub(crate) fn read_file(path: &Path) -> Result<String> {
    read_optional_file(path)?.with_context(|| format!("{} does not exist", path.display()))
}

/// Returns `None` if `path` does not exist.
pub(crate) fn read_optional_file(path: &Path) -> Result<Option<String>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Writes `text` to `path` and creates its parent directories. An existing file is overwritten,
/// not replaced, so its permissions and links are kept.
pub(crate) fn write_file(path: &Path, text: &str) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, text))
        .with_context(|| format!("cannot write {}", path.display()))
}
