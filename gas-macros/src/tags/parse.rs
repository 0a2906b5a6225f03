use proc_macro2::{Ident, Span, TokenStream};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, LitStr, Token, braced};

use super::{Module, Tag, default_constant};
use crate::errors::Errors;
use crate::names::{plain, screaming};
use crate::options::{Options, Place, is_gas, until_comma};

static MODULE: Place = Place {
    name: "a module of tags",
    examples: &["crate = my_gas"],
    neighbours: &[],
};
static TAG: Place = Place {
    name: "a tag",
    examples: &[],
    neighbours: &[&MODULE],
};

const SHAPE: &str = "tags go in a module: `tags! { pub mod tag { State.Stunned, State.Burning } }`";

pub(super) fn modules(input: TokenStream, errors: &mut Errors) -> Vec<Module> {
    let mut modules = Vec::new();
    let parser = |input: ParseStream<'_>| {
        while modules.is_empty() || !input.is_empty() {
            modules.push(module(input, errors)?);
        }
        Ok(())
    };
    if let Err(error) = parser.parse2(input) {
        errors.push(syn::Error::new(error.span(), SHAPE));
    }
    modules
}

fn module(input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<Module> {
    let mut attrs = input.call(Attribute::parse_outer)?;
    let vis = input.parse()?;
    input.parse::<Token![mod]>()?;
    let ident = input.parse()?;
    let body;
    braced!(body in input);
    attrs.extend(body.call(Attribute::parse_inner)?);
    let krate = Options::new(&attrs, &MODULE, errors).krate(errors);
    attrs.retain(|attr| !is_gas(attr));

    let mut tags = Vec::new();
    while !body.is_empty() {
        let tokens = until_comma(&body)?;
        let comma: Option<Token![,]> = body.parse()?;
        if tokens.is_empty() {
            errors.at(comma, "expected a tag before this comma");
        } else if let Err(error) =
            (|input: ParseStream<'_>| entry(input, &mut tags, errors)).parse2(tokens)
        {
            errors.push(error);
        }
    }
    Ok(Module {
        attrs,
        vis,
        ident,
        krate,
        tags,
    })
}

/// Parses what stands between two commas: one tag, unless a comma is missing.
fn entry(input: ParseStream<'_>, tags: &mut Vec<Tag>, errors: &mut Errors) -> syn::Result<()> {
    loop {
        let mut attrs = input.call(Attribute::parse_outer)?;
        Options::new(&attrs, &TAG, errors);
        attrs.retain(|attr| !is_gas(attr));
        if let (true, Some(last)) = (input.is_empty(), attrs.last()) {
            return Err(syn::Error::new_spanned(last, "expected a tag after this"));
        }
        let tag = tag(attrs, input)?;
        if !input.is_empty() {
            errors.at(
                &tag.tokens,
                format!("expected a comma after `{}`", tag.name),
            );
        }
        tags.push(tag);
        if input.is_empty() {
            return Ok(());
        }
    }
}

fn tag(attrs: Vec<Attribute>, input: ParseStream<'_>) -> syn::Result<Tag> {
    let mut chosen = None;
    if input.peek2(Token![=]) {
        chosen = Some(input.parse()?);
        input.parse::<Token![=]>()?;
    }
    let written: TokenStream = input.fork().parse()?;
    let (name, tokens, span) = if input.peek(LitStr) {
        let string: LitStr = input.parse()?;
        (string.value(), string.to_token_stream(), string.span())
    } else {
        dotted(input).map_err(|_| malformed(&written))?
    };
    if let Some(problem) = problem_with(&name) {
        return Err(syn::Error::new(span, problem));
    }
    let constant = chosen
        .or_else(|| default_constant(&name, span))
        .ok_or_else(|| {
            syn::Error::new(
                span,
                format!(
                    "this tag needs a name for its constant: `{}`",
                    with_constant(&name)
                ),
            )
        })?;
    Ok(Tag {
        attrs,
        name,
        constant,
        tokens,
        span,
    })
}

fn dotted(input: ParseStream<'_>) -> syn::Result<(String, TokenStream, Span)> {
    let (mut name, mut tokens) = (String::new(), TokenStream::new());
    loop {
        let segment = Ident::parse_any(input)?;
        name += &plain(&segment);
        segment.to_tokens(&mut tokens);
        if input.is_empty() || input.peek(Ident::peek_any) || input.peek(Token![#]) {
            return Ok((name, tokens, segment.span()));
        }
        input.parse::<Token![.]>()?.to_tokens(&mut tokens);
        name.push('.');
    }
}

fn malformed(written: &TokenStream) -> syn::Error {
    let name = written.to_string().replace(char::is_whitespace, "");
    let message = if name.contains("::") {
        format!(
            "the parts of a tag are joined by dots; write `{}`",
            name.replace("::", ".")
        )
    } else if name.ends_with(';') {
        "tags are separated by commas, not semicolons".to_owned()
    } else {
        problem_with(&name).unwrap_or_else(|| {
            format!(
                "a tag that is not made of identifiers goes in a string: `{}`",
                with_constant(&name)
            )
        })
    };
    if written.is_empty() {
        syn::Error::new(written.span(), message)
    } else {
        syn::Error::new_spanned(written, message)
    }
}

fn problem_with(name: &str) -> Option<String> {
    let parts: Vec<_> = name
        .split('.')
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect();
    let tidy = parts.join(".");
    if let Some(bad) = name
        .chars()
        .find(|c| c.is_control() || matches!(c, ',' | '"' | '\''))
    {
        Some(format!("a tag cannot contain {bad:?}; remove it"))
    } else if tidy.is_empty() {
        Some("a tag needs a name, such as `State.Stunned`".to_owned())
    } else if tidy != name {
        Some(format!(
            "no part of a tag may be empty or have spaces around it; write `{tidy}`"
        ))
    } else {
        None
    }
}

/// The entry that declares `name` with a constant of its own.
fn with_constant(name: &str) -> String {
    let words: Vec<_> = name
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(screaming)
        .collect();
    let prefix = if name.starts_with(char::is_alphabetic) {
        ""
    } else {
        "TAG_"
    };
    format!("{prefix}{} = {name:?}", words.join("_"))
}
