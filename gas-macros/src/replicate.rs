//! `#[derive(Replicate)]`.

mod expand;
mod parse;

use proc_macro2::TokenStream;
use syn::{DeriveInput, Expr, Ident, Member, Path, Type};

use crate::errors::Errors;

struct Model<'a> {
    input: &'a DeriveInput,
    krate: Path,
    /// A struct has exactly one.
    variants: Vec<Variant<'a>>,
}

struct Variant<'a> {
    /// `None` for a struct.
    ident: Option<&'a Ident>,
    fields: Vec<Field<'a>>,
}

struct Field<'a> {
    member: Member,
    ty: &'a Type,
    encoding: Encoding,
}

enum Encoding {
    Exact,
    Quantized(Box<Grid>),
    Skipped,
}

struct Grid {
    min: Expr,
    max: Expr,
    bits: u32,
}

pub(crate) fn derive(input: TokenStream) -> TokenStream {
    let input = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut errors = Errors::default();
    let model = parse::model(&input, &mut errors);
    let output = if errors.is_empty() {
        expand::implementation(&model)
    } else {
        expand::stub(&model)
    };
    errors.before(output)
}
