//! `cargo xtask loom-check --mutations`: checks that each listed mutation of a copy of the code
//! makes a model fail.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::{Bounds, build_models, check_models, get_full_name};
use crate::record::{self, Record};
use crate::shell::{copy, get_output_directory, get_root, get_string, list_packages, write};
use crate::suite::{self, Binary, Status, Test};

/// One record of a list. `xtask/data/mutations/README.md` describes the fields.
#[derive(Debug)]
struct Mutation<'a> {
    file: &'a str,
    after: Option<&'a str>,
    find: &'a str,
    replace: &'a str,
    model: &'a str,
}

impl<'a> Mutation<'a> {
    fn parse(record: Record<'a>) -> Result<Self> {
        Ok(Self {
            file: record.get_required("file")?,
            after: record.get("after"),
            find: record.get_required("find")?,
            replace: record.get_required("replace")?,
            model: record.get_required("model")?,
        })
    }

    fn get_package_name(&self) -> &str {
        self.model.split("::").next().unwrap_or_default()
    }

    fn get_path_in(&self, workspace: &Path) -> PathBuf {
        workspace.join("crates").join(self.file)
    }

    fn apply(&self, source: &str) -> Result<String> {
        let anchor = self.after.unwrap_or(self.find);
        let matches: Vec<_> = source.match_indices(anchor).collect();
        let [(start, _)] = matches[..] else {
            bail!("`{anchor}` occurs {} times, expected once", matches.len());
        };
        let (head, tail) = source.split_at(start);
        ensure!(
            tail.contains(self.find),
            "`{}` does not occur after `{anchor}`",
            self.find
        );
        let tail = tail.replacen(self.find, self.replace, 1);
        Ok(format!("#![allow(unused)] {head}{tail}"))
    }

    fn read_mutated_source(&self) -> Result<String> {
        let source = fs::read_to_string(self.get_path_in(get_root()));
        let mutated = source
            .map_err(Into::into)
            .and_then(|source| self.apply(&source));
        mutated.with_context(|| format!("could not mutate {}", self.file))
    }

    /// Runs `self.model` on the mutated code. Returns its panic message, or `None` if it passed.
    fn run_model(&self, workspace: &Path, bounds: Bounds) -> Result<Option<String>> {
        write(
            &self.get_path_in(workspace),
            self.read_mutated_source()?.as_bytes(),
        )?;
        let binaries = build_models(workspace, &workspace.join("target"), |name| {
            name == self.get_package_name()
        })?;
        let mut panic_message = None;
        bounds.run(&select_models(&[self], &binaries)?, |_, outcome| {
            panic_message =
                (outcome.status == Status::Failed).then(|| extract_panic_message(&outcome.output));
        })?;
        copy(&self.get_path_in(get_root()), &self.get_path_in(workspace))?;
        Ok(panic_message)
    }
}

pub(super) fn run(filter: &str, bounds: Bounds) -> Result<()> {
    let list = read_lists()?;
    let listed: Vec<_> = record::split(&list)
        .map(Mutation::parse)
        .collect::<Result<_>>()?;
    let mut mutations = Vec::from_iter(&listed);
    mutations.retain(|mutation| mutation.model.contains(filter));
    ensure!(
        !mutations.is_empty(),
        "no mutation's model has `{filter}` in its name"
    );
    for mutation in &mutations {
        mutation.read_mutated_source()?;
    }

    // A model that fails without a mutation would appear to detect every mutation.
    let workspace = copy_workspace()?;
    let is_used = |name: &str| {
        mutations
            .iter()
            .any(|mutation| mutation.get_package_name() == name)
    };
    let binaries = build_models(&workspace, &workspace.join("target"), is_used)?;
    check_models(&select_models(&mutations, &binaries)?, bounds)?;

    let mut missed = Vec::new();
    for mutation in &mutations {
        let Mutation {
            file,
            find,
            replace,
            model,
            ..
        } = mutation;
        let change = format!("{file}: `{find}` becomes `{replace}`");
        match mutation.run_model(&workspace, bounds)? {
            Some(panic_message) => println!("caught  {change}\n        {model}: {panic_message}"),
            None => {
                println!("MISSED  {change}\n        {model}");
                missed.push(change);
            }
        }
    }
    ensure!(
        missed.is_empty(),
        "mutations were missed:\n{}",
        missed.join("\n")
    );
    println!("{0} of {0} mutations caught", mutations.len());
    Ok(())
}

/// Concatenates the files in `xtask/data/mutations`.
fn read_lists() -> Result<String> {
    let mut lists = Vec::new();
    for entry in fs::read_dir(get_root().join("xtask/data/mutations"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "txt") {
            lists.push(fs::read_to_string(path)?.trim().to_owned());
        }
    }
    lists.sort();
    Ok(lists.join("\n\n"))
}

fn copy_workspace() -> Result<PathBuf> {
    let workspace = get_output_directory("mutations");
    let mut sources = vec![get_root().join("Cargo.toml"), get_root().join("Cargo.lock")];
    for package in list_packages(get_root(), "--no-deps")? {
        let manifest = Path::new(get_string(&package["manifest_path"]));
        sources.extend(manifest.parent().map(PathBuf::from));
    }
    for source in sources {
        copy(&source, &workspace.join(source.strip_prefix(get_root())?))?;
    }
    Ok(workspace)
}

fn select_models<'a>(mutations: &[&Mutation<'_>], binaries: &'a [Binary]) -> Result<Vec<Test<'a>>> {
    let mut models = suite::list(binaries)?;
    for Mutation { model: name, .. } in mutations {
        let exists = models.iter().any(|model| get_full_name(model) == *name);
        ensure!(exists, "there is no model named `{name}`");
    }
    models.retain(|model| {
        mutations
            .iter()
            .any(|mutation| mutation.model == get_full_name(model))
    });
    Ok(models)
}

/// Returns the first clause of the first panic message in `output`.
fn extract_panic_message(output: &str) -> String {
    let lines = output
        .lines()
        .skip_while(|line| !line.contains("panicked at"));
    let message = lines.skip(1).find(|line| !line.is_empty());
    let clause = message.and_then(|message| message.split(';').next());
    clause.unwrap_or("the process crashed").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn apply(fields: &str, source: &str) -> Result<String> {
        let list = format!("file: a.rs\nmodel: a::b\n{fields}");
        Mutation::parse(record::split(&list).next().unwrap())?.apply(source)
    }

    #[test]
    fn the_first_match_after_the_anchor_is_replaced() {
        let mutated = apply("after: two\nfind: x;\nreplace:", "one x; two x; x;").unwrap();
        assert!(mutated.ends_with("one x; two  x;"), "{mutated}");
    }

    #[test]
    fn text_that_is_missing_or_ambiguous_is_an_error() {
        assert!(apply("find: x\nreplace: y", "z").is_err());
        assert!(apply("find: x\nreplace: y", "x x").is_err());
        assert!(apply("after: z\nfind: x\nreplace: y", "x z").is_err());
    }
}
