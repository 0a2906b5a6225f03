use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{ImplItem, ImplItemFn, ReceiverKind, ReturnType, Safety, Type};

use super::{Block, HOOKS, Hook, Method, Role, argument_types, is_named};
use crate::errors::{Errors, text};
use crate::names::{are_alternatives, plain};

pub(super) fn block(block: &mut Block<'_>, errors: &mut Errors) {
    let item = block.item;
    if !item.generics.params.is_empty() {
        let message =
            "an ability cannot be generic, because it is known by one name; remove the parameters";
        errors.at(&item.generics, message);
    }
    if !block.methods.iter().any(Method::is_activate) {
        let message = format!(
            "`{}` has no `activate`; add `fn activate{}`",
            text(&item.self_ty),
            HOOKS[0].signature
        );
        errors.at(&item.self_ty, message);
    }
    for method in block.methods.iter_mut().filter(|method| method.callable) {
        if let Err((tokens, problem)) = signature(method) {
            errors.at(tokens, format!("{problem}; {}", remedy(method)));
            method.callable = false;
        }
    }
    check_names(block, errors);
}

impl Method<'_> {
    pub(super) fn is_async(&self) -> bool {
        self.item.sig.asyncness.is_some()
    }

    pub(super) fn is_activate(&self) -> bool {
        matches!(self.role, Role::Hook(hook) if hook.name == "activate")
    }
}

fn remedy(Method { item, role, .. }: &Method<'_>) -> String {
    let ident = &item.sig.ident;
    match (role, &argument_types(item)[..]) {
        (Role::Hook(hook), _) => format!("write `fn {ident}{}`", hook.signature),
        (Role::Step { .. }, [cx, rest @ ..]) if is_named(cx, "AbilityCx") => {
            let argument = match rest {
                [] => String::new(),
                [Type::Reference(reference)] => format!(", result: {}", text(&reference.elem)),
                [Type::Path(path)] => format!(", result: {}", text(path)),
                _ => ", result: TaskOutput".to_owned(),
            };
            format!(
                "write `fn {ident}(&mut self, cx: &mut AbilityCx<Self>{argument}) -> AbilityResult`"
            )
        }
        (Role::Step { .. }, _) => format!("if `{ident}` is a helper, mark it `#[gas(skip)]`"),
        (Role::Helper, _) => format!(
            "write `async fn {ident}(&mut self, cx: &mut AbilityCx<Self>, ..)`, or mark it `#[gas(skip)]` if it is a real future"
        ),
    }
}

/// Finds what can be told from the tokens alone. Types may be aliases, so the compiler checks them.
fn signature(Method { item, role, .. }: &Method<'_>) -> Result<(), (TokenStream, String)> {
    let sig = &item.sig;
    let (subject, is_check, counts) = match role {
        Role::Hook(hook) => (
            format!("`{}`", hook.name),
            hook.is_check,
            hook.arguments..=hook.arguments,
        ),
        Role::Step { .. } => ("a step".to_owned(), false, 0..=1),
        Role::Helper => ("an `async` method".to_owned(), false, 0..=usize::MAX),
    };
    let fail = |tokens: &dyn ToTokens, problem: &str| {
        Err((tokens.to_token_stream(), format!("{subject} {problem}")))
    };

    let context = if is_check {
        "takes `cx: &mut CheckCx` after `self`"
    } else {
        "takes `cx: &mut AbilityCx<Self>` after `self`"
    };
    let other_context = if is_check { "AbilityCx" } else { "CheckCx" };
    let types = argument_types(item);
    let arguments = match &types[..] {
        [cx @ Type::Reference(reference), rest @ ..]
            if reference.mutability.is_some() && !is_named(cx, other_context) =>
        {
            rest
        }
        [cx, ..] => return fail(cx, context),
        [] => return fail(&sig.ident, context),
    };
    match sig.receiver().map(|receiver| (receiver, &receiver.kind)) {
        Some((receiver, ReceiverKind::Reference(_, _, Some(_)))) if is_check => {
            return fail(receiver, "cannot change the ability");
        }
        Some((receiver, ReceiverKind::Value)) => return fail(receiver, "borrows the ability"),
        Some(_) => {}
        None => return fail(&sig.ident, "needs `self`"),
    }
    let may_wait = matches!(
        role,
        Role::Helper
            | Role::Hook(Hook {
                name: "activate",
                ..
            })
    );
    if let Some(keyword) = sig.asyncness.filter(|_| !may_wait) {
        return fail(&keyword, "cannot wait, so it cannot be `async`");
    }
    if let Safety::Unsafe(keyword) = &sig.safety {
        return fail(keyword, "cannot be `unsafe`");
    }
    if is_generic(item) {
        return fail(&sig.ident, "cannot be generic");
    }
    match (role, arguments) {
        (Role::Step { .. }, [_, extra, ..]) => {
            return fail(
                extra,
                "gets one value from its task, and keeps the rest in `self`",
            );
        }
        (Role::Step { .. }, [borrowed @ Type::Reference(_)]) => {
            return fail(borrowed, "takes its task's result by value");
        }
        _ if !counts.contains(&arguments.len()) => {
            return fail(&sig.inputs, "has the wrong number of arguments");
        }
        _ => {}
    }
    match &sig.output {
        _ if matches!(role, Role::Helper) => Ok(()),
        ReturnType::Type(_, ty) if ["bool", "Option"].iter().any(|name| is_named(ty, name)) => {
            fail(ty, "must return a result")
        }
        ReturnType::Default => fail(&sig.ident, "must return a result"),
        ReturnType::Type(..) => Ok(()),
    }
}

fn is_generic(method: &ImplItemFn) -> bool {
    let generics = &method.sig.generics;
    generics.params.len() > generics.lifetimes().count()
        || argument_types(method)
            .iter()
            .any(|ty| matches!(ty, Type::ImplTrait(_)))
}

/// Reports names that clash, and drops the methods that would make the compiler repeat that.
fn check_names(block: &mut Block<'_>, errors: &mut Errors) {
    for method in std::mem::take(&mut block.methods) {
        let ident = &method.item.sig.ident;
        let earlier = block
            .methods
            .iter()
            .filter(|other| !are_alternatives(&other.item.attrs, &method.item.attrs));
        // The compiler reports a method that is defined twice.
        let mut keep = earlier.clone().all(|other| other.item.sig.ident != *ident);
        if let (true, Role::Step { name, constant }) = (keep, &method.role) {
            let is_declared =
                |item: &ImplItem| matches!(item, ImplItem::Const(item) if item.ident == *constant);
            if plain(constant) == "ID" || block.item.items.iter().any(is_declared) {
                errors.at(ident, format!("this step generates the constant `{constant}`, which the ability already has; rename the step"));
                keep = false;
            }
            for other in earlier {
                let Role::Step {
                    name: other_name,
                    constant: other_constant,
                } = &other.role
                else {
                    continue;
                };
                let other = &other.item.sig.ident;
                if other_constant == constant {
                    errors.at(ident, format!("`{other}` and `{ident}` both generate the constant `{constant}`; rename one"));
                    keep = false;
                } else if other_name.value() == name.value() {
                    errors.at(
                        name,
                        format!(
                            "`{other}` is also saved as {:?}; give each step its own name",
                            name.value()
                        ),
                    );
                }
            }
        }
        if keep {
            block.methods.push(method);
        }
    }
}

/// Waits and steps share one list of names.
pub(super) fn site_names(block: &Block<'_>, sites: &[String], errors: &mut Errors) {
    for method in &block.methods {
        if let Role::Step { name, .. } = &method.role
            && sites.contains(&name.value())
        {
            errors.at(
                name,
                format!("a wait is also saved as {:?}; rename one", name.value()),
            );
        }
    }
}
