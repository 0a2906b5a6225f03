//! Taking a wait out of a larger expression, so that all else is still worked out and dropped in order.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, ExprIf, FnArg, UnOp, parse_quote, parse_quote_spanned};

use super::graph::{Act, hidden, local};
use super::lower::Lowering;
use super::patterns::takes_all;
use super::scan::consumes;
use super::waiting::waits;
use crate::errors::text;
use crate::literal::ungroup;
use crate::names::plain;

/// How an expression uses one of its operands.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Value,
    /// It may be borrowed where it is.
    Place,
}

/// The operands that an expression always works out, in order.
fn operands(expr: &mut Expr) -> Vec<(&mut Expr, Use)> {
    fn values<'e>(all: impl IntoIterator<Item = &'e mut Expr>) -> Vec<(&'e mut Expr, Use)> {
        all.into_iter().map(|expr| (expr, Use::Value)).collect()
    }

    match expr {
        Expr::Array(array) => values(&mut array.elems),
        Expr::Tuple(tuple) => values(&mut tuple.elems),
        Expr::Call(call) => [(&mut *call.func, Use::Place)]
            .into_iter()
            .chain(values(&mut call.args))
            .collect(),
        Expr::MethodCall(call) => [(&mut *call.receiver, Use::Place)]
            .into_iter()
            .chain(values(&mut call.args))
            .collect(),
        Expr::Index(index) => vec![
            (&mut index.expr, Use::Place),
            (&mut index.index, Use::Value),
        ],
        Expr::Struct(literal) => values(
            literal
                .fields
                .iter_mut()
                .map(|field| {
                    field.colon_token.get_or_insert_default();
                    &mut field.expr
                })
                .chain(literal.rest.as_deref_mut()),
        ),
        Expr::Range(range) => values(
            range
                .start
                .as_deref_mut()
                .into_iter()
                .chain(range.end.as_deref_mut()),
        ),
        // The right of an assignment comes first.
        Expr::Assign(assign) => values([&mut *assign.right]),
        Expr::Binary(both) => match text(both.op).as_str() {
            "&&" | "||" => values([&mut *both.left]),
            "==" | "!=" | "<" | "<=" | ">" | ">=" => {
                vec![(&mut both.left, Use::Place), (&mut both.right, Use::Value)]
            }
            assigns if assigns.ends_with('=') => values([&mut *both.right]),
            _ => values([&mut *both.left, &mut *both.right]),
        },
        Expr::Break(jump) => values(jump.expr.as_deref_mut()),
        Expr::Return(exit) => values(exit.expr.as_deref_mut()),
        Expr::Cast(cast) => values([&mut *cast.expr]),
        Expr::Field(field) => values([&mut *field.base]),
        Expr::ForLoop(repeat) => values([&mut *repeat.expr]),
        Expr::Group(group) => values([&mut *group.expr]),
        Expr::If(choice) => values([&mut *choice.cond]),
        Expr::Let(test) => values([&mut *test.expr]),
        Expr::Match(choice) => values([&mut *choice.expr]),
        Expr::Paren(inner) => values([&mut *inner.expr]),
        Expr::Reference(borrow) => values([&mut *borrow.expr]),
        Expr::Repeat(array) => values([&mut *array.expr]),
        Expr::Try(attempt) => values([&mut *attempt.expr]),
        Expr::Unary(unary) => values([&mut *unary.expr]),
        _ => Vec::new(),
    }
}

/// The name at the root of a place, such as `self` in `self.hits[0]`.
fn root(place: &Expr) -> Option<&syn::Path> {
    match ungroup(place) {
        Expr::Path(path) => Some(&path.path),
        Expr::Field(field) => root(&field.base),
        Expr::Index(index) if matches!(*index.index, Expr::Lit(_)) => root(&index.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => root(&unary.expr),
        _ => None,
    }
}

fn mentions(tokens: TokenStream, name: &syn::Ident) -> bool {
    tokens.into_iter().any(|tree| match tree {
        TokenTree::Group(group) => mentions(group.stream(), name),
        TokenTree::Ident(word) => word == *name,
        _ => false,
    })
}

fn has_let(test: &Expr) -> bool {
    match test {
        Expr::Binary(both) => has_let(&both.left) || has_let(&both.right),
        other => matches!(other, Expr::Let(_)),
    }
}

impl Lowering<'_> {
    /// A wait that this cannot reach is left in what it gives, for the scan to report.
    pub(super) fn hoist(&mut self, mut expr: Expr) -> Expr {
        if let Expr::Binary(both) = &expr
            && matches!(both.op, BinOp::And(_) | BinOp::Or(_))
            && waits(&both.right)
            && !has_let(&expr)
        {
            let right = &both.right;
            let mut choice: ExprIf = match both.op {
                BinOp::And(_) => parse_quote!(if true { #right } else { false }),
                _ => parse_quote!(if true { true } else { #right }),
            };
            choice.cond.clone_from(&both.left);
            return self.choose(choice);
        }
        self.hoist_operands(operands(&mut expr));
        expr
    }

    pub(super) fn hoist_arguments<'e>(&mut self, arguments: impl Iterator<Item = &'e mut Expr>) {
        self.hoist_operands(arguments.map(|argument| (argument, Use::Value)).collect());
    }

    fn hoist_operands(&mut self, mut operands: Vec<(&mut Expr, Use)>) {
        let Some(last) = operands.iter().rposition(|operand| waits(operand.0)) else {
            return;
        };
        let waiting: Vec<_> = operands[..=last]
            .iter()
            .map(|operand| operand.0.to_token_stream())
            .collect();
        for (n, (operand, how)) in operands[..=last].iter_mut().enumerate() {
            if n == last {
                **operand = self.expr(operand.clone());
            } else if !self.can_stay(operand, *how, &waiting[n + 1..]) {
                let (key, at) = (format!("({})", text(&**operand)), operand.span());
                let mut value = self.expr(operand.clone());
                self.scan(|scanner| scanner.value(&mut value));
                let var = self.temporary(key, at);
                let name = &self.graph.vars[var].ident;
                self.write(quote!(let #name = #value;));
                self.act(Act::Write(var));
                **operand = self.taken(var);
            }
        }
    }

    /// Whether an operand means the same after the `later` ones as before them.
    fn can_stay(&mut self, operand: &Expr, how: Use, later: &[TokenStream]) -> bool {
        let place = match ungroup(operand) {
            Expr::Lit(_) => return true,
            Expr::Reference(borrow) => &borrow.expr,
            Expr::Path(_) if self.variable(operand).is_none() => operand,
            _ if how == Use::Place => operand,
            _ => return false,
        };
        let Some(root) = root(place) else {
            return false;
        };
        let is_context = |name: &syn::Ident| matches!(self.method.sig.inputs.iter().nth(1), Some(FnArg::Typed(cx)) if mentions(cx.pat.to_token_stream(), name));
        let changeable = |name: &&syn::Ident| {
            let var = self.resolve(&plain(name));
            var.map_or(*name == "self", |var| self.graph.vars[var].mutable) && !is_context(name)
        };
        if let Some(name) = root.get_ident().filter(changeable)
            && later.iter().any(|tokens| mentions(tokens.clone(), name))
        {
            self.errors.at(operand, "this may change during the wait that follows it; wait in a `let` statement first, and use its result");
        }
        true
    }

    /// Has the compiler check that a temporary value can be dropped early without anyone noticing.
    pub(super) fn guard(&self, value: &mut Expr) {
        if matches!(
            ungroup(value),
            Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) | Expr::Struct(_) | Expr::Try(_)
        ) {
            let (at, support) = (hidden(value.span()), &self.support);
            let name = local("temporary", at);
            let check = quote_spanned!(at=> #support::probe(&#name).check(););
            // Unlike a `let`, a `match` leaves the value's own temporaries alive.
            *value = parse_quote_spanned!(at=> (match (#value,) { (#name,) => { #check #name } }));
        }
    }

    /// Guards the temporaries that would live as long as the branches do.
    pub(super) fn guard_scrutinee(&self, scrutinee: &mut Expr, is_consumed: bool) {
        Temporaries(self).visit_expr_mut(scrutinee);
        if !is_consumed {
            self.guard(scrutinee);
        }
    }

    pub(super) fn guard_condition(&self, test: &mut Expr) {
        match test {
            Expr::Let(test) => self.guard_scrutinee(&mut test.expr, takes_all(&test.pat)),
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                self.guard_condition(&mut both.left);
                self.guard_condition(&mut both.right);
            }
            _ => {}
        }
    }
}

/// Guards each value that is borrowed where it is made.
struct Temporaries<'l, 'a>(&'l Lowering<'a>);

impl VisitMut for Temporaries<'_, '_> {
    fn visit_block_mut(&mut self, _: &mut syn::Block) {}

    fn visit_expr_closure_mut(&mut self, _: &mut syn::ExprClosure) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        const ADAPTERS: [&str; 12] = [
            "collect",
            "map",
            "filter",
            "filter_map",
            "take",
            "skip",
            "rev",
            "enumerate",
            "zip",
            "chain",
            "ok",
            "ok_or",
        ];
        visit_mut::visit_expr_mut(self, expr);
        match expr {
            Expr::MethodCall(call)
                if consumes(&call.method) || ADAPTERS.iter().any(|name| call.method == name) => {}
            Expr::MethodCall(call) => self.0.guard(&mut call.receiver),
            Expr::Field(field) => self.0.guard(&mut field.base),
            Expr::Index(index) => self.0.guard(&mut index.expr),
            Expr::Reference(borrow) => self.0.guard(&mut borrow.expr),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                self.0.guard(&mut unary.expr)
            }
            _ => {}
        }
    }
}
