//! Compiles `async` methods to ordinary ones that pause at a wait and are called again to go on.
//!
//! [`lower`] cuts a body into *states* wherever it waits or paths join, and [`scan`] notes what the
//! code in between does with each variable. [`liveness`] works out which variables each state is
//! handed, and [`emit`] writes a loop over the states. A variable passes from state to state through
//! a `let mut slot = None`, so the compiler infers its type, and across a wait through the
//! activation's frame.
//!
//! Each state declares every variable that it names. So where the analysis is too cautious or too
//! bold, the result is an error from the compiler and never another meaning.

mod emit;
mod graph;
mod hoist;
mod liveness;
mod lower;
mod patterns;
mod scan;
mod sites;
mod waiting;

use proc_macro2::TokenStream;
use syn::{ImplItemFn, Path};

pub(super) use self::emit::compiled_name;
use self::lower::Lowering;
use self::sites::Sites;
use super::Method;
use crate::errors::Errors;
use crate::names::plain;

/// The `async` methods of one block, compiled.
#[derive(Default)]
pub(super) struct Compiled {
    pub(super) functions: TokenStream,
    /// The name of each place where a body can be paused. They are the ability's first steps.
    pub(super) sites: Vec<String>,
}

pub(super) fn compile(methods: &[Method<'_>], krate: &Path, errors: &mut Errors) -> Compiled {
    let methods: Vec<_> = methods
        .iter()
        .filter(|it| it.is_async() && it.callable)
        .collect();
    let items: Vec<&ImplItemFn> = methods.iter().map(|method| method.item).collect();
    let helpers = methods.iter().filter(|method| !method.is_activate());
    let helpers: Vec<_> = helpers.map(|it| plain(&it.item.sig.ident)).collect();

    let (mut sites, mut functions) = (Sites::default(), TokenStream::new());
    let (mut cells, mut calls) = (0, Vec::new());
    for item in &items {
        let mut own = Errors::default();
        let mut graph = Lowering::new(item, krate, &helpers, &mut sites, &mut own).body();
        liveness::solve(&mut graph, &mut own);
        calls.extend(
            graph
                .calls()
                .map(|callee| (plain(&item.sig.ident), callee.clone())),
        );
        let sound = own.is_empty().then_some(&graph);
        functions.extend(emit::function(item, sound, krate, cells));
        cells += graph.vars.len();
        errors.append(own);
    }
    check_calls(&items, &calls, errors);
    Compiled {
        functions,
        sites: sites.into_names(),
    }
}

/// Reports helpers that wait for themselves, or that nothing waits for.
fn check_calls(items: &[&ImplItemFn], calls: &[(String, syn::Ident)], errors: &mut Errors) {
    let reached_from = |start: String| {
        let (mut reached, mut next) = (vec![start], 0);
        while let Some(caller) = reached.get(next).cloned() {
            for (_, callee) in calls.iter().filter(|call| call.0 == caller) {
                if !reached.contains(&plain(callee)) {
                    reached.push(plain(callee));
                }
            }
            next += 1;
        }
        reached
    };
    for (caller, callee) in calls {
        if reached_from(plain(callee)).contains(caller) {
            errors.at(
                callee,
                format!(
                    "`{callee}` waits for itself, which cannot be saved; write a `loop` instead"
                ),
            );
        }
    }
    let reached = reached_from("activate".into());
    let explained = !errors.is_empty();
    for sig in items.iter().map(|item| &item.sig).filter(|_| !explained) {
        let name = plain(&sig.ident);
        if !reached.contains(&name) {
            errors.at(sig.asyncness, format!(
                "nothing awaits `{name}`; write `self.{name}(cx).await` in an `async fn activate`, or remove `async` to pass it to `then`"
            ));
        }
    }
}
