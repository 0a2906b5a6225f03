//! Reads `[scenario]`, `[actors]` and `[[steps]]`.

use std::collections::HashMap;
use std::path::Path;

use gas_core::{AbilityId, Attribute, BundleId, EffectId, Grant, Schema, SetValues, Spec, Tag};

use super::fight::Fight;
use crate::define::{Code, MAX_STACKS, Names, Scope, Time, bundle};
use crate::item::{Item, Table};
use crate::limits;
use crate::name::Name;
use crate::report::Sink;
use crate::source::Span;
use crate::tables::Tables;

const ACTIONS: [&str; 11] = [
    "apply",
    "remove",
    "add_tag",
    "remove_tag",
    "set_base",
    "activate",
    "press",
    "release",
    "send",
    "aim",
    "confirm",
];
const CHECKS: [&str; 3] = ["expect_values", "expect_tags", "expect_stacks"];

#[derive(Clone, Debug)]
pub(crate) struct Script {
    pub(super) title: String,
    pub(super) seed: u64,
    pub(super) end: u64,
    pub(super) actors: Vec<Actor>,
    /// By tick, then in file order.
    pub(super) steps: Vec<Step>,
    /// The actors that each `find` is given.
    pub(super) finds: HashMap<String, Vec<usize>>,
    #[cfg_attr(
        not(feature = "sim"),
        allow(dead_code, reason = "it is checked, but not played")
    )]
    pub(super) fight: Option<Fight>,
}

#[derive(Clone, Debug)]
pub(super) struct Actor {
    pub(super) name: Name,
    pub(super) sets: Vec<SetValues>,
    pub(super) tags: Vec<Tag>,
    pub(super) abilities: Vec<Grant>,
    pub(super) bundles: Vec<BundleId>,
}

#[derive(Clone, Debug)]
pub(super) struct Step {
    pub(super) tick: u64,
    pub(super) actor: usize,
    pub(super) action: Option<(Action, Span)>,
    /// Whom the actor aims at from this step on.
    pub(super) target: Option<Vec<usize>>,
    pub(super) expectations: Vec<Expectation>,
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Apply {
        spec: Box<Spec>,
        source: Option<usize>,
    },
    Remove {
        effect: EffectId,
        stacks: Option<u32>,
        source: Option<usize>,
    },
    AddTag(Tag),
    RemoveTag(Tag),
    SetBase(Vec<(Attribute, f32)>),
    Activate(AbilityId),
    Press(u32),
    Release(u32),
    Send {
        event: Tag,
        magnitude: f32,
        source: Option<usize>,
    },
    Aim,
    Confirm(bool),
}

#[derive(Clone, Debug)]
pub(super) struct Expectation {
    /// The name of what is looked at.
    pub(super) subject: Name,
    pub(super) expected: Expected,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Expected {
    Value(f32),
    TagCount(u32),
    Stacks(u32),
}

/// `None` if no file has actors or steps.
pub(crate) fn read(
    tables: &Tables,
    mut names: Names,
    code: &Code,
    schema: Option<&Schema>,
    sink: &Sink,
) -> Option<Script> {
    let section = |key| tables.section(key).map(|node| Item { node, sink });
    let Some(first) = section("steps").chain(section("actors")).next() else {
        section("scenario")
            .chain(section("sim"))
            .for_each(|item| _ = item.error("this scenario has no `[actors]` and no `[[steps]]`"));
        return None;
    };
    let declared = section("actors")
        .flat_map(Item::entries)
        .filter(|(name, _)| names.define("actor", name, sink));
    let declared: Vec<_> = declared.collect();
    let steps: Vec<_> = section("steps").flat_map(Item::list).collect();
    if let Some((name, _)) = declared.get(limits::SCENARIO_ACTORS) {
        sink.error(
            &name.span,
            format!(
                "the scenario is over the limit of {} actors",
                limits::SCENARIO_ACTORS
            ),
        );
        return None;
    }
    if let Some(step) = steps.get(limits::SCENARIO_STEPS) {
        step.error(format!(
            "the scenario is over the limit of {} steps",
            limits::SCENARIO_STEPS
        ));
        return None;
    }

    let reader = Reader {
        names: &names,
        code,
        actors: declared
            .iter()
            .enumerate()
            .map(|(index, (name, _))| (&*name.text, index))
            .collect(),
        tick_rate: schema.map_or(60, Schema::tick_rate),
    };
    let actors = declared
        .iter()
        .filter_map(|&(name, item)| reader.actor(name, item))
        .collect();
    let mut steps: Vec<_> = steps
        .into_iter()
        .filter_map(|step| step.table(|table| reader.step(table)))
        .collect();
    steps.sort_by_key(|step| step.tick);

    let file = Path::new(&first.span().source.name)
        .file_stem()
        .unwrap_or_default();
    let end = steps.last().map_or(0, |step| step.tick);
    let mut script = Script {
        title: file.to_string_lossy().into_owned(),
        seed: 0,
        end,
        actors,
        steps,
        finds: HashMap::new(),
        fight: section("sim")
            .next()
            .and_then(|item| item.table(|table| reader.fight(table))),
    };
    for item in section("scenario") {
        item.table(|table| {
            reader.settings(table, &mut script);
            Some(())
        });
    }
    Some(script)
}

pub(super) struct Reader<'a> {
    pub(super) names: &'a Names,
    pub(super) code: &'a Code,
    actors: HashMap<&'a str, usize>,
    tick_rate: u32,
}

impl Reader<'_> {
    fn settings(&self, table: &Table<'_>, script: &mut Script) {
        if let Some(title) = table.get("title").and_then(Item::text) {
            script.title = title.to_owned();
        }
        for (query, actors) in table.get("finds").into_iter().flat_map(Item::entries) {
            self.names
                .resolve("query", &query.text, &query.span, actors.sink);
            script
                .finds
                .insert(query.text.clone(), self.targets(actors));
        }
        if let Some(seed) = table.get("seed").and_then(|seed| seed.whole(0, i64::MAX)) {
            script.seed = seed.unsigned_abs();
        }
        if let Some((item, end)) = table
            .get("duration")
            .and_then(|item| Some((item, self.tick(item)?)))
        {
            if end < script.end {
                item.error("the scenario ends before its last step");
            }
            script.end = end;
        }
    }

    /// The first tick at or after a time, with a thousandth of a tick forgiven, as for durations.
    pub(super) fn tick(&self, item: Item<'_>) -> Option<u64> {
        let exact = match Time::read(item)? {
            Time::Seconds(seconds) => seconds * f64::from(self.tick_rate),
            Time::Ticks(ticks) => ticks,
        };
        let tick = (exact - 0.001).ceil() as u64;
        if tick > limits::SCENARIO_TICKS {
            item.error(format!(
                "the scenario is over the limit of {} ticks",
                limits::SCENARIO_TICKS
            ));
            return None;
        }
        Some(tick)
    }

    fn actor(&self, name: &Name, item: Item<'_>) -> Option<Actor> {
        let names = self.names;
        let sets = |list: Item<'_>| {
            list.list()
                .filter_map(|set| bundle::set_values(set, names))
                .collect()
        };
        let (tags, abilities, bundles) = Default::default();
        let plain = Actor {
            name: name.clone(),
            sets: Vec::new(),
            tags,
            abilities,
            bundles,
        };
        if !item.is_table() {
            return Some(Actor {
                sets: sets(item),
                ..plain
            });
        }
        item.table(|table| {
            Some(Actor {
                sets: table.get("sets").map(sets).unwrap_or_default(),
                tags: table
                    .list("tags")
                    .filter_map(|tag| names.tag(tag))
                    .collect(),
                abilities: table
                    .list("abilities")
                    .filter_map(|item| {
                        bundle::grant(
                            item,
                            &Scope {
                                names,
                                code: self.code,
                            },
                        )
                    })
                    .collect(),
                bundles: table
                    .list("bundles")
                    .filter_map(|bundle| names.name("bundle", bundle))
                    .map(BundleId::named)
                    .collect(),
                ..plain
            })
        })
    }

    pub(super) fn actor_index(&self, item: Item<'_>) -> Option<usize> {
        self.actors.get(self.names.name("actor", item)?).copied()
    }

    /// One actor, or a list of them.
    fn targets(&self, item: Item<'_>) -> Vec<usize> {
        match item.node.text() {
            Some(_) => self.actor_index(item).into_iter().collect(),
            None => item
                .list()
                .filter_map(|actor| self.actor_index(actor))
                .collect(),
        }
    }

    fn step(&self, table: &Table<'_>) -> Option<Step> {
        let tick = table.require("at").and_then(|item| self.tick(item));
        let actor = table
            .require("actor")
            .and_then(|item| self.actor_index(item));
        let given = table.at_most_one(&ACTIONS);
        let action = self
            .action(table, given)
            .zip(given.map(|(_, item)| item.span().clone()));

        let checks @ [values, tags, stacks] = CHECKS.map(|key| table.get(key));
        if given.is_none() && checks.iter().all(Option::is_none) {
            table.lacks::<()>(&[&ACTIONS[..], &CHECKS].concat());
        }
        let expectations = [
            self.names.keyed(values, "attribute", |item| {
                item.number().map(Expected::Value)
            }),
            self.names.keyed(tags, "tag", |item| {
                item.whole(0, u32::MAX).map(Expected::TagCount)
            }),
            self.names.keyed(stacks, "effect", |item| {
                item.whole(0, u32::MAX).map(Expected::Stacks)
            }),
        ];
        let expectations = expectations
            .into_iter()
            .flatten()
            .map(|(subject, expected)| Expectation { subject, expected })
            .collect();
        let target = table
            .get("target")
            .or(table.get("aim"))
            .map(|item| self.targets(item));
        Some(Step {
            tick: tick?,
            target,
            actor: actor?,
            action,
            expectations,
        })
    }

    fn action(&self, table: &Table<'_>, given: Option<(&str, Item<'_>)>) -> Option<Action> {
        for key in bundle::SPEC_KEYS
            .into_iter()
            .chain(["source", "target", "magnitude"])
        {
            let actions: &[_] = match key {
                "stacks" => &["apply", "remove"],
                "source" => &["apply", "remove", "send"],
                "target" => &["activate", "press", "release", "send", "confirm"],
                "magnitude" => &["send"],
                _ => &["apply"],
            };
            match (table.get(key), given) {
                (Some(item), Some((action, _))) if !actions.contains(&action) => {
                    item.error(format!(
                        "`{key}` goes only with `{}`",
                        actions.join("` or `")
                    ));
                }
                (Some(_), None) => _ = table.lacks::<()>(&ACTIONS),
                _ => {}
            }
        }
        let source = table.get("source").and_then(|item| self.actor_index(item));
        let (names, (key, item)) = (self.names, given?);
        Some(match key {
            "apply" => Action::Apply {
                spec: Box::new(bundle::spec(Some(item), table, names)?),
                source,
            },
            "remove" => {
                let stacks = table
                    .get("stacks")
                    .and_then(|item| item.whole(1, MAX_STACKS));
                Action::Remove {
                    effect: names.effect(item)?,
                    stacks,
                    source,
                }
            }
            "add_tag" => Action::AddTag(names.tag(item)?),
            "remove_tag" => Action::RemoveTag(names.tag(item)?),
            "activate" => Action::Activate(names.ability(item)?),
            "press" => Action::Press(item.whole(0, u32::MAX)?),
            "release" => Action::Release(item.whole(0, u32::MAX)?),
            "send" => Action::Send {
                event: names.tag(item)?,
                magnitude: table.get("magnitude").and_then(Item::number).unwrap_or(0.0),
                source,
            },
            "aim" => Action::Aim,
            "confirm" => Action::Confirm(item.flag()?),
            _ => {
                let values = self
                    .names
                    .keyed(Some(item), "attribute", Item::number)
                    .into_iter();
                Action::SetBase(
                    values
                        .map(|(name, value)| (Attribute::named(&name.text), value))
                        .collect(),
                )
            }
        })
    }
}
