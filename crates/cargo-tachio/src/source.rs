//! Where a `tokio` package comes from: the keys of a dependency or of a `[patch]` entry.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use clap::Args;
use toml_edit::{InlineTable, TableLike};

/// The options of `enable` that select a commit of Tachio.
#[derive(Args)]
#[command(about = None)]
pub(crate) struct GitSource {
    /// URL of Tachio's git repository, or the path to a local clone
    #[arg(long, value_name = "URL", value_parser = parse_url)]
    git: String,
    /// Commit to use
    #[arg(long, group = "reference", value_name = "COMMIT", value_parser = parse_trimmed)]
    rev: Option<String>,
    /// Branch to use
    #[arg(long, group = "reference", value_parser = parse_trimmed)]
    branch: Option<String>,
    /// Tag to use
    #[arg(long, group = "reference", value_parser = parse_trimmed)]
    tag: Option<String>,
}

fn parse_trimmed(argument: &str) -> Result<String> {
    ensure!(!argument.trim().is_empty(), "the value is empty");
    Ok(argument.trim().to_owned())
}

/// Converts a directory to a `file:` URL, because Cargo accepts only URLs for `git`.
fn parse_url(argument: &str) -> Result<String> {
    let argument = parse_trimmed(argument)?;
    if !Path::new(&argument).is_dir() {
        return Ok(argument);
    }
    let directory = Path::new(&argument).canonicalize()?.display().to_string();
    // Cargo percent-encodes every other character itself.
    let escaped = directory
        .replace('%', "%25")
        .replace('#', "%23")
        .replace('?', "%3F");
    Ok(format!("file://{escaped}"))
}

/// The string-valued keys of a dependency, except `package`. Displays as a TOML inline table.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Source(BTreeMap<String, String>);

impl Source {
    pub(crate) fn from_key(key: &str, value: &str) -> Self {
        Self(BTreeMap::new()).with_key(key, value)
    }

    pub(crate) fn from_table(table: &dyn TableLike) -> Self {
        let entries = table
            .iter()
            .filter(|(key, _)| *key != "package")
            .filter_map(|(key, item)| Some((key.to_owned(), item.as_str()?.to_owned())));
        Self(entries.collect())
    }

    pub(crate) fn with_key(mut self, key: &str, value: &str) -> Self {
        self.0.insert(key.to_owned(), value.to_owned());
        self
    }

    pub(crate) fn get_key(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }
}

impl From<&GitSource> for Source {
    fn from(options: &GitSource) -> Self {
        let references = [
            ("rev", &options.rev),
            ("branch", &options.branch),
            ("tag", &options.tag),
        ];
        let mut source = Self::from_key("git", &options.git);
        for (key, value) in references {
            if let Some(value) = value {
                source = source.with_key(key, value);
            }
        }
        source
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table: InlineTable = self.0.iter().collect();
        table.sort_values_by(|left, _, right, _| (*left != "git").cmp(&(*right != "git")));
        write!(formatter, "{table}")
    }
}
