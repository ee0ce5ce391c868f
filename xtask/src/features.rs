//! `cargo xtask features`: checks that each of the facade's features builds alone, and that the
//! shim has the facade's version and features.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell::{
    CommandExt, create_cargo_command, get_root, get_shim_directory, get_string, iterate_array,
    list_packages,
};

/// The facade's features that the shim does not forward. It always enables `tokio-names`, and its
/// `tracing` feature takes effect only under `--cfg tokio_unstable`.
const UNFORWARDED_FEATURES: [&str; 3] = ["default", "tokio-names", "tracing"];

pub(crate) fn run() -> Result<()> {
    let facade = find_package(list_packages(get_root(), "--no-deps")?, "tachio")?;
    let shim = find_package(list_packages(&get_shim_directory(), "--no-deps")?, "tokio")?;

    let suffix = format!("+tachio.{}", get_string(&facade["version"]));
    let has_suffix = get_string(&shim["version"]).ends_with(&suffix);
    ensure!(has_suffix, "the shim's version must end in `{suffix}`");

    let features = facade["features"].as_object().context("no features")?;
    for feature in features.keys() {
        let facade_feature = format!("tachio/{feature}");
        let is_forwarded =
            iterate_array(&shim["features"][feature]).any(|implied| *implied == facade_feature);
        ensure!(
            is_forwarded || UNFORWARDED_FEATURES.contains(&feature.as_str()),
            "the shim does not forward `{feature}`"
        );

        let options = format!("--package=tachio --no-default-features --features={feature}");
        create_cargo_command(&format!("clippy --quiet {options} -- --deny=warnings")).run()?;
        println!("{feature}: builds alone");
    }
    Ok(())
}

fn find_package(packages: Vec<Value>, name: &str) -> Result<Value> {
    let package = packages.into_iter().find(|package| package["name"] == name);
    package.with_context(|| format!("no package is named {name}"))
}
