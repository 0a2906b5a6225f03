use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Attribute, ImplItem, ItemImpl, Path, ReceiverKind, parse_quote};

use super::straight::{Compiled, compiled_name};
use super::{Block, Hook, Method, Role, argument_types};
use crate::literal::typed;
use crate::names::{conditions, docs, generated, mention};
use crate::options::is_gas;

/// The user's block, without the attributes that only this macro understands, and without the
/// `async` methods, which are compiled to others.
///
/// Generated code calls each of `methods`, so they cannot stay deprecated. A step's constant is instead.
pub(super) fn original(item: &ItemImpl, methods: &[Method<'_>]) -> TokenStream {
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
    let compiled = |function: &syn::ImplItemFn| {
        methods
            .iter()
            .any(|method| method.item.sig.ident == function.sig.ident)
            && function.sig.asyncness.is_some()
    };
    item.items
        .retain(|item| !matches!(item, ImplItem::Fn(function) if compiled(function)));
    for item in &mut item.items {
        if let ImplItem::Fn(method) = item {
            let is_called = methods
                .iter()
                .any(|called| called.item.sig.ident == method.sig.ident);
            method
                .attrs
                .retain(|attr| !(is_gas(attr) || is_called && is_deprecation(attr)));
        }
    }
    item.into_token_stream()
}

fn is_deprecation(attr: &Attribute) -> bool {
    attr.path().is_ident("deprecated")
}

pub(super) fn block(
    Block {
        item,
        krate,
        methods,
    }: &Block<'_>,
    Compiled { functions, sites }: &Compiled,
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
    let first_step = sites.len();
    for (index, method) in methods.iter().enumerate() {
        let conditions = conditions(&method.item.attrs);
        let cfg = quote!(#(#[cfg(#conditions)])*);
        match &method.role {
            Role::Helper => {}
            Role::Hook(_) if method.is_activate() && method.is_async() && method.callable => {
                let start = starter(method, krate);
                hooks.extend(start.iter().map(|function| quote!(#cfg #function)));
            }
            Role::Hook(hook) => {
                let forwarder = forwarder(hook, Some(method), krate);
                hooks.extend(quote!(#cfg #forwarder));
            }
            Role::Step { name, constant } => {
                let (vis, variant) = (generated(&method.item.vis), format_ident!("S{index}"));
                let docs = docs(
                    &method.item.attrs,
                    &format!("The step `{}`, to pass to `then`.", name.value()),
                );
                // A step with a mistake takes nothing, which fits any task.
                let argument = argument_types(method.item)
                    .get(1)
                    .copied()
                    .filter(|_| method.callable);
                let signature = Signature {
                    argument: argument.map(ToTokens::to_token_stream),
                    ..Signature::step(krate)
                };
                let call = signature.call(method, &quote!(__arg.take::<#argument>()?));
                let deprecation = method.item.attrs.iter().filter(|attr| is_deprecation(attr));
                let constant = generated(constant);
                constants.extend(quote! {
                    #cfg #docs #(#deprecation)*
                    #vis const #constant: #krate::Step<Self, fn(#argument)> = #krate::Step::__new(#name);
                });
                names.extend(quote!(#cfg #name,));
                variants.extend(quote!(#cfg #variant,));
                dispatch.extend(quote!(#cfg _ if __step == #first_step + __Step::#variant as ::core::primitive::usize => #call,));
            }
        }
    }
    if !methods.iter().any(Method::is_activate) {
        hooks.extend(forwarder(&super::HOOKS[0], None, krate));
    }
    let checks = methods
        .iter()
        .any(|method| matches!(method.role, Role::Hook(hook) if hook.is_check));
    let ends = methods
        .iter()
        .any(|method| matches!(method.role, Role::Hook(hook) if hook.name == "on_end"));
    let mention = mention(ty, &generics);
    let lints = item.attrs.iter().filter(|attr| {
        ["allow", "warn", "deny", "forbid"]
            .iter()
            .any(|level| attr.path().is_ident(level))
    });
    let compiled = (!functions.is_empty())
        .then(|| quote!(#(#lints)* impl #impl_generics #ty #where_clause { #functions }));
    quote! {
        #mention

        impl #impl_generics #ty #where_clause { #constants }
        #compiled

        #[automatically_derived]
        impl #impl_generics #krate::__private::Steps for #ty #where_clause {
            const STEPS: &'static [&'static ::core::primitive::str] = &[#(#sites,)* #names];
            const __SITES: ::core::primitive::usize = #first_step;
            const __CHECKS: ::core::primitive::bool = #checks;
            const __ENDS: ::core::primitive::bool = #ends;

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

/// The methods of `Steps` that run an `async fn activate`.
fn starter(method: &Method<'_>, krate: &Path) -> [TokenStream; 2] {
    let (body, option) = (
        quote!(#krate::__private::body),
        quote!(::core::option::Option),
    );
    let compiled = compiled_name(&method.item.sig.ident);
    let call = quote!(Self::#compiled(__this, __start, __flow, __cx));
    let call = typed(
        &method.item.sig.ident,
        quote!(#krate::AbilityResult),
        crate::literal::respan(
            call,
            Span::call_site().located_at(method.item.sig.ident.span()),
        ),
    );
    [
        quote! {
            fn activate(__this: &mut Self, __cx: &mut #krate::AbilityCx<'_, Self>) -> #krate::AbilityResult {
                #body::start(__this, __cx)
            }
        },
        quote! {
            fn __body(
                __this: &mut Self,
                __start: #option<()>,
                __flow: &mut #body::Flow<'_>,
                __cx: #option<&mut #krate::AbilityCx<'_, Self>>,
            ) -> #krate::AbilityResult {
                #call
            }
        },
    ]
}

/// The method of `Steps` that calls the user's `method`.
fn forwarder(hook: &Hook, method: Option<&Method<'_>>, krate: &Path) -> TokenStream {
    let name = format_ident!("{}", hook.name);
    let (this, mut signature, argument) = if hook.is_check {
        (
            quote!(&Self),
            Signature::check(krate),
            quote!(&mut #krate::TargetData),
        )
    } else {
        (
            quote!(&mut Self),
            Signature::step(krate),
            quote!(::core::primitive::bool),
        )
    };
    signature.argument = (hook.arguments == 1).then_some(argument);
    let body = method.map_or_else(
        || quote!(::core::unreachable!()),
        |method| signature.call(method, &quote!(__arg)),
    );
    let Signature {
        cx,
        argument,
        output,
    } = signature;
    let argument = argument.iter();
    quote!(fn #name(__this: #this, __cx: #cx, #(__arg: #argument)*) -> #output { #body })
}

/// What gas passes to a method after `self`, and wants back.
struct Signature {
    cx: TokenStream,
    argument: Option<TokenStream>,
    output: TokenStream,
}

impl Signature {
    fn step(krate: &Path) -> Self {
        Self {
            cx: quote!(&mut #krate::AbilityCx<'_, Self>),
            argument: None,
            output: quote!(#krate::AbilityResult),
        }
    }

    fn check(krate: &Path) -> Self {
        let output = quote!(::core::result::Result<(), #krate::Refusal>);
        Self {
            cx: quote!(&mut #krate::CheckCx<'_>),
            argument: None,
            output,
        }
    }

    /// Calls through a function pointer, so that a mismatch shows both signatures at the method.
    fn call(&self, method: &Method<'_>, value: &TokenStream) -> TokenStream {
        if !method.callable {
            return quote!(::core::unreachable!());
        }
        let (
            Self {
                cx,
                argument,
                output,
            },
            sig,
        ) = (self, &method.item.sig);
        let this = match sig.receiver().map(|receiver| &receiver.kind) {
            Some(ReceiverKind::Reference(_, _, None)) => quote!(&Self),
            Some(ReceiverKind::Typed(_, ty)) => quote!(#ty),
            _ => quote!(&mut Self),
        };
        let (ident, value) = (&sig.ident, argument.as_ref().map(|_| value));
        let path = quote_spanned!(ident.span()=> Self::#ident);
        let function = typed(ident, quote!(fn(#this, #cx, #argument) -> #output), path);
        quote!((#function)(__this, __cx, #value))
    }
}
