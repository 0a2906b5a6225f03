//! Hiding the bodies of methods from syn. It refuses some that the compiler takes, such as a
//! `$block` fragment that a statement follows, and the steps should outlast a half-typed line.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::{format_ident, quote};

use super::Block;
use crate::errors::Errors;

const MARKER: &str = "__gas_body";

fn refilled(group: &Group, stream: TokenStream) -> TokenTree {
    let mut new = Group::new(group.delimiter(), stream);
    new.set_span(group.span());
    new.into()
}

fn each_block(tokens: TokenStream, change: impl Fn(&Group) -> TokenTree) -> TokenStream {
    let tree = |tree| match tree {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => change(&group),
        other => other,
    };
    tokens.into_iter().map(tree).collect()
}

fn each_body(item: TokenStream, change: impl Fn(&Group) -> TokenTree) -> TokenStream {
    each_block(item, |block| {
        refilled(block, each_block(block.stream(), &change))
    })
}

/// Puts each body that syn refuses inside a macro call, which it does not look into.
pub(super) fn wrap(item: TokenStream) -> TokenStream {
    let marker = format_ident!("{MARKER}");
    each_body(item, |body| {
        match syn::parse2::<syn::Block>(quote!(#body)) {
            Ok(_) => body.clone().into(),
            Err(_) => refilled(body, quote!(#marker! #body)),
        }
    })
}

/// Undoes [`wrap`], and leaves other bodies as they are.
pub(super) fn unwrap(item: TokenStream) -> TokenStream {
    each_body(item, |body| match &Vec::from_iter(body.stream())[..] {
        [TokenTree::Ident(marker), _, inner] if marker == MARKER => inner.clone(),
        _ => body.clone().into(),
    })
}

/// An `async` body has to be read. One that [`wrap`] hid is reported with syn's reason.
pub(super) fn check_hidden(block: &mut Block<'_>, errors: &mut Errors) {
    for method in block.methods.iter_mut().filter(|method| method.is_async()) {
        if let [syn::Stmt::Macro(hidden)] = &method.item.block.stmts[..]
            && hidden.mac.path.is_ident(MARKER)
        {
            method.callable = false;
            if let Err(reason) = hidden.mac.parse_body_with(syn::Block::parse_within) {
                errors.push(reason);
            }
        }
    }
}
