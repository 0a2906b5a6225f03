//! Reading code that does not wait: what it does with the body's variables, and where it jumps out.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Expr, Label, Lifetime, Macro, Pat, PatIdent, Stmt};

use super::graph::{Act, Hole, StateId, VarId, verbatim};
use super::lower::Lowering;
use super::patterns::{bindings, takes_all};
use super::waiting::{is_race, is_self};
use crate::literal::ungroup;
use crate::names::plain;

const MISPLACED: &str =
    "the body cannot pause here; wait in a `let` statement first, and use its result";
const IN_CLOSURE: &str = "a wait cannot be inside a closure; write a `for` loop, or move it to an `async` method and await that";
const IN_MACRO: &str =
    "a wait cannot be inside a macro call; wait in a `let` statement first, and pass its result";

pub(super) struct Scanner<'s, 'a> {
    body: &'s mut Lowering<'a>,
    pub(super) acts: Vec<Act>,
    /// The variables declared inside the code, which hide the body's.
    pub(super) inner: Vec<PatIdent>,
    /// The loops and labelled blocks inside the code: each one's label, and whether it is a loop.
    targets: Vec<(Option<Ident>, bool)>,
    nesting: Nesting,
}

#[derive(Clone, Copy, PartialEq)]
enum Nesting {
    Body,
    Closure,
    /// A real future, whose waits are its own.
    Future,
}

/// Whether a method of this name takes its receiver by value, by the conventions of `std`.
pub(super) fn consumes(method: &Ident) -> bool {
    let name = plain(method);
    name.starts_with("into") || name.starts_with("unwrap") || name == "expect"
}

impl<'s, 'a> Scanner<'s, 'a> {
    pub(super) fn new(body: &'s mut Lowering<'a>) -> Self {
        Self {
            body,
            acts: Vec::new(),
            inner: Vec::new(),
            targets: Vec::new(),
            nesting: Nesting::Body,
        }
    }

    fn resolve(&self, name: &str) -> Option<VarId> {
        let is_hidden = self.inner.iter().any(|inner| plain(&inner.ident) == name);
        self.body.resolve(name).filter(|_| !is_hidden)
    }

    /// The variable that an expression is.
    fn variable(&self, expr: &Expr) -> Option<VarId> {
        match ungroup(expr) {
            Expr::Path(path) if path.qself.is_none() => {
                self.resolve(&plain(path.path.get_ident()?))
            }
            _ => None,
        }
    }

    /// An expression whose value is taken.
    pub(super) fn value(&mut self, expr: &mut Expr) {
        match self.variable(expr) {
            Some(var) => self.acts.push(Act::Consume(var)),
            None => self.visit_expr_mut(expr),
        }
    }

    /// Brings a pattern's variables into scope, and reads its guard.
    pub(super) fn declare(&mut self, pat: &mut Pat) {
        self.inner.extend(bindings(pat));
        if let Pat::Guard(guarded) = pat {
            self.visit_expr_mut(&mut guarded.guard);
        }
    }

    /// The acts of a path that has a scope of its own.
    fn path(&mut self, scan: impl FnOnce(&mut Self)) -> Vec<Act> {
        let (outer, inner) = (std::mem::take(&mut self.acts), self.inner.len());
        scan(self);
        self.inner.truncate(inner);
        std::mem::replace(&mut self.acts, outer)
    }

    /// Code that may not run, or may be left half way.
    pub(super) fn perhaps(&mut self, scan: impl FnOnce(&mut Self)) {
        let path = self.path(scan);
        self.acts.push(Act::Branch(vec![path, Vec::new()]));
    }

    fn breakable(&mut self, label: Option<&Label>, is_loop: bool, scan: impl FnOnce(&mut Self)) {
        self.targets
            .push((label.map(|label| label.name.ident.clone()), is_loop));
        self.perhaps(scan);
        self.targets.pop();
    }

    fn nested(&mut self, nesting: Nesting, scan: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.nesting, nesting);
        self.perhaps(scan);
        self.nesting = outer;
    }

    /// The target that a `break` or `continue` is for, if it is one that waits.
    fn outer_target(&self, label: Option<&Lifetime>) -> Option<usize> {
        let fits = |own: Option<&Ident>, is_loop: bool| {
            label.map_or(is_loop, |label| own == Some(&label.ident))
        };
        let is_inner = self
            .targets
            .iter()
            .any(|(own, is_loop)| fits(own.as_ref(), *is_loop));
        let mut outer = self.body.targets.iter();
        let found = outer.rposition(|target| fits(target.label.as_ref(), target.again.is_some()));
        found.filter(|_| !is_inner && self.nesting == Nesting::Body)
    }

    fn leave(&mut self, to: StateId) -> Ident {
        let edge = self.body.graph.edge(to, None);
        self.acts.push(Act::Leave(edge));
        self.body.graph.hole(Hole::Edge(edge))
    }

    fn refuse_wait(&mut self, at: impl quote::ToTokens, otherwise: &str) {
        match self.nesting {
            Nesting::Body => self.body.errors.at(at, otherwise),
            Nesting::Closure => self.body.errors.at(at, IN_CLOSURE),
            Nesting::Future => {}
        }
    }

    /// Any name among a macro's tokens may be a variable, unless it follows a dot.
    fn tokens(&mut self, tokens: TokenStream) {
        let mut dots = 0;
        for tree in tokens {
            let names = match &tree {
                TokenTree::Group(group) => {
                    self.tokens(group.stream());
                    Vec::new()
                }
                TokenTree::Ident(word) if word == "await" && dots == 1 => {
                    self.refuse_wait(word, IN_MACRO);
                    Vec::new()
                }
                TokenTree::Ident(word) if dots != 1 => vec![plain(word)],
                TokenTree::Literal(text) => captures(&text.to_string()),
                _ => Vec::new(),
            };
            let vars: Vec<_> = names.iter().filter_map(|name| self.resolve(name)).collect();
            self.acts.extend(vars.into_iter().map(Act::Read));
            dots = if matches!(&tree, TokenTree::Punct(dot) if dot.as_char() == '.') {
                dots + 1
            } else {
                0
            };
        }
    }

    /// Turns a `break` or `continue` out of something that waits into an edge.
    fn jump(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Break(jump) => {
                jump.expr.iter_mut().for_each(|value| self.value(value));
                if let Some(target) = self.outer_target(jump.label.as_ref()) {
                    let out = self.body.targets[target].out;
                    let name = self.body.graph.vars[out.value].ident.clone();
                    let value = jump
                        .expr
                        .as_ref()
                        .map_or(quote!(()), |value| quote!(#value));
                    self.acts.push(Act::Write(out.value));
                    let edge = self.leave(out.state);
                    *expr = verbatim(quote!({ let #name = #value; #edge }));
                }
            }
            Expr::Continue(jump) => {
                let target = self.outer_target(jump.label.as_ref());
                if let Some(again) = target.and_then(|target| self.body.targets[target].again) {
                    *expr = verbatim(self.leave(again));
                }
            }
            _ => {}
        }
    }
}

/// The names that a format string may capture, as in `{x}`, `{x:?}` and `{:width$}`.
fn captures(literal: &str) -> Vec<String> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut names = Vec::new();
    for placeholder in literal.replace("{{", "").split('{').skip(1) {
        let inside = placeholder.split('}').next().unwrap_or_default();
        let (argument, format) = inside.split_once(':').unwrap_or((inside, ""));
        names.push(argument.trim().to_owned());
        let counts = format
            .rsplit('$')
            .skip(1)
            .filter_map(|before| before.rsplit(|c| !is_word(c)).next());
        names.extend(counts.map(|name| name.trim_start_matches('0').to_owned()));
    }
    names
}

impl VisitMut for Scanner<'_, '_> {
    fn visit_item_mut(&mut self, item: &mut syn::Item) {
        // A macro that is declared here can name the variables that are in scope.
        if let syn::Item::Macro(declared) = item {
            self.tokens(declared.mac.tokens.clone());
        }
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        if is_race(call) {
            return self.refuse_wait(&call.path, MISPLACED);
        }
        self.tokens(call.tokens.clone());
        let panics = ["panic", "unreachable", "todo", "unimplemented"];
        if panics.iter().any(|name| call.path.is_ident(name)) {
            self.acts.push(Act::Stop);
        }
    }

    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let inner = self.inner.len();
        visit_mut::visit_block_mut(self, block);
        self.inner.truncate(inner);
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Local(local) => {
                if let Some(init) = &mut local.init {
                    if takes_all(&local.pat) {
                        self.value(&mut init.expr);
                    } else {
                        self.visit_expr_mut(&mut init.expr);
                    }
                    if let Some((_, otherwise)) = &mut init.diverge {
                        self.perhaps(|scanner| scanner.visit_expr_mut(otherwise));
                    }
                }
                self.declare(&mut local.pat);
            }
            _ if super::lower::condition_of(&*stmt).is_some() => {
                self.perhaps(|scanner| visit_mut::visit_stmt_mut(scanner, stmt));
            }
            _ => visit_mut::visit_stmt_mut(self, stmt),
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        if let Some(var) = self.variable(expr) {
            return self.acts.push(Act::Read(var));
        }
        match expr {
            Expr::Break(_) | Expr::Continue(_) => self.jump(expr),
            Expr::Await(wait) => self.refuse_wait(wait.await_token, MISPLACED),
            Expr::Return(exit) => {
                exit.expr.iter_mut().for_each(|value| self.value(value));
                self.acts.push(Act::Stop);
            }
            Expr::Assign(assign) => {
                self.value(&mut assign.right);
                match self.variable(&assign.left) {
                    Some(var) => self.acts.push(Act::Write(var)),
                    None => self.visit_expr_mut(&mut assign.left),
                }
            }
            Expr::Binary(both) if matches!(both.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.visit_expr_mut(&mut both.left);
                // What a `let` on the right declares stays in scope for the branch.
                let outer = std::mem::take(&mut self.acts);
                self.visit_expr_mut(&mut both.right);
                let right = std::mem::replace(&mut self.acts, outer);
                self.acts.push(Act::Branch(vec![right, Vec::new()]));
            }
            Expr::Let(test) => {
                self.visit_expr_mut(&mut test.expr);
                self.declare(&mut test.pat);
            }
            Expr::If(choice) => {
                let inner = self.inner.len();
                self.visit_expr_mut(&mut choice.cond);
                let yes = self.path(|scanner| scanner.visit_block_mut(&mut choice.then_branch));
                self.inner.truncate(inner);
                let no = self.path(|scanner| {
                    choice
                        .else_branch
                        .iter_mut()
                        .for_each(|no| scanner.visit_expr_mut(&mut no.1))
                });
                self.acts.push(Act::Branch(vec![yes, no]));
            }
            Expr::Match(choice) => {
                self.visit_expr_mut(&mut choice.expr);
                let arms = choice.arms.iter_mut().map(|arm| {
                    self.path(|scanner| {
                        scanner.declare(&mut arm.pat);
                        scanner.value(&mut arm.body);
                    })
                });
                let arms = arms.collect();
                self.acts.push(Act::Branch(arms));
            }
            Expr::Loop(repeat) => self.breakable(repeat.label.as_ref(), true, |scanner| {
                scanner.visit_block_mut(&mut repeat.body)
            }),
            Expr::While(repeat) => self.breakable(repeat.label.as_ref(), true, |scanner| {
                scanner.visit_expr_mut(&mut repeat.cond);
                scanner.visit_block_mut(&mut repeat.body);
            }),
            Expr::ForLoop(repeat) => {
                self.value(&mut repeat.expr);
                self.breakable(repeat.label.as_ref(), true, |scanner| {
                    scanner.declare(&mut repeat.pat);
                    scanner.visit_block_mut(&mut repeat.body);
                });
            }
            Expr::Block(block) if block.label.is_some() => {
                self.breakable(block.label.as_ref(), false, |scanner| {
                    scanner.visit_block_mut(&mut block.block)
                });
            }
            Expr::Async(future) => self.nested(Nesting::Future, |scanner| {
                scanner.visit_block_mut(&mut future.block)
            }),
            Expr::Closure(closure) => {
                let nesting = if closure.asyncness.is_some() {
                    Nesting::Future
                } else {
                    Nesting::Closure
                };
                self.nested(nesting, |scanner| {
                    closure
                        .inputs
                        .iter_mut()
                        .for_each(|input| scanner.declare(input));
                    scanner.visit_expr_mut(&mut closure.body);
                });
            }
            Expr::Call(call) => {
                self.visit_expr_mut(&mut call.func);
                call.args
                    .iter_mut()
                    .for_each(|argument| self.value(argument));
            }
            Expr::MethodCall(call) => {
                if is_self(&call.receiver) && self.body.helpers.contains(&plain(&call.method)) {
                    let message = format!(
                        "`{}` is `async`, so it does nothing until it is awaited; add `.await`",
                        call.method
                    );
                    self.refuse_wait(&call.method, &message);
                }
                if consumes(&call.method) {
                    self.value(&mut call.receiver);
                } else {
                    self.visit_expr_mut(&mut call.receiver);
                }
                call.args
                    .iter_mut()
                    .for_each(|argument| self.value(argument));
            }
            Expr::Try(attempt) => self.value(&mut attempt.expr),
            Expr::Tuple(tuple) => tuple.elems.iter_mut().for_each(|item| self.value(item)),
            Expr::Array(array) => array.elems.iter_mut().for_each(|item| self.value(item)),
            Expr::Struct(literal) => {
                literal
                    .fields
                    .iter_mut()
                    .for_each(|field| self.value(&mut field.expr));
                literal
                    .rest
                    .iter_mut()
                    .for_each(|rest| self.visit_expr_mut(rest));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_format_string_captures_its_arguments_widths_and_precisions() {
        let names = super::captures(r#""{a} {{not}} {{{b:?}}} {c:>0width$.places$}""#);
        assert_eq!(names, ["a", "b", "c", "places", "width"]);
    }
}
