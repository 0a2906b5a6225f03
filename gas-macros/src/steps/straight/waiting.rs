//! The ways to wait: `.await` on a task or a helper, `race!`, and `for` over `.each()`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{
    Expr, ExprForLoop, ExprMatch, ExprMethodCall, Lit, LitStr, Macro, Pat, Stmt, Token, parse_quote,
};

use super::emit::compiled_name;
use super::graph::{Act, Cause, Join, Resume, Target, hidden, local};
use super::lower::{Lowering, Then, mistake};
use super::sites;
use crate::literal::{literal, ungroup};
use crate::names::{conditions, plain};

/// The edge of a task that has been started, until the pause that follows gives it one.
const UNPAUSED: usize = usize::MAX;

pub(super) fn is_race(call: &Macro) -> bool {
    call.path.is_ident("race")
}

pub(super) fn is_self(expr: &Expr) -> bool {
    matches!(ungroup(expr), Expr::Path(path) if path.path.is_ident("self"))
}

pub(super) fn is_each(expr: &Expr) -> bool {
    matches!(ungroup(expr), Expr::MethodCall(call) if call.method == "each" && call.args.is_empty())
}

/// Looks for a wait of the body's own. One in a closure or a macro is a mistake, which the scan reports.
#[derive(Default)]
struct Finder(Option<Span>);

impl Visit<'_> for Finder {
    fn visit_item(&mut self, _: &syn::Item) {}

    fn visit_macro(&mut self, call: &Macro) {
        self.0 = self.0.or(is_race(call).then(|| call.path.span()));
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Await(wait) => self.0 = self.0.or(Some(wait.await_token.span)),
            Expr::ForLoop(repeat) if is_each(&repeat.expr) => {
                self.0 = self.0.or(Some(repeat.for_token.span))
            }
            Expr::Closure(_) | Expr::Async(_) => {}
            _ => visit::visit_expr(self, expr),
        }
    }
}

fn find(look: impl FnOnce(&mut Finder)) -> Option<Span> {
    let mut finder = Finder::default();
    look(&mut finder);
    finder.0
}

pub(super) fn waits(expr: &Expr) -> bool {
    find(|finder| finder.visit_expr(expr)).is_some()
}

pub(super) fn stmt_waits(stmt: &Stmt) -> bool {
    find(|finder| finder.visit_stmt(stmt)).is_some()
}

pub(super) fn block_waits(block: &syn::Block) -> bool {
    block.stmts.iter().any(stmt_waits)
}

/// What is waited for, apart from the methods that only this macro knows.
struct Wait {
    task: Expr,
    name: Option<LitStr>,
    timeout: Option<Expr>,
    repeat: Option<syn::Ident>,
}

/// `pattern = wait => result`.
struct Entrant {
    pat: Pat,
    wait: Expr,
    result: Expr,
}

struct Race(Vec<Entrant>);

impl Parse for Race {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut entrants = Vec::new();
        while !input.is_empty() {
            let pat = Pat::parse_single(input)?;
            input.parse::<Token![=]>()?;
            let wait = input.parse()?;
            input.parse::<Token![=>]>()?;
            let result = Expr::parse_with_earlier_boundary_rule(input)?;
            input.parse::<Option<Token![,]>>()?;
            entrants.push(Entrant { pat, wait, result });
        }
        Ok(Self(entrants))
    }
}

impl Lowering<'_> {
    fn take_apart(&mut self, expr: Expr) -> Wait {
        let Expr::MethodCall(mut call) = ungroup(&expr).clone() else {
            return Wait {
                task: expr,
                name: None,
                timeout: None,
                repeat: None,
            };
        };
        if self.helper(&expr).is_some() {
            return Wait {
                task: expr,
                name: None,
                timeout: None,
                repeat: None,
            };
        }
        let mut wait = self.take_apart((*call.receiver).clone());
        match (
            plain(&call.method).as_str(),
            call.args.first(),
            call.args.len(),
        ) {
            ("named", Some(name), 1) => match literal(name) {
                Some(Lit::Str(name)) => wait.name = Some(name.clone()),
                _ => self.errors.at(
                    name,
                    "the name of a wait is a string literal, such as `\"wind_up\"`",
                ),
            },
            ("timeout", Some(after), 1) => wait.timeout = Some(after.clone()),
            (method, ..) => {
                wait.repeat = wait
                    .repeat
                    .or((method == "repeat").then(|| call.method.clone()));
                *call.receiver = wait.task;
                wait.task = Expr::MethodCall(call);
            }
        }
        wait
    }

    fn helper<'e>(&self, expr: &'e Expr) -> Option<&'e ExprMethodCall> {
        match ungroup(expr) {
            Expr::MethodCall(call)
                if is_self(&call.receiver) && self.helpers.contains(&plain(&call.method)) =>
            {
                Some(call)
            }
            _ => None,
        }
    }

    fn site(&mut self, name: String, at: Span) -> usize {
        let site = self
            .sites
            .add(name.clone(), !conditions(&self.method.attrs).is_empty());
        site.unwrap_or_else(|| {
            let message = format!("another wait is also named {name:?}; give each its own name");
            self.errors.push(syn::Error::new(at, message));
            0
        })
    }

    fn name_site(&mut self, name: Option<&LitStr>, at: Span) -> usize {
        match name {
            Some(name) => {
                let given = sites::given(name, self.errors);
                self.site(given, name.span())
            }
            None => {
                let prefix = format!("{}#", plain(&self.method.sig.ident));
                let earlier = self
                    .graph
                    .resumes
                    .iter()
                    .filter(|it| self.sites.name(it.site).starts_with(&prefix));
                self.site(sites::automatic(self.method, earlier.count() + 1), at)
            }
        }
    }

    /// Starts a task. Its output, in `wrappers`, will be the result of the next pause.
    fn start(&mut self, mut wait: Wait, cause: Cause, wrappers: &[TokenStream]) {
        let (span, support) = (hidden(wait.task.span()), self.support.clone());
        if let (Some(repeat), Cause::Finished) = (&wait.repeat, &cause) {
            self.errors.at(repeat, "a task that repeats never finishes; write `for output in cx.wait_..().repeat().each() { .. }`");
        }
        self.scan(|scanner| {
            scanner.value(&mut wait.task);
            wait.timeout
                .iter_mut()
                .for_each(|after| scanner.value(after));
        });
        let edge = UNPAUSED;
        let site = self.name_site(wait.name.as_ref(), span);
        let name = self.sites.name(site).to_owned();
        let (task, marker) = (&wait.task, local(format!("task{site}"), span));
        let (mut timeout, mut own) = (quote!(::core::option::Option::None), wrappers.to_vec());
        let mut timed_out = None;
        if let Some(after) = &wait.timeout {
            let name = format!("{name} timeout");
            timeout = quote!(::core::option::Option::Some((#after, const { #support::Site::new(#name) })));
            let (site, wrappers) = (self.site(name, span), wrappers.to_vec());
            timed_out = Some(Resume {
                site,
                edge,
                cause: Cause::TimedOut,
                wrappers,
                span,
            });
        }
        if wait.timeout.is_some() || matches!(cause, Cause::Fired) {
            own.insert(0, quote!(::core::option::Option::Some));
        }
        self.graph.resumes.push(Resume {
            site,
            edge,
            cause,
            wrappers: own,
            span,
        });
        self.graph.resumes.extend(timed_out);
        self.write(quote_spanned!(span=> #support::wait(#task, #marker, const { #support::Site::new(#name) }, #timeout);));
    }

    /// Pauses until one of the tasks that have just been started resumes the body at `join`.
    fn pause(&mut self, join: Join) -> syn::Ident {
        let (edge, code) = self.leave(join.state, Some(join.value));
        let started = self
            .graph
            .resumes
            .iter_mut()
            .filter(|resume| resume.edge == UNPAUSED);
        started.for_each(|resume| resume.edge = edge);
        code
    }

    pub(super) fn wait(&mut self, expr: Expr) -> Expr {
        let at = expr.span();
        let mut wait = self.take_apart(expr);
        if let Some(call) = self.helper(&wait.task) {
            return self.call(call.clone(), &wait);
        }
        wait.task = self.expr(wait.task);
        self.start(wait, Cause::Finished, &[]);
        let join = self.join(at);
        let pause = self.pause(join);
        self.write(pause);
        self.joined(join)
    }

    fn call(&mut self, mut call: ExprMethodCall, wait: &Wait) -> Expr {
        if let Some(after) = &wait.timeout {
            self.errors.at(
                after,
                "only a task can time out; put the timeout on the waits inside the method",
            );
        }
        self.hoist_arguments(call.args.iter_mut().skip(1));
        self.scan(|scanner| {
            call.args
                .iter_mut()
                .for_each(|argument| scanner.value(argument))
        });
        let (helper, span) = (call.method.clone(), hidden(call.method.span()));
        let Some(cx) = call.args.first() else {
            self.errors.at(
                &helper,
                format!("`{helper}` needs the context: write `self.{helper}(cx)`"),
            );
            return mistake();
        };
        let site = match &wait.name {
            None if self.is_only_call(&helper) => {
                let name = format!("{} in {}", plain(&helper), plain(&self.method.sig.ident));
                self.site(name, span)
            }
            name => self.name_site(name.as_ref(), span),
        };
        let join = self.join(span);
        let (value, flow) = (
            self.graph.vars[join.value].ident.clone(),
            local("flow", span),
        );
        let (this, compiled, arguments) = (
            &call.receiver,
            compiled_name(&helper),
            call.args.iter().skip(1),
        );
        let some = quote!(::core::option::Option::Some);
        self.write(quote!(let #value = #this.#compiled(#some((#(#arguments,)*)), #flow, #some(&mut *#cx));));
        self.act(Act::Write(join.value));
        let cause = Cause::Helper(helper);
        self.graph.resumes.push(Resume {
            site,
            edge: UNPAUSED,
            cause,
            wrappers: Vec::new(),
            span,
        });
        let (paused_acts, paused) = self.branch(|body| {
            let pause = body.pause(join);
            body.write(pause);
        });
        let (returned_acts, returned) = self.branch(|body| body.go(join.state));
        self.act(Act::Branch(vec![paused_acts, returned_acts]));
        self.write(quote!(if #flow.paused_in(#site) { #paused } else { #returned }));
        self.joined(join)
    }

    /// Whether the method names a helper just once, so that the helper's name tells where it is.
    fn is_only_call(&self, helper: &syn::Ident) -> bool {
        fn count(tokens: TokenStream, name: &syn::Ident) -> usize {
            let each = tokens.into_iter().map(|tree| match tree {
                proc_macro2::TokenTree::Group(group) => count(group.stream(), name),
                tree => usize::from(
                    matches!(tree, proc_macro2::TokenTree::Ident(word) if word == *name),
                ),
            });
            each.sum()
        }
        let body = &self.method.block;
        count(quote!(#body), helper) == 1
    }

    /// A race is one pause and a `match` on its result: `Ok(first)`, `Err(Ok(second))`, and so on.
    pub(super) fn race(&mut self, call: &Macro) -> Expr {
        let entrants = match call.parse_body() {
            Ok(Race(entrants)) if entrants.len() >= 2 => entrants,
            _ => {
                let message = "a race has two or more arms, such as `held = cx.wait_release() => held.secs(), () = cx.wait_delay(secs(2.0)) => 2.0`";
                self.errors.at(&call.path, message);
                return mistake();
            }
        };
        let (at, count) = (call.path.span(), entrants.len());
        let (output, support) = (local("output", at), self.support.clone());
        let mut choice: ExprMatch = parse_quote!(match () {});
        for (n, Entrant { pat, wait, result }) in entrants.into_iter().enumerate() {
            let mut wrappers = vec![quote!(::core::result::Result::Err); n];
            if n + 1 < count {
                wrappers.insert(0, quote!(::core::result::Result::Ok));
            }
            let wait = self.take_apart(wait);
            match (&wait.task, self.helper(&wait.task)) {
                (Expr::Await(awaited), _) => self.errors.at(
                    awaited.await_token,
                    "a race awaits its arms itself; remove `.await`",
                ),
                (_, Some(call)) => self.errors.at(
                    &call.method,
                    "only tasks can race; move the race inside the method",
                ),
                _ => self.start(wait, Cause::Finished, &wrappers),
            }
            let arm = wrappers
                .iter()
                .fold(quote!(#output), |inner, wrapper| quote!(#wrapper(#inner)));
            let mut body: syn::ExprBlock = parse_quote!({ let #pat = #support::result(#output); });
            body.block.stmts.push(Stmt::Expr(result, None));
            choice.arms.push(parse_quote!(#arm => {}));
            *choice.arms[n].body = Expr::Block(body);
        }
        let join = self.join(at);
        let pause = self.pause(join);
        self.write(pause);
        *choice.expr = self.joined(join);
        self.expr(Expr::Match(choice))
    }

    /// The task goes on waiting while the loop's body runs, and the body pauses at it again.
    pub(super) fn each(&mut self, repeat: ExprForLoop) -> Expr {
        let at = repeat.for_token.span;
        if let Some(span) = find(|finder| finder.visit_block(&repeat.body)) {
            let message = "a loop over `each` cannot wait, since it would miss outputs meanwhile; write a `loop` that awaits the task";
            self.errors.push(syn::Error::new(span, message));
        }
        let Expr::MethodCall(each) = ungroup(&repeat.expr).clone() else {
            return mistake();
        };
        let mut wait = self.take_apart(*each.receiver);
        wait.task = self.expr(wait.task);
        self.start(wait, Cause::Fired, &[]);
        let (fired, again, out) = (self.join(at), self.state(), self.join(at));
        let pause = self.pause(fired);
        self.write(pause);

        let (output, item, pat) = (self.joined(fired), local("item", at), &repeat.pat);
        let (support, mut body) = (self.support.clone(), repeat.body);
        body.stmts
            .insert(0, parse_quote!(let #pat = #support::result(#item);));
        let mut choice: syn::ExprIf =
            parse_quote!(if let ::core::option::Option::Some(#item) = #output {} else { break });
        choice.then_branch = body;
        let label = repeat.label.map(|label| label.name.ident);
        self.targets.push(Target {
            label,
            again: Some(again),
            out,
        });
        self.finish(Expr::If(choice), Then::Repeat(again));
        self.targets.pop();

        self.enter(again);
        let (more_acts, more) = self.branch(|body| {
            let pause = body.pause(fired);
            body.write(pause);
        });
        let (done_acts, done) = self.branch(|body| body.finish(parse_quote!(()), Then::Join(out)));
        self.act(Act::Branch(vec![more_acts, done_acts]));
        let flow = local("flow", at);
        self.write(quote!(if #flow.waits_for_more() { #more } else { #done }));
        self.joined(out)
    }
}
