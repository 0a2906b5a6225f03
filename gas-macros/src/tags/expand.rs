use proc_macro2::TokenStream;
use quote::quote;
use syn::Path;

use super::{Module, Tag};
use crate::names::{conditions, docs, generated, without_docs};

pub(super) fn module(
    Module {
        attrs,
        vis,
        ident,
        krate,
        tags,
    }: &Module,
) -> TokenStream {
    let krate = from_inside(krate);
    let constants = tags.iter().map(
        |Tag {
             attrs,
             name,
             constant,
             ..
         }| {
            let (docs, attrs) = (
                docs(attrs, &format!("The tag `{name}`.")),
                without_docs(attrs),
            );
            let constant = generated(constant);
            quote!(#docs #(#attrs)* pub const #constant: #krate::Tag = #krate::Tag::new(#name);)
        },
    );
    // It does not name the constants, as some may be deprecated.
    let all = tags.iter().map(|Tag { attrs, name, .. }| {
        let conditions = conditions(attrs);
        quote!(#(#[cfg(#conditions)])* #krate::Tag::new(#name))
    });
    let (docs, attrs) = (
        docs(attrs, "Gameplay tags."),
        without_docs(attrs).map(|attr| &attr.meta),
    );
    let (vis, ident) = (generated(vis), generated(ident));
    quote! {
        #docs
        #(#[#attrs])*
        #vis mod #ident {
            #(#constants)*

            /// Every tag in this module, for the schema.
            pub const ALL: &[#krate::Tag] = &[#(#all),*];
        }
    }
}

/// A path that was written outside the module, as seen from inside it.
fn from_inside(path: &Path) -> TokenStream {
    let rest = path.segments.iter().skip(1);
    match path.segments.first() {
        Some(first) if first.ident == "self" => quote!(super #(::#rest)*),
        Some(first) if first.ident == "super" => quote!(super::#path),
        _ => quote!(#path),
    }
}
