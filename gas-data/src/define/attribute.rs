//! The fields of `[attributes.Set]`, `[[thresholds]]` and `[[audiences]]`.

use gas_core::__private::script::{Kind, Place};
use gas_core::{Attribute, AttributeDef, Audience, Bound, Tag, Threshold};

use super::{Chain, Names, Scope, formula};
use crate::item::{Item, Table};
use crate::tree::Value;

/// A derived attribute's base, from its inputs.
pub(crate) type Formula = fn(&[f32]) -> f32;

/// The formulas that every loader has.
pub(super) const FORMULAS: [(&str, Formula); 4] = [
    ("sum", |inputs| inputs.iter().sum()),
    ("product", |inputs| inputs.iter().product()),
    ("min", |inputs| {
        inputs.iter().copied().reduce(f32::min).unwrap_or(0.0)
    }),
    ("max", |inputs| {
        inputs.iter().copied().reduce(f32::max).unwrap_or(0.0)
    }),
];

/// A default value, or a table of options.
pub(super) fn read(name: &str, item: Item<'_>, scope: &Scope<'_>) -> AttributeDef {
    let def = || AttributeDef::new(name);
    let number = |item: Item<'_>| formula::constant(item, scope.names);
    if !item.is_table() {
        return def().each(item.number(), AttributeDef::default_value);
    }
    let audiences = [
        ("nobody", Audience::Nobody),
        ("all", Audience::All),
        ("owner", Audience::Owner),
        ("others", Audience::Others),
        ("allies", Audience::Allies),
    ];
    let bound = |item: Item<'_>| match item.value() {
        Value::Text(text) if text.parse::<f32>().is_err() => {
            scope.names.attribute(item).map(Bound::from)
        }
        _ => number(item).map(Bound::from),
    };
    let read = item.table(|table| {
        Some(
            def()
                .each(
                    table.get("default").and_then(number),
                    AttributeDef::default_value,
                )
                .each(table.get("min").and_then(bound), AttributeDef::min)
                .each(table.get("max").and_then(bound), AttributeDef::max)
                .each(
                    table.choice("replicate", &audiences),
                    AttributeDef::replicate,
                )
                .when(table.flag("meta"), AttributeDef::meta)
                .when(table.flag("keep_ratio"), AttributeDef::keep_ratio)
                .when(table.flag("starts_full"), AttributeDef::starts_full)
                .when(table.flag("history"), AttributeDef::history)
                .each(table.get("derived"), |def, item| derived(def, item, scope)),
        )
    });
    read.unwrap_or_else(def)
}

fn derived(def: AttributeDef, item: Item<'_>, scope: &Scope<'_>) -> AttributeDef {
    match formula::wrapped(item).or(formula::is_formula(item).then_some(item)) {
        Some(text) => def.each(
            formula::compile(text, scope.names, Place::DERIVED, Kind::Number),
            AttributeDef::__formula,
        ),
        None => def.each(function(item, scope), |def, (inputs, function)| {
            def.derived(&inputs, function)
        }),
    }
}

fn function(item: Item<'_>, scope: &Scope<'_>) -> Option<(Vec<Attribute>, Formula)> {
    item.table(|table| {
        let inputs = table.require("from").map(|list| {
            list.list()
                .filter_map(|input| scope.names.attribute(input))
                .collect()
        });
        let name = scope.names.name("formula", table.require("with")?)?;
        let built_in = FORMULAS
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, formula)| formula);
        // A formula known only from an exported schema is never run.
        let formula = scope
            .code
            .formulas
            .get(name)
            .or(built_in)
            .unwrap_or(&FORMULAS[0].1);
        Some((inputs?, *formula))
    })
}

pub(super) fn threshold(table: &Table<'_>, names: &Names) -> Option<(Tag, Threshold)> {
    const SIDES: [&str; 2] = ["at_most", "at_least"];
    let tag = table.require("tag").and_then(|item| names.tag(item));
    let attribute = table
        .require("attribute")
        .and_then(|item| names.attribute(item));
    let whole = table.get("of").and_then(|item| names.attribute(item));
    let Some((side, limit)) = table.at_most_one(&SIDES) else {
        return table.lacks(&SIDES);
    };
    let new = if side == "at_most" {
        Threshold::at_most
    } else {
        Threshold::at_least
    };
    let limit = limit.number()?;
    Some((tag?, new(attribute?, limit).each(whole, Threshold::of)))
}

pub(super) fn audience(table: &Table<'_>, names: &Names) -> Option<(Tag, Audience)> {
    let audiences = [
        ("all", Audience::All),
        ("allies", Audience::Allies),
        ("owner", Audience::Owner),
    ];
    let tag = table.require("tag").and_then(|item| names.tag(item));
    let audience = table.require("replicate")?.choice(&audiences);
    tag.zip(audience)
}
