//! Type-checks the examples of Tokio's documentation against the shim, as modules of one crate.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Stdio;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::Mismatch;
use super::rustdoc::Documentation;
use crate::shell::{self, create_cargo_command, get_output_directory, get_string, iterate_array};

/// The attributes of a code block that leave it an example which must compile.
const COMPILING_ATTRIBUTES: [&str; 5] = ["", "rust", "no_run", "should_panic", "ignore-wasm"];

/// Writes the examples of `tokio` into `package`, and returns those that do not compile there.
pub(super) fn check(tokio: &Documentation, package: &Path) -> Result<Vec<Mismatch>> {
    let mut locations_by_source = BTreeMap::new();
    for item in tokio.list_items().filter(|item| item["crate_id"] == 0) {
        let file = get_string(&item["span"]["filename"])
            .rsplit("/src/")
            .next()
            .unwrap_or_default();
        for source in extract_examples(get_string(&item["docs"])) {
            locations_by_source.insert(source, format!("{file} {}", get_string(&item["name"])));
        }
    }
    let mut crate_root = String::new();
    let mut locations_by_file = BTreeMap::new();
    for (index, (source, location)) in locations_by_source.into_iter().enumerate() {
        let file = format!("src/example_{index}.rs");
        shell::write(&package.join(&file), source.as_bytes())?;
        crate_root += &format!("mod example_{index};\n");
        locations_by_file.insert(file, location);
    }
    shell::write(&package.join("src/lib.rs"), crate_root.as_bytes())?;
    shell::ensure_patched(package)?;

    println!("compiling {} examples", locations_by_file.len());
    let output = create_cargo_command("check --quiet --tests --message-format=json --target-dir")
        .arg(get_output_directory("api-check/build/examples"))
        .current_dir(package)
        // The documentation build sets it too, and shares the dependencies.
        .env("RUSTC_BOOTSTRAP", "1")
        .stderr(Stdio::inherit())
        .output()?;
    let mut mismatches = Vec::new();
    for line in String::from_utf8(output.stdout)?.lines() {
        let diagnostic = &serde_json::from_str::<Value>(line)?["message"];
        if diagnostic["level"] == "error" {
            let file = iterate_array(&diagnostic["spans"])
                .next()
                .map_or("", get_call_site_file);
            mismatches.push(Mismatch {
                area: "example",
                subject: locations_by_file
                    .get(file)
                    .map_or(file, String::as_str)
                    .into(),
                tokio: "compiles".into(),
                tachio: get_string(&diagnostic["rendered"]).trim_end().into(),
            });
        }
    }
    ensure!(
        output.status.success() || !mismatches.is_empty(),
        "cargo check: {}",
        output.status
    );
    Ok(mismatches)
}

/// Returns the file of `span`, or of the outermost macro call that expanded to it.
fn get_call_site_file(span: &Value) -> &str {
    match &span["expansion"]["span"] {
        Value::Null => get_string(&span["file_name"]),
        call_site => get_call_site_file(call_site),
    }
}

/// Returns the source of each example in `markdown`, completed as rustdoc does.
fn extract_examples(markdown: &str) -> Vec<String> {
    let mut examples = Vec::new();
    let mut lines = markdown.lines().map(str::trim_start);
    while let Some(attributes) = lines.find_map(|line| line.strip_prefix("```")) {
        let block = lines.by_ref().take_while(|line| !line.starts_with("```"));
        let source = Vec::from_iter(block.map(reveal_hidden_line)).join("\n");
        if attributes
            .split(',')
            .all(|attribute| COMPILING_ATTRIBUTES.contains(&attribute.trim()))
        {
            examples.push(wrap_in_function(&source));
        }
    }
    examples
}

fn reveal_hidden_line(line: &str) -> &str {
    if line == "#" {
        ""
    } else {
        line.strip_prefix("# ").unwrap_or(line)
    }
}

/// Wraps statements in a function, unless `source` is a whole program.
fn wrap_in_function(source: &str) -> String {
    let mut depth = 0;
    let has_main = source.lines().any(|line| {
        let is_main = depth == 0 && line.contains("fn main(");
        depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
        is_main
    });
    match has_main {
        true => source.into(),
        false => format!("fn main() -> impl Sized {{\n{source}\n}}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_blocks_that_must_compile_are_extracted() {
        let markdown = "```text\nprose\n```\n```no_run\n# use a;\n#[b]\nfn main() {}\n```\n\
                        ```rust,compile_fail\nc\n```\n```\nd();\n```";
        let expected = [
            "use a;\n#[b]\nfn main() {}",
            "fn main() -> impl Sized {\nd();\n}",
        ];
        assert_eq!(extract_examples(markdown), expected);
    }
}
