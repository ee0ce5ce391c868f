//! The name under which the calling crate depends on the facade.
//!
//! An attribute macro has no `$crate`, and `tokio = { package = "tachio" }` renames the facade.

use std::path::Path;
use std::{env, fs};

use proc_macro::Span;

const OWN_NAME: &str = "tachio";
const ALIAS: &str = "tokio";

/// Returns the first segment of the attribute's path, if that is one of the two names. An imported
/// attribute has no such segment, so the caller's manifest decides.
pub(crate) fn find_crate_name() -> &'static str {
    let source = Span::call_site().source_text().unwrap_or_default();
    let mut words = source.split(|c: char| !c.is_alphanumeric() && c != '_');
    match words.find(|word| !word.is_empty()) {
        Some(OWN_NAME) => OWN_NAME,
        Some(ALIAS) => ALIAS,
        _ => find_name_in_manifest(&read_manifest().unwrap_or_default()),
    }
}

fn read_manifest() -> Option<String> {
    let directory = env::var_os("CARGO_MANIFEST_DIR")?;
    fs::read_to_string(Path::new(&directory).join("Cargo.toml")).ok()
}

/// Returns `ALIAS` if `manifest` has a key of that name and none named `OWN_NAME`. Keys are enough,
/// so this needs neither a TOML parser nor the manifest of the workspace.
fn find_name_in_manifest(manifest: &str) -> &'static str {
    let has_key = |name| {
        let keys = manifest
            .lines()
            .filter_map(|line| line.split(['=', ']', '#']).next());
        let mut segments = keys.flat_map(|key| key.split('.'));
        segments.any(|segment| segment.trim().trim_matches('"') == name)
    };
    if has_key(ALIAS) && !has_key(OWN_NAME) {
        ALIAS
    } else {
        OWN_NAME
    }
}

#[cfg(test)]
mod tests {
    use super::find_name_in_manifest;

    #[test]
    fn finds_a_renamed_dependency_in_each_syntax() {
        for manifest in [
            "[dependencies]\ntokio = { package = \"tachio\", version = \"0.1\" }",
            "[dependencies]\ntokio.workspace = true # Renames tachio",
            "[dev-dependencies.tokio]\npackage = \"tachio\"",
        ] {
            assert_eq!(find_name_in_manifest(manifest), "tokio", "{manifest}");
        }
    }

    #[test]
    fn defaults_to_the_own_name() {
        for manifest in [
            "",
            "tokio = \"1\"\ntachio = \"0.1\"",
            "tokio-util = \"0.7\"",
        ] {
            assert_eq!(find_name_in_manifest(manifest), "tachio", "{manifest}");
        }
    }
}
