//! `cargo tachio check`: fails if the dependency graph contains Tokio.

use anyhow::{Result, ensure};
use cargo_metadata::Package;

use crate::graph::{Graph, describe_package, format_list, is_from_crates_io};
use crate::manifest::Manifest;
use crate::shim::fetch_package;
use crate::workspace::Workspace;

/// Returns a summary for the user, or an error that explains each Tokio in the graph.
pub(crate) fn check_graph(workspace: &Workspace) -> Result<String> {
    let graph = Graph::load(workspace)?;
    let reports = graph
        .list_unpatched()
        .into_iter()
        .map(|tokio| explain_unpatched(workspace, &graph, tokio))
        .collect::<Result<Vec<_>>>()?;
    ensure!(reports.is_empty(), "{}", reports.join("\nerror: "));
    Ok(match graph.find_repository_shim() {
        Some(shim) => format!("The workspace uses Tachio: {}", describe_package(shim)),
        None => "The dependency graph contains no package named `tokio`".to_owned(),
    })
}

/// Describes why `graph` contains `tokio`, which is not a shim, and how to remove it.
pub(crate) fn explain_unpatched(
    workspace: &Workspace,
    graph: &Graph,
    tokio: &Package,
) -> Result<String> {
    const HELP: &str = "help: run `cargo tachio enable --git URL`";
    let dependents = format_list(&graph.list_requirements(tokio));
    let cause = if !is_from_crates_io(tokio) {
        format!("Tachio replaces only the Tokio from crates.io:{dependents}")
    } else if tokio.version.major != 1 {
        format!("Tachio replaces only Tokio 1:{dependents}\nhelp: upgrade these packages")
    } else if let Some(patch) = Manifest::read(&workspace.manifest_path)?.find_patch() {
        let shim = fetch_package(workspace, &patch.source)?;
        let conflicts = graph.list_conflicts(tokio, &shim);
        let unused = format!("The patch, tokio {}, is unused", shim.version);
        if conflicts.is_empty() {
            format!("{unused} because Cargo.lock has not been updated to it:{dependents}\n{HELP}")
        } else {
            format!("{unused} because:{}\n{HELP}", format_list(&conflicts))
        }
    } else {
        let manifest_path = workspace.manifest_path.display();
        format!("{manifest_path} has no patch for it:{dependents}\n{HELP}")
    };
    let package = describe_package(tokio);
    Ok(format!("the dependency graph contains {package}. {cause}"))
}
