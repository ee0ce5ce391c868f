//! Generates the synchronous function that replaces the `async` one.
//!
//! A valid expansion contains no `allow` attribute, which a caller's `forbid` would reject.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Error, Ident, Result};

use crate::function::Function;
use crate::options::{AttributeKind, Flavor, Options};

/// Expands an attribute. `crate_name` is the default of its `crate` option.
///
/// Invalid `options` still produce a function, so that they cause only one error and editors keep
/// working inside the body.
pub(crate) fn expand_attribute(
    kind: AttributeKind,
    crate_name: &str,
    options: proc_macro::TokenStream,
    item: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let function = match syn::parse::<Function>(item.clone()) {
        Ok(function) => function,
        Err(error) => {
            return [error.into_compile_error().into(), item]
                .into_iter()
                .collect();
        }
    };
    let options = check_function(kind, &function)
        .and_then(|()| Options::parse(kind, crate_name, options.into()));
    let expansion = match options {
        Ok(options) => {
            let test_attribute =
                (kind == AttributeKind::Test).then(|| quote!(#[::core::prelude::v1::test]));
            let body = generate_body(kind, &options, &function);
            generate_function(&function, quote!(#test_attribute), body)
        }
        Err(error) => {
            let statements = &function.statements;
            let body = quote!(let _ = async { #statements }; ::core::unreachable!());
            let mut expansion = generate_function(&function, quote!(#[allow(dead_code)]), body);
            expansion.extend(error.into_compile_error());
            expansion
        }
    };
    expansion.into()
}

fn check_function(kind: AttributeKind, function: &Function) -> Result<()> {
    match (kind, function.parameters, function.test_attribute) {
        (AttributeKind::Main, Some(span), _) if function.name == "main" => Err(Error::new(
            span,
            "the main function cannot accept arguments",
        )),
        (AttributeKind::Test, _, Some(span)) => Err(Error::new(
            span,
            "second test attribute is supplied; remove it",
        )),
        _ => Ok(()),
    }
}

/// Generates `function` without `async`, with `extra_attribute` and a new `body`.
fn generate_function(
    function: &Function,
    extra_attribute: TokenStream,
    body: TokenStream,
) -> TokenStream {
    let Function {
        attributes,
        signature,
        inner_attributes,
        ..
    } = function;
    quote_spanned!(function.body_span=> #attributes #extra_attribute #signature {
        #inner_attributes
        #body
    })
}

/// Generates the statements that run the original body on a new runtime, or on one for each seed.
fn generate_body(kind: AttributeKind, options: &Options, function: &Function) -> TokenStream {
    let crate_path = &options.crate_path;
    let support = quote!(#crate_path::macros::attributes);
    let (body, seed) = (make_local("body"), make_local("seed"));

    let async_block = generate_async_block(function, &support);
    let erase_type = (kind == AttributeKind::Test).then(|| {
        quote! {
            let #body = ::core::pin::pin!(#body);
            let #body = #support::erase_type(#body);
        }
    });
    let build_runtime = generate_builder_calls(kind, options, &seed);
    let run_once = quote! {
        let #body = #async_block;
        #erase_type
        #support::unwrap_runtime(#build_runtime).block_on(#body)
    };
    match options.seed_count {
        Some(seed_count) => quote!(#support::run_each_seed(#seed_count, |#seed| { #run_once })),
        None => run_once,
    }
}

/// Generates the original body as an `async` block.
///
/// A block has no declared type, so it starts with a `return` of `output_type` that never runs. The
/// block then coerces its values, and reports type errors, as the function would. That type is
/// named only after the `return`, or an uninhabited one would raise `unreachable_code`.
fn generate_async_block(function: &Function, support: &TokenStream) -> TokenStream {
    let (marker, output) = (make_local("marker"), make_local("output"));
    let type_hint = function.output_type.as_ref().map(|output_type| {
        quote! {
            let #marker = ::core::marker::PhantomData;
            if let ::core::option::Option::Some(#output) = #support::make_none(#marker) {
                return #output;
            }
            let _: ::core::marker::PhantomData<#output_type> = #marker;
        }
    });
    // In a block of their own, the caller's items do not follow the statements of `type_hint`. The
    // span marks its braces as generated, so that `unused_braces` ignores them.
    let Function {
        async_token,
        statements,
        body_span,
        ..
    } = function;
    let block = quote_spanned!(Span::call_site().located_at(*body_span)=> { #statements });
    quote_spanned!(*body_span=> #async_token { #type_hint #block })
}

/// Generates the expression that builds the runtime. With `seeds`, it reads `seed_variable`.
fn generate_builder_calls(
    kind: AttributeKind,
    options: &Options,
    seed_variable: &Ident,
) -> TokenStream {
    let crate_path = &options.crate_path;
    let mut calls = match options.flavor {
        Flavor::MultiThread => quote!(#crate_path::runtime::Builder::new_multi_thread()),
        _ => quote!(#crate_path::runtime::Builder::new_current_thread()),
    };
    calls.extend(quote!(.enable_all()));
    if kind == AttributeKind::Test && options.flavor != Flavor::MultiThread {
        calls.extend(quote!(.disable_adaptive_scheduling()));
    }
    calls.extend(
        options
            .worker_threads
            .map(|count| quote!(.worker_threads(#count))),
    );
    calls.extend(options.start_paused.then(|| quote!(.start_paused(true))));
    if let Some(variant) = &options.unhandled_panic {
        calls.extend(quote!(.unhandled_panic(#crate_path::runtime::UnhandledPanic::#variant)));
    }
    calls.extend(options.name.as_ref().map(|name| quote!(.name(#name))));
    calls.extend(options.seed.map(|seed| quote!(.shuffle_seed(#seed))));
    calls.extend(
        options
            .seed_count
            .map(|_| quote!(.shuffle_seed(#seed_variable))),
    );
    match options.flavor {
        Flavor::Local => quote!(#calls.build_local(::core::default::Default::default())),
        _ => quote!(#calls.build()),
    }
}

/// Creates a variable name that the caller's code cannot refer to.
fn make_local(name: &str) -> Ident {
    Ident::new(name, Span::mixed_site())
}
