//! Loads rustdoc's JSON for a `tokio` package, and follows its re-exports across crates.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::shell::{
    CommandExt, create_cargo_command, get_output_directory, get_string, iterate_array,
};

/// The version of the JSON format that this module and [`super::render`] understand.
const FORMAT_VERSION: u64 = 61;

/// The JSON of `tokio` and of each Tachio crate below it, by crate name.
pub(super) struct Documentation(BTreeMap<String, Value>);

/// An item, with the JSON of the crate in which its ids are valid.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub(super) krate: &'a Value,
    pub(super) json: &'a Value,
}

impl Documentation {
    /// Documents the `tokio` that the package in `directory` depends on.
    pub(super) fn build(directory: &Path) -> Result<Self> {
        let mut tree = create_cargo_command("tree --package=tokio --edges=normal --prefix=none");
        let tree = tree.current_dir(directory).read()?;
        let names = tree.lines().filter_map(|line| line.split(' ').next());
        let names = BTreeSet::from_iter(
            names.filter(|name| name.starts_with("tokio") || name.starts_with("tachio")),
        );

        // Both documentations have a `tokio.json`, so they cannot share a directory.
        let target_directory =
            get_output_directory("api-check/build").join(directory.file_name().unwrap_or_default());
        create_cargo_command("doc --quiet --no-deps --target-dir")
            .arg(&target_directory)
            .args(names.iter().map(|name| format!("--package={name}")))
            .current_dir(directory)
            // JSON output is an unstable option, which this allows on a stable compiler.
            .env("RUSTC_BOOTSTRAP", "1")
            .env(
                "RUSTDOCFLAGS",
                "-Zunstable-options --output-format=json --document-hidden-items --cap-lints=allow",
            )
            .run()?;

        let mut crates = BTreeMap::new();
        for name in names.iter().map(|name| name.replace('-', "_")) {
            let json = fs::read(target_directory.join(format!("doc/{name}.json")))?;
            let json: Value = serde_json::from_slice(&json)?;
            let version = &json["format_version"];
            ensure!(
                *version == FORMAT_VERSION,
                "rustdoc wrote format {version}, but format {FORMAT_VERSION} is expected"
            );
            crates.insert(name, json);
        }
        Ok(Self(crates))
    }

    /// Returns every item of every crate.
    pub(super) fn list_items(&self) -> impl Iterator<Item = &Value> {
        let indices = self
            .0
            .values()
            .filter_map(|krate| krate["index"].as_object());
        indices.flat_map(|index| index.values())
    }

    /// Returns the items that a path from the root of `tokio` names, sorted by that path. A
    /// re-export from another library, such as `std`, is represented by its `use` item.
    pub(super) fn list_exports(&self) -> Vec<(String, Item<'_>)> {
        let krate = &self.0["tokio"];
        let root = Item {
            krate,
            json: &Value::Null,
        }
        .get(&krate["root"]);
        let mut exports = Vec::new();
        self.collect_exports("tokio", root.expect("a crate has a root"), &mut exports);
        exports.sort_by(|first, second| first.0.cmp(&second.0));
        exports
    }

    fn collect_exports<'a>(
        &'a self,
        prefix: &str,
        module: Item<'a>,
        exports: &mut Vec<(String, Item<'a>)>,
    ) {
        for child in module.get_all(&module.get_details()["items"]) {
            let (name, target) = match child.get_kind() {
                "use" => (
                    &child.get_details()["name"],
                    self.resolve_use(child).unwrap_or(child),
                ),
                _ => (&child.json["name"], child),
            };
            let path = format!("{prefix}::{}", get_string(name));
            if child.get_details()["is_glob"] == true {
                self.collect_exports(prefix, target, exports);
                continue;
            }
            if target.get_kind() == "module" {
                self.collect_exports(&path, target, exports);
            }
            exports.push((path, target));
        }
    }

    fn resolve_use<'a>(&'a self, item: Item<'a>) -> Option<Item<'a>> {
        let id = &item.get_details()["id"];
        item.get(id).or_else(|| {
            let summary = &item.krate["paths"][id.to_string()];
            let krate = self.0.get(get_string(&summary["path"][0]))?;
            let mut candidates = krate["paths"].as_object()?.iter();
            let (id, _) = candidates.find(|(_, other)| {
                other["path"] == summary["path"] && other["kind"] == summary["kind"]
            })?;
            let json = krate["index"].get(id)?;
            Some(Item { krate, json })
        })
    }
}

impl<'a> Item<'a> {
    /// Returns the item `id` of the same crate.
    fn get(self, id: &Value) -> Option<Self> {
        let json = self.krate["index"].get(id.to_string())?;
        Some(Self { json, ..self })
    }

    pub(super) fn get_all(self, ids: &'a Value) -> impl Iterator<Item = Self> {
        iterate_array(ids).filter_map(move |id| self.get(id))
    }

    pub(super) fn get_kind(self) -> &'a str {
        split_variant(&self.json["inner"]).0
    }

    pub(super) fn get_details(self) -> &'a Value {
        split_variant(&self.json["inner"]).1
    }

    /// Returns the path at which the item `id` is defined, which may be private.
    pub(super) fn get_definition_path(self, id: &Value) -> String {
        let segments = iterate_array(&self.krate["paths"][id.to_string()]["path"]);
        Vec::from_iter(segments.map(get_string)).join("::")
    }
}

/// Splits the JSON of a Rust enum into the name of its variant and the variant's fields.
pub(super) fn split_variant(value: &Value) -> (&str, &Value) {
    match value.as_object().and_then(|object| object.iter().next()) {
        Some((name, fields)) => (name, fields),
        None => (get_string(value), &Value::Null),
    }
}
