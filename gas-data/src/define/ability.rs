//! `[abilities.Name]` and `[relations]`. With `actions` or a `type` it is a new ability. Otherwise a key
//! replaces what the ability declares in Rust.

use std::sync::Arc;

use gas_core::__private::script::{Context, Place};
use gas_core::{
    AbilityDef, AbilityId, Attribute, Exclusive, Instancing, MontageControl, NetPolicy,
    SchemaBuilder, Security, Tag, TagRelation, Trigger,
};

use super::chain::Method;
use super::data_values::{DataValues, WrittenOut};
use super::formula::{Setting, Values};
use super::quantity::{magnitude, span, timing};
use super::{Chain, Code, Names, Scope, actions, values};
use crate::actions::{DataAbility, Instruction, Program};
use crate::item::{Item, Table};
use crate::name::Name;
use crate::report::quote;

/// One change to an ability's definition.
pub(crate) type Edit = Box<dyn Fn(AbilityDef) -> AbilityDef + Send + Sync>;

#[derive(Default)]
struct Edits(Vec<Edit>);

impl Edits {
    fn apply(&self, def: AbilityDef) -> AbilityDef {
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

/// Where an ability's steps come from.
enum Body {
    Registered,
    Type(String),
    Actions(Box<Program>),
}

pub(super) struct Definition {
    body: Body,
    edits: Edits,
}

impl Definition {
    pub(super) fn register(self, name: &str, builder: SchemaBuilder, code: &Code) -> SchemaBuilder {
        let builder = match self.body {
            Body::Registered => builder,
            Body::Type(of) => match code.shapes.get(&of).and_then(|shape| shape.register) {
                Some(register) => register(builder, name),
                None => builder.__ability_like(name, AbilityId::named(&of)),
            },
            Body::Actions(program) => builder.__program::<DataAbility>(name, Arc::new(*program)),
        };
        builder.tune(name, move |def| self.edits.apply(def))
    }
}

pub(super) fn read<'a>(name: &str, table: &Table<'a>, scope: &'a Scope<'a>) -> Definition {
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
    policies(&mut edits, table, scope.names);
    let body = match table.at_most_one(&["actions", "type"]) {
        Some(("actions", actions)) => return with_actions(name, actions, table, edits, scope),
        Some((_, item)) => rust_type(name, item, scope).map_or(Body::Registered, Body::Type),
        None => Body::Registered,
    };
    payment(&mut edits, table, scope, None);
    if let Some(values) = table
        .get("values")
        .and_then(|item| values::read(name, item, scope))
    {
        scope.names.set_values(name, values.fields);
        edits.0.push(values.edit);
    }
    Definition { body, edits }
}

fn rust_type(name: &str, item: Item<'_>, scope: &Scope<'_>) -> Option<String> {
    let of = item.text()?;
    if scope.names.origin("ability", of).is_some() {
        item.error(format!("{} is not a Rust type", quote(of)))
            .help("did you mean `inherits`?");
    } else if !scope.code.shapes.contains_key(of) {
        scope.names.name("ability", item);
    }
    scope
        .names
        .types
        .borrow_mut()
        .insert(name.to_owned(), of.to_owned());
    Some(of.to_owned())
}

fn with_actions<'a>(
    name: &str,
    actions: Item<'a>,
    table: &Table<'a>,
    mut edits: Edits,
    scope: &'a Scope<'a>,
) -> Definition {
    let (names, item, node) = (scope.names, table.get("values"), table.item.node);
    let values = DataValues::read(item, names);
    let written_out = WrittenOut {
        values: &values,
        item,
        names,
        used: Default::default(),
    };
    payment(&mut edits, table, scope, Some(&written_out));
    let paid = written_out.used.into_inner();
    let known = values
        .list
        .iter()
        .map(|value| (value.name.clone(), paid.contains_key(&value.name)));
    names
        .data_values
        .borrow_mut()
        .insert(name.to_owned(), known.collect());

    let is_aimed = node.items("triggers").len() == 0
        || node
            .items("triggers")
            .any(|trigger| trigger.field("event").is_some());
    let faults = actions.sink.faults();
    let program = actions::compile(actions, values, is_aimed, scope);
    let pays = program
        .instructions
        .iter()
        .any(|it| matches!(it, Instruction::Commit { .. } | Instruction::Call(..)));
    let payments = [
        "cost",
        "cooldown",
        "cost_effects",
        "cooldown_effects",
        "custom_costs",
    ];
    if let Some(unpaid) = payments
        .into_iter()
        .find_map(|key| node.field(key))
        .filter(|_| !pays && actions.sink.faults() == faults)
    {
        actions
            .sink
            .warning(&unpaid.span, "this is never paid")
            .help("add `{ do = \"commit\" }` to the actions");
    }
    Definition {
        body: Body::Actions(Box::new(program)),
        edits,
    }
}

fn payment(edits: &mut Edits, table: &Table<'_>, scope: &Scope<'_>, values: Option<&dyn Values>) {
    let (names, of_owner) = (scope.names, Context::LEVEL | Context::SOURCE);
    let cost = Setting {
        place: Place {
            name: "a cost",
            context: of_owner,
        },
        values,
    };
    let cooldown = Setting {
        place: Place {
            name: "a cooldown",
            context: of_owner | Context::ROLL,
        },
        values,
    };
    let costs = |item: Item<'_>| {
        // An attribute's name has two parts, so a table under one part is the rest of the name.
        let entries = item.dotted_entries(|name, _| name.contains('.'));
        let costs = names.resolve_keys(entries, "attribute", |amount| {
            magnitude(amount, names, cost)
        });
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
        table
            .get("cooldown")
            .and_then(|item| timing(item, names, cooldown)),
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
    let controls = [
        ("limited", MontageControl::Limited),
        ("free", MontageControl::Free),
        ("forbidden", MontageControl::Forbidden),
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
    edits.set(
        table.choice("montage_control", &controls),
        AbilityDef::montage_control,
    );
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
