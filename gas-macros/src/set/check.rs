use std::collections::BTreeMap;

use syn::Type;

use super::{Attribute, Operand, Set};
use crate::errors::{Errors, text};
use crate::literal::Float;
use crate::names::plain;

pub(super) fn set(set: &Set<'_>, errors: &mut Errors) {
    if !set.input.generics.params.is_empty() {
        let message = "an attribute set cannot be generic, because it is known by one name; remove the parameters";
        errors.at(&set.input.generics, message);
    }
    for attribute in &set.attributes {
        check_field(attribute, errors);
        check_bounds(attribute, set, errors);
        check_combinations(attribute, errors);
    }
    check_names(set, errors);
    check_cycles(set, errors);
}

fn is_f32(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_f32(&group.elem),
        Type::Path(path) => path
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident == "f32"),
        _ => false,
    }
}

fn check_field(Attribute { field, ident, .. }: &Attribute<'_>, errors: &mut Errors) {
    if !is_f32(&field.ty) {
        errors.at(
            &field.ty,
            format!("every attribute is an `f32`; write `{ident}: f32`"),
        );
    }
    if let Some((_, value)) = &field.default {
        errors.at(
            value,
            format!(
                "an attribute's default is an option: `#[gas(default = {})]`",
                text(value)
            ),
        );
    }
}

fn check_bounds(attribute: &Attribute<'_>, set: &Set<'_>, errors: &mut Errors) {
    let Attribute {
        min, max, options, ..
    } = attribute;
    if let (Some(min), Some(max)) = (min, max)
        && let (Some(low), Some(high)) = (min.number(), max.number())
        && low > high
    {
        return errors.at(
            &min.written,
            format!("`min` ({low}) is above `max` ({high}); swap them"),
        );
    }
    let Some(default) = starting_value(attribute) else {
        return;
    };
    // A sibling without a default of its own may be meant to get its value at spawn.
    let start = |bound: &Operand| match bound.sibling().map(|index| &set.attributes[index]) {
        Some(sibling) => sibling.default.as_ref().and(starting_value(sibling)),
        None => bound.number(),
    };
    for (bound, side, wrong) in [
        (min, "below `min`", f32::lt as fn(&f32, &f32) -> bool),
        (max, "above `max`", f32::gt),
    ] {
        let Some((bound, limit)) = bound
            .as_ref()
            .and_then(|bound| Some((bound, start(bound)?)))
        else {
            continue;
        };
        if !wrong(&default, &limit) {
            continue;
        }
        match options.first("default") {
            Some(option) => errors.at(
                option,
                format!("the default ({default}) is {side} ({limit}); change one of them"),
            ),
            None => errors.at(
                &bound.written,
                format!("the value starts at 0, {side} ({limit}); add `default = {limit:?}`"),
            ),
        }
    }
}

/// The value that an attribute starts with, if the macro can know it.
fn starting_value(
    Attribute {
        default, options, ..
    }: &Attribute<'_>,
) -> Option<f32> {
    if options.mentions("derived") {
        None
    } else if options.mentions("default") {
        default.as_ref().and_then(Float::known)
    } else {
        Some(0.0)
    }
}

fn check_combinations(Attribute { options, max, .. }: &Attribute<'_>, errors: &mut Errors) {
    let needs = [
        (
            "rep_notify",
            "replicate",
            "`rep_notify` runs when a value arrives from the server; add `replicate`",
        ),
        (
            "notify",
            "rep_notify",
            "`notify` says when `rep_notify` runs; add `rep_notify = my_function`",
        ),
        (
            "keep_ratio",
            "max",
            "`keep_ratio` follows a changing maximum; add one, such as `max = max_health`",
        ),
    ];
    for (name, needed, message) in needs {
        if let Some(option) = options.first(name).filter(|_| !options.mentions(needed)) {
            errors.at(option, message);
        }
    }
    if let (Some(option), Some(_)) = (
        options.first("keep_ratio"),
        max.as_ref().and_then(Operand::number),
    ) {
        errors.at(
            option,
            "`keep_ratio` does nothing when `max` is a number; make `max` an attribute",
        );
    }
    for (name, verb) in [("replicate", "replicated"), ("derived", "derived")] {
        if let (Some(option), Some(_)) = (options.first(name), options.first("meta")) {
            let reason = "a `meta` attribute holds a value only during one execution";
            errors.at(
                option,
                format!("{reason}, so it cannot be {verb}; remove `meta` or `{name}`"),
            );
        }
    }
}

fn check_names(set: &Set<'_>, errors: &mut Errors) {
    let mut owners = BTreeMap::new();
    for Attribute {
        ident, constant, ..
    } in &set.attributes
    {
        let name = plain(ident);
        for item in [
            format!("constant `{constant}`"),
            format!("accessor `{name}()`"),
            format!("accessor `{name}_base()`"),
        ] {
            let owner = *owners.entry(item.clone()).or_insert(*ident);
            if owner != *ident {
                errors.at(
                    ident,
                    format!("`{owner}` and `{ident}` both generate the {item}; rename one"),
                );
                break;
            }
        }
    }
}

/// The siblings that an attribute's value depends on, and where each is named.
fn dependencies<'a>(attribute: &'a Attribute<'_>) -> impl Iterator<Item = (usize, &'a Operand)> {
    let inputs = attribute.derived.iter().flat_map(|derived| &derived.from.1);
    let operands = attribute.min.iter().chain(&attribute.max).chain(inputs);
    operands.filter_map(|operand| Some((operand.sibling()?, operand)))
}

fn check_cycles(set: &Set<'_>, errors: &mut Errors) {
    let mut visited = vec![false; set.attributes.len()];
    for root in 0..set.attributes.len() {
        if std::mem::replace(&mut visited[root], true) {
            continue;
        }
        let mut path = vec![(root, dependencies(&set.attributes[root]))];
        while let Some((_, rest)) = path.last_mut() {
            let Some((next, operand)) = rest.next() else {
                path.pop();
                continue;
            };
            if let Some(start) = path.iter().position(|(index, _)| *index == next) {
                let cycle = path[start..].iter().map(|(index, _)| *index).chain([next]);
                let names: Vec<_> = cycle
                    .map(|index| plain(set.attributes[index].ident))
                    .collect();
                let message = format!(
                    "`{}` depends on itself ({}); remove one link",
                    names[0],
                    names.join(" -> ")
                );
                errors.at(&operand.written, message);
            } else if !std::mem::replace(&mut visited[next], true) {
                path.push((next, dependencies(&set.attributes[next])));
            }
        }
    }
}
