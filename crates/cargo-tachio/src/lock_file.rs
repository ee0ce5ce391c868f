//! Reads `Cargo.lock`, and prepares it for a minimal update.

use std::path::Path;

use anyhow::{Context, Result};
use cargo_metadata::semver::{Version, VersionReq};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use crate::workspace::{read_optional_file, write_file};

const CRATES_IO_SOURCE: &str = "registry+https://github.com/rust-lang/crates.io-index";

pub(crate) struct LockFile(DocumentMut);

impl LockFile {
    /// Returns `None` if `path` does not exist.
    pub(crate) fn read(path: &Path) -> Result<Option<Self>> {
        read_optional_file(path)?
            .map(|text| text.parse().map(Self))
            .transpose()
            .with_context(|| format!("cannot parse {}", path.display()))
    }

    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        write_file(path, &self.0.to_string())
    }

    /// Returns the locked version of Tokio 1 from crates.io.
    pub(crate) fn find_registry_version(&self) -> Option<Version> {
        iterate_entries(self.0.get("package")).find_map(parse_registry_version)
    }

    /// Returns the locked version of the package `name` from crates.io that `requirement` matches.
    pub(crate) fn find_version(&self, name: &str, requirement: &VersionReq) -> Option<Version> {
        iterate_entries(self.0.get("package"))
            .filter_map(|entry| parse_entry(entry, name))
            .find(|(version, source)| *source == CRATES_IO_SOURCE && requirement.matches(version))
            .map(|(version, _)| version)
    }

    /// Returns the version of the `tokio` from the repository at `url`, used or not.
    pub(crate) fn find_git_version(&self, url: &str) -> Option<Version> {
        let unused = self.0.get("patch").and_then(|patch| patch.get("unused"));
        iterate_entries(self.0.get("package"))
            .chain(iterate_entries(unused))
            .filter_map(|entry| parse_entry(entry, "tokio"))
            .find(|(_, source)| {
                let source = source.strip_prefix("git+");
                source.and_then(|source| source.split(['?', '#']).next()) == Some(url)
            })
            .map(|(version, _)| version)
    }

    /// Lists every registry package as a dependency of the registry's Tokio 1.
    ///
    /// `cargo update tokio` may update a dependency of Tokio, but does so only if it cannot keep
    /// the locked version. It may not update any other package, and fails if the shim needs a later
    /// version of one. After this edit, it updates exactly the packages that conflict with the
    /// shim. It also removes the edited entry, so the added dependencies do not persist.
    pub(crate) fn allow_required_updates(&mut self) {
        let registry_packages: Array = iterate_entries(self.0.get("package"))
            .filter(|entry| parse_registry_version(entry).is_none())
            .filter_map(|entry| {
                let [name, version, source] = get_identity(entry)?;
                (!source.starts_with("git+")).then(|| format!("{name} {version} ({source})"))
            })
            .collect();
        let packages = self.0.get_mut("package");
        let tokio = packages
            .and_then(Item::as_array_of_tables_mut)
            .and_then(|packages| {
                let mut entries = packages.iter_mut();
                entries.find(|entry| parse_registry_version(entry).is_some())
            });
        if let Some(tokio) = tokio {
            tokio["dependencies"] = value(registry_packages);
        }
    }
}

fn iterate_entries(item: Option<&Item>) -> impl Iterator<Item = &Table> {
    item.and_then(Item::as_array_of_tables)
        .into_iter()
        .flatten()
}

/// Returns the name, version and source of `entry`, or `None` for a path package.
fn get_identity(entry: &Table) -> Option<[&str; 3]> {
    let get_string = |key| entry.get(key)?.as_str();
    Some([
        get_string("name")?,
        get_string("version")?,
        get_string("source")?,
    ])
}

/// Returns the version and source of `entry` if its name is `name`.
fn parse_entry<'a>(entry: &'a Table, name: &str) -> Option<(Version, &'a str)> {
    let [_, version, source] = get_identity(entry).filter(|identity| identity[0] == name)?;
    Some((version.parse().ok()?, source))
}

/// Returns the version of `entry` if it is Tokio 1 from crates.io.
fn parse_registry_version(entry: &Table) -> Option<Version> {
    let (version, source) = parse_entry(entry, "tokio")?;
    (version.major == 1 && source == CRATES_IO_SOURCE).then_some(version)
}

/// Returns the specification that selects a package from crates.io in `cargo update`, even if the
/// graph has other packages with that name.
pub(crate) fn format_registry_spec(name: &str, version: &Version) -> String {
    format!("{CRATES_IO_SOURCE}#{name}@{version}")
}
