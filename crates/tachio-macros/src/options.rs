//! Parses and validates the options between an attribute's parentheses.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Error, Ident, Lit, LitStr, Result, Token};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AttributeKind {
    Main,
    Test,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Flavor {
    CurrentThread,
    MultiThread,
    Local,
}

const FLAVORS: [(&str, Flavor); 3] = [
    ("current_thread", Flavor::CurrentThread),
    ("multi_thread", Flavor::MultiThread),
    ("local", Flavor::Local),
];

/// Each value of `unhandled_panic`, with its variant of `UnhandledPanic`.
const PANIC_BEHAVIORS: [(&str, &str); 2] = [
    ("ignore", "Ignore"),
    ("shutdown_runtime", "ShutdownRuntime"),
];

const COMMON_OPTIONS: &str =
    "`flavor`, `worker_threads`, `start_paused`, `crate`, `unhandled_panic`, `name`";

pub(crate) struct Options {
    pub(crate) flavor: Flavor,
    /// The path of the facade.
    pub(crate) crate_path: TokenStream,
    pub(crate) worker_threads: Option<usize>,
    pub(crate) start_paused: bool,
    /// A variant of `UnhandledPanic`.
    pub(crate) unhandled_panic: Option<Ident>,
    pub(crate) name: Option<String>,
    pub(crate) seed: Option<u64>,
    pub(crate) seed_count: Option<u64>,
}

impl Options {
    /// Parses `tokens`. `crate_name` is the default of the `crate` option.
    pub(crate) fn parse(
        kind: AttributeKind,
        crate_name: &str,
        tokens: TokenStream,
    ) -> Result<Self> {
        let crate_name = Ident::new(crate_name, Span::call_site());
        let mut options = Self {
            flavor: match kind {
                AttributeKind::Main => Flavor::MultiThread,
                AttributeKind::Test => Flavor::CurrentThread,
            },
            crate_path: quote!(#crate_name),
            worker_threads: None,
            start_paused: false,
            unhandled_panic: None,
            name: None,
            seed: None,
            seed_count: None,
        };
        let arguments = Punctuated::<Argument, Token![,]>::parse_terminated.parse2(tokens)?;
        for (index, argument) in arguments.iter().enumerate() {
            let name = &argument.name;
            if arguments
                .iter()
                .take(index)
                .any(|earlier| earlier.name == *name)
            {
                return argument.reject(format!("`{name}` set multiple times."));
            }
            options.apply_argument(kind, argument)?;
        }
        for argument in &arguments {
            options.check_conflicts(argument)?;
        }
        Ok(options)
    }

    fn apply_argument(&mut self, kind: AttributeKind, argument: &Argument) -> Result<()> {
        match &*argument.name {
            "flavor" => self.flavor = argument.parse_choice("runtime flavor", &FLAVORS)?,
            "worker_threads" => self.worker_threads = Some(argument.parse_count()? as usize),
            "start_paused" => self.start_paused = argument.parse_bool()?,
            "crate" => self.crate_path = argument.parse_path()?,
            "unhandled_panic" => {
                let variant =
                    argument.parse_choice("unhandled panic behavior", &PANIC_BEHAVIORS)?;
                self.unhandled_panic = Some(Ident::new(variant, Span::call_site()));
            }
            "name" => self.name = Some(argument.parse_string()?.value()),
            name @ ("seed" | "seeds") if kind == AttributeKind::Main => {
                return argument.reject(format!(
                    "The `{name}` option is for tests. Elsewhere, call `Builder::shuffle_seed`."
                ));
            }
            "seed" => self.seed = Some(argument.parse_integer()?),
            "seeds" => self.seed_count = Some(argument.parse_count()?),
            name => {
                let test_options = match kind {
                    AttributeKind::Main => "",
                    AttributeKind::Test => ", `seed`, `seeds`",
                };
                return argument.reject(format!(
                    "Unknown attribute {name} is specified; expected one of: \
                     {COMMON_OPTIONS}{test_options}."
                ));
            }
        }
        Ok(())
    }

    /// Checks that `argument` is compatible with the other options.
    fn check_conflicts(&self, argument: &Argument) -> Result<()> {
        let name = &*argument.name;
        let is_multi_thread = self.flavor == Flavor::MultiThread;
        let required_flavor = match name {
            "worker_threads" if !is_multi_thread => "multi_thread",
            "start_paused" | "unhandled_panic" | "seed" | "seeds" if is_multi_thread => {
                "current_thread"
            }
            "seed" if self.seed_count.is_some() => {
                return argument.reject("`seed` and `seeds` are mutually exclusive.".into());
            }
            _ => return Ok(()),
        };
        argument.reject(format!(
            "The `{name}` option requires the `{required_flavor}` runtime flavor. \
             Use `flavor = \"{required_flavor}\"`."
        ))
    }
}

/// One `name = value`.
struct Argument {
    name: String,
    name_span: Span,
    value: Lit,
}

impl Parse for Argument {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let ident = Ident::parse_any(input)?;
        let (name, name_span) = (ident.to_string(), ident.span());
        if input.parse::<Option<Token![=]>>()?.is_none() {
            let message = match FLAVORS.iter().any(|(flavor, _)| *flavor == name) {
                true => format!("Set the runtime flavor with `flavor = \"{name}\"`."),
                false => format!("The `{name}` option requires a value: `{name} = literal`."),
            };
            return Err(Error::new(name_span, message));
        }
        Ok(Self {
            name,
            name_span,
            value: input.parse()?,
        })
    }
}

impl Argument {
    fn reject<T>(&self, message: String) -> Result<T> {
        Err(Error::new(self.name_span, message))
    }

    fn make_type_error(&self, expected_type: &str) -> Error {
        let name = &self.name;
        let message = format!("Failed to parse value of `{name}` as {expected_type}.");
        Error::new(self.value.span(), message)
    }

    fn parse_string(&self) -> Result<&LitStr> {
        match &self.value {
            Lit::Str(literal) => Ok(literal),
            _ => Err(self.make_type_error("string")),
        }
    }

    fn parse_choice<T: Copy>(&self, description: &str, choices: &[(&str, T)]) -> Result<T> {
        let value = self.parse_string()?.value();
        if let Some(&(_, choice)) = choices.iter().find(|(name, _)| *name == value) {
            return Ok(choice);
        }
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        let names = names.join("`, `");
        let message = format!("No such {description} `{value}`. The choices are `{names}`.");
        Err(Error::new(self.value.span(), message))
    }

    fn parse_path(&self) -> Result<TokenStream> {
        let check_path = |input: ParseStream<'_>| {
            input.parse::<Option<Token![::]>>()?;
            Punctuated::<_, Token![::]>::parse_separated_nonempty_with(input, Ident::parse_any)
        };
        let literal = self.parse_string()?;
        match literal.parse_with(check_path) {
            Ok(_) => literal.parse(),
            Err(_) => Err(self.make_type_error("path")),
        }
    }

    fn parse_bool(&self) -> Result<bool> {
        match &self.value {
            Lit::Bool(literal) => Ok(literal.value),
            _ => Err(self.make_type_error("bool")),
        }
    }

    fn parse_integer(&self) -> Result<u64> {
        match &self.value {
            Lit::Int(literal) => literal.base10_parse(),
            _ => Err(self.make_type_error("integer")),
        }
    }

    fn parse_count(&self) -> Result<u64> {
        match self.parse_integer()? {
            0 => {
                let message = format!("`{}` may not be 0.", self.name);
                Err(Error::new(self.value.span(), message))
            }
            count => Ok(count),
        }
    }
}
