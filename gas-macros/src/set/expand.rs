use std::collections::BTreeSet;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::parse_quote;

use super::{Attribute, Derived, Operand, Set, Value};
use crate::literal::{Float, typed};
use crate::names::{docs, generated, mention, plain, variant};

/// Unless the set is `valid`, nothing is generated that relies on the types of its fields.
pub(super) fn set(set: &Set<'_>, valid: bool) -> TokenStream {
    let Set {
        input,
        krate,
        name,
        attributes,
    } = set;
    let view = generated(format_ident!(
        "{}View",
        input.ident,
        span = input.ident.span()
    ));
    let ident = generated(&input.ident);
    let mut generics = input.generics.clone();
    if !generics.params.is_empty() {
        generics
            .make_where_clause()
            .predicates
            .push(parse_quote!(Self: 'static));
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();

    let (constants, view_items) = (constants(set), view_items(set, &view));
    let definitions = attributes
        .iter()
        .map(|attribute| definition(attribute, set));
    let fields: Vec<_> = attributes
        .iter()
        .filter(|_| valid)
        .map(|attribute| generated(attribute.ident))
        .collect();
    let defaults = attributes.iter().map(default_value);
    let default = if valid {
        quote!(Self { #(#fields: #defaults),* })
    } else {
        quote!(::core::unreachable!())
    };
    let current = valid.then(|| {
        quote!(fn __current(__view: #view<'_>) -> Self { Self { #(#fields: __view.#fields()),* } })
    });
    let mention = mention(&ident, &generics);
    quote! {
        #mention

        impl #impl_generics #ident #type_generics #where_clause { #constants }

        #view_items

        #[automatically_derived]
        impl #impl_generics ::core::default::Default for #ident #type_generics #where_clause {
            fn default() -> Self { #default }
        }

        #[automatically_derived]
        impl #impl_generics #krate::AttributeSet for #ident #type_generics #where_clause {
            type View<'__w> = #view<'__w>;

            const ID: #krate::SetId = #krate::SetId::new(#name);

            fn definition() -> #krate::SetDef {
                let __set = #krate::SetDef::new(#name);
                #(let __set = __set.attribute(#definitions);)*
                __set
            }

            fn __view(__raw: #krate::__private::SetRef<'_>) -> #view<'_> {
                #view { __raw }
            }

            fn __values(&self, __put: &mut dyn ::core::ops::FnMut(::core::primitive::f32)) {
                #(__put(self.#fields);)*
            }

            #current
        }
    }
}

fn default_value(attribute: &Attribute<'_>) -> TokenStream {
    match (&attribute.default, attribute.options.first("default")) {
        (Some(Float::Expr(value)), Some(option)) => {
            typed(&option.name, quote!(::core::primitive::f32), value)
        }
        (value, _) => value
            .as_ref()
            .unwrap_or(&Float::Known(0.0))
            .to_token_stream(),
    }
}

fn constants(set: &Set<'_>) -> TokenStream {
    let krate = &set.krate;
    // Names that clash have been reported, and must not be reported again by the compiler.
    let mut taken = BTreeSet::new();
    let attributes = set
        .attributes
        .iter()
        .filter(|attribute| taken.insert(attribute.constant.to_string()));
    let constants = attributes.map(
        |Attribute {
             field,
             ident,
             constant,
             ..
         }| {
            let (vis, name) = (
                generated(&field.vis),
                format!("{}.{}", set.name, plain(ident)),
            );
            let docs = docs(&field.attrs, &format!("The attribute `{name}`."));
            let constant = generated(constant);
            quote!(#docs #vis const #constant: #krate::Attribute = #krate::Attribute::new(#name);)
        },
    );
    constants.collect()
}

fn view_items(set: &Set<'_>, view: &TokenStream) -> TokenStream {
    let (krate, vis) = (&set.krate, generated(&set.input.vis));
    let mut taken = BTreeSet::new();
    let mut accessors = TokenStream::new();
    for (index, Attribute { field, ident, .. }) in set.attributes.iter().enumerate() {
        let (vis, name) = (generated(&field.vis), plain(ident));
        let base = format_ident!("{name}_base", span = ident.span());
        let base_docs =
            format!("The base value of `{name}`, before the modifiers of active effects.");
        for (method, read, docs) in [
            (
                *ident,
                quote!(current),
                docs(&field.attrs, &format!("The current value of `{name}`.")),
            ),
            (&base, quote!(base), docs(&[], &base_docs)),
        ] {
            if taken.insert(plain(method)) {
                let method = generated(method);
                accessors.extend(quote! {
                    #docs
                    #[inline]
                    #[must_use]
                    #vis fn #method(&self) -> ::core::primitive::f32 { self.__raw.#read(#index) }
                });
            }
        }
    }
    let names = set
        .attributes
        .iter()
        .map(|attribute| plain(attribute.ident));
    let (title, indices) = (plain(&set.input.ident), 0..set.attributes.len());
    let docs = format!("Reads one actor's [`{title}`].");
    quote! {
        #[doc = #docs]
        #[derive(::core::clone::Clone, ::core::marker::Copy)]
        #vis struct #view<'w> {
            __raw: #krate::__private::SetRef<'w>,
        }

        impl #view<'_> { #accessors }

        #[automatically_derived]
        impl ::core::fmt::Debug for #view<'_> {
            fn fmt(&self, __f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                let mut __fields = __f.debug_struct(#title);
                #(__fields.field(#names, &self.__raw.current(#indices));)*
                __fields.finish()
            }
        }
    }
}

fn definition(attribute: &Attribute<'_>, set: &Set<'_>) -> TokenStream {
    let (krate, name) = (&set.krate, plain(attribute.ident));
    let mut calls = TokenStream::new();
    if attribute.default.is_some() {
        let default = default_value(attribute);
        calls.extend(quote!(.default_value(#default)));
    }
    for (method, bound) in [(quote!(min), &attribute.min), (quote!(max), &attribute.max)] {
        if let Some(bound) = bound.as_ref().map(|bound| operand(bound, set)) {
            calls.extend(quote!(.#method(#krate::Bound::__from(#bound))));
        }
    }
    for flag in attribute.flags.iter().map(|flag| format_ident!("{flag}")) {
        calls.extend(quote!(.#flag()));
    }
    if let Some(audience) = attribute.audience.map(variant) {
        calls.extend(quote!(.replicate(#krate::Audience::#audience)));
    }
    calls.extend(
        attribute
            .derived
            .as_ref()
            .map(|formula| derived(formula, set)),
    );
    calls.extend(
        attribute
            .hooks
            .iter()
            .map(|(option, function)| hook(option, function, attribute, set)),
    );
    let constant = &attribute.constant;
    quote!(#krate::AttributeDef::new(#name).__constant(Self::#constant) #calls)
}

fn operand(operand: &Operand, set: &Set<'_>) -> TokenStream {
    match &operand.value {
        Value::Other(value) => value.to_token_stream(),
        Value::Sibling(index) => {
            let constant = &set.attributes[*index].constant;
            quote!(Self::#constant)
        }
    }
}

fn derived(Derived { from, with }: &Derived, set: &Set<'_>) -> TokenStream {
    let krate = &set.krate;
    let inputs = from
        .1
        .iter()
        .map(|input| typed(&from.0, quote!(#krate::Attribute), operand(input, set)));
    let float = quote!(::core::primitive::f32);
    let (params, indices) = (from.1.iter().map(|_| &float), 0..from.1.len());
    let formula = typed(&with.0, quote!(fn(#(#params),*) -> #float), &with.1);
    quote!(.derived(&[#(#inputs),*], |__inputs| (#formula)(#(__inputs[#indices]),*)))
}

fn hook(
    option: &Ident,
    function: &syn::Expr,
    attribute: &Attribute<'_>,
    set: &Set<'_>,
) -> TokenStream {
    let (krate, float) = (&set.krate, quote!(::core::primitive::f32));
    let method = format_ident!("{option}");
    let output = match option.to_string().as_str() {
        "rep_notify" => {
            let function = typed(
                option,
                quote!(fn(&mut #krate::NotifyCx<'_, Self>, #float)),
                function,
            );
            let when = variant(attribute.notify.unwrap_or("changed"));
            return quote!(.rep_notify::<Self>(#function, #krate::Notify::#when));
        }
        "before_change" | "before_base_change" => float.clone(),
        "before_execute" => quote!(::core::option::Option<#float>),
        _ => quote!(::core::result::Result<(), #krate::Error>),
    };
    let function = typed(
        option,
        quote!(fn(&mut #krate::HookCx<'_, Self>, #float) -> #output),
        function,
    );
    quote!(.#method::<Self>(#function))
}
