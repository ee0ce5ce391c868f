//! Reads `resolver.lockfile-path` from Cargo's configuration. No stable Cargo command prints it.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml_edit::DocumentMut;

use crate::workspace::read_optional_file;

/// Returns the configured path of the lock file, or `None` if it has the default path.
pub(crate) fn find_lock_path() -> Result<Option<PathBuf>> {
    let current_directory = env::current_dir().context("cannot read the current directory")?;
    if let Some(path) = env::var_os("CARGO_RESOLVER_LOCKFILE_PATH") {
        return Ok(Some(current_directory.join(path)));
    }
    let cargo_home = match env::var_os("CARGO_HOME") {
        Some(directory) => Some(current_directory.join(directory)),
        None => env::home_dir().map(|home| home.join(".cargo")),
    };
    let ancestors = current_directory.ancestors();
    let directories = ancestors.map(|path| path.join(".cargo")).chain(cargo_home);
    search_files(directories.filter_map(|directory| {
        let paths = ["config", "config.toml"].map(|name| directory.join(name));
        paths.into_iter().find(|path| path.is_file())
    }))
}

/// Returns the value from the first of `paths` that sets one.
fn search_files(paths: impl Iterator<Item = PathBuf>) -> Result<Option<PathBuf>> {
    let mut results = paths.filter_map(|path| search_file(&path).transpose());
    results.next().transpose()
}

/// Returns the value that the file at `path` sets, or else that its last `include` with one sets.
/// Cargo has already loaded the configuration, so the includes have no cycle.
fn search_file(path: &Path) -> Result<Option<PathBuf>> {
    let text = read_optional_file(path)?.unwrap_or_default();
    let config: DocumentMut = text
        .parse()
        .with_context(|| format!("cannot parse {}", path.display()))?;
    let resolver = config.get("resolver");
    if let Some(value) = resolver.and_then(|table| table.get("lockfile-path")?.as_str()) {
        // A relative path starts from the parent of the directory that contains the file.
        return Ok(path.ancestors().nth(2).map(|base| base.join(value)));
    }
    let includes: Vec<_> = (0..)
        .map_while(|index| config.get("include")?.get(index))
        .filter_map(|include| include.get("path").unwrap_or(include).as_str())
        .map(|include| path.with_file_name(include))
        .collect();
    search_files(includes.into_iter().rev())
}
