use proc_macro2::{Ident, Literal, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Generics, Type, TypePath, parse_quote};

use super::{Encoding, Field, Grid, Model, Variant};
use crate::literal::number;
use crate::names::generated;

pub(super) fn implementation(model: &Model<'_>) -> TokenStream {
    let krate = &model.krate;
    let delta = quote!(#krate::delta);
    let methods = Methods {
        model,
        private: quote!(#delta::__private),
    };
    let (write, read, track) = (methods.write(), methods.read(), methods.track());
    let (write_delta, read_delta, same) =
        (methods.write_delta(), methods.read_delta(), methods.same());
    let body = quote! {
        fn write(&self, __w: &mut #delta::Writer<'_>) { #write }

        fn read(__r: &mut #delta::Reader<'_>) -> ::core::result::Result<Self, #delta::DecodeError> { #read }

        fn track(
            &mut self,
            __new: &Self,
            __stamps: &mut #delta::Stamps,
            __version: ::core::primitive::u32,
        ) -> ::core::primitive::bool { #track }

        fn write_delta(
            &self,
            __stamps: &#delta::Stamps,
            __since: ::core::primitive::u32,
            __w: &mut #delta::Writer<'_>,
        ) { #write_delta }

        fn read_delta(&mut self, __r: &mut #delta::Reader<'_>) -> ::core::result::Result<(), #delta::DecodeError> {
            #read_delta
            ::core::result::Result::Ok(())
        }

        fn same(&self, __other: &Self) -> ::core::primitive::bool { #same }
    };
    impl_block(model, &bounded(model), &body)
}

/// An implementation that only has to type-check, for a type with mistakes.
pub(super) fn stub(model: &Model<'_>) -> TokenStream {
    let (krate, mut generics) = (&model.krate, model.input.generics.clone());
    // The binder defers the bound, in case it is one more thing that the type lacks.
    let bound = parse_quote!(for<'__a> Self: ::core::clone::Clone + ::core::cmp::PartialEq);
    generics.make_where_clause().predicates.push(bound);
    let body = quote! {
        fn write(&self, _: &mut #krate::delta::Writer<'_>) {}

        fn read(_: &mut #krate::delta::Reader<'_>) -> ::core::result::Result<Self, #krate::delta::DecodeError> {
            ::core::unreachable!()
        }
    };
    impl_block(model, &generics, &body)
}

fn impl_block(model: &Model<'_>, generics: &Generics, body: &TokenStream) -> TokenStream {
    let (krate, ident) = (&model.krate, generated(&model.input.ident));
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #impl_generics #krate::delta::Replicate for #ident #type_generics #where_clause { #body }
    }
}

/// Bounds the type parameters that are sent. Bounding the fields' types instead would make the
/// compiler loop on a type that contains itself.
fn bounded(model: &Model<'_>) -> Generics {
    let (krate, mut generics) = (&model.krate, model.input.generics.clone());
    let params: Vec<_> = model
        .input
        .generics
        .type_params()
        .map(|param| &param.ident)
        .collect();
    if generics.params.is_empty() {
        return generics;
    }
    let predicates = &mut generics.make_where_clause().predicates;
    predicates.push(parse_quote!(Self: ::core::clone::Clone + ::core::cmp::PartialEq));
    for Field { ty, encoding, .. } in model.variants.iter().flat_map(|variant| &variant.fields) {
        let mut used = Vec::new();
        find_params(ty.to_token_stream(), &params, &mut used);
        match encoding {
            _ if used.is_empty() => {}
            Encoding::Skipped => predicates.push(parse_quote!(#ty: ::core::default::Default)),
            Encoding::Quantized(_) => {
                predicates.push(parse_quote!(#ty: #krate::delta::__private::Quantize))
            }
            Encoding::Exact if matches!(ty, Type::Path(TypePath { qself: Some(_), .. })) => {
                predicates.push(parse_quote!(#ty: #krate::delta::Replicate));
            }
            Encoding::Exact => {
                for used in used {
                    predicates.push(parse_quote!(#used: #krate::delta::Replicate));
                }
            }
        }
    }
    generics
}

/// Finds each `T` and `T::Item` in a type, except inside `PhantomData`.
fn find_params(ty: TokenStream, params: &[&Ident], used: &mut Vec<TokenStream>) {
    use TokenTree::{Group, Ident, Punct};
    let trees: Vec<_> = ty.into_iter().collect();
    let mut phantom_depth = None;
    for index in 0..trees.len() {
        let ends_arrow = matches!(&trees[..index], [.., Punct(dash)] if dash.as_char() == '-');
        match (&trees[index..], &mut phantom_depth) {
            ([Punct(_), ..], Some(_)) if ends_arrow => {}
            ([Punct(open), ..], Some(depth)) if open.as_char() == '<' => *depth += 1,
            ([Punct(close), ..], Some(1)) if close.as_char() == '>' => phantom_depth = None,
            ([Punct(close), ..], Some(depth)) if close.as_char() == '>' => *depth -= 1,
            (_, Some(_)) => {}
            ([Ident(name), ..], _) if name == "PhantomData" => phantom_depth = Some(0),
            ([Group(group), ..], _) => find_params(group.stream(), params, used),
            ([Ident(param), Punct(colon), Punct(_), Ident(item), ..], _)
                if params.contains(&param)
                    && colon.as_char() == ':'
                    && syn::parse2::<syn::Ident>(quote!(#item)).is_ok() =>
            {
                used.push(quote!(#param::#item));
            }
            ([Ident(param), ..], _) if params.contains(&param) => used.push(quote!(#param)),
            _ => {}
        }
    }
}

impl Variant<'_> {
    fn path(&self) -> TokenStream {
        self.ident
            .map(generated)
            .map_or_else(|| quote!(Self), |ident| quote!(Self::#ident))
    }

    fn sent(&self) -> impl Iterator<Item = &Field<'_>> {
        self.fields
            .iter()
            .filter(|field| !matches!(field.encoding, Encoding::Skipped))
    }

    /// Binds the fields that are sent to `__a0`, `__a1` and so on, for the prefix `a`.
    fn pattern(&self, prefix: char) -> TokenStream {
        let path = self.path();
        let bindings = self
            .sent()
            .enumerate()
            .map(|(index, Field { member, .. })| {
                let (member, name) = (generated(member), format_ident!("__{prefix}{index}"));
                quote!(#member: #name)
            });
        quote!(#path { #(#bindings,)* .. })
    }
}

/// Makes the body of each method.
struct Methods<'a> {
    model: &'a Model<'a>,
    private: TokenStream,
}

impl Methods<'_> {
    fn has_choice(&self) -> bool {
        self.model.variants.len() > 1
    }

    fn index_bits(&self) -> u32 {
        self.model.variants.len().next_power_of_two().ilog2()
    }

    /// Calls a method of the trait that encodes `field`. An unmet bound is blamed on its type.
    fn call(&self, field: &Field<'_>, method: &str, args: &TokenStream) -> TokenStream {
        let (krate, private, ty) = (&self.model.krate, &self.private, field.ty);
        let method = format_ident!("{method}");
        match &field.encoding {
            Encoding::Exact => quote!(<#ty as #krate::delta::Replicate>::#method(#args)),
            Encoding::Skipped => {
                quote_spanned!(ty.span()=> <#ty as ::core::default::Default>::default())
            }
            Encoding::Quantized(grid) => {
                let grid = self.grid(grid, method == "write");
                quote!(<#ty as #private::Quantize>::#method(#args, #grid))
            }
        }
    }

    /// The range needs to be `checked` in only one of the methods.
    fn grid(&self, Grid { min, max, bits }: &Grid, checked: bool) -> TokenStream {
        let private = &self.private;
        let end = |end: &Expr| match number(end) {
            Some(value) if value.is_finite() => Literal::f64_suffixed(value).into_token_stream(),
            _ => quote!((#end) as ::core::primitive::f64),
        };
        let (from, to) = (end(min), end(max));
        let grid = quote!(#private::Grid::new(#from, #to, #bits));
        if number(min).is_some() && number(max).is_some() {
            return grid;
        }
        let unknown = if number(max).is_none() { max } else { min };
        let check = quote_spanned! {unknown.span()=>
            ::core::assert!(#grid.is_valid(), "the range of `quantize` must be finite and ascend")
        };
        // An inline constant sees generics and `Self`, but `cargo check` evaluates only items.
        let uses_self = quote!(#min #max).to_string().contains("Self");
        if uses_self || !self.model.input.generics.params.is_empty() {
            quote!(const { #check; #grid })
        } else if checked {
            quote!({ const _: () = #check; #grid })
        } else {
            grid
        }
    }

    /// Calls `method` on each sent field. `args` gets the field's two bindings and its index.
    fn calls(
        &self,
        variant: &Variant<'_>,
        method: &str,
        args: impl Fn(Ident, Ident, usize) -> TokenStream,
    ) -> Vec<TokenStream> {
        let args = (0..).map(|index| {
            args(
                format_ident!("__a{index}"),
                format_ident!("__b{index}"),
                index,
            )
        });
        variant
            .sent()
            .zip(args)
            .map(|(field, args)| self.call(field, method, &args))
            .collect()
    }

    fn write(&self) -> TokenStream {
        let arms = self
            .model
            .variants
            .iter()
            .zip(0_u64..)
            .map(|(variant, index)| {
                let (pattern, bits) = (variant.pattern('a'), self.index_bits());
                let index = self.has_choice().then(|| quote!(__w.bits(#index, #bits);));
                let calls = self.calls(variant, "write", |a, _, _| quote!(#a, __w));
                quote!(#pattern => { #index #(#calls;)* })
            });
        quote!(match self { #(#arms)* })
    }

    fn read(&self) -> TokenStream {
        let mut values: Vec<_> = self
            .model
            .variants
            .iter()
            .map(|variant| self.read_variant(variant))
            .collect();
        let (private, bits, count) = (&self.private, self.index_bits(), values.len() as u64);
        let (last, indices) = (values.pop(), 0..count.saturating_sub(1));
        if !self.has_choice() {
            return quote!(::core::result::Result::Ok(#last));
        }
        quote! {
            ::core::result::Result::Ok(match #private::read_variant(__r, #bits, #count)? {
                #(#indices => #values,)*
                _ => #last,
            })
        }
    }

    fn read_variant(&self, variant: &Variant<'_>) -> TokenStream {
        let path = variant.path();
        let fields = variant.fields.iter().map(|field| {
            let (member, value) = (
                generated(&field.member),
                self.call(field, "read", &quote!(__r)),
            );
            match field.encoding {
                Encoding::Skipped => quote!(#member: #value),
                _ => quote!(#member: #value?),
            }
        });
        quote!(#path { #(#fields),* })
    }

    fn track(&self) -> TokenStream {
        let private = &self.private;
        let arms = self.model.variants.iter().map(|variant| {
            let (shadow, new) = (variant.pattern('a'), variant.pattern('b'));
            let calls = self.calls(
                variant,
                "track",
                |a, b, index| quote!(#a, #b, &mut __fields[#index], __version),
            );
            let count = calls.len();
            if count == 0 {
                return quote!((#shadow, #new) => false,);
            }
            quote! {
                (#shadow, #new) => {
                    let __fields = #private::fields(__stamps, #count);
                    let __changed = #(#calls)|*;
                    #private::mark(__stamps, __changed, __version)
                }
            }
        });
        let other = self
            .has_choice()
            .then(|| quote!(_ => #private::track_replaced(self, __new, __stamps, __version),));
        quote!(match (&mut *self, __new) { #(#arms)* #other })
    }

    fn write_delta(&self) -> TokenStream {
        let private = &self.private;
        let arms = self.model.variants.iter().map(|variant| {
            let pattern = variant.pattern('a');
            let args = |a, _, index| quote!(#a, #private::field(__stamps, #index), __since, __w);
            let calls = self.calls(variant, "write_delta", args);
            quote!(#pattern => { #(#calls;)* })
        });
        let same_variant = self
            .has_choice()
            .then(|| quote!(&& !#private::write_replaced(self, __stamps, __since, __w)));
        quote!(if #private::write_changed(__stamps, __since, __w) #same_variant { match self { #(#arms)* } })
    }

    fn read_delta(&self) -> TokenStream {
        let private = &self.private;
        let arms = self.model.variants.iter().map(|variant| {
            let pattern = variant.pattern('a');
            let calls = self.calls(variant, "read_delta", |a, _, _| quote!(#a, __r));
            quote!(#pattern => { #(#calls?;)* })
        });
        let same_variant = self
            .has_choice()
            .then(|| quote!(&& !#private::read_replaced(self, __r)?));
        quote!(if __r.bit()? #same_variant { match self { #(#arms)* } })
    }

    fn same(&self) -> TokenStream {
        let arms = self.model.variants.iter().map(|variant| {
            let (this, other) = (variant.pattern('a'), variant.pattern('b'));
            let calls = self.calls(variant, "same", |a, b, _| quote!(#a, #b));
            quote!((#this, #other) => true #(&& #calls)*,)
        });
        let other = self.has_choice().then(|| quote!(_ => false,));
        quote!(match (self, __other) { #(#arms)* #other })
    }
}
