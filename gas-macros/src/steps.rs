//! `#[ability_steps]`.

mod bodies;
mod check;
mod expand;
mod parse;
mod straight;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{FnArg, ImplItemFn, Item, ItemImpl, LitStr, Path, Type};

use crate::errors::Errors;

struct Block<'a> {
    item: &'a ItemImpl,
    krate: Path,
    methods: Vec<Method<'a>>,
}

/// A method that gas calls.
struct Method<'a> {
    item: &'a ImplItemFn,
    role: Role,
    /// False once a mistake in its signature has been reported.
    callable: bool,
}

enum Role {
    Hook(&'static Hook),
    Step {
        name: LitStr,
        constant: Ident,
    },
    /// An `async` method for a body to await.
    Helper,
}

/// A method that gas knows by its name.
struct Hook {
    name: &'static str,
    signature: &'static str,
    /// Whether it only looks: it has `&self` and a `CheckCx`, and may refuse.
    is_check: bool,
    /// How many arguments follow the context.
    arguments: usize,
}

static HOOKS: [Hook; 4] = [
    Hook {
        name: "activate",
        signature: "(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult",
        is_check: false,
        arguments: 0,
    },
    Hook {
        name: "can_activate",
        signature: "(&self, cx: &mut CheckCx) -> Result<(), Refusal>",
        is_check: true,
        arguments: 0,
    },
    Hook {
        name: "validate_target",
        signature: "(&self, cx: &mut CheckCx, target: &mut TargetData) -> Result<(), Refusal>",
        is_check: true,
        arguments: 1,
    },
    Hook {
        name: "on_end",
        signature: "(&mut self, cx: &mut AbilityCx<Self>, cancelled: bool) -> AbilityResult",
        is_check: false,
        arguments: 1,
    },
];

/// The types of a method's arguments, without `self`.
fn argument_types(method: &ImplItemFn) -> Vec<&Type> {
    let typed = method.sig.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(&*typed.ty),
        FnArg::Receiver(_) => None,
    });
    typed.map(ungroup).collect()
}

fn ungroup(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungroup(&group.elem),
        _ => ty,
    }
}

/// Whether `ty`, or what it refers to, is called `name`.
fn is_named(ty: &Type, name: &str) -> bool {
    match ungroup(ty) {
        Type::Reference(reference) => is_named(&reference.elem, name),
        Type::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident == name),
        _ => false,
    }
}

pub(crate) fn attribute(args: TokenStream, input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let misplaced =
        "`#[ability_steps]` goes on the ability's own `impl` block, such as `impl Fireball { .. }`";
    let parsed = syn::parse2(input.clone()).or_else(|_| syn::parse2(bodies::wrap(input.clone())));
    let item = match parsed {
        Ok(Item::Impl(item)) => item,
        Ok(_) => {
            errors.push(syn::Error::new(proc_macro2::Span::call_site(), misplaced));
            return errors.before(input);
        }
        // The compiler reports a syntax error better, and an editor still wants the item.
        Err(_) => return input,
    };
    let original = |methods: &[Method<'_>]| bodies::unwrap(expand::original(&item, methods));
    if let Some((path, keyword)) = &item.trait_ {
        errors.at(quote!(#path #keyword), misplaced);
        return errors.before(original(&[]));
    }
    let mut block = parse::block(args, &item, &mut errors);
    bodies::check_hidden(&mut block, &mut errors);
    check::block(&mut block, &mut errors);
    let compiled = straight::compile(&block.methods, &block.krate, &mut errors);
    check::site_names(&block, &compiled.sites, &mut errors);
    let (original, generated) = (original(&block.methods), expand::block(&block, &compiled));
    errors.before(quote!(#original #generated))
}
