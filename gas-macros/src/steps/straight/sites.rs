//! The names that saves know waits by.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::{ImplItemFn, LitStr};
use xxhash_rust::xxh3::Xxh3;

use crate::errors::Errors;
use crate::names::plain;

/// Each site's name, and whether `#[cfg]` may remove its method.
#[derive(Default)]
pub(super) struct Sites(Vec<(String, bool)>);

impl Sites {
    /// The number of a site. Methods that are alternatives under `#[cfg]` may share a name.
    pub(super) fn add(&mut self, name: String, conditional: bool) -> Option<usize> {
        match self.0.iter().position(|site| site.0 == name) {
            Some(site) => (conditional && self.0[site].1).then_some(site),
            None => {
                self.0.push((name, conditional));
                Some(self.0.len() - 1)
            }
        }
    }

    pub(super) fn name(&self, site: usize) -> &str {
        &self.0[site].0
    }

    pub(super) fn into_names(self) -> Vec<String> {
        self.0.into_iter().map(|site| site.0).collect()
    }
}

/// The name that the user has given a wait.
pub(super) fn given(name: &LitStr, errors: &mut Errors) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    if name.value().is_empty() || !name.value().chars().all(is_word) {
        errors.at(
            name,
            "the name of a wait is made of letters, digits and `_`, such as `\"wind_up\"`",
        );
    }
    name.value()
}

/// The name of the `n`th wait of a method. It has a hash of the method's code, so that it is never
/// mistaken for a wait of another version.
pub(super) fn automatic(method: &ImplItemFn, n: usize) -> String {
    let mut hash = Xxh3::new();
    digest(method.block.to_token_stream(), &mut hash);
    format!(
        "{}#{n}@{:012x}",
        plain(&method.sig.ident),
        hash.digest() >> 16
    )
}

/// Commas are left out, since formatting adds and removes them.
fn digest(tokens: TokenStream, hash: &mut Xxh3) {
    for tree in tokens {
        let text = match tree {
            TokenTree::Punct(comma) if comma.as_char() == ',' => continue,
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis => ("(", ")"),
                    Delimiter::Brace => ("{", "}"),
                    Delimiter::Bracket => ("[", "]"),
                    Delimiter::None => ("", ""),
                };
                hash.update(open.as_bytes());
                digest(group.stream(), hash);
                close.to_owned()
            }
            other => other.to_string(),
        };
        hash.update(text.as_bytes());
        hash.update(b" ");
    }
}
