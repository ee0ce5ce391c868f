//! The format of the data files: records separated by blank lines, with a `key: value` on each
//! line. A line that starts with `#` is a comment.

use anyhow::{Context, Result};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Record<'a>(&'a str);

/// Splits `text` into records, and skips the paragraphs that hold only comments.
pub(crate) fn split(text: &str) -> impl Iterator<Item = Record<'_>> {
    let has_fields = |paragraph: &&str| paragraph.lines().any(|line| !line.starts_with('#'));
    text.split("\n\n").filter(has_fields).map(Record)
}

impl<'a> Record<'a> {
    pub(crate) fn get(self, key: &str) -> Option<&'a str> {
        let mut fields = self.0.lines().filter_map(|line| line.split_once(':'));
        let (_, value) = fields.find(|(name, _)| *name == key)?;
        Some(value.trim())
    }

    pub(crate) fn get_required(self, key: &str) -> Result<&'a str> {
        self.get(key)
            .with_context(|| format!("no `{key}` in:\n{}", self.0))
    }
}
