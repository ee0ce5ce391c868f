//! Parses the annotated function, no further than the expansion needs.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Ident, Result, Token, braced, bracketed, parenthesized, token};

pub(crate) struct Function {
    pub(crate) attributes: TokenStream,
    /// The span of the standard library's `#[test]`, if `attributes` contains it.
    pub(crate) test_attribute: Option<Span>,
    /// The tokens between `attributes` and the body, except `async_token`.
    pub(crate) signature: TokenStream,
    pub(crate) async_token: TokenTree,
    pub(crate) name: Ident,
    /// The span of the parameter list, unless it is empty.
    pub(crate) parameters: Option<Span>,
    /// The return type, unless it contains `impl` or `!`.
    pub(crate) output_type: Option<TokenStream>,
    /// The `#![..]` attributes at the start of the body.
    pub(crate) inner_attributes: TokenStream,
    /// The rest of the body.
    pub(crate) statements: TokenStream,
    pub(crate) body_span: Span,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let mut test_attribute = None;
        let attributes = capture_tokens(input, |input| {
            while input.parse::<Option<Token![#]>>()?.is_some() {
                let content;
                let span = bracketed!(content in input).span.join();
                if is_test_path(&content.parse()?) {
                    test_attribute = Some(span);
                }
            }
            Ok(())
        })?;

        let visibility = take_until(input, |input| {
            input.peek(Token![async]) || input.peek(Token![fn])
        })?;
        if input.peek(Token![fn]) {
            return Err(input.error("the `async` keyword is missing from the function declaration"));
        }
        let async_token = Ident::new("async", input.parse::<Token![async]>()?.span).into();

        let (name, parameters) = parse_name_and_parameters(&input.fork())?;
        let head = capture_tokens(input, |input| parse_name_and_parameters(input).map(drop))?;
        let arrow = capture_tokens(input, |input| input.parse::<Option<Token![->]>>().map(drop))?;
        let return_type = take_until(input, |input| input.peek(Token![where]) || is_body(input))?;
        let where_clause = take_until(input, is_body)?;

        let body;
        let body_span = braced!(body in input).span.join();
        Ok(Self {
            attributes,
            test_attribute,
            signature: quote!(#visibility #head #arrow #return_type #where_clause),
            async_token,
            name,
            parameters,
            output_type: match return_type.is_empty() {
                true => Some(quote!(())),
                false => is_nameable(return_type.clone()).then_some(return_type),
            },
            inner_attributes: capture_tokens(&body, skip_inner_attributes)?,
            statements: body.parse()?,
            body_span,
        })
    }
}

/// Parses from the qualifiers after `async` to the end of the parameter list.
fn parse_name_and_parameters(input: ParseStream<'_>) -> Result<(Ident, Option<Span>)> {
    take_until(input, |input| input.peek(Token![fn]))?;
    input.parse::<Token![fn]>()?;
    let name = input.parse()?;

    // A bound such as `Fn() -> T` has parentheses and a `>` of its own.
    let mut generics_depth = 0;
    while generics_depth > 0 || !input.peek(token::Paren) {
        if input.parse::<Option<Token![->]>>()?.is_none() {
            generics_depth += match input.parse()? {
                TokenTree::Punct(punct) if punct.as_char() == '<' => 1,
                TokenTree::Punct(punct) if punct.as_char() == '>' => -1,
                _ => 0,
            };
        }
    }
    let content;
    let span = parenthesized!(content in input).span.join();
    let has_parameters = !content.parse::<TokenStream>()?.is_empty();
    Ok((name, has_parameters.then_some(span)))
}

fn skip_inner_attributes(input: ParseStream<'_>) -> Result<()> {
    while input.peek(Token![#]) && input.peek2(Token![!]) {
        for _ in 0..3 {
            input.parse::<TokenTree>()?;
        }
    }
    Ok(())
}

/// Returns whether the only remaining token is a block.
fn is_body(input: ParseStream<'_>) -> bool {
    let is_last = input
        .cursor()
        .token_tree()
        .is_some_and(|(_, rest)| rest.eof());
    is_last && input.peek(token::Brace)
}

/// Runs `parse`, and returns the tokens that it consumed.
fn capture_tokens(
    input: ParseStream<'_>,
    parse: impl FnOnce(ParseStream<'_>) -> Result<()>,
) -> Result<TokenStream> {
    let mut cursor = input.cursor();
    parse(input)?;
    let mut tokens = TokenStream::new();
    while cursor < input.cursor()
        && let Some((token, rest)) = cursor.token_tree()
    {
        tokens.extend([token]);
        cursor = rest;
    }
    Ok(tokens)
}

/// Consumes and returns the tokens before the first position at which `is_end` holds.
fn take_until(input: ParseStream<'_>, is_end: fn(ParseStream<'_>) -> bool) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !is_end(input) {
        if input.is_empty() {
            let message = "this attribute requires an `async fn` with a body";
            return Err(Error::new(Span::call_site(), message));
        }
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    Ok(tokens)
}

fn is_test_path(attribute: &TokenStream) -> bool {
    let path = attribute.to_string().replace(' ', "");
    let segments: Vec<_> = path.trim_start_matches("::").split("::").collect();
    matches!(
        segments[..],
        ["test"] | ["core" | "std", "prelude", _, "test"]
    )
}

/// Returns whether a type can be written in an expression. A macro call may expand to `impl Trait`.
fn is_nameable(type_tokens: TokenStream) -> bool {
    type_tokens.into_iter().all(|token| match token {
        TokenTree::Group(group) => is_nameable(group.stream()),
        TokenTree::Ident(ident) => ident != "impl",
        TokenTree::Punct(punct) => punct.as_char() != '!',
        TokenTree::Literal(_) => true,
    })
}
