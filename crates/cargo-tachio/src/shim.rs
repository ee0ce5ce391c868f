//! Identifies the shim: the package named `tokio` that re-exports Tachio.

use anyhow::{Context, Result};
use cargo_metadata::Package;
use cargo_metadata::semver::Version;
use toml_edit::Value;

use crate::cargo::load_metadata;
use crate::generated_shim;
use crate::lock_file::LockFile;
use crate::source::Source;
use crate::workspace::{Workspace, write_file};

/// The first identifier in the build metadata of every shim's version, as in `1.2.3+tachio.4.5.6`.
pub(crate) const BUILD_IDENTIFIER: &str = "tachio";

pub(crate) fn is_shim_version(version: &Version) -> bool {
    version.build.split('.').next() == Some(BUILD_IDENTIFIER)
}

/// Returns the package named `tokio` in `source`, which need not be a shim.
///
/// Cargo reports nothing about the features of an unused patch, so this resolves a temporary
/// package that depends on `source` directly.
pub(crate) fn fetch_package(workspace: &Workspace, source: &Source) -> Result<Package> {
    let dependency = match source.get_key("path") {
        Some(path) => Source::from_key("path", &workspace.root.join(path).to_string_lossy()),
        None => source.clone(),
    };
    let directory = tempfile::tempdir().context("cannot create a temporary directory")?;
    let manifest_path = directory.path().join("Cargo.toml");
    let manifest = format!(
        "workspace = {{}}\n\
         package = {{ name = \"cargo-tachio-probe\", edition = \"2024\" }}\n\
         dependencies.tokio = {dependency}\n"
    );
    write_file(&manifest_path, &manifest)?;
    write_file(&directory.path().join("src/lib.rs"), "")?;

    // Overrides any configured path, so that Cargo does not overwrite the workspace's lock file.
    let lock_path = manifest_path.with_file_name("Cargo.lock");
    let config = format!(
        "resolver.lockfile-path={}",
        Value::from(&*lock_path.to_string_lossy())
    );
    let metadata = load_metadata(&manifest_path, &["--config", &config])
        .with_context(|| format!("cannot load the package `tokio` from {source}"))?;
    let resolve = metadata.resolve.as_ref();
    let root = resolve.and_then(|resolve| Some(&resolve[resolve.root.as_ref()?]));
    let id = root
        .and_then(|root| root.dependencies.first())
        .context("`cargo metadata` reported no dependency")?;
    Ok(metadata[id].clone())
}

/// Returns whether the patch `source` is a shim, as opposed to a fork of Tokio. Fetches `source`
/// only if the lock file lacks it, so that a patch whose URL is unreachable can still be removed.
pub(crate) fn is_shim_source(workspace: &Workspace, source: &Source) -> Result<bool> {
    if *source == generated_shim::get_source() && generated_shim::owns_directory(workspace)? {
        return Ok(true);
    }
    let lock_file = LockFile::read(&workspace.lock_path)?;
    let url = source.get_key("git");
    let version = match lock_file
        .zip(url)
        .and_then(|(lock, url)| lock.find_git_version(url))
    {
        Some(version) => version,
        None => fetch_package(workspace, source)?.version,
    };
    Ok(is_shim_version(&version))
}
