//! `#[derive(AttributeSet)]`.

mod check;
mod expand;
mod parse;

use proc_macro2::{Ident, TokenStream};
use syn::{DeriveInput, Expr, Path};

use crate::errors::Errors;
use crate::literal::Float;
use crate::options::Options;

struct Set<'a> {
    input: &'a DeriveInput,
    krate: Path,
    name: String,
    attributes: Vec<Attribute<'a>>,
}

struct Attribute<'a> {
    field: &'a syn::Field,
    ident: &'a Ident,
    constant: Ident,
    /// As written, for underlining.
    options: Options,
    default: Option<Float>,
    min: Option<Operand>,
    max: Option<Operand>,
    derived: Option<Derived>,
    /// The builder methods that take no argument.
    flags: Vec<&'static str>,
    audience: Option<&'static str>,
    notify: Option<&'static str>,
    /// Each option's name and its function.
    hooks: Vec<(Ident, Expr)>,
}

/// A bound, or an input of a derived attribute.
struct Operand {
    written: Expr,
    value: Value,
}

enum Value {
    /// The attribute at this position in the same set.
    Sibling(usize),
    Other(Float),
}

struct Derived {
    from: (Ident, Vec<Operand>),
    with: (Ident, Expr),
}

impl Operand {
    fn sibling(&self) -> Option<usize> {
        match self.value {
            Value::Sibling(index) => Some(index),
            Value::Other(_) => None,
        }
    }

    fn number(&self) -> Option<f32> {
        match &self.value {
            Value::Sibling(_) => None,
            Value::Other(value) => value.known(),
        }
    }
}

pub(crate) fn derive(input: TokenStream) -> TokenStream {
    let input = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let set = parse::set(&input, &mut errors);
    check::set(&set, &mut errors);
    let output = expand::set(&set, errors.is_empty());
    errors.before(output)
}
