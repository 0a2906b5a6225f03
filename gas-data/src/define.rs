//! Turns parsed files into calls on gas-core's builders.
//!
//! A first pass collects every name, so that order matters neither within files nor between them.
//! A second reads each definition. gas-core then checks the rules, and its findings get a line.

mod ability;
mod actions;
mod attribute;
pub(crate) mod bundle;
mod chain;
mod data_values;
pub(crate) mod doubts;
mod effect;
pub(crate) mod formula;
mod game;
mod inherit;
mod montage;
mod names;
mod quantity;
mod query;
mod tags;
mod values;

use std::borrow::Cow;
use std::collections::HashSet;
use std::rc::Rc;

use gas_core::__private::{MAX_REACTION_DEPTH, MAX_REACTIONS, MAX_TICK_RATE};
use gas_core::{
    AbilityId, BundleId, Curve, CurveId, EffectId, Schema, SchemaBuilder, SchemaError, SetDef, Text,
};

pub(crate) use attribute::Formula;
pub(crate) use chain::Chain;
pub(crate) use game::{Code, Game};
pub(crate) use gas_core::__private::MAX_STACKS;
pub(crate) use names::Names;
pub(crate) use quantity::Time;
pub(crate) use values::Shape;

use crate::item::{Item, Table};
use crate::limits;
use crate::name::Name;
use crate::report::Sink;
use crate::tables::Tables;
use crate::tree::{Node, Value};

/// What the readers of definitions can refer to.
pub(crate) struct Scope<'a> {
    pub(crate) names: &'a Names,
    pub(crate) code: &'a Code,
}

/// Builds the schema. It may be there although the files have errors, so look at the sink too.
pub(crate) fn schema(tables: &Tables, game: &Game, sink: &Sink) -> (Option<Schema>, Names) {
    let mut names = game.names();
    let (builder, broken) = read(tables, game, &mut names, sink);
    let schema = builder
        .build()
        .map_err(|error| report(&error, &names, &broken, game, sink));
    (schema.ok(), names)
}

/// Checks keys and types, taking names on trust.
pub(crate) fn check_shape(tables: &Tables, sink: &Sink) -> Names {
    let game = Game::unknown(Code::default());
    let mut names = game.names();
    names.open = true;
    let _ = read(tables, &game, &mut names, sink);
    names
}

/// Definitions that could not be read whole, by kind and name. What gas-core would say of the
/// rest of one is not worth hearing.
type Broken = HashSet<(&'static str, String)>;

/// A definition, and whether it is the first of its name.
struct Entry<'a> {
    name: Name,
    item: Item<'a>,
    is_first: bool,
}

fn read(tables: &Tables, game: &Game, names: &mut Names, sink: &Sink) -> (SchemaBuilder, Broken) {
    let section = |key| tables.section(key).map(|node| Item { node, sink });
    let declare = |names: &mut Names, key, kind| -> Vec<Entry<'_>> {
        let entries = section(key).flat_map(Item::entries);
        entries
            .map(|(name, item)| Entry {
                is_first: names.define(kind, name, sink),
                name: name.clone(),
                item,
            })
            .collect()
    };
    let sets: Vec<_> = declare(names, "attributes", "set")
        .into_iter()
        .map(|set| (declare_fields(&set, names), set))
        .collect();
    let too_many = sets
        .iter()
        .flat_map(|(fields, _)| fields)
        .nth(limits::ATTRIBUTES)
        .inspect(|(_, entry)| {
            sink.error(
                &entry.name.span,
                format!(
                    "the files are over the limit of {} attributes",
                    limits::ATTRIBUTES
                ),
            );
        });
    let sets = if too_many.is_some() { Vec::new() } else { sets };
    let [effects, tunings, bundles] = [
        ("effects", "effect"),
        ("abilities", "ability"),
        ("bundles", "bundle"),
    ]
    .map(|of| inherit::resolve(of, section(of.0), names, sink));
    let effects = declare_all(&effects, "effect", names, sink);
    let montages = declare(names, "montages", "montage");
    let tunings = declare_all(&tunings, "ability setting", names, sink);
    for new in tunings.iter().filter(|it| {
        it.is_first
            && it
                .item
                .node
                .field("actions")
                .or(it.item.node.field("type"))
                .is_some()
    }) {
        names.define("ability", &new.name, sink);
    }
    section("queries")
        .flat_map(Item::list)
        .filter_map(Item::text)
        .for_each(|query| names.add("query", query));
    tunings
        .iter()
        .for_each(|tuning| declare_generated(tuning, names));

    let mut builder = tags::declare(game.builder.clone(), tables, game, names, sink);
    builder = declare_curves(builder, tables, names, sink);
    let bundles = declare_all(&bundles, "bundle", names, sink);

    let names = &*names;
    let scope = Scope {
        names,
        code: &game.code,
    };
    let mut tracker = Tracker {
        names,
        sink,
        broken: Broken::new(),
    };
    for (fields, set) in sets {
        let mut def = SetDef::new(&*set.name.text);
        for (field, entry) in fields {
            def = def.each(
                tracker.read("attribute", &entry, |item| {
                    if matches!(
                        item.node.field("meta"),
                        Some(Node {
                            value: Value::Bool(true),
                            ..
                        })
                    ) {
                        names
                            .facts
                            .meta
                            .borrow_mut()
                            .insert(entry.name.text.clone());
                    }
                    Some(attribute::read(field, item, &scope))
                }),
                SetDef::attribute,
            );
        }
        builder = builder.when(set.is_first && set.item.is_table(), |builder| {
            builder.set_def(def)
        });
    }
    for entry in effects {
        let effect = tracker.read("effect", &entry, |item| {
            item.table(|table| Some((effect::read(table, names), common_keys(table))))
        });
        names.facts.effect(&entry.name.text, entry.item);
        builder = builder.each(effect, |builder, (effect, text)| {
            builder
                .effect(&*entry.name.text, effect)
                .each(text, |builder, text| {
                    builder.text(EffectId::named(&entry.name.text), text)
                })
        });
    }
    for entry in montages {
        let signals = entry
            .item
            .node
            .items("notifies")
            .chain(entry.item.node.items("windows"));
        let tags = signals
            .filter_map(|signal| names.find_tag(signal.field("tag")?.text()?))
            .map(crate::name::fold);
        names
            .facts
            .notifies
            .borrow_mut()
            .insert(entry.name.text.clone(), tags.collect());
        let montage = tracker.read("montage", &entry, |item| {
            item.table(|table| montage::read(table, names))
        });
        builder = builder.each(montage, |builder, montage| {
            builder.montage(&*entry.name.text, montage)
        });
    }
    for entry in tunings {
        let name = &*entry.name.text;
        // What it inherits may be in a file that failed.
        if entry.item.node.field("inherits").is_none() {
            names.resolve("ability", name, &entry.name.span, sink);
        }
        let read = tracker.read("ability", &entry, |item| {
            item.table(|table| Some((ability::read(name, table, &scope), common_keys(table))))
        });
        names.facts.ability(
            entry.item,
            !game.is_stand_in || entry.item.node.field("actions").is_some(),
        );
        builder = builder.each(read, |builder, (ability, text)| {
            ability
                .register(name, builder, &game.code)
                .each(text, |builder, text| {
                    builder.text(AbilityId::named(name), text)
                })
        });
    }
    for entry in bundles {
        let bundle = tracker.read("bundle", &entry, |item| {
            item.table(|table| Some((bundle::read(table, &scope), common_keys(table))))
        });
        builder = builder.each(bundle, |builder, (bundle, text)| {
            builder
                .bundle(&*entry.name.text, bundle)
                .each(text, |builder, text| {
                    builder.text(BundleId::named(&entry.name.text), text)
                })
        });
    }

    let relations = section("relations")
        .flat_map(Item::list)
        .filter_map(|item| item.table(|table| ability::relation(table, names)));
    let thresholds = section("thresholds")
        .flat_map(Item::list)
        .filter_map(|item| item.table(|table| attribute::threshold(table, names)));
    let audiences = section("audiences")
        .flat_map(Item::list)
        .filter_map(|item| item.table(|table| attribute::audience(table, names)));
    let history = only(section("history"), "history", quantity::span);
    let setting = |key, most| only(section(key), key, |item| item.whole(1, most));
    let builder = builder
        .each(relations, SchemaBuilder::relation)
        .each(thresholds, |builder, (tag, threshold)| {
            builder.tag_while(tag, threshold)
        })
        .each(history, SchemaBuilder::history)
        .each(audiences, |builder, (tag, audience)| {
            builder.tag_audience(tag, audience)
        })
        .each(
            section("client_events").flat_map(|list| names.tags(list)),
            SchemaBuilder::client_event,
        )
        .each(
            setting("tick_rate", MAX_TICK_RATE),
            SchemaBuilder::tick_rate,
        )
        .each(
            setting("max_reaction_depth", MAX_REACTION_DEPTH),
            SchemaBuilder::max_reaction_depth,
        )
        .each(
            setting("max_reactions", MAX_REACTIONS),
            SchemaBuilder::max_reactions,
        );
    (builder, tracker.broken)
}

fn declare_all<'a>(
    all: &'a [(&Name, Cow<'_, Node>)],
    kind: &str,
    names: &mut Names,
    sink: &'a Sink,
) -> Vec<Entry<'a>> {
    let entry = |(name, node): &'a (&Name, Cow<'_, Node>)| Entry {
        is_first: names.define(kind, name, sink),
        name: (*name).clone(),
        item: Item { node, sink },
    };
    all.iter().map(entry).collect()
}

fn declare_curves(
    mut builder: SchemaBuilder,
    tables: &Tables,
    names: &mut Names,
    sink: &Sink,
) -> SchemaBuilder {
    for entry in tables
        .curves
        .iter()
        .filter(|entry| names.define("curve", &entry.name, sink) && !entry.keys.is_empty())
        .collect::<Vec<_>>()
    {
        let keys = entry.keys.iter().copied();
        let curve = Rc::new(if entry.stepped {
            Curve::stepped(keys)
        } else {
            Curve::linear(keys)
        });
        builder = builder.curve(&*entry.name.text, Curve::clone(&curve));
        names
            .curves
            .insert(CurveId::named(&entry.name.text), curve.clone());
        for alias in entry
            .aliases
            .iter()
            .filter(|alias| !names.has("curve", alias))
            .collect::<Vec<_>>()
        {
            builder = builder.__curve_alias(alias, &entry.name.text);
            names.curves.insert(CurveId::named(alias), curve.clone());
            names.add("curve", alias);
        }
    }
    (names.ambiguous, names.sheets) = (tables.ambiguous.clone(), tables.sheets.clone());
    builder
}

/// The keys that abilities, effects and bundles all have. `inherits` has been followed already.
fn common_keys(table: &Table<'_>) -> Option<Text> {
    table.get("inherits");
    table.get("text")?.table(|text| {
        let [name, icon, description] = ["name", "icon", "description"]
            .map(|key| text.get(key).and_then(Item::text).unwrap_or_default());
        Some(Text::new(name).icon(icon).description(description))
    })
}

/// A set's fields, each with an entry under its full name.
fn declare_fields<'a>(set: &Entry<'a>, names: &mut Names) -> Vec<(&'a str, Entry<'a>)> {
    let sink = set.item.sink;
    let fields = set
        .item
        .entries()
        .filter(|(field, _)| field.is_valid("attribute", sink))
        .map(|(field, item)| {
            let name = Name::new(
                format!("{}.{}", set.name.text, field.text),
                field.span.clone(),
            );
            if !set.is_first && set.name.text.len() <= limits::NAME_BYTES {
                names.add("attribute", &name.text);
            }
            (
                &*field.text,
                Entry {
                    is_first: set.is_first && names.define("attribute", &name, sink),
                    name,
                    item,
                },
            )
        });
    fields.collect()
}

/// A cost or a cooldown becomes an effect, and a cooldown has a tag. Files may refer to them.
fn declare_generated(tuning: &Entry<'_>, names: &mut Names) {
    let (Value::Table(entries), true) = (tuning.item.value(), tuning.is_first) else {
        return;
    };
    let has = |wanted| entries.iter().any(|(key, _)| key.text == wanted);
    let ability = &tuning.name.text;
    for part in ["cost", "cooldown"].into_iter().filter(|part| has(*part)) {
        names.add("effect", &format!("{ability}.{part}"));
    }
    if has("cooldown") && !has("cooldown_tag") {
        names.add_tag(&format!("Cooldown.{ability}"));
    }
}

/// A setting on which all the files that give it must agree.
fn only<'a, T: PartialEq>(
    items: impl Iterator<Item = Item<'a>>,
    key: &str,
    read: impl Fn(Item<'a>) -> Option<T>,
) -> Option<T> {
    let mut values = items.filter_map(|item| Some((read(item)?, item)));
    let (value, first) = values.next()?;
    for (_, other) in values.filter(|(other, _)| *other != value) {
        other
            .sink
            .duplicate("key", &Name::new(key, other.span().clone()), first.span());
    }
    Some(value)
}

struct Tracker<'a> {
    names: &'a Names,
    sink: &'a Sink,
    broken: Broken,
}

impl Tracker<'_> {
    /// Reads a definition, and notes whether it was whole. A duplicate is checked but not returned.
    fn read<'i, T>(
        &mut self,
        kind: &'static str,
        entry: &Entry<'i>,
        read: impl FnOnce(Item<'i>) -> Option<T>,
    ) -> Option<T> {
        let unreadable = || self.sink.faults() - self.names.unknown();
        let before = unreadable();
        let value = read(entry.item);
        if unreadable() > before && entry.is_first {
            self.broken.insert((kind, entry.name.text.clone()));
        }
        value.filter(|_| entry.is_first)
    }
}

/// Puts each of gas-core's problems at the definition that it is about.
fn report(error: &SchemaError, names: &Names, broken: &Broken, game: &Game, sink: &Sink) {
    let had_errors = sink.faults() > 0;
    for problem in error.problems() {
        let generated = problem
            .name()
            .strip_suffix(".cooldown")
            .or(problem.name().strip_suffix(".cost"));
        let (kind, name) = match (problem.kind(), generated) {
            ("effect", Some(ability)) if names.origin("effect", problem.name()).is_none() => {
                ("ability", ability)
            }
            ("attribute set", _) => ("set", problem.name()),
            (kind, _) => (kind, problem.name()),
        };
        let origin = names.origin(
            if kind == "ability" {
                "ability setting"
            } else {
                kind
            },
            name,
        );
        // Unknown names in files have been reported. Those in Rust may be in a file that failed.
        let is_echo = problem.__is_unknown_name() && (had_errors || game.is_stand_in);
        if is_echo || broken.contains(&(kind, name.to_owned())) {
            continue;
        }
        match origin {
            Some(span) => sink.error(span, problem.to_string()),
            None => sink.file_error("", problem.to_string()),
        };
    }
}
