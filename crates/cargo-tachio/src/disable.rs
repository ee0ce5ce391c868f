//! `cargo tachio disable`: removes the patch and returns the lock file to the registry's Tokio.

use anyhow::{Result, ensure};

use crate::cargo::run_cargo;
use crate::generated_shim;
use crate::lock_file::{LockFile, format_registry_spec};
use crate::manifest::{Manifest, Patch};
use crate::shim::{is_shim_source, is_shim_version};
use crate::workspace::Workspace;

/// Returns a summary for the user.
pub(crate) fn disable_patch(workspace: &Workspace) -> Result<String> {
    let manifest = Manifest::read(&workspace.manifest_path)?;
    let Some(patch) = manifest.find_patch() else {
        return Ok("Tachio is not enabled".to_owned());
    };
    remove_patch(workspace, &manifest, &patch)?;
    let lock_file = LockFile::read(&workspace.lock_path)?;
    Ok(
        match lock_file.and_then(|lock| lock.find_registry_version()) {
            Some(version) => format!("Tachio is disabled. Cargo.lock has Tokio {version}"),
            None => "Tachio is disabled".to_owned(),
        },
    )
}

/// Removes `patch` and the generated shim. If the workspace has a lock file, locks the registry's
/// Tokio: at `patch.replaced_version` if the graph still accepts it, or else at the latest version.
pub(crate) fn remove_patch(
    workspace: &Workspace,
    manifest: &Manifest,
    patch: &Patch,
) -> Result<()> {
    let manifest_path = &workspace.manifest_path;
    ensure!(
        is_shim_source(workspace, &patch.source)?,
        "{} patches `tokio` with {}, which is not Tachio. Cargo allows one patch for Tokio 1, and \
         cargo-tachio does not change another project's",
        manifest_path.display(),
        patch.source,
    );
    manifest.remove_patch(patch)?.write(manifest_path)?;
    generated_shim::remove_files(workspace)?;
    if !workspace.lock_path.exists() {
        return Ok(());
    }

    run_cargo(&["update", "--workspace"], Some(manifest_path))?;
    let lock_file = LockFile::read(&workspace.lock_path)?;
    let Some(locked) = lock_file.and_then(|lock| lock.find_registry_version()) else {
        return Ok(());
    };
    ensure!(
        !is_shim_version(&locked),
        "the vendored sources contain the shim, tokio {locked}, in place of Tokio. Remove the \
         `[source]` tables from Cargo's configuration, repeat this command, and run `cargo vendor`",
    );
    if let Some(replaced) = &patch.replaced_version
        && locked != *replaced
    {
        let spec = format_registry_spec("tokio", &locked);
        let arguments = ["update", &spec, "--precise", &replaced.to_string()];
        if let Err(error) = run_cargo(&arguments, Some(manifest_path)) {
            eprintln!("warning: cannot return to Tokio {replaced}, so using {locked}: {error:#}");
        }
    }
    Ok(())
}
