//! `[abilities.Name]` and `[relations]`. A key replaces what the ability declares in Rust.

use gas_core::{
    AbilityDef, Attribute, Exclusive, Instancing, NetPolicy, Security, Steering, Tag, TagRelation,
    Trigger,
};

use super::chain::Method;
use super::quantity::{magnitude, span, timing};
use super::{Chain, Names, Scope, values};
use crate::item::{Item, Table};
use crate::name::Name;

/// One change to an ability's definition.
pub(crate) type Edit = Box<dyn Fn(AbilityDef) -> AbilityDef + Send + Sync>;

#[derive(Default)]
pub(super) struct Edits(Vec<Edit>);

impl Edits {
    pub(super) fn apply(&self, def: AbilityDef) -> AbilityDef {
        self.0.iter().fold(def, |def, edit| edit(def))
    }

    fn set<T: Clone + Send + Sync + 'static>(
        &mut self,
        value: Option<T>,
        method: fn(AbilityDef, T) -> AbilityDef,
    ) {
        if let Some(value) = value {
            self.0.push(Box::new(move |def| method(def, value.clone())));
        }
    }

    /// For a setting whose method only adds: clears it, then adds each value.
    fn replace<T: Clone + Send + Sync + 'static>(
        &mut self,
        table: &Table<'_>,
        key: &'static str,
        read: impl FnOnce(Item<'_>) -> Vec<T>,
        method: fn(AbilityDef, T) -> AbilityDef,
    ) {
        if let Some(values) = table.get(key).map(read) {
            self.0.push(Box::new(move |def| {
                def.__reset(key).each(values.iter().cloned(), method)
            }));
        }
    }
}

type TagList<B> = (&'static str, fn(B, Vec<Tag>) -> B);

pub(super) fn read(name: &str, table: &Table<'_>, scope: &Scope<'_>) -> Edits {
    let mut edits = Edits::default();
    let lists: [TagList<AbilityDef>; 11] = [
        ("tags", AbilityDef::tags),
        ("owned_tags", AbilityDef::owned_tags),
        ("requires", AbilityDef::requires),
        ("blocked_by", AbilityDef::blocked_by),
        ("source_requires", AbilityDef::source_requires),
        ("source_blocked_by", AbilityDef::source_blocked_by),
        ("target_requires", AbilityDef::target_requires),
        ("target_blocked_by", AbilityDef::target_blocked_by),
        ("blocks", AbilityDef::blocks),
        ("cancels", AbilityDef::cancels),
        ("cancelled_by", AbilityDef::cancelled_by),
    ];
    for (key, method) in lists {
        edits.set(table.get(key).map(|item| scope.names.tags(item)), method);
    }
    payment(&mut edits, table, scope);
    policies(&mut edits, table, scope.names);
    if let Some(values) = table
        .get("values")
        .and_then(|item| values::read(name, item, scope))
    {
        scope.names.set_values(name, values.fields);
        edits.0.push(values.edit);
    }
    edits
}

fn payment(edits: &mut Edits, table: &Table<'_>, scope: &Scope<'_>) {
    let names = scope.names;
    let costs = |item: Item<'_>| {
        // An attribute's name has two parts, so a table under one part is the rest of the name.
        let entries = item.dotted_entries(|name, _| name.contains('.'));
        let costs = names.resolve_keys(entries, "attribute", |amount| magnitude(amount, names));
        let cost = |(name, amount): (Name, _)| (Attribute::named(&name.text), amount);
        costs.into_iter().map(cost).collect()
    };
    let effects = |item: Item<'_>| {
        item.list()
            .filter_map(|effect| names.effect(effect))
            .collect()
    };
    let custom = |item: Item<'_>| {
        item.list()
            .filter_map(|cost| scope.code.costs.get(names.name("cost", cost)?).copied())
            .collect()
    };
    edits.replace(table, "cost", costs, |def, (attribute, amount)| {
        def.cost(attribute, amount)
    });
    edits.replace(table, "cost_effects", effects, AbilityDef::cost_effect);
    edits.replace(
        table,
        "custom_costs",
        custom,
        |def, add: fn(AbilityDef) -> AbilityDef| add(def),
    );
    edits.set(
        table.get("cooldown").and_then(|item| timing(item, names)),
        AbilityDef::cooldown,
    );
    edits.set(
        table.get("cooldown_tag").and_then(|item| names.tag(item)),
        AbilityDef::cooldown_tag,
    );
    edits.replace(
        table,
        "cooldown_effects",
        effects,
        AbilityDef::cooldown_effect,
    );
    edits.set(
        table
            .get("charges")
            .and_then(|item| item.whole(1, u32::MAX)),
        AbilityDef::charges,
    );
    edits.set(
        table
            .get("extra_charges")
            .and_then(|item| names.attribute(item)),
        AbilityDef::extra_charges,
    );
}

fn policies(edits: &mut Edits, table: &Table<'_>, names: &Names) {
    let instancings = [
        ("stateless", Instancing::Stateless),
        ("per_actor", Instancing::PerActor),
        ("per_activation", Instancing::PerActivation),
    ];
    let groups = [
        ("none", None),
        ("replaceable", Some(Exclusive::Replaceable)),
        ("blocking", Some(Exclusive::Blocking)),
    ];
    let nets = [
        ("local_predicted", NetPolicy::LocalPredicted),
        ("local_only", NetPolicy::LocalOnly),
        ("server_initiated", NetPolicy::ServerInitiated),
        ("server_only", NetPolicy::ServerOnly),
    ];
    let securities = [
        ("client_or_server", Security::ClientOrServer),
        ("server_starts", Security::ServerStarts),
        ("server_ends", Security::ServerEnds),
        ("server_only", Security::ServerOnly),
    ];
    let steerings = [
        ("limited", Steering::Limited),
        ("free", Steering::Free),
        ("forbidden", Steering::Forbidden),
    ];
    let flags: [(_, Method<AbilityDef>); 4] = [
        ("remeasured", AbilityDef::remeasured),
        ("retriggerable", AbilityDef::retriggerable),
        ("uncancellable", AbilityDef::uncancellable),
        ("ignore_client_cancel", AbilityDef::ignore_client_cancel),
    ];
    edits.replace(
        table,
        "triggers",
        |item| {
            item.list()
                .filter_map(|item| trigger(item, names))
                .collect()
        },
        AbilityDef::trigger,
    );
    edits.set(
        table.get("input").and_then(|item| item.whole(0, u32::MAX)),
        AbilityDef::input,
    );
    edits.set(
        table.get("input_buffer").and_then(span),
        AbilityDef::input_buffer,
    );
    edits.set(
        table.choice("instancing", &instancings),
        AbilityDef::instancing,
    );
    edits.replace(
        table,
        "exclusive",
        |item| item.choice(&groups).flatten().into_iter().collect(),
        AbilityDef::exclusive,
    );
    edits.set(table.choice("net", &nets), AbilityDef::net);
    edits.set(table.choice("security", &securities), AbilityDef::security);
    edits.set(table.choice("steering", &steerings), AbilityDef::steering);
    for (key, method) in flags {
        edits.replace(
            table,
            key,
            |item| {
                if item.flag() == Some(true) {
                    vec![method]
                } else {
                    Vec::new()
                }
            },
            |def, set| set(def),
        );
    }
}

fn trigger(item: Item<'_>, names: &Names) -> Option<Trigger> {
    const BY_TAG: [&str; 3] = ["event", "tag_added", "tag_present"];
    if !item.is_table() {
        return item.choice(&[
            ("granted", Trigger::Granted),
            ("input_held", Trigger::InputHeld),
        ]);
    }
    item.table(|table| match table.at_most_one(&BY_TAG) {
        Some(("event", tag)) => names.tag(tag).map(Trigger::Event),
        Some(("tag_added", tag)) => names.tag(tag).map(Trigger::TagAdded),
        Some((_, tag)) => names.tag(tag).map(Trigger::TagPresent),
        None => table.lacks(&BY_TAG),
    })
}

pub(super) fn relation(table: &Table<'_>, names: &Names) -> Option<TagRelation> {
    let lists: [TagList<TagRelation>; 5] = [
        ("blocks", TagRelation::blocks),
        ("cancels", TagRelation::cancels),
        ("requires", TagRelation::requires),
        ("blocked_by", TagRelation::blocked_by),
        ("cancelled_by", TagRelation::cancelled_by),
    ];
    let tag = table.require("tag").and_then(|item| names.tag(item));
    let lists = lists.map(|(key, method)| (method, table.get(key).map(|item| names.tags(item))));
    Some(
        TagRelation::new(tag?).each(lists, |relation, (method, tags)| {
            relation.each(tags, method)
        }),
    )
}
