//! Cutting a body into states: its statements, branches and loops.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::VisitMut;
use syn::{
    Expr, ExprForLoop, ExprIf, ExprMatch, FnArg, ImplItemFn, Label, Lit, Local, Pat, PatIdent,
    Path, Stmt, Type, parse_quote, parse_quote_spanned,
};

use super::graph::{
    Act, BlockId, Graph, Hole, Join, Kind, State, StateId, Target, Var, VarId, diverges, hidden,
    local, verbatim,
};
use super::patterns::{bindings, misses_only_none, takes_all, untyped};
use super::scan::Scanner;
use super::sites::Sites;
use super::waiting::{block_waits, is_each, stmt_waits, waits};
use crate::errors::{Errors, text};
use crate::literal::ungroup;
use crate::names::plain;

pub(super) struct Lowering<'a> {
    pub(super) method: &'a ImplItemFn,
    /// The path of the module that generated code calls.
    pub(super) support: TokenStream,
    /// The `async` methods that can be awaited.
    pub(super) helpers: &'a [String],
    pub(super) sites: &'a mut Sites,
    pub(super) errors: &'a mut Errors,
    pub(super) graph: Graph,
    /// The block that is being written.
    pub(super) at: BlockId,
    pub(super) scope: Vec<VarId>,
    pub(super) targets: Vec<Target>,
}

/// What becomes of a block's value.
#[derive(Clone, Copy)]
pub(super) enum Then {
    Return,
    Join(Join),
    /// It is the body of a loop, which goes on here.
    Repeat(StateId),
    /// It must diverge.
    Never,
}

/// The `#[cfg]` that a statement or an arm starts with.
pub(super) fn condition_of(code: impl ToTokens) -> Option<TokenTree> {
    let mut trees = code.into_token_stream().into_iter();
    while let (Some(TokenTree::Punct(hash)), Some(TokenTree::Group(attr))) =
        (trees.next(), trees.next())
        && hash.as_char() == '#'
        && attr.delimiter() == Delimiter::Bracket
    {
        if matches!(attr.stream().into_iter().next(), Some(TokenTree::Ident(name)) if name == "cfg")
        {
            return Some(attr.into());
        }
    }
    None
}

/// How many variables of a method have a name.
fn count_named(method: &ImplItemFn, name: &Ident) -> usize {
    struct Counter(String, usize);

    impl Visit<'_> for Counter {
        fn visit_pat_ident(&mut self, pat: &PatIdent) {
            self.1 += usize::from(plain(&pat.ident) == self.0);
            visit::visit_pat_ident(self, pat);
        }

        fn visit_macro(&mut self, call: &syn::Macro) {
            // The patterns of a race are among its tokens.
            self.1 += 2 * usize::from(super::waiting::is_race(call));
        }
    }

    let mut counter = Counter(plain(name), 0);
    counter.visit_impl_item_fn(method);
    counter.1
}

impl<'a> Lowering<'a> {
    pub(super) fn new(
        method: &'a ImplItemFn,
        krate: &Path,
        helpers: &'a [String],
        sites: &'a mut Sites,
        errors: &'a mut Errors,
    ) -> Self {
        let support = super::emit::support(krate);
        let (graph, scope, targets) = Default::default();
        Self {
            method,
            support,
            helpers,
            sites,
            errors,
            graph,
            at: 0,
            scope,
            targets,
        }
    }

    pub(super) fn body(mut self) -> Graph {
        let start = self.state();
        self.enter(start);
        for (n, input) in self.method.sig.inputs.iter().skip(2).enumerate() {
            let FnArg::Typed(input) = input else { continue };
            // An argument lives to the end of the method, even if its pattern ignores it.
            let pat = match &*input.pat {
                Pat::Wild(wild) => Ident::new("_argument", wild.span()).into_token_stream(),
                pat => quote!(#pat),
            };
            let (argument, support) = (
                local(format!("argument{n}"), Span::call_site()),
                &self.support,
            );
            self.write(quote!(let #pat = #support::take(&mut #argument);));
            let borrows = matches!(*input.ty, Type::Reference(_));
            let Stmt::Local(declared) = parse_quote!(let #pat;) else {
                continue;
            };
            self.bind(&bindings(&declared.pat), borrows);
        }
        let (items, stmts) = self
            .method
            .block
            .stmts
            .iter()
            .cloned()
            .partition::<Vec<_>, _>(|stmt| matches!(stmt, Stmt::Item(_)));
        self.graph.items = quote!(#(#items)*);
        self.block(stmts, Then::Return);
        self.graph
    }

    pub(super) fn resolve(&self, name: &str) -> Option<VarId> {
        let mut scope = self.scope.iter().copied();
        scope.rfind(|&var| plain(&self.graph.vars[var].ident) == name)
    }

    /// A state that starts with the variables that are in scope now.
    pub(super) fn state(&mut self) -> StateId {
        let (block, scope) = (self.graph.block(), self.scope.clone());
        self.graph.states.push(State {
            block,
            scope,
            carried: None,
        });
        self.graph.states.len() - 1
    }

    pub(super) fn enter(&mut self, state: StateId) {
        let state = &self.graph.states[state];
        (self.at, self.scope) = (state.block, state.scope.clone());
    }

    pub(super) fn write(&mut self, code: impl ToTokens) {
        code.to_tokens(&mut self.graph.blocks[self.at].code);
    }

    pub(super) fn act(&mut self, act: Act) {
        self.graph.blocks[self.at].acts.push(act);
    }

    /// Notes what some code does, and gives the variables that it leaves in scope.
    pub(super) fn scan(&mut self, scan: impl FnOnce(&mut Scanner<'_, 'a>)) -> Vec<PatIdent> {
        let mut scanner = Scanner::new(self);
        scan(&mut scanner);
        let (acts, inner) = (scanner.acts, scanner.inner);
        self.graph.blocks[self.at].acts.extend(acts);
        inner
    }

    pub(super) fn declare(&mut self, ident: Ident, key: String, kind: Kind) -> VarId {
        let (id, is_users) = (
            self.graph.vars.len(),
            matches!(kind, Kind::Bound | Kind::Deferred(_)),
        );
        let shadowed = is_users && count_named(self.method, &ident) > 1;
        let mutable = matches!(kind, Kind::Deferred(_) | Kind::Cursor);
        self.graph.vars.push(Var {
            ident,
            key,
            kind,
            mutable,
            borrows: false,
            shadowed,
            dropped_early: false,
        });
        self.scope.push(id);
        id
    }

    pub(super) fn temporary(&mut self, key: String, at: Span) -> VarId {
        let ident = local(format!("value{}", self.graph.vars.len()), at);
        self.declare(ident, key, Kind::Temporary)
    }

    /// An expression that moves a temporary, so that the compiler treats it as it would a call's result.
    pub(super) fn taken(&self, var: VarId) -> Expr {
        let (ident, support) = (&self.graph.vars[var].ident, &self.support);
        let support = crate::literal::respan(support.clone(), ident.span());
        parse_quote_spanned!(ident.span()=> #support::result(#ident))
    }

    /// Notes variables that the code so far has just declared and given values.
    pub(super) fn bind(&mut self, pats: &[PatIdent], borrows: bool) {
        for pat in pats {
            let id = self.declare(pat.ident.clone(), plain(&pat.ident), Kind::Bound);
            let var = &mut self.graph.vars[id];
            (var.mutable, var.borrows) = (
                pat.mutability.is_some() && pat.by_ref.is_none(),
                borrows || pat.by_ref.is_some(),
            );
            self.act(Act::Write(id));
            let hole = self.graph.hole(Hole::Declared(id));
            self.write(hole);
        }
    }

    /// Leaves the state, and gives the code that does so.
    pub(super) fn leave(&mut self, to: StateId, result: Option<VarId>) -> (usize, Ident) {
        let edge = self.graph.edge(to, result);
        self.act(Act::Leave(edge));
        (edge, self.graph.hole(Hole::Edge(edge)))
    }

    pub(super) fn go(&mut self, to: StateId) {
        let (_, code) = self.leave(to, None);
        self.write(code);
    }

    /// A state for paths to meet in. Its variable is not in scope until then.
    pub(super) fn join(&mut self, at: Span) -> Join {
        let value = self.temporary(String::new(), at);
        let state = self.state();
        self.scope.pop();
        Join { state, value }
    }

    /// Goes on from where paths meet, with the value that they bring.
    pub(super) fn joined(&mut self, join: Join) -> Expr {
        self.enter(join.state);
        self.taken(join.value)
    }

    /// A branch whose code goes inside the current block's, so that it sees the same borrows.
    pub(super) fn branch(&mut self, lower: impl FnOnce(&mut Self)) -> (Vec<Act>, Ident) {
        let (outer, scope, block) = (self.at, self.scope.clone(), self.graph.block());
        self.at = block;
        lower(self);
        (self.at, self.scope) = (outer, scope);
        (vec![Act::Enter(block)], self.graph.hole(Hole::Block(block)))
    }

    pub(super) fn block(&mut self, mut stmts: Vec<Stmt>, then: Then) {
        let tail = match stmts.pop() {
            Some(Stmt::Expr(tail, None)) => tail,
            Some(Stmt::Macro(call)) if call.semi_token.is_none() => Expr::Macro(syn::ExprMacro {
                attrs: call.attrs,
                mac: call.mac,
            }),
            last => {
                stmts.extend(last);
                parse_quote!(())
            }
        };
        stmts.into_iter().for_each(|stmt| self.statement(stmt));
        self.finish(tail, then);
    }

    /// Ends a block with its value.
    pub(super) fn finish(&mut self, value: Expr, then: Then) {
        self.refuse_condition(&value);
        let mut value = self.expr(value);
        if diverges(&self.graph.blocks[self.at].acts) {
            return;
        }
        self.scan(|scanner| scanner.value(&mut value));
        match then {
            _ if diverges(&self.graph.blocks[self.at].acts) => self.write(quote!(#value;)),
            Then::Never => {
                self.write(quote!(#value;));
                self.act(Act::Stop);
            }
            Then::Return => {
                self.write(quote!(return #value;));
                self.act(Act::Stop);
            }
            Then::Repeat(again) => {
                self.write(quote!(let () = #value;));
                self.go(again);
            }
            Then::Join(join) => {
                let name = &self.graph.vars[join.value].ident;
                self.write(quote!(let #name = #value;));
                self.act(Act::Write(join.value));
                self.go(join.state);
            }
        }
    }

    fn refuse_condition(&mut self, code: impl ToTokens) {
        if let Some(attr) = condition_of(code) {
            self.errors.at(attr, "`#[cfg]` cannot go here in a block that waits; write `if cfg!(..)`, or put it on a method");
        }
    }

    fn statement(&mut self, mut stmt: Stmt) {
        if stmt_waits(&stmt) || matches!(stmt, Stmt::Local(_)) {
            self.refuse_condition(&stmt);
        }
        stmt = match stmt {
            Stmt::Local(declared) => return self.let_statement(declared),
            Stmt::Item(item) => return self.errors.at(
                item,
                "an item cannot be in an inner block that waits; move it to the top of the method",
            ),
            stmt if !stmt_waits(&stmt) => stmt,
            Stmt::Expr(expr, _) => Stmt::Expr(self.expr(expr), Some(Default::default())),
            Stmt::Macro(call) => Stmt::Expr(self.race(&call.mac), Some(Default::default())),
        };
        self.scan(|scanner| scanner.visit_stmt_mut(&mut stmt));
        self.write(&stmt);
        if matches!(&stmt, Stmt::Expr(Expr::Verbatim(_), None)) {
            self.write(quote!(;));
        }
    }

    fn let_statement(&mut self, mut declared: Local) {
        let Some(mut init) = declared.init.take() else {
            return self.defer(&declared.pat);
        };
        let borrows = match ungroup(&init.expr) {
            Expr::Reference(_) => true,
            Expr::Lit(literal) => matches!(literal.lit, Lit::Str(_)),
            _ => false,
        };
        let borrows = borrows && matches!(untyped(&declared.pat), Pat::Ident(_));
        *init.expr = self.expr(*init.expr);
        if let Expr::Reference(borrow) = &mut *init.expr {
            // The value that is borrowed lives as long as the variable does.
            self.guard(&mut borrow.expr);
        }
        let waiting = init.diverge.take_if(|(_, otherwise)| waits(otherwise));
        declared.init = Some(init);
        let mut stmt = Stmt::Local(declared);
        let bound = self.scan(|scanner| scanner.visit_stmt_mut(&mut stmt));
        if let (
            Some((keyword, otherwise)),
            Stmt::Local(Local {
                init: Some(init), ..
            }),
        ) = (waiting, &mut stmt)
        {
            let stmts = match *otherwise {
                Expr::Block(block) => block.block.stmts,
                other => vec![Stmt::Expr(other, None)],
            };
            let (acts, code) = self.branch(|body| body.block(stmts, Then::Never));
            self.act(Act::Branch(vec![acts, Vec::new()]));
            init.diverge = Some((keyword, Box::new(parse_quote!({ #code }))));
        }
        self.write(stmt);
        self.bind(&bound, borrows);
    }

    fn defer(&mut self, pat: &Pat) {
        let Pat::Ident(name) = untyped(pat) else {
            return self.errors.at(
                pat,
                "in a block that waits, declare one variable at a time if it has no value yet",
            );
        };
        let ty = match pat {
            Pat::Type(typed) => Some(typed.ty.clone()),
            _ => None,
        };
        let var = self.declare(name.ident.clone(), plain(&name.ident), Kind::Deferred(ty));
        let hole = self.graph.hole(Hole::Declared(var));
        self.write(hole);
    }

    /// Writes the part of an expression up to its last wait, and gives the rest.
    pub(super) fn expr(&mut self, expr: Expr) -> Expr {
        if !waits(&expr) {
            return expr;
        }
        let at = expr.span();
        match expr {
            Expr::Await(wait) => self.wait(*wait.base),
            Expr::Macro(call) => self.race(&call.mac),
            Expr::If(choice)
                if block_waits(&choice.then_branch)
                    || choice.else_branch.iter().any(|no| waits(&no.1)) =>
            {
                self.choose(choice)
            }
            Expr::Match(choice) if choice.arms.iter().any(|arm| waits(&arm.body)) => {
                self.choose_arm(choice)
            }
            Expr::Block(block) => {
                let out = self.join(at);
                let label = block.label.map(|label| label.name.ident);
                self.targets.push(Target {
                    label,
                    again: None,
                    out,
                });
                self.block(block.block.stmts, Then::Join(out));
                self.targets.pop();
                self.joined(out)
            }
            Expr::Loop(repeat) => self.repeat(repeat.label, repeat.body.stmts, at),
            Expr::While(repeat) => {
                let (test, body) = (repeat.cond, repeat.body);
                self.repeat(repeat.label, vec![while_body(*test, body)], at)
            }
            Expr::ForLoop(repeat) if is_each(&repeat.expr) => self.each(repeat),
            Expr::ForLoop(repeat) if block_waits(&repeat.body) => self.for_loop(repeat),
            other => self.hoist(other),
        }
    }

    pub(super) fn choose(&mut self, mut choice: ExprIf) -> Expr {
        let mut test = self.expr(*choice.cond);
        let (yes_takes, no_takes) = match &test {
            Expr::Let(test) => {
                let var = self.variable(&test.expr);
                (
                    var.filter(|_| takes_all(&test.pat)),
                    var.filter(|_| misses_only_none(&test.pat)),
                )
            }
            _ => (None, None),
        };
        self.guard_condition(&mut test);
        let bound = self.scan(|scanner| scanner.visit_expr_mut(&mut test));
        let out = self.join(choice.if_token.span);
        let (yes_acts, yes) = self.branch(|body| {
            yes_takes
                .into_iter()
                .for_each(|var| body.act(Act::Consume(var)));
            body.bind(&bound, false);
            body.block(choice.then_branch.stmts, Then::Join(out));
        });
        let (no_acts, no) = self.branch(|body| {
            no_takes
                .into_iter()
                .for_each(|var| body.act(Act::Consume(var)));
            let otherwise = choice
                .else_branch
                .take()
                .map_or(parse_quote!(()), |no| *no.1);
            body.finish(otherwise, Then::Join(out));
        });
        self.act(Act::Branch(vec![yes_acts, no_acts]));
        self.write(quote!(if #test { #yes } else { #no }));
        self.joined(out)
    }

    pub(super) fn choose_arm(&mut self, choice: ExprMatch) -> Expr {
        let mut value = self.expr(*choice.expr);
        let var = self.variable(&value);
        self.guard_scrutinee(
            &mut value,
            choice.arms.iter().all(|arm| takes_all(&arm.pat)),
        );
        self.scan(|scanner| scanner.visit_expr_mut(&mut value));
        let out = self.join(choice.match_token.span);
        let (mut paths, mut arms) = (Vec::new(), TokenStream::new());
        for mut arm in choice.arms {
            self.refuse_condition(&arm);
            let mut bound = Vec::new();
            self.scan(|scanner| {
                scanner.perhaps(|scanner| {
                    scanner.declare(&mut arm.pat);
                    bound.clone_from(&scanner.inner);
                });
            });
            let (acts, code) = self.branch(|body| {
                var.filter(|_| takes_all(&arm.pat))
                    .into_iter()
                    .for_each(|var| body.act(Act::Consume(var)));
                body.bind(&bound, false);
                body.finish(*arm.body, Then::Join(out));
            });
            let (attrs, pat) = (arm.attrs, arm.pat);
            arms.extend(quote!(#(#attrs)* #pat => { #code }));
            paths.push(acts);
        }
        self.act(Act::Branch(paths));
        let keyword = choice.match_token;
        self.write(quote!(#keyword #value { #arms }));
        self.joined(out)
    }

    fn repeat(&mut self, label: Option<Label>, stmts: Vec<Stmt>, at: Span) -> Expr {
        let (again, out) = (self.state(), self.join(at));
        self.go(again);
        self.enter(again);
        let label = label.map(|label| label.name.ident);
        self.targets.push(Target {
            label,
            again: Some(again),
            out,
        });
        self.block(stmts, Then::Repeat(again));
        self.targets.pop();
        self.joined(out)
    }

    fn for_loop(&mut self, repeat: ExprForLoop) -> Expr {
        let at = hidden(repeat.expr.span());
        let mut sequence = self.expr(*repeat.expr);
        self.guard_scrutinee(&mut sequence, true);
        self.scan(|scanner| scanner.value(&mut sequence));
        let (out, pat) = (self.join(at), repeat.pat);
        let (name, support) = (
            local(format!("cursor{}", self.graph.vars.len()), at),
            self.support.clone(),
        );
        self.write(quote_spanned!(at=> let mut #name = #support::cursor(#sequence);));
        let cursor = self.declare(name.clone(), format!("for {}", text(&pat)), Kind::Cursor);
        self.act(Act::Write(cursor));

        let (item, mut body) = (local("item", at), repeat.body);
        let test = Expr::Let(
            parse_quote!(let ::core::option::Option::Some(#item) = ::core::iter::Iterator::next(&mut #name)),
        );
        body.stmts
            .insert(0, parse_quote!(let #pat = #support::result(#item);));
        let done = self.repeat(repeat.label, vec![while_body(test, body)], at);
        self.finish(done, Then::Join(out));
        self.joined(out)
    }

    /// The variable that an expression is.
    pub(super) fn variable(&self, expr: &Expr) -> Option<VarId> {
        match ungroup(expr) {
            Expr::Path(path) => self.resolve(&plain(path.path.get_ident()?)),
            _ => None,
        }
    }
}

/// `if test { body } else { break }`.
fn while_body(test: Expr, body: syn::Block) -> Stmt {
    let mut choice: ExprIf = parse_quote!(if true {
    } else {
        break;
    });
    (*choice.cond, choice.then_branch) = (test, body);
    Stmt::Expr(Expr::If(choice), None)
}

/// Stands in for what has been reported as a mistake.
pub(super) fn mistake() -> Expr {
    verbatim(quote!(::core::unreachable!()))
}
