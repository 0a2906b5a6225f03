//! `tags!`.

mod check;
mod expand;
mod parse;

use proc_macro2::{Ident, Span, TokenStream};
use syn::{Attribute, Path, Visibility};

use crate::errors::Errors;

struct Module {
    attrs: Vec<Attribute>,
    vis: Visibility,
    ident: Ident,
    krate: Path,
    tags: Vec<Tag>,
}

struct Tag {
    attrs: Vec<Attribute>,
    name: String,
    constant: Ident,
    /// What the user wrote for this tag, or for the child that implies it.
    tokens: TokenStream,
    span: Span,
}

pub(crate) fn generate(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let mut output = TokenStream::new();
    for mut module in parse::modules(input, &mut errors) {
        check::complete(&mut module.tags, &mut errors);
        output.extend(expand::module(&module));
    }
    errors.before(output)
}

/// The constant that a tag gets unless the user chooses one.
fn default_constant(name: &str, span: Span) -> Option<Ident> {
    let words: Vec<_> = name.split('.').map(crate::names::screaming).collect();
    crate::names::ident(&words.join("_"), span)
}
