use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{ImplItem, ItemImpl, Path, ReturnType, parse_quote};

use super::{Block, Hook, Method, Role, argument_types};
use crate::names::{conditions, docs};
use crate::options::is_gas;

/// The user's block, without the attributes that only this macro understands.
pub(super) fn original(item: &ItemImpl) -> TokenStream {
    let mut item = item.clone();
    item.attrs.retain(|attr| !is_gas(attr));
    // These lints would ask for signatures that gas cannot call.
    item.attrs.insert(
        0,
        parse_quote! {
            #[allow(
                clippy::needless_pass_by_ref_mut,
                clippy::needless_pass_by_value,
                clippy::trivially_copy_pass_by_ref,
                clippy::unnecessary_wraps,
                clippy::unused_self
            )]
        },
    );
    for item in &mut item.items {
        if let ImplItem::Fn(method) = item {
            method.attrs.retain(|attr| !is_gas(attr));
        }
    }
    item.into_token_stream()
}

pub(super) fn block(
    Block {
        item,
        krate,
        methods,
    }: &Block<'_>,
) -> TokenStream {
    let (ty, mut generics) = (&item.self_ty, item.generics.clone());
    if !generics.params.is_empty() {
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(Self: 'static));
    }
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    let [
        mut constants,
        mut names,
        mut variants,
        mut dispatch,
        mut hooks,
    ] = std::array::from_fn(|_| TokenStream::new());
    for (index, method) in methods.iter().enumerate() {
        let conditions = conditions(&method.item.attrs);
        let cfg = quote!(#(#[cfg(#conditions)])*);
        match &method.role {
            Role::Hook(hook) => {
                let forwarder = forwarder(hook, Some(method), krate);
                hooks.extend(quote!(#cfg #forwarder));
            }
            Role::Step { name, constant } => {
                let (vis, variant) = (&method.item.vis, format_ident!("S{index}"));
                let docs = docs(
                    &method.item.attrs,
                    &format!("The step `{}`, to pass to `then`.", name.value()),
                );
                // A step with a mistake takes nothing, which fits any task.
                let argument = argument_types(method.item)
                    .get(1)
                    .copied()
                    .filter(|_| method.callable);
                let call = call(method, argument.map(|ty| quote!(__arg.take::<#ty>()?)));
                constants.extend(quote! {
                    #cfg #docs
                    #vis const #constant: #krate::Step<Self, fn(#argument)> = #krate::Step::__new(#name);
                });
                names.extend(quote!(#cfg #name,));
                variants.extend(quote!(#cfg #variant,));
                dispatch.extend(quote!(#cfg _ if __step == __Step::#variant as ::core::primitive::usize => #call,));
            }
        }
    }
    if !methods.iter().any(Method::is_activate) {
        hooks.extend(forwarder(&super::HOOKS[0], None, krate));
    }
    quote! {
        #[allow(dead_code)]
        impl #impl_generics #ty #where_clause { #constants }

        #[automatically_derived]
        impl #impl_generics #krate::__private::Steps for #ty #where_clause {
            const STEPS: &'static [&'static ::core::primitive::str] = &[#names];

            #hooks

            fn resume(
                __this: &mut Self,
                __cx: &mut #krate::AbilityCx<'_, Self>,
                __step: ::core::primitive::usize,
                __arg: #krate::__private::Arg<'_>,
            ) -> #krate::AbilityResult {
                // The compiler numbers the steps, since only it knows which ones `#[cfg]` keeps.
                enum __Step { #variants }
                match () {
                    #dispatch
                    _ => ::core::result::Result::Err(#krate::Error::custom("the ability has no such step")),
                }
            }
        }
    }
}

/// The method of `Steps` that calls the user's `method`.
fn forwarder(hook: &Hook, method: Option<&Method<'_>>, krate: &Path) -> TokenStream {
    let name = format_ident!("{}", hook.name);
    let (this, cx, output, argument) = if hook.is_check {
        let output = quote!(::core::result::Result<(), #krate::Refusal>);
        (
            quote!(&Self),
            quote!(#krate::CheckCx<'_>),
            output,
            quote!(&mut #krate::TargetData),
        )
    } else {
        let cx = quote!(#krate::AbilityCx<'_, Self>);
        (
            quote!(&mut Self),
            cx,
            quote!(#krate::AbilityResult),
            quote!(::core::primitive::bool),
        )
    };
    let argument = (hook.arguments == 1).then(|| quote!(__arg: #argument));
    let body = method.map_or_else(
        || quote!(::core::unreachable!()),
        |method| {
            let passed = argument_types(method.item)
                .get(1)
                .map(|ty| quote_spanned!(at(ty)=> __arg));
            call(method, passed)
        },
    );
    quote!(fn #name(__this: #this, __cx: &mut #cx, #argument) -> #output { #body })
}

/// Calls the user's method so that a wrong type is blamed on that part of its signature.
fn call(method: &Method<'_>, argument: Option<TokenStream>) -> TokenStream {
    let sig = &method.item.sig;
    let (true, Some(cx), ReturnType::Type(_, output)) = (
        method.callable,
        argument_types(method.item).first().copied(),
        &sig.output,
    ) else {
        return quote!(::core::unreachable!());
    };
    let (ident, cx) = (&sig.ident, quote_spanned!(at(cx)=> __cx));
    let result = quote_spanned!(at(output)=> __result);
    quote!({ let __result = Self::#ident(__this, #cx, #argument); #result })
}

/// A span that points at `tokens` but sees the generated code's variables.
fn at(tokens: impl ToTokens) -> Span {
    Span::call_site().located_at(tokens.span())
}
