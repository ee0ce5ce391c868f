//! `cargo tachio enable`: adds the patch and updates the lock file to it.

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::Package;

use crate::cargo::run_cargo;
use crate::check::explain_unpatched;
use crate::disable::remove_patch;
use crate::generated_shim::{self, GeneratedShim};
use crate::graph::{Graph, describe_package, format_list, is_from_crates_io};
use crate::lock_file::{LockFile, format_registry_spec};
use crate::manifest::{Manifest, Patch};
use crate::shim::{BUILD_IDENTIFIER, fetch_package, is_shim_version};
use crate::source::{GitSource, Source};
use crate::workspace::Workspace;

/// Returns a summary for the user.
pub(crate) fn enable_patch(workspace: &Workspace, options: &GitSource) -> Result<String> {
    let source = Source::from(options);
    let manifest = Manifest::read(&workspace.manifest_path)?;
    if let Some(patch) = manifest.find_patch() {
        // The graph may fail to load because of the patch, for example if its URL has changed. Any
        // other cause is reported below, when the graph is loaded without the patch.
        if let Ok(graph) = Graph::load(workspace)
            && is_up_to_date(workspace, &graph, &patch, &source)?
        {
            return summarize_graph(workspace, &graph, "Tachio is already enabled");
        }
        remove_patch(workspace, &manifest, &patch)?;
    }

    eprintln!("Resolving the workspace's dependencies");
    let graph = Graph::load(workspace)?;
    let tokio = find_registry_tokio(workspace, &graph)?;
    eprintln!("Fetching {source}");
    let shim = fetch_package(workspace, &source)?;
    ensure!(
        is_shim_version(&shim.version),
        "{source} is not Tachio's repository: its package `tokio` has version {}, without \
         `+{BUILD_IDENTIFIER}`",
        shim.version,
    );

    let conflicts = graph.list_conflicts(tokio, &shim);
    let patch_source = if conflicts.is_empty() {
        source
    } else {
        GeneratedShim::new(tokio, &shim, &source)?.write_files(workspace)?;
        report_generated_shim(tokio, &shim, &conflicts);
        generated_shim::get_source()
    };
    let patched_manifest = manifest.set_patch(&patch_source, &tokio.version)?;
    patched_manifest.write(&workspace.manifest_path)?;
    update_lock_file(workspace, tokio)?;
    summarize_graph(workspace, &Graph::load(workspace)?, "Tachio is enabled")
}

/// Returns whether Cargo uses `patch`, and enabling `source` again would write the same files.
fn is_up_to_date(
    workspace: &Workspace,
    graph: &Graph,
    patch: &Patch,
    source: &Source,
) -> Result<bool> {
    let (Some(tokio), Some(shim)) = (graph.find_resolved_tokio(), graph.find_repository_shim())
    else {
        return Ok(false);
    };
    Ok(if !is_shim_version(&tokio.version) {
        false
    } else if graph.list_conflicts(tokio, shim).is_empty() {
        patch.source == *source
    } else {
        patch.source == generated_shim::get_source()
            && GeneratedShim::new(tokio, shim, source)?.is_written(workspace)?
    })
}

/// Returns the package that the patch will replace.
fn find_registry_tokio<'a>(workspace: &Workspace, graph: &'a Graph) -> Result<&'a Package> {
    match graph.find_resolved_tokio() {
        Some(tokio) if is_from_crates_io(tokio) => Ok(tokio),
        Some(tokio) => bail!(
            "Tokio 1 is already replaced with {}, by a `[replace]` table or by a `[patch]` table \
             in Cargo's configuration. Remove that entry first",
            describe_package(tokio),
        ),
        None => {
            warn_of_unpatched(workspace, graph)?;
            let root = workspace.root.display();
            bail!("the workspace at {root} does not depend on Tokio 1 from crates.io")
        }
    }
}

fn report_generated_shim(tokio: &Package, shim: &Package, conflicts: &[String]) {
    eprintln!(
        "Generated {}/ with version {}. Commit it. The repository's shim, {}, does not satisfy:{}",
        generated_shim::DIRECTORY,
        tokio.version,
        shim.version,
        format_list(conflicts),
    );
    if tokio.version.cmp_precedence(&shim.version).is_gt() {
        eprintln!(
            "warning: Tachio has the API of tokio {}. Code that uses a later addition will not \
             compile",
            shim.version,
        );
    }
}

/// Replaces `tokio` with the patch in the lock file, and updates the packages that conflict with it.
fn update_lock_file(workspace: &Workspace, tokio: &Package) -> Result<()> {
    let mut lock_file = read_lock_file(workspace)?;
    lock_file.allow_required_updates();
    lock_file.write(&workspace.lock_path)?;

    // `--precise` filters only the registry's versions, and none has this build metadata. The patch
    // is therefore the only candidate, and Cargo reports a conflict instead of selecting Tokio.
    let version = format!("{}+{BUILD_IDENTIFIER}", tokio.version);
    let spec = format_registry_spec("tokio", &tokio.version);
    update_package(workspace, &spec, &version).context("cannot update Cargo.lock to Tachio")?;
    update_futures_util(workspace)
}

/// Resolves a conflict that Cargo cannot detect. Tachio requires a futures-task after 0.3.30, whose
/// `waker_ref` has a `'static` bound. futures-util up to 0.3.30 accepts such a version in its
/// manifest, but does not compile with it.
fn update_futures_util(workspace: &Workspace) -> Result<()> {
    let lock_file = read_lock_file(workspace)?;
    if let Some(task_version) = lock_file.find_version("futures-task", &"^0.3.31".parse()?)
        && let Some(util_version) =
            lock_file.find_version("futures-util", &"^0.3, <0.3.31".parse()?)
    {
        let spec = format_registry_spec("futures-util", &util_version);
        update_package(workspace, &spec, &task_version.to_string()).with_context(|| {
            format!(
                "cannot update futures-util {util_version}, which does not compile with \
                 futures-task {task_version}"
            )
        })?;
    }
    Ok(())
}

fn read_lock_file(workspace: &Workspace) -> Result<LockFile> {
    LockFile::read(&workspace.lock_path)?
        .with_context(|| format!("Cargo did not create {}", workspace.lock_path.display()))
}

/// Updates the package `spec` to `version`, and prints Cargo's list of the changes.
fn update_package(workspace: &Workspace, spec: &str, version: &str) -> Result<()> {
    let arguments = ["update", spec, "--precise", version];
    let output = run_cargo(&arguments, Some(&workspace.manifest_path))?;
    eprint!("{}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}

/// Verifies that Cargo uses the patch, and returns `status` with the shim's version and commit.
fn summarize_graph(workspace: &Workspace, graph: &Graph, status: &str) -> Result<String> {
    if let Some(tokio) = graph.find_resolved_tokio()
        && !is_shim_version(&tokio.version)
    {
        bail!(explain_unpatched(workspace, graph, tokio)?);
    }
    warn_of_unpatched(workspace, graph)?;
    let shim = graph.find_repository_shim();
    let shim = shim.context("the dependency graph does not contain the shim")?;
    Ok(format!("{status}: {}", describe_package(shim)))
}

fn warn_of_unpatched(workspace: &Workspace, graph: &Graph) -> Result<()> {
    for tokio in graph.list_unpatched() {
        eprintln!("warning: {}", explain_unpatched(workspace, graph, tokio)?);
    }
    Ok(())
}
