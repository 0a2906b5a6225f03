use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{Path, parse_quote};

use super::{Ability, Cost, Duration, Replicated};
use crate::literal::typed;
use crate::names::variant;

pub(super) fn ability(ability: &Ability<'_>) -> TokenStream {
    let Ability {
        input, krate, name, ..
    } = ability;
    let (ident, mut generics) = (&input.ident, input.generics.clone());
    if !generics.params.is_empty() {
        // Already reported. The bound keeps the compiler from adding errors of its own.
        let bound = parse_quote!(Self: #krate::__private::Steps + #krate::__private::State + ::core::default::Default);
        generics.make_where_clause().predicates.push(bound);
    }
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let calls = [tags(ability), costs(ability), settings(ability)];
    let replicated = replicated(ability);
    quote! {
        #[automatically_derived]
        impl #impl_generics #krate::Ability for #ident #type_generics #where_clause {
            const ID: #krate::AbilityId = #krate::AbilityId::new(#name);

            fn definition() -> #krate::AbilityDef {
                #krate::AbilityDef::new() #(#calls)*
            }

            #replicated
        }
    }
}

fn tags(
    Ability {
        krate,
        tag_lists,
        triggers,
        ..
    }: &Ability<'_>,
) -> TokenStream {
    let lists = tag_lists.iter().map(|(option, tags)| {
        let method = format_ident!("{option}");
        let tags = tags
            .iter()
            .map(|tag| typed(option, quote!(#krate::Tag), tag));
        quote!(.#method([#(#tags),*]))
    });
    let triggers = triggers.iter().map(|(option, tag)| {
        let kind = variant(&option.to_string());
        let tag = tag
            .iter()
            .map(|tag| typed(option, quote!(#krate::Tag), tag));
        quote!(.trigger(#krate::Trigger::#kind #((#tag))*))
    });
    lists.chain(triggers).collect()
}

fn costs(
    Ability {
        krate,
        costs,
        custom_costs,
        ..
    }: &Ability<'_>,
) -> TokenStream {
    let costs = costs.iter().map(
        |Cost {
             option,
             attribute,
             amount,
         }| {
            let attribute = typed(option, quote!(#krate::Attribute), attribute);
            quote!(.cost(#attribute, #krate::AbilityDef::__amount(#amount)))
        },
    );
    quote!(#(#costs)* #(.custom_cost::<#custom_costs>())*)
}

fn settings(ability: &Ability<'_>) -> TokenStream {
    let krate = &ability.krate;
    let mut calls = TokenStream::new();
    if let Some(cooldown) = ability
        .cooldown
        .as_ref()
        .map(|cooldown| duration(cooldown, krate))
    {
        calls.extend(quote!(.cooldown(#krate::AbilityDef::__cooldown(#cooldown))));
    }
    if let Some((option, buffer)) = &ability.input_buffer {
        let buffer = typed(option, quote!(#krate::Span), duration(buffer, krate));
        calls.extend(quote!(.input_buffer(#buffer)));
    }
    for (option, value) in &ability.values {
        let ty = match option.to_string().as_str() {
            "cost_effect" | "cooldown_effect" => quote!(#krate::EffectId),
            "cooldown_tag" => quote!(#krate::Tag),
            "extra_charges" => quote!(#krate::Attribute),
            _ => quote!(::core::primitive::u32),
        };
        let (method, value) = (format_ident!("{option}"), typed(option, ty, value));
        calls.extend(quote!(.#method(#value)));
    }
    for (policy, word) in &ability.policies {
        let (method, ty, word) = (
            format_ident!("{}", policy.option),
            format_ident!("{}", policy.ty),
            variant(word),
        );
        calls.extend(quote!(.#method(#krate::#ty::#word)));
    }
    let flags = ability.flags.iter().map(|flag| format_ident!("{flag}"));
    quote!(#calls #(.#flags())*)
}

fn duration(duration: &Duration, krate: &Path) -> TokenStream {
    match duration {
        Duration::Seconds(seconds) => quote!(#krate::secs(#seconds)),
        Duration::Ticks(ticks) => quote!(#krate::ticks(#ticks)),
        Duration::Expr(expr) => expr.to_token_stream(),
    }
}

fn replicated(
    Ability {
        krate, replicated, ..
    }: &Ability<'_>,
) -> Option<TokenStream> {
    let private = quote!(#krate::__private);
    let fields = replicated.iter().map(
        |Replicated {
             member,
             ty,
             rep_notify,
             ..
         }| {
            let name = crate::errors::text(member);
            let notify = rep_notify.as_ref().map_or(
                quote!(::core::option::Option::None),
                |(option, hook)| {
                    let hook = typed(
                        option,
                        quote!(fn(&Self, &mut #krate::NotifyCx<'_>, #ty)),
                        hook,
                    );
                    quote!(::core::option::Option::Some(#hook))
                },
            );
            quote! {
                &#private::Field::<Self, #ty> {
                    name: #name,
                    get: |__this| &__this.#member,
                    set: |__this, __value| __this.#member = __value,
                    notify: #notify,
                }
            }
        },
    );
    (!replicated.is_empty()).then(|| quote!(const __REPLICATED: &'static [&'static dyn #private::Replicated] = &[#(#fields),*];))
}
