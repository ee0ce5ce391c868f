//! Adds and removes the `tokio` entry of the root manifest's `[patch.crates-io]` table.
//!
//! Printing a `toml_edit` document normalizes line endings, the byte order mark, the final newline
//! and the order of dotted keys. So `toml_edit` only locates items here, and each edit replaces a
//! byte range of the original text. `remove_patch` is the exact inverse of `set_patch`.

mod lines;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use cargo_metadata::semver::Version;
use toml_edit::{Document, Item, Key, TableLike, Value};

use self::lines::{find_line_end, find_preceding_newline, get_line_range};
use crate::source::Source;
use crate::workspace::{read_file, write_file};

/// The keys under `[patch]` that denote crates.io.
const REGISTRY_KEYS: [&str; 2] = ["crates-io", "https://github.com/rust-lang/crates.io-index"];
/// Follows a table header that `set_patch` added, and that `remove_patch` may therefore remove.
const HEADER_COMMENT: &str = " # Added by cargo-tachio";
/// Follows the entry, and precedes the value of `Patch::replaced_version`.
const VERSION_COMMENT: &str = " # Replaces Tokio ";

/// An entry that patches the package `tokio` from crates.io.
pub(crate) struct Patch {
    pub(crate) source: Source,
    /// The version that was locked before `enable`, if the entry's comment records it.
    pub(crate) replaced_version: Option<Version>,
    registry_key: &'static str,
    /// `tokio`, unless the entry has `package = "tokio"`.
    key: String,
}

impl Patch {
    fn get_key_path(&self) -> [&str; 3] {
        ["patch", self.registry_key, &self.key]
    }
}

pub(crate) struct Manifest(Document<String>);

impl Manifest {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Self::parse(read_file(path)?).with_context(|| format!("cannot parse {}", path.display()))
    }

    pub(crate) fn write(&self, path: &Path) -> Result<()> {
        write_file(path, self.get_text())
    }

    fn parse(text: String) -> Result<Self> {
        Ok(Self(Document::parse(text)?))
    }

    fn get_text(&self) -> &str {
        self.0.raw()
    }

    fn get_item(&self, key_path: &[&str]) -> Option<&Item> {
        let mut keys = key_path.iter();
        keys.try_fold(self.0.as_item(), |item, key| item.get(key))
    }

    fn replace_range(&self, range: Range<usize>, replacement: &str) -> Result<Self> {
        let mut text = self.get_text().to_owned();
        text.replace_range(range, replacement);
        Self::parse(text).context("editing the `[patch]` table produced invalid TOML")
    }

    /// Inserts `lines` after the line that contains `offset`. The newline precedes each inserted
    /// line, so a missing final newline stays missing.
    fn insert_lines(&self, offset: usize, lines: &[&str]) -> Result<Self> {
        let text = self.get_text();
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let insertion: String = lines.iter().flat_map(|line| [newline, line]).collect();
        let end = find_line_end(text, offset);
        self.replace_range(end..end, &insertion)
    }

    pub(crate) fn find_patch(&self) -> Option<Patch> {
        REGISTRY_KEYS.into_iter().find_map(|registry_key| {
            let table = self.get_item(&["patch", registry_key])?.as_table_like()?;
            let (key, item) = table.iter().find(|(key, item)| {
                item.get("package").and_then(Item::as_str).unwrap_or(key) == "tokio"
            })?;
            let source = match item.as_table_like() {
                Some(table) => Source::from_table(table),
                None => Source::from_key("version", item.as_str()?),
            };
            Some(Patch {
                source,
                replaced_version: self.parse_version_comment(item),
                registry_key,
                key: key.to_owned(),
            })
        })
    }

    fn parse_version_comment(&self, entry: &Item) -> Option<Version> {
        let rest_of_line = self.get_text()[entry.span()?.end..].lines().next()?;
        let (_, version) = rest_of_line.split_once(VERSION_COMMENT)?;
        version.trim().parse().ok()
    }

    /// Returns the manifest with `tokio` patched to `source`. An existing entry keeps its position
    /// and its comment if it is an inline table.
    pub(crate) fn set_patch(&self, source: &Source, replaced_version: &Version) -> Result<Self> {
        let Some(patch) = self.find_patch() else {
            return self.insert_patch(source, replaced_version);
        };
        let entry = self.get_item(&patch.get_key_path());
        match entry.and_then(Item::as_inline_table) {
            Some(table) if !table.is_dotted() && patch.key == "tokio" => {
                self.replace_range(expect_span(table.span()), &source.to_string())
            }
            _ => self
                .remove_patch(&patch)?
                .set_patch(source, replaced_version),
        }
    }

    fn insert_patch(&self, source: &Source, replaced_version: &Version) -> Result<Self> {
        let mut registry_keys = REGISTRY_KEYS.into_iter();
        let existing_key = registry_keys.find(|key| self.get_item(&["patch", key]).is_some());
        let key_path = ["patch", existing_key.unwrap_or(REGISTRY_KEYS[0]), "tokio"];
        let table_path = &key_path[..2];
        let (container, depth) = self.find_container(table_path);
        let entry = format!("{} = {source}", format_key_path(&key_path[depth..]));
        let comment = format!("{VERSION_COMMENT}{replaced_version}");

        if let Some(table) = container.as_inline_table() {
            let start = expect_span(table.span()).start + 1;
            let has_padding = self.get_text()[start..].starts_with(char::is_whitespace);
            let padding = if has_padding { " " } else { "" };
            let separator = if table.is_empty() { "" } else { "," };
            return self.replace_range(start..start, &format!("{padding}{entry}{separator}"));
        }

        let table = self.get_item(table_path).and_then(Item::as_table);
        if let Some(table) = table.filter(|table| table.is_dotted() || !table.is_implicit()) {
            let last_value_end = list_entries(table).last().map(|entry| entry.span.end);
            let offset = last_value_end.unwrap_or_else(|| expect_span(table.span()).start);
            return self.insert_lines(offset, &[&format!("{entry}{comment}")]);
        }

        let header = format!("[{}]{HEADER_COMMENT}", format_key_path(table_path));
        let text = self.get_text();
        let last_line_offset = text.strip_suffix('\n').unwrap_or(text).len();
        let entry = format!("tokio = {source}{comment}");
        self.insert_lines(last_line_offset, &["", &header, &entry])
    }

    /// Returns the manifest without `patch`, and without its table's header if `set_patch` added
    /// that header and the table is now empty.
    pub(crate) fn remove_patch(&self, patch: &Patch) -> Result<Self> {
        let key_path = patch.get_key_path();
        let range = self
            .find_entry_range(&key_path)
            .or_else(|| self.find_added_header_range(&key_path[..2]));
        match range {
            Some(range) => self.replace_range(range, "")?.remove_patch(patch),
            None => Self::parse(self.get_text().to_owned()),
        }
    }

    /// Returns the range of one key-value pair of the entry at `key_path`, or else of its header.
    /// An entry has several pairs if it is written with dotted keys or as a table.
    fn find_entry_range(&self, key_path: &[&str; 3]) -> Option<Range<usize>> {
        let text = self.get_text();
        let item = self.get_item(key_path)?;
        let container_path = &key_path[..if item.is_table() { 3 } else { 2 }];
        let (container, depth) = self.find_container(container_path);
        let entries = list_entries(container.as_table_like()?);
        let mut key_paths = entries.iter().map(|entry| &entry.key_path);
        let Some(index) = key_paths.position(|path| path.starts_with(&key_path[depth..])) else {
            let header_start = item.span()?.start;
            return Some(get_line_range(text, header_start..header_start));
        };
        let span = entries[index].span.clone();
        if container.is_table() {
            return Some(get_line_range(text, span));
        }

        // In an inline table, the range includes one comma: the preceding one if the previous
        // entry ends on the same line, and otherwise the following one.
        let newline = find_preceding_newline(text, span.start).unwrap_or(0);
        let previous_end = index.checked_sub(1).map(|index| entries[index].span.end);
        if let Some(start) = previous_end.filter(|&end| end > newline) {
            return Some(start..span.end);
        }
        let start = newline.max(container.span()?.start + 1);
        let after_comma = text[span.end..].trim_start().strip_prefix(',');
        Some(start..after_comma.map_or(span.end, |rest| text.len() - rest.len()))
    }

    /// If the table at `table_path` is empty and `set_patch` added its header, returns the range of
    /// that header and of the blank line before it.
    fn find_added_header_range(&self, table_path: &[&str]) -> Option<Range<usize>> {
        let text = self.get_text();
        let table = self.get_item(table_path)?.as_table()?;
        let start = table.span()?.start;
        let header = get_line_range(text, start..start);
        let is_added = text[header.clone()].trim_end().ends_with(HEADER_COMMENT);
        if !is_added || !table.get_values().is_empty() {
            return None;
        }
        let previous_line = get_line_range(text, header.start..header.start);
        let is_blank = text[previous_line.clone()].trim().is_empty();
        Some(
            if is_blank {
                previous_line.start
            } else {
                header.start
            }..header.end,
        )
    }

    /// Returns the innermost table along `key_path` that has a header or braces of its own, or else
    /// the root table, and the number of keys that lead to it.
    fn find_container(&self, key_path: &[&str]) -> (&Item, usize) {
        let container = (1..=key_path.len()).rev().find_map(|depth| {
            let item = self.get_item(&key_path[..depth])?;
            let is_delimited = match item {
                Item::Table(table) => !table.is_dotted() && !table.is_implicit(),
                Item::Value(Value::InlineTable(table)) => !table.is_dotted(),
                _ => false,
            };
            is_delimited.then_some((item, depth))
        });
        container.unwrap_or((self.0.as_item(), 0))
    }
}

/// A key-value pair of a table.
struct Entry<'a> {
    /// The dotted key, relative to the table.
    key_path: Vec<&'a str>,
    /// From the last component of the key to the end of the value.
    span: Range<usize>,
}

/// Returns the key-value pairs of `table`, in the order of the text.
fn list_entries(table: &dyn TableLike) -> Vec<Entry<'_>> {
    let values = table.get_values().into_iter();
    let mut entries: Vec<_> = values
        .map(|(keys, value)| Entry {
            key_path: keys.iter().map(|key| key.get()).collect(),
            span: expect_span(keys.last().and_then(|key| key.span())).start
                ..expect_span(value.span()).end,
        })
        .collect();
    entries.sort_by_key(|entry| entry.span.start);
    entries
}

fn expect_span(span: Option<Range<usize>>) -> Range<usize> {
    span.expect("every key, value and header of a parsed `Document` has a span")
}

fn format_key_path(key_path: &[&str]) -> String {
    let keys: Vec<_> = key_path
        .iter()
        .map(|key| Key::new(*key).to_string())
        .collect();
    keys.join(".")
}
