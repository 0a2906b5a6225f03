//! The names and docs of generated items.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Generics, Meta};

/// An identifier as text, without `r#`.
pub(crate) fn plain(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// `OnFire`, `on_fire` and `ONFire` all give `ON_FIRE`.
pub(crate) fn screaming(name: &str) -> String {
    let chars: Vec<char> = name.chars().collect();
    let mut result = String::new();
    for (index, &this) in chars.iter().enumerate() {
        let before = index.checked_sub(1).map(|index| chars[index]);
        let starts_word = this.is_uppercase()
            && before.is_some_and(|before| {
                let ends_run = chars.get(index + 1).is_some_and(|next| next.is_lowercase());
                before.is_lowercase() || (before.is_alphanumeric() && ends_run)
            });
        if starts_word {
            result.push('_');
        }
        result.extend(this.to_uppercase());
    }
    result
}

/// `text` as an identifier, if it is one.
pub(crate) fn ident(text: &str, span: Span) -> Option<Ident> {
    // The compiler reports text that it cannot lex as an error of its own, so that must not reach it.
    let is_word = text.chars().all(|c| c.is_alphanumeric() || c == '_')
        && !text.starts_with(char::is_numeric);
    let mut ident: Ident = syn::parse_str(Some(text).filter(|_| is_word)?).ok()?;
    ident.set_span(span);
    Some(ident)
}

/// The constant that stands for a field or a method.
pub(crate) fn constant(name: &Ident) -> Ident {
    ident(&screaming(&plain(name)), name.span()).unwrap_or_else(|| name.clone())
}

/// Marks a name or a visibility as the macro's work, though it still points at the user's text.
///
/// The compiler does not lint such tokens. An `#[allow]` would be an error where the lint is forbidden.
pub(crate) fn generated(tokens: impl ToTokens) -> TokenStream {
    let marked = tokens.into_token_stream().into_iter().map(|mut tree| {
        let span = Span::call_site().located_at(tree.span());
        tree = match tree {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), generated(group.stream())).into()
            }
            // `$crate` is resolved by its span.
            TokenTree::Ident(ref ident) if ident == "$crate" => return tree,
            // The new span has this crate's edition, where `gen` is a keyword.
            TokenTree::Ident(ident) if ident == "gen" => Ident::new_raw("gen", span).into(),
            other => other,
        };
        tree.set_span(span);
        tree
    });
    marked.collect()
}

/// Makes a type count as used, and with it the hooks and steps that only its generated code calls.
pub(crate) fn mention(ty: impl ToTokens, generics: &Generics) -> Option<TokenStream> {
    let phantom = quote!(::core::marker::PhantomData);
    generics
        .params
        .is_empty()
        .then(|| quote!(const _: #phantom<#ty> = #phantom;))
}

/// The enum variant that an option's word stands for: `per_actor` gives `PerActor`.
pub(crate) fn variant(word: &str) -> Ident {
    let camel: String = word
        .split('_')
        .map(|part| part[..1].to_uppercase() + &part[1..])
        .collect();
    format_ident!("{camel}")
}

fn is_doc(attr: &Attribute) -> bool {
    attr.path().is_ident("doc") && matches!(attr.meta, Meta::NameValue(_))
}

/// The user's docs from `attrs`, or `fallback` if there are none.
pub(crate) fn docs(attrs: &[Attribute], fallback: &str) -> TokenStream {
    let docs: Vec<_> = attrs
        .iter()
        .filter(|attr| is_doc(attr))
        .map(|attr| &attr.meta)
        .collect();
    if docs.is_empty() {
        quote!(#[doc = #fallback])
    } else {
        quote!(#(#[#docs])*)
    }
}

/// The attributes that are not doc comments.
pub(crate) fn without_docs(attrs: &[Attribute]) -> impl Iterator<Item = &Attribute> {
    attrs.iter().filter(|attr| !is_doc(attr))
}

/// The predicates of the `#[cfg(..)]` attributes among `attrs`.
pub(crate) fn conditions(attrs: &[Attribute]) -> Vec<&TokenStream> {
    let lists = attrs
        .iter()
        .filter_map(|attr| attr.meta.require_list().ok());
    lists
        .filter(|list| list.path.is_ident("cfg"))
        .map(|list| &list.tokens)
        .collect()
}

/// Whether `#[cfg]` may keep two items apart, so that they can share a name.
pub(crate) fn are_alternatives(a: &[Attribute], b: &[Attribute]) -> bool {
    !conditions(a).is_empty() && !conditions(b).is_empty()
}
