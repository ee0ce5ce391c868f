//! The resolved dependency graph: which packages are named `tokio`, and what requires them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::{fmt, iter};

use anyhow::{Context, Result};
use cargo_metadata::semver::VersionReq;
use cargo_metadata::{Dependency, DependencyKind, Metadata, Node, Package, PackageId, Source};

use crate::cargo::load_metadata;
use crate::shim::is_shim_version;
use crate::workspace::Workspace;

pub(crate) struct Graph {
    metadata: Metadata,
    nodes: BTreeMap<PackageId, Node>,
    /// For each package outside the workspace, its dependent on a shortest path from a member.
    parents: BTreeMap<PackageId, PackageId>,
}

impl Graph {
    pub(crate) fn load(workspace: &Workspace) -> Result<Self> {
        let mut metadata = load_metadata(&workspace.manifest_path, &[])?;
        let resolve = metadata.resolve.take();
        let resolve = resolve.context("`cargo metadata` reported no dependency graph")?;
        let nodes = resolve.nodes.into_iter();
        let nodes: BTreeMap<_, _> = nodes.map(|node| (node.id.clone(), node)).collect();

        let mut parents = BTreeMap::new();
        let mut visited: BTreeSet<_> = metadata.workspace_members.iter().collect();
        let mut queue: VecDeque<_> = visited.iter().copied().collect();
        while let Some(id) = queue.pop_front() {
            for dependency in &nodes[id].dependencies {
                if visited.insert(dependency) {
                    parents.insert(dependency.clone(), id.clone());
                    queue.push_back(dependency);
                }
            }
        }
        Ok(Self {
            metadata,
            nodes,
            parents,
        })
    }

    fn iterate_tokio_packages(&self) -> impl Iterator<Item = &Package> {
        let packages = self.metadata.packages.iter();
        packages.filter(|package| package.name == "tokio")
    }

    /// Returns the packages named `tokio` that are not shims: releases of Tokio, and forks.
    pub(crate) fn list_unpatched(&self) -> Vec<&Package> {
        self.iterate_tokio_packages()
            .filter(|package| !is_shim_version(&package.version))
            .collect()
    }

    /// Returns the package that satisfies the dependencies on Tokio 1 from crates.io. It is the
    /// patch if Cargo uses one, and otherwise the registry's Tokio.
    pub(crate) fn find_resolved_tokio(&self) -> Option<&Package> {
        self.iterate_tokio_packages().find(|package| {
            let requirements = self.list_requirements(package);
            package.version.major == 1 && requirements.iter().any(|item| item.is_for_crates_io)
        })
    }

    /// Returns the repository's shim, as opposed to the generated one that re-exports it.
    pub(crate) fn find_repository_shim(&self) -> Option<&Package> {
        self.iterate_tokio_packages()
            .filter(|package| is_shim_version(&package.version))
            .max_by_key(|package| package.source.is_some())
    }

    /// Returns every dependency declaration that resolves to `tokio`.
    pub(crate) fn list_requirements(&self, tokio: &Package) -> Vec<Requirement> {
        let mut requirements = Vec::new();
        let nodes = self.nodes.values();
        for node in nodes.filter(|node| node.dependencies.contains(&tokio.id)) {
            let dependent = &self.metadata[&node.id];
            let is_member = self.metadata.workspace_members.contains(&node.id);
            let declarations = dependent.dependencies.iter().filter(|dependency| {
                dependency.name == "tokio"
                    && dependency.req.matches(&tokio.version)
                    && (is_member || dependency.kind != DependencyKind::Development)
            });
            requirements.extend(declarations.map(|dependency| Requirement {
                dependency_path: self.format_dependency_path(&node.id),
                version: dependency.req.clone(),
                features: list_requested_features(dependent, node, dependency),
                is_for_crates_io: dependency.source.as_ref().is_some_and(Source::is_crates_io),
            }));
        }
        requirements
    }

    /// Describes each requirement on `tokio` that would make Cargo ignore `shim` as a patch.
    pub(crate) fn list_conflicts(&self, tokio: &Package, shim: &Package) -> Vec<String> {
        let requirements = self.list_requirements(tokio);
        let conflicts = requirements.iter().filter_map(|requirement| {
            let mut features = requirement.features.iter();
            match features.find(|name| !shim.features.contains_key(*name)) {
                Some(name) => Some(format!("{requirement} with the feature `{name}`")),
                None if requirement.version.matches(&shim.version) => None,
                None => Some(requirement.to_string()),
            }
        });
        conflicts.collect()
    }

    /// Formats the shortest path from a workspace member to `id`, as `a v1.0.0 -> b v2.0.0`.
    fn format_dependency_path(&self, id: &PackageId) -> String {
        let mut names: Vec<_> = iter::successors(Some(id), |id| self.parents.get(*id))
            .map(|id| &self.metadata[id])
            .map(|package| format!("{} v{}", package.name, package.version))
            .collect();
        names.reverse();
        names.join(" -> ")
    }
}

/// Returns the features of `dependency` that `dependent` enables, either in the declaration or with
/// `NAME/FEATURE` and `NAME?/FEATURE` in its own enabled features.
fn list_requested_features(
    dependent: &Package,
    node: &Node,
    dependency: &Dependency,
) -> Vec<String> {
    let local_name = dependency.rename.as_ref().unwrap_or(&dependency.name);
    let forwarded = node
        .features
        .iter()
        .filter_map(|name| dependent.features.get(name.as_str()))
        .flatten()
        .filter_map(|value| value.split_once('/'))
        .filter(|(name, _)| name.trim_end_matches('?') == local_name)
        .map(|(_, feature)| feature.to_owned());
    dependency
        .features
        .iter()
        .cloned()
        .chain(forwarded)
        .collect()
}

/// One package's declaration of a dependency on `tokio`.
pub(crate) struct Requirement {
    dependency_path: String,
    version: VersionReq,
    features: Vec<String>,
    is_for_crates_io: bool,
}

impl fmt::Display for Requirement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, version) = (&self.dependency_path, &self.version);
        write!(formatter, "{path} requires tokio {version}")
    }
}

/// Formats each distinct item on an indented line of its own. The result starts with a newline.
pub(crate) fn format_list(items: &[impl fmt::Display]) -> String {
    let lines: BTreeSet<_> = items.iter().map(|item| format!("\n  {item}")).collect();
    lines.into_iter().collect()
}

pub(crate) fn is_from_crates_io(package: &Package) -> bool {
    package.source.as_ref().is_some_and(Source::is_crates_io)
}

/// Formats the version and the source of `package`.
pub(crate) fn describe_package(package: &Package) -> String {
    let source = match &package.source {
        Some(source) if source.is_crates_io() => "crates.io",
        Some(source) => &source.repr,
        None => package.manifest_path.as_str(),
    };
    format!("tokio {} from {source}", package.version)
}
