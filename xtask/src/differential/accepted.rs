//! The accepted differences from Tokio. The header of the file describes its fields.

use std::fs;

use anyhow::{Context, Result, bail};

use super::trace::{Difference, Trace};
use crate::record::{self, Record};
use crate::shell::get_root;

const PATH: &str = "xtask/differential/accepted.txt";

#[derive(Default)]
pub(crate) struct AcceptedList(Vec<Entry>);

pub(super) struct Entry {
    /// The first cell of the row of `docs/migration.md` that documents the difference.
    pub(super) row: String,
    /// Whether the two states differ afterwards, so that later steps cannot be compared.
    pub(super) ends_comparison: bool,
    area: Pattern,
    step: Pattern,
    earlier_step: Option<Pattern>,
    tokio: Pattern,
    tachio: Pattern,
}

impl AcceptedList {
    pub(crate) fn load() -> Result<Self> {
        let text = fs::read_to_string(get_root().join(PATH))?;
        let entries: Result<_> = record::split(&text).map(Entry::parse).collect();
        Ok(Self(
            entries.with_context(|| format!("could not parse {PATH}"))?,
        ))
    }

    /// Returns whether an entry accepts a difference that is not part of a trace.
    pub(crate) fn contains(&self, area: &str, step: &str, tokio: &str, tachio: &str) -> bool {
        self.0
            .iter()
            .any(|entry| entry.matches(area, step, tokio, tachio))
    }

    /// Finds the entry that accepts `difference`, which is a step of `tokio_trace`.
    pub(super) fn find_for_trace(
        &self,
        difference: &Difference,
        tokio_trace: &Trace,
    ) -> Option<&Entry> {
        let Difference {
            area,
            header,
            tokio,
            tachio,
            ..
        } = difference;
        if difference.is_fatal {
            return None;
        }
        let follows = |pattern: &Pattern| {
            let mut steps = tokio_trace.format_steps(difference.step_index);
            steps.any(|step| pattern.matches(&step))
        };
        self.0.iter().find(|entry| {
            entry.matches(area, header, tokio, tachio)
                && entry.earlier_step.as_ref().is_none_or(follows)
        })
    }
}

impl Entry {
    fn parse(record: Record<'_>) -> Result<Self> {
        let get_pattern = |key| Pattern::new(record.get_required(key)?);
        Ok(Self {
            row: record.get_required("row")?.into(),
            ends_comparison: match record.get("then") {
                None => false,
                Some("stop") => true,
                Some(other) => bail!("expected `then: stop`, got `then: {other}`"),
            },
            area: get_pattern("area")?,
            step: get_pattern("step")?,
            earlier_step: record.get("after").map(Pattern::new).transpose()?,
            tokio: get_pattern("tokio")?,
            tachio: get_pattern("tachio")?,
        })
    }

    fn matches(&self, area: &str, step: &str, tokio: &str, tachio: &str) -> bool {
        self.area.matches(area)
            && self.step.matches(step)
            && self.tokio.matches(tokio)
            && self.tachio.matches(tachio)
    }
}

/// A regular expression that must match a whole string.
struct Pattern(regex_lite::Regex);

impl Pattern {
    fn new(expression: &str) -> Result<Self> {
        let regex = regex_lite::Regex::new(&format!("^(?:{expression})$"));
        Ok(Self(regex.with_context(|| {
            format!("could not compile `{expression}`")
        })?))
    }

    fn matches(&self, text: &str) -> bool {
        self.0.is_match(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_entry_names_a_row_of_the_migration_guide() {
        let guide = fs::read_to_string(get_root().join("docs/migration.md")).unwrap();
        let (_, table) = guide.split_once("## Differences from Tokio").unwrap();
        for Entry { row, .. } in AcceptedList::load().unwrap().0 {
            assert!(
                table.contains(&format!("\n| {row} |")),
                "docs/migration.md has no row `{row}`"
            );
        }
    }

    #[test]
    fn no_entry_accepts_a_hang() {
        let text = "row: R\narea: .*\nstep: .*\ntokio: .*\ntachio: .*";
        let list = AcceptedList(vec![
            Entry::parse(record::split(text).next().unwrap()).unwrap(),
        ]);
        let (tokio, tachio) = (Trace::parse("> queue"), Trace::parse("> queue\nhang"));
        let difference = tokio.list_differences(&tachio).next().unwrap();
        assert!(list.find_for_trace(&difference, &tokio).is_none());
    }

    #[test]
    fn entry_accepts_only_a_difference_that_matches_every_field() {
        let text = "row: R\narea: queue\nstep: pop .*\nafter: push => full\ntokio: a\ntachio:";
        let list = AcceptedList(
            record::split(text)
                .map(|r| Entry::parse(r).unwrap())
                .collect(),
        );
        let is_accepted = |push_event: &str, pop_events: &str| {
            let prefix = format!("> queue\n> push\n{push_event}\n> pop\n@ count=1\n");
            let (tokio, tachio) = (
                Trace::parse(&(prefix.clone() + pop_events)),
                Trace::parse(&prefix),
            );
            let difference = tokio.list_differences(&tachio).next().unwrap();
            list.find_for_trace(&difference, &tokio).is_some()
        };
        assert!(is_accepted("full", "a"));
        assert!(!is_accepted("full", "a\nb"));
        assert!(!is_accepted("ok", "a"));
    }
}
