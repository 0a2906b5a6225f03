//! `#[derive(Ability)]`.

mod check;
mod duration;
mod expand;
mod parse;

use proc_macro2::{Ident, TokenStream};
use syn::{DeriveInput, Expr, Member, Path, Type};

use self::duration::Duration;
use crate::errors::Errors;
use crate::literal::Float;
use crate::options::Options;

struct Ability<'a> {
    input: &'a DeriveInput,
    krate: Path,
    name: String,
    /// As written, for underlining.
    options: Options,
    /// Each option's name and all its tags.
    tag_lists: Vec<(Ident, Vec<Expr>)>,
    /// Each trigger's name and its tag.
    triggers: Vec<(Ident, Option<Expr>)>,
    costs: Vec<Cost>,
    custom_costs: Vec<Type>,
    cooldown: Option<Duration>,
    input_buffer: Option<(Ident, Duration)>,
    /// The options that pass an expression on.
    values: Vec<(Ident, Expr)>,
    /// The options that choose a word.
    policies: Vec<(&'static Policy, &'static str)>,
    flags: Vec<&'static str>,
    replicated: Vec<Replicated<'a>>,
}

/// A field whose value the server sends to the owner.
struct Replicated<'a> {
    option: Ident,
    member: Member,
    ty: &'a Type,
    rep_notify: Option<(Ident, Expr)>,
}

struct Cost {
    option: Ident,
    attribute: Expr,
    amount: Float,
}

/// An option whose words are the variants of an enum.
struct Policy {
    option: &'static str,
    ty: &'static str,
    words: &'static [&'static str],
}

pub(crate) fn derive(input: TokenStream) -> TokenStream {
    let input = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let ability = parse::ability(&input, &mut errors);
    check::ability(&ability, &mut errors);
    errors.before(expand::ability(&ability))
}
