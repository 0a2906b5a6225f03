//! What a pattern binds, and what it leaves.

use syn::visit::{self, Visit};
use syn::{Expr, Pat, PatIdent};

use crate::names::plain;

/// The variables that a pattern declares, in order. As Rust's lints would have it, a name that
/// starts with a capital is a constant or a variant.
pub(super) fn bindings(pat: &Pat) -> Vec<PatIdent> {
    struct Finder(Vec<PatIdent>);

    impl Visit<'_> for Finder {
        fn visit_pat_ident(&mut self, pat: &PatIdent) {
            let is_new = self.0.iter().all(|other| other.ident != pat.ident);
            if is_new && !plain(&pat.ident).starts_with(char::is_uppercase) {
                self.0.push(pat.clone());
            }
            visit::visit_pat_ident(self, pat);
        }

        fn visit_expr(&mut self, _: &Expr) {}
    }

    let mut finder = Finder(Vec::new());
    finder.visit_pat(pat);
    finder.0
}

/// Whether matching leaves nothing of the value behind to be dropped later.
pub(super) fn takes_all(pat: &Pat) -> bool {
    struct Finder(bool);

    impl Visit<'_> for Finder {
        fn visit_pat(&mut self, pat: &Pat) {
            self.0 &= !matches!(
                pat,
                Pat::Wild(_)
                    | Pat::Rest(_)
                    | Pat::Ident(PatIdent {
                        by_ref: Some(_),
                        ..
                    })
            );
            self.0 &= !matches!(pat, Pat::Struct(fields) if fields.rest.is_some());
            visit::visit_pat(self, pat);
        }

        fn visit_expr(&mut self, _: &Expr) {}
    }

    let mut finder = Finder(true);
    finder.visit_pat(pat);
    finder.0
}

/// Whether a value that does not match has nothing in it to drop.
pub(super) fn misses_only_none(pat: &Pat) -> bool {
    matches!(pat, Pat::TupleStruct(some) if some.path.is_ident("Some") && matches!(some.elems.first(), Some(Pat::Ident(_))))
}

/// The pattern without its type.
pub(super) fn untyped(pat: &Pat) -> &Pat {
    match pat {
        Pat::Type(typed) => &typed.pat,
        other => other,
    }
}
