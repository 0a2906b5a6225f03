//! Reads the values that a macro can know while compiling.

use syn::{Expr, Lit, UnOp};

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
