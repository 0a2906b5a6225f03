use proc_macro2::TokenStream;
use syn::{ImplItem, ImplItemFn, ItemImpl, LitStr};

use super::{Block, HOOKS, Method, Role, argument_types, is_named};
use crate::errors::{Errors, nearest};
use crate::names::{constant, plain};
use crate::options::{Options, Place, is_gas};

static BLOCK: Place = Place {
    name: "`#[ability_steps(..)]`",
    examples: &["crate = my_gas"],
    neighbours: &[&METHOD],
};
static METHOD: Place = Place {
    name: "a method",
    examples: &["skip", "name = \"hit\""],
    neighbours: &[&BLOCK],
};

pub(super) fn block<'a>(args: TokenStream, item: &'a ItemImpl, errors: &mut Errors) -> Block<'a> {
    let krate = Options::from_tokens(args, &BLOCK, errors).krate(errors);
    for attr in item.attrs.iter().filter(|attr| is_gas(attr)) {
        errors.at(
            attr,
            "an ability's options go on its type, under `#[derive(Ability)]`",
        );
    }
    let functions: Vec<_> = item
        .items
        .iter()
        .filter_map(|item| match item {
            ImplItem::Fn(function) => Some(function),
            _ => None,
        })
        .collect();
    let mut missing: Vec<_> = HOOKS.iter().map(|hook| hook.name).collect();
    missing.retain(|hook| {
        functions
            .iter()
            .all(|function| plain(&function.sig.ident) != *hook)
    });
    let methods = functions
        .into_iter()
        .filter_map(|function| method(function, &missing, errors));
    Block {
        item,
        krate,
        methods: methods.collect(),
    }
}

/// `missing` lists the hooks that the block lacks.
fn method<'a>(
    item: &'a ImplItemFn,
    missing: &[&'static str],
    errors: &mut Errors,
) -> Option<Method<'a>> {
    let options = Options::new(&item.attrs, &METHOD, errors);
    let (skip, pinned) = (options.flag("skip", errors), options.name(errors));
    let (ident, name) = (&item.sig.ident, plain(&item.sig.ident));
    let hook = |name: &str| HOOKS.iter().find(|hook| hook.name == name);
    if let Some(option) = options
        .first("name")
        .filter(|_| skip || hook(&name).is_some())
    {
        errors.at(
            option,
            format!("only a step has a saved name, and `{name}` is not a step; remove `name`"),
        );
    }
    if options.mentions("skip") {
        return None;
    }
    if let Some(hook) = hook(&name) {
        return Some(Method {
            item,
            role: Role::Hook(hook),
            callable: true,
        });
    }
    let takes_context = argument_types(item)
        .first()
        .is_some_and(|ty| is_named(ty, "AbilityCx"));
    if item.sig.receiver().is_none() && !takes_context {
        return None;
    }
    if let Some(meant) = misspelt_hook(item, missing).filter(|_| pinned.is_none()) {
        errors.at(
            ident,
            format!("gas never calls `{name}`; did you mean `{meant}`?"),
        );
        return Some(Method {
            item,
            role: Role::Hook(hook(meant)?),
            callable: false,
        });
    }
    if item.sig.asyncness.is_some() {
        if let Some(name) = pinned {
            errors.at(name, "an `async` method has no saved name; name its waits, as in `.named(\"hit\").await`");
        }
        return Some(Method {
            item,
            role: Role::Helper,
            callable: true,
        });
    }
    let name = pinned.unwrap_or_else(|| LitStr::new(&name, ident.span()));
    Some(Method {
        item,
        role: Role::Step {
            name,
            constant: constant(ident),
        },
        callable: true,
    })
}

/// The missing hook that a method resembles in both name and arguments. As a step it would
/// compile and never run.
fn misspelt_hook(method: &ImplItemFn, missing: &[&'static str]) -> Option<&'static str> {
    let name = plain(&method.sig.ident);
    let types = argument_types(method);
    let fits = |hook: &&str| match (*hook, &types[..]) {
        ("activate", [cx]) => is_named(cx, "AbilityCx"),
        ("on_end", [_, cancelled]) => is_named(cancelled, "bool"),
        ("can_activate", [cx]) | ("validate_target", [cx, _]) => is_named(cx, "CheckCx"),
        _ => false,
    };
    let candidates = missing.iter().copied().filter(fits);
    nearest(&name, candidates.clone())
        .or_else(|| candidates.clone().find(|hook| name.contains(hook)))
}
