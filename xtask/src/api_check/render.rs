//! Renders the types and bounds of rustdoc's JSON as text that is equal whenever they are
//! interchangeable: type parameters are numbered, and lifetimes other than `'static` are erased.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::rustdoc::{Item, split_variant};
use crate::shell::{get_string, iterate_array};

/// Stands for a type that no public path names, such as the future of an extension trait's method.
pub(super) const UNNAMEABLE: &str = "_";

#[derive(Clone)]
pub(super) struct Renderer<'a> {
    item: Item<'a>,
    /// The public path of each definition.
    public_paths: &'a BTreeMap<String, String>,
    /// The type parameters, in order of first appearance.
    parameters: Vec<&'a str>,
    /// The rendering of `Self`.
    pub(super) self_type: String,
}

impl<'a> Renderer<'a> {
    pub(super) fn new(item: Item<'a>, public_paths: &'a BTreeMap<String, String>) -> Self {
        Self {
            item,
            public_paths,
            parameters: Vec::new(),
            self_type: "Self".into(),
        }
    }

    pub(super) fn render_type(&mut self, json: &'a Value) -> String {
        let (kind, fields) = split_variant(json);
        match kind {
            "" => "()".into(),
            "primitive" => get_string(fields).into(),
            "generic" => self.render_parameter(get_string(fields)),
            "resolved_path" => self.render_path(fields),
            "tuple" => format!("({})", self.render_types(iterate_array(fields))),
            "slice" => format!("[{}]", self.render_type(fields)),
            "array" => format!(
                "[{}; {}]",
                self.render_type(&fields["type"]),
                get_string(&fields["len"])
            ),
            "borrowed_ref" | "raw_pointer" => {
                let sigil = if kind == "raw_pointer" { "*" } else { "&" };
                let lifetime = if fields["lifetime"] == "'static" {
                    "'static "
                } else {
                    ""
                };
                let mutability = if fields["is_mutable"] == true {
                    "mut "
                } else {
                    ""
                };
                format!(
                    "{sigil}{lifetime}{mutability}{}",
                    self.render_type(&fields["type"])
                )
            }
            "impl_trait" => format!(
                "impl {}",
                Vec::from_iter(self.render_bounds(fields)).join(" + ")
            ),
            "dyn_trait" => {
                let traits =
                    iterate_array(&fields["traits"]).map(|bound| self.render_path(&bound["trait"]));
                format!(
                    "dyn {}",
                    Vec::from_iter(BTreeSet::from_iter(traits)).join(" + ")
                )
            }
            "qualified_path" => format!(
                "{}::{}",
                self.render_type(&fields["self_type"]),
                get_string(&fields["name"])
            ),
            _ => json.to_string(),
        }
    }

    pub(super) fn render_types(&mut self, types: impl Iterator<Item = &'a Value>) -> String {
        Vec::from_iter(types.map(|json| self.render_type(json))).join(", ")
    }

    /// Renders the path of a type or of a trait, with its arguments.
    pub(super) fn render_path(&mut self, path: &'a Value) -> String {
        let definition = self.item.get_definition_path(&path["id"]);
        let name = match self.public_paths.get(&definition) {
            Some(public_path) => public_path.trim_start_matches("tokio::"),
            None if is_private_definition(&definition) => return UNNAMEABLE.into(),
            None => definition.rsplit("::").next().unwrap_or_default(),
        };
        let (kind, fields) = split_variant(&path["args"]);
        if kind == "parenthesized" {
            let inputs = self.render_types(iterate_array(&fields["inputs"]));
            return format!(
                "{name}({inputs}) -> {}",
                self.render_type(&fields["output"])
            );
        }
        let types = iterate_array(&fields["args"]).filter_map(|argument| argument.get("type"));
        let mut arguments = Vec::from_iter(types.map(|json| self.render_type(json)));
        for constraint in iterate_array(&fields["constraints"]) {
            if let Some(equality) = constraint["binding"].get("equality") {
                let value = self.render_type(&equality["type"]);
                arguments.push(format!("{} = {value}", get_string(&constraint["name"])));
            }
        }
        if definition.ends_with("::io::error::Result") {
            arguments.push("Error".into());
        }
        name.to_owned() + &enclose(&arguments)
    }

    fn render_parameter(&mut self, name: &'a str) -> String {
        if name == "Self" {
            return self.self_type.clone();
        }
        if !self.parameters.contains(&name) {
            self.parameters.push(name);
        }
        let index = self
            .parameters
            .iter()
            .take_while(|other| **other != name)
            .count();
        format!("T{index}")
    }

    pub(super) fn render_bounds(&mut self, bounds: &'a Value) -> BTreeSet<String> {
        let render_bound = |bound| match split_variant(bound) {
            ("trait_bound", fields) => {
                let modifier = if fields["modifier"] == "maybe" {
                    "?"
                } else {
                    ""
                };
                Some(format!("{modifier}{}", self.render_path(&fields["trait"])))
            }
            ("outlives", lifetime) if lifetime == "'static" => Some("'static".into()),
            _ => None,
        };
        iterate_array(bounds).filter_map(render_bound).collect()
    }

    /// Renders the parameters that a caller can give explicitly: those of `impl Trait` cannot be.
    pub(super) fn render_parameter_list(&mut self, generics: &'a Value) -> String {
        let parameters = list_type_parameters(generics).map(|parameter| {
            let name = self.render_parameter(get_string(&parameter["name"]));
            match &parameter["kind"]["type"]["default"] {
                Value::Null => name,
                default => format!("{name} = {}", self.render_type(default)),
            }
        });
        enclose(&Vec::from_iter(parameters))
    }

    /// Renders each requirement of `generics` as `TYPE: BOUND`, including the implicit `Sized`.
    pub(super) fn render_requirements(&mut self, generics: &'a Value) -> BTreeSet<String> {
        let mut bounded_types = Vec::new();
        let mut requirements = BTreeSet::new();
        for parameter in list_type_parameters(generics) {
            let name = self.render_parameter(get_string(&parameter["name"]));
            requirements.insert(format!("{name}: Sized"));
            bounded_types.push((name, &parameter["kind"]["type"]["bounds"]));
        }
        for predicate in iterate_array(&generics["where_predicates"]) {
            let predicate = &predicate["bound_predicate"];
            bounded_types.push((self.render_type(&predicate["type"]), &predicate["bounds"]));
        }
        while let Some((name, bounds)) = bounded_types.pop() {
            // `T: Trait<Name: Bound>` also means `T::Name: Bound`.
            for bound in iterate_array(bounds) {
                let arguments = &bound["trait_bound"]["trait"]["args"]["angle_bracketed"];
                for constraint in iterate_array(&arguments["constraints"]) {
                    let projection = format!("{name}::{}", get_string(&constraint["name"]));
                    bounded_types.push((projection, &constraint["binding"]["constraint"]));
                }
            }
            for bound in self.render_bounds(bounds) {
                match bound.strip_prefix('?') {
                    Some(relaxed) => requirements.remove(&format!("{name}: {relaxed}")),
                    None => requirements.insert(format!("{name}: {bound}")),
                };
            }
        }
        requirements
    }
}

/// Returns whether `definition`, which has no public path, belongs to the runtime. A type that a
/// macro defines inside a constant has no path at all.
fn is_private_definition(definition: &str) -> bool {
    definition.is_empty() || definition.starts_with("tokio") || definition.starts_with("tachio")
}

fn list_type_parameters(generics: &Value) -> impl Iterator<Item = &Value> {
    iterate_array(&generics["params"])
        .filter(|parameter| parameter["kind"]["type"]["is_synthetic"] == false)
}

fn enclose(arguments: &[String]) -> String {
    match arguments {
        [] => String::new(),
        _ => format!("<{}>", arguments.join(", ")),
    }
}
