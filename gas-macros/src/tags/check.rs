use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use quote::quote;
use syn::parse_quote;

use super::{Tag, default_constant};
use crate::errors::Errors;
use crate::names::{are_alternatives, conditions, plain};

/// Adds the parents that the tags imply, and drops each tag that clashes with an earlier one.
pub(super) fn complete(tags: &mut Vec<Tag>, errors: &mut Errors) {
    check_repeats(tags, errors);
    check_spelling(tags, errors);
    let parents = implied_parents(tags);
    tags.extend(parents);
    check_constants(tags, errors);
}

/// Tags are compared without regard to case.
fn key(name: &str) -> String {
    name.to_ascii_lowercase()
}

fn parents(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('.').map(|(dot, _)| &name[..dot])
}

/// Keeps the first tag for each key. `clash` hears of the others, and says whether to keep them.
fn keep_first(
    tags: &mut Vec<Tag>,
    key: fn(&Tag) -> String,
    mut clash: impl FnMut(&Tag, &Tag) -> bool,
) {
    let mut seen = BTreeMap::new();
    for tag in std::mem::take(tags) {
        let first = *seen.entry(key(&tag)).or_insert(tags.len());
        if tags
            .get(first)
            .is_none_or(|first| are_alternatives(&first.attrs, &tag.attrs) || clash(first, &tag))
        {
            tags.push(tag);
        }
    }
}

fn check_repeats(tags: &mut Vec<Tag>, errors: &mut Errors) {
    keep_first(
        tags,
        |tag| key(&tag.name),
        |first, tag| {
            let message = if first.name == tag.name {
                format!("`{}` is declared twice; remove one", tag.name)
            } else {
                format!(
                    "`{}` is the same tag as `{}`, because case is ignored; remove one",
                    tag.name, first.name
                )
            };
            errors.at(&tag.tokens, message);
            first.constant != tag.constant
        },
    );
}

fn check_spelling(tags: &[Tag], errors: &mut Errors) {
    let mut spellings = BTreeMap::new();
    for tag in tags {
        for name in parents(&tag.name).chain([tag.name.as_str()]) {
            let (first, owner) = *spellings.entry(key(name)).or_insert((name, &tag.name));
            // Two spellings of a whole tag have been reported as a repeat.
            if first != name && key(owner) != key(&tag.name) {
                errors.at(
                    &tag.tokens,
                    format!("`{name}` is spelt `{first}` in `{owner}`; use one spelling"),
                );
                break;
            }
        }
    }
}

fn implied_parents(tags: &[Tag]) -> Vec<Tag> {
    let mut children: BTreeMap<String, (&str, Vec<&Tag>)> = BTreeMap::new();
    for tag in tags {
        for parent in parents(&tag.name) {
            children
                .entry(key(parent))
                .or_insert((parent, Vec::new()))
                .1
                .push(tag);
        }
    }
    for tag in tags {
        if let Entry::Occupied(declared) = children.entry(key(&tag.name)) {
            declared.remove();
        }
    }
    let parents = children.into_values().filter_map(|(name, children)| {
        let Tag { tokens, span, .. } = children.first()?;
        // A parent exists whenever one of its children does.
        let conditions: Vec<_> = children
            .iter()
            .map(|child| conditions(&child.attrs))
            .collect();
        let mut attrs = Vec::new();
        if conditions.iter().all(|conditions| !conditions.is_empty()) {
            let each = conditions
                .iter()
                .map(|conditions| quote!(all(#(#conditions),*)));
            attrs.push(parse_quote!(#[cfg(any(#(#each),*))]));
        }
        let constant = default_constant(name, *span)?;
        Some(Tag {
            attrs,
            name: name.to_owned(),
            constant,
            tokens: tokens.clone(),
            span: *span,
        })
    });
    parents.collect()
}

fn check_constants(tags: &mut Vec<Tag>, errors: &mut Errors) {
    let rename = |tag: &Tag| format!("choose another, as in `OTHER_NAME = {:?}`", tag.name);
    tags.retain(|tag| {
        let reserved = plain(&tag.constant) == "ALL";
        if reserved {
            errors.at(
                &tag.tokens,
                format!(
                    "the constant `ALL` lists the module's tags; {}",
                    rename(tag)
                ),
            );
        }
        !reserved
    });
    keep_first(
        tags,
        |tag| plain(&tag.constant),
        |first, tag| {
            let clash = format!(
                "`{}` and `{}` both give the constant `{}`",
                first.name, tag.name, tag.constant
            );
            errors.at(&tag.tokens, format!("{clash}; {}", rename(tag)));
            false
        },
    );
}
