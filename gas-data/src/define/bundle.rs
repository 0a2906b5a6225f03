//! `[bundles.Name]`, and the things that a bundle or a scenario gives an actor. Each is a name, or
//! a table with that name and details.

use gas_core::{AbilityId, Attribute, Bundle, EffectId, Grant, SetId, SetValues, Spec, Tag};

use super::quantity::span;
use super::{Chain, MAX_STACKS, Names, Scope, data_values, formula, values};
use crate::item::{Item, Table};
use crate::report::quote;

pub(super) fn read(table: &Table<'_>, scope: &Scope<'_>) -> Bundle {
    let effect = |item: Item<'_>| {
        if !item.is_table() {
            scope
                .names
                .facts
                .check_callers(item.text()?, std::iter::empty(), item, false);
            return scope.names.effect(item).map(Spec::new);
        }
        item.table(|table| spec(table.require("effect"), table, scope.names))
    };
    Bundle::new()
        .each(
            table
                .list("sets")
                .filter_map(|item| set_values(item, scope.names)),
            Bundle::with,
        )
        .each(
            table
                .list("abilities")
                .filter_map(|item| grant(item, scope)),
            Bundle::grant_with,
        )
        .each(table.list("effects").filter_map(effect), Bundle::effect)
}

pub(crate) fn set_values(item: Item<'_>, names: &Names) -> Option<SetValues> {
    if !item.is_table() {
        return names.set(item).map(SetValues::new);
    }
    item.table(|table| {
        let [values, curves, level] = ["values", "table", "level"].map(|key| table.get(key));
        let set = names.name("set", table.require("set")?)?;
        let values = values
            .into_iter()
            .flat_map(Item::entries)
            .filter_map(|(field, value)| {
                let name = format!("{set}.{}", field.text);
                Some((
                    Attribute::named(names.resolve("attribute", &name, &field.span, item.sink)),
                    formula::constant(value, names)?,
                ))
            });
        if level.is_some() && curves.is_none() {
            table.lacks::<()>(&["table"]);
        }
        let level = level.and_then(Item::number).unwrap_or(1.0);
        Some(
            SetValues::new(SetId::named(set))
                .each(values, |set, (attribute, value)| set.with(attribute, value))
                .each(
                    curves.and_then(|item| curve_table(item, names)),
                    |set, curves| set.from_table(curves, level),
                ),
        )
    })
}

/// The part of some curves' names that comes before the attribute.
fn curve_table<'a>(item: Item<'a>, names: &Names) -> Option<&'a str> {
    let name = item.text()?;
    let prefix = format!("{name}.");
    if let Some(curve) = names
        .ambiguous
        .keys()
        .find(|curve| curve.starts_with(&prefix))
    {
        names.report_ambiguous(curve, item.span(), item.sink);
    } else if !names.open
        && !names
            .of_kind("curve")
            .any(|curve| curve.starts_with(&prefix))
    {
        let tables = names
            .of_kind("curve")
            .filter_map(|curve| Some(curve.split_once('.')?.0));
        item.error(format!("no curve's name starts with {}", quote(&prefix)))
            .suggest(name, tables);
    }
    Some(name)
}

pub(crate) fn grant(item: Item<'_>, scope: &Scope<'_>) -> Option<Grant> {
    if !item.is_table() {
        return scope.names.ability(item).map(Grant::from);
    }
    item.table(|table| {
        let [values, level, input, object] =
            ["values", "level", "input", "source_object"].map(|key| table.get(key));
        let (activate, once) = (table.flag("activate"), table.flag("once"));
        let name = scope.names.name("ability", table.require("ability")?)?;
        let configured = values.and_then(|item| match scope.names.data_values.borrow().get(name) {
            Some(known) => Some(data_values::grant(name, known, item, scope.names)),
            None => Some(
                values::read(name, item, scope)?
                    .grant
                    .__of(AbilityId::named(name)),
            ),
        });
        Some(
            configured
                .unwrap_or_else(|| AbilityId::named(name).into())
                .each(level.and_then(Item::number), Grant::level)
                .each(input.and_then(|item| item.whole(0, u32::MAX)), Grant::input)
                .each(object.and_then(source_object), Grant::source_object)
                .when(activate, Grant::activate)
                .when(once, Grant::once),
        )
    })
}

pub(super) fn source_object(item: Item<'_>) -> Option<u64> {
    item.whole(0, i64::MAX).map(i64::unsigned_abs)
}

/// The keys that [`spec`] reads.
pub(crate) const SPEC_KEYS: [&str; 7] = [
    "level",
    "stacks",
    "set_by_caller",
    "duration",
    "period",
    "tags",
    "source_object",
];

/// The details of one application, from keys beside the effect's name.
pub(crate) fn spec(effect: Option<Item<'_>>, table: &Table<'_>, names: &Names) -> Option<Spec> {
    let [level, stacks, values, duration, period, tags, object] =
        SPEC_KEYS.map(|key| table.get(key));
    let values = names.keyed(values, "tag", |item| formula::constant(item, names));
    let effect = effect?;
    let name = names.name("effect", effect)?;
    names.facts.check_callers(
        name,
        values.iter().map(|value| &*value.0.text),
        effect,
        false,
    );
    Some(
        Spec::new(EffectId::named(name))
            .each(level.and_then(Item::number), Spec::with_level)
            .each(
                stacks.and_then(|item| item.whole(1, MAX_STACKS)),
                Spec::with_stacks,
            )
            .each(values, |spec, (tag, value)| {
                spec.with_value(Tag::named(&tag.text), value)
            })
            .each(object.and_then(source_object), Spec::with_source_object)
            .each(duration.and_then(span), Spec::with_duration)
            .each(period.and_then(span), Spec::with_period)
            .each(
                tags.into_iter().flat_map(|list| names.tags(list)),
                Spec::with_tag,
            ),
    )
}
