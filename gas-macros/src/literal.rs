//! Reads the values that a macro can know while compiling.

use proc_macro2::{Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Expr, Lit, UnOp};

use crate::errors::Errors;

/// Strips parentheses, and the invisible group around a `macro_rules!` fragment.
pub(crate) fn ungroup(mut expr: &Expr) -> &Expr {
    loop {
        expr = match expr {
            Expr::Group(group) => &group.expr,
            Expr::Paren(paren) => &paren.expr,
            _ => return expr,
        };
    }
}

pub(crate) fn literal(expr: &Expr) -> Option<&Lit> {
    match ungroup(expr) {
        Expr::Lit(expr) => Some(&expr.lit),
        _ => None,
    }
}

/// The value of an integer or float literal, with its sign.
pub(crate) fn number(expr: &Expr) -> Option<f64> {
    if let Expr::Unary(unary) = ungroup(expr)
        && let UnOp::Neg(_) = unary.op
    {
        return number(&unary.expr).map(|value| -value);
    }
    match literal(expr)? {
        Lit::Int(int) => int.base10_parse().ok(),
        Lit::Float(float) => float.base10_parse().ok(),
        _ => None,
    }
}

/// The value of an integer literal that fits a `u32`.
pub(crate) fn whole(expr: &Expr) -> Option<u32> {
    match literal(expr)? {
        Lit::Int(int) => int.base10_parse().ok(),
        _ => None,
    }
}

/// Whether this is a literal, with or without a sign.
pub(crate) fn is_literal(expr: &Expr) -> bool {
    literal(expr).is_some() || number(expr).is_some()
}

/// An `f32` given as a literal or as any other expression.
pub(crate) enum Float {
    Known(f32),
    Expr(Box<Expr>),
}

impl Float {
    /// `what` starts the message for a literal that is no `f32`.
    pub(crate) fn new(expr: &Expr, what: &str, errors: &mut Errors) -> Option<Self> {
        let problem = match (number(expr).map(|value| value as f32), literal(expr)) {
            (Some(value), _) if value.is_finite() => return Some(Self::Known(value)),
            (None, None) => return Some(Self::Expr(Box::new(expr.clone()))),
            (Some(_), _) => "is too large for an `f32`",
            (None, Some(Lit::Str(_))) => "cannot be a string; remove the quotes",
            (None, Some(_)) => "must be a number, such as `10.0`",
        };
        errors.at(expr, format!("{what} {problem}"));
        None
    }

    pub(crate) fn known(&self) -> Option<f32> {
        match self {
            Self::Known(value) => Some(*value),
            Self::Expr(_) => None,
        }
    }
}

impl ToTokens for Float {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Known(value) => Literal::f32_suffixed(*value).to_tokens(tokens),
            Self::Expr(expr) => expr.to_tokens(tokens),
        }
    }
}

/// `value`, required to be a `ty`. A mismatch then underlines the user's value and the `option`
/// that wants the type, and does not quote the builder method that the value goes to.
pub(crate) fn typed(option: &Ident, ty: TokenStream, value: impl ToTokens) -> TokenStream {
    let ty = respan(ty, option.span());
    quote!({ let __value: #ty = #value; __value })
}

/// Makes errors in `tokens` point at `span`, without changing what their names refer to.
pub(crate) fn respan(tokens: TokenStream, span: Span) -> TokenStream {
    let moved = tokens.into_iter().map(|mut tree| {
        if let TokenTree::Group(group) = &tree {
            tree = Group::new(group.delimiter(), respan(group.stream(), span)).into();
        }
        // `$crate` is resolved by its span.
        let is_path_root = matches!(&tree, TokenTree::Ident(ident) if ident == "$crate");
        tree.set_span(if is_path_root {
            tree.span().located_at(span)
        } else {
            span
        });
        tree
    });
    moved.collect()
}
