//! Reduces each API to a set of declarations, and finds those of Tokio's that the shim does not
//! match. The shim may have more declarations, and may require less of a type parameter.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::Value;

use super::Mismatch;
use super::render::{Renderer, UNNAMEABLE};
use super::rustdoc::{Documentation, Item, split_variant};
use crate::shell::{get_string, iterate_array};

/// Traits whose implementations stable code cannot depend on.
const IGNORED_TRAITS: [&str; 5] = ["Drop", "Freeze", "TrivialClone", "UnsafeUnpin", UNNAMEABLE];

#[derive(Debug, Default)]
struct Declaration {
    signature: String,
    /// What a user must provide, as `TYPE: BOUND`, or must do, such as write `unsafe`.
    requirements: BTreeSet<String>,
    /// What a user may rely on, such as `const`.
    guarantees: BTreeSet<&'static str>,
}

impl Declaration {
    fn can_replace(&self, expected: &Self) -> bool {
        self.signature == expected.signature
            && self.requirements.is_subset(&expected.requirements)
            && self.guarantees.is_superset(&expected.guarantees)
    }
}

impl fmt::Display for Declaration {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for guarantee in &self.guarantees {
            write!(formatter, "{guarantee} ")?;
        }
        write!(formatter, "{}", self.signature)?;
        for (index, requirement) in self.requirements.iter().enumerate() {
            write!(
                formatter,
                "{} {requirement}",
                if index == 0 { " where" } else { "," }
            )?;
        }
        Ok(())
    }
}

pub(super) fn compare(tokio: &Documentation, tachio: &Documentation) -> Vec<Mismatch> {
    let tokio_exports = tokio.list_exports();
    let mut tachio_exports = tachio.list_exports();
    tachio_exports.retain(|(path, _)| tokio_exports.iter().any(|(other, _)| other == path));
    let (expected, actual) = (
        collect_declarations(&tokio_exports),
        collect_declarations(&tachio_exports),
    );
    println!("comparing {} declarations", expected.len());

    let mut mismatches = Vec::new();
    for (subject, declarations) in &expected {
        let candidates = actual.get(subject).map_or(&[][..], Vec::as_slice);
        for declaration in declarations {
            if !candidates
                .iter()
                .any(|candidate| candidate.can_replace(declaration))
            {
                mismatches.push(Mismatch {
                    area: "api",
                    subject: subject.clone(),
                    tokio: declaration.to_string(),
                    tachio: candidates
                        .first()
                        .map_or("missing".into(), Declaration::to_string),
                });
            }
        }
    }
    mismatches
}

/// The declarations by subject, such as `tokio::spawn` or `impl Send for sync::Mutex<T0>`. A
/// subject has several if, for example, a function and a macro share its path.
#[derive(Default)]
struct Declarations(BTreeMap<String, Vec<Declaration>>);

fn collect_declarations(exports: &[(String, Item<'_>)]) -> BTreeMap<String, Vec<Declaration>> {
    let mut public_paths = BTreeMap::new();
    for (path, item) in exports.iter().filter(|(_, item)| item.get_kind() != "use") {
        let definition = item.get_definition_path(&item.json["id"]);
        public_paths
            .entry(definition)
            .or_insert_with(|| path.clone());
    }
    let mut declarations = Declarations::default();
    for (path, item) in exports {
        let renderer = Renderer::new(*item, &public_paths);
        declarations.add_item(path.clone(), *item, renderer.clone(), BTreeSet::new());
        let details = item.get_details();
        for block in item
            .get_all(&details["impls"])
            .chain(item.get_all(&details["implementations"]))
        {
            declarations.add_impl(path, block, renderer.clone());
        }
    }
    declarations.0
}

impl Declarations {
    /// Adds `item` and its members. `requirements` are those of the enclosing `impl`.
    fn add_item<'a>(
        &mut self,
        subject: String,
        item: Item<'a>,
        mut renderer: Renderer<'a>,
        mut requirements: BTreeSet<String>,
    ) {
        let (kind, details) = (item.get_kind(), item.get_details());
        let parameter_list = renderer.render_parameter_list(&details["generics"]);
        requirements.extend(renderer.render_requirements(&details["generics"]));
        let mut signature = match kind {
            "function" => format!(
                "fn{parameter_list}{}",
                render_function(details, &mut renderer)
            ),
            "struct_field" => format!("field: {}", renderer.render_type(details)),
            "assoc_const" | "assoc_type" | "constant" | "type_alias" => {
                format!(
                    "{kind}{parameter_list}: {}",
                    renderer.render_type(&details["type"])
                )
            }
            "use" => format!("use {}", item.get_definition_path(&details["id"])),
            _ => format!("{kind}{parameter_list}"),
        };
        // A supertrait is both a requirement and a guarantee, so it must be equal.
        for bound in renderer.render_bounds(&details["bounds"]) {
            signature += &format!(" + {bound}");
        }

        let has_attribute = |name| item.json["attrs"].to_string().contains(name);
        let header = &details["header"];
        for (name, is_required) in [
            (
                "unsafe",
                header["is_unsafe"] == true || details["is_unsafe"] == true,
            ),
            ("non_exhaustive", has_attribute("\"non_exhaustive\"")),
            ("implemented", details["has_body"] == false),
            ("deprecated", !item.json["deprecation"].is_null()),
        ] {
            requirements.extend(is_required.then(|| name.to_owned()));
        }
        let guarantees = [
            ("const", header["is_const"] == true),
            ("dyn-compatible", details["is_dyn_compatible"] == true),
        ];
        let guarantees = guarantees
            .into_iter()
            .filter_map(|(name, holds)| holds.then_some(name));

        let (_, layout) = split_variant(&details["kind"]);
        let member_lists = [
            &details["variants"],
            &layout["fields"],
            layout,
            if kind == "trait" {
                &details["items"]
            } else {
                &Value::Null
            },
        ];
        for member in member_lists.into_iter().flat_map(|ids| item.get_all(ids)) {
            let subject = format!("{subject}::{}", get_string(&member.json["name"]));
            self.add_item(subject, member, renderer.clone(), BTreeSet::new());
        }
        // A `match` without a wildcard depends on the absence of further variants.
        if kind == "enum" && !requirements.contains("non_exhaustive") {
            signature += &format!(
                " with {} variants",
                iterate_array(&details["variants"]).count()
            );
        }
        self.0.entry(subject).or_default().push(Declaration {
            signature,
            requirements,
            guarantees: guarantees.collect(),
        });
    }

    /// Adds the members of an inherent `block` under `path`, or a trait implementation itself.
    fn add_impl<'a>(&mut self, path: &str, block: Item<'a>, mut renderer: Renderer<'a>) {
        let details = block.get_details();
        if details["is_negative"] == true || !details["blanket_impl"].is_null() {
            return;
        }
        renderer.self_type = renderer.render_type(&details["for"]);
        let trait_name =
            (!details["trait"].is_null()).then(|| renderer.render_path(&details["trait"]));
        let requirements = renderer.render_requirements(&details["generics"]);
        let members = block.get_all(&details["items"]);
        let Some(trait_name) = trait_name else {
            for member in members {
                let subject = format!("{path}::{}", get_string(&member.json["name"]));
                self.add_item(subject, member, renderer.clone(), requirements.clone());
            }
            return;
        };
        let subject = format!("impl {trait_name} for {}", renderer.self_type);
        let is_ignored = IGNORED_TRAITS.contains(&&*trait_name) || renderer.self_type == UNNAMEABLE;
        // pin-project-lite makes `Unpin` depend on private fields, which the JSON does not show.
        let is_opaque = requirements
            .iter()
            .any(|it| it.starts_with("PinnedFieldsOf"));
        // Both the type and the trait list the implementation.
        if is_ignored || is_opaque || self.0.contains_key(&subject) {
            return;
        }
        for member in members.filter(|member| member.get_kind() == "assoc_type") {
            let subject = format!("{subject}: {}", get_string(&member.json["name"]));
            self.add_item(subject, member, renderer.clone(), BTreeSet::new());
        }
        let declaration = Declaration {
            signature: "impl".into(),
            requirements,
            ..Declaration::default()
        };
        self.0.insert(subject, vec![declaration]);
    }
}

/// Renders `(INPUTS) -> OUTPUT`.
fn render_function<'a>(function: &'a Value, renderer: &mut Renderer<'a>) -> String {
    let inputs =
        renderer.render_types(iterate_array(&function["sig"]["inputs"]).map(|input| &input[1]));
    let output = renderer.render_type(&function["sig"]["output"]);
    match function["header"]["is_async"] == true {
        true => format!("({inputs}) -> impl Future<Output = {output}>"),
        false => format!("({inputs}) -> {output}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replacement_may_require_less_and_guarantee_more() {
        let declare = |requirements: &[&str], guarantees: &[&'static str]| Declaration {
            signature: "fn<T0>(T0) -> ()".into(),
            requirements: requirements
                .iter()
                .map(|&requirement| requirement.into())
                .collect(),
            guarantees: guarantees.iter().copied().collect(),
        };
        let (strict, lenient) = (declare(&["T0: Send"], &[]), declare(&[], &["const"]));
        assert!(lenient.can_replace(&strict));
        assert!(!strict.can_replace(&declare(&[], &[])));
        assert!(!declare(&[], &[]).can_replace(&lenient));
    }
}
