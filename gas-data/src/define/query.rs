//! Conditions on tags, and on effects.

use gas_core::{EffectQuery, TagQuery};

use super::chain::Method;
use super::{Chain, Names};
use crate::item::Item;
use crate::tree::Value;

/// A tag, or a table of `all`, `any`, `none` and `exact`, which must all pass.
pub(super) fn tags(item: Item<'_>, names: &Names) -> Option<TagQuery> {
    match item.value() {
        Value::Text(_) => names.tag(item).map(TagQuery::from),
        Value::Table(_) => item.table(|table| {
            let parts = |key| {
                Some(
                    table
                        .get(key)?
                        .list()
                        .filter_map(|part| tags(part, names))
                        .collect::<Vec<_>>(),
                )
            };
            Some(
                TagQuery::default()
                    .each(parts("all").map(TagQuery::all), TagQuery::and)
                    .each(parts("any").map(TagQuery::any), TagQuery::and)
                    .each(parts("none").map(TagQuery::none), TagQuery::and)
                    .each(
                        table
                            .get("exact")
                            .and_then(|tag| names.tag(tag))
                            .map(TagQuery::exact),
                        TagQuery::and,
                    ),
            )
        }),
        // A bare list does not say whether it needs all of its tags or any.
        _ => item.expected(
            "a tag or a query",
            "`{ all = [...] }`, `{ any = [...] }` or `{ none = [...] }`",
        ),
    }
}

pub(super) fn effects(item: Item<'_>, names: &Names) -> Option<EffectQuery> {
    if !item.is_table() {
        return item.expected(
            "an effect query",
            "`{ effect = \"...\" }` or `{ tags = \"...\" }`",
        );
    }
    let orders: [(_, Method<EffectQuery>); 3] = [
        ("oldest", |query| query),
        ("newest", EffectQuery::newest_first),
        ("soonest", EffectQuery::soonest_first),
    ];
    item.table(|table| {
        Some(
            EffectQuery::new()
                .each(
                    table.get("tags").and_then(|query| tags(query, names)),
                    EffectQuery::tags,
                )
                .each(
                    table.get("effect").and_then(|effect| names.effect(effect)),
                    EffectQuery::effect,
                )
                .each(
                    table
                        .get("modifies")
                        .and_then(|attribute| names.attribute(attribute)),
                    EffectQuery::modifies,
                )
                .each(
                    table.get("order").and_then(|order| order.choice(&orders)),
                    |query, order| order(query),
                )
                .each(
                    table
                        .get("limit")
                        .and_then(|limit| limit.whole(1, u32::MAX)),
                    EffectQuery::limit,
                ),
        )
    })
}
