//! Compiles an ability's `actions`. This file has the actions that do something, and `flow` those that wait, branch and loop.

mod flow;

use gas_core::__private::script::{Context, Formula, Kind, Place};
use gas_core::{BundleId, EffectId, EffectQuery, MontageId, Tag};

use super::data_values::{ABILITY, DataValues};
use super::formula::{self, Setting};
use super::{MAX_STACKS, Scope, bundle, quantity, query};
use crate::actions::{Application, Call, Instruction, Playing, Program, Time, Who, key_of};
use crate::item::{Item, Table};
use crate::limits;
use crate::name::Name;
use crate::report::quote;
use crate::tree::Value;

/// Only the rules start such an ability, and they give it nothing.
const UNAIMED: &str = "an ability that only a tag, a grant or a held input starts";

type Reader = for<'a> fn(&mut Compiler<'a>, &Table<'a>) -> Option<()>;

const ACTIONS: [(&str, Reader); 20] = [
    ("commit", |it, table| it.commit(table)),
    ("apply", |it, table| it.apply(table)),
    ("remove", |it, table| it.remove(table)),
    ("wait", |it, table| it.wait(table)),
    ("race", |it, table| it.race(table)),
    ("repeat", |it, table| it.repeat(table)),
    ("if", |it, table| it.branch(table)),
    ("set", |it, table| it.set(table)),
    ("send", |it, table| it.send(table)),
    ("end", |it, table| it.emit(table, Instruction::End)),
    ("cancel", |it, table| it.emit(table, Instruction::Cancel)),
    ("cue", |it, table| it.cue(table)),
    ("montage", |it, table| it.montage(table)),
    ("jump", |it, table| {
        it.emit(
            table,
            Instruction::JumpToSection(table.require("section")?.text()?.to_owned()),
        )
    }),
    ("move", |it, table| it.motion(table)),
    ("spawn", |it, table| it.spawn(table)),
    ("summon", |it, table| it.summon(table)),
    ("find", |it, table| it.find(table)),
    ("activate", |it, table| {
        it.emit(
            table,
            Instruction::Activate(it.scope.names.ability(table.require("ability")?)?),
        )
    }),
    ("call", |it, table| it.call(table)),
];

struct Compiler<'a> {
    scope: &'a Scope<'a>,
    program: Program,
    values: DataValues,
    /// The names that `find` and others have given to lists of targets.
    lists: Vec<&'a str>,
    /// What formulas have at this point.
    context: Context,
    /// The kinds of the actions, and how they nest.
    outline: String,
    actions: usize,
    /// Whether these are the actions for a notify, which run beside the montage, and whether any of those waits.
    in_notify: bool,
    notify_waits: bool,
}

/// `is_aimed` says whether the ability can start with a target and an event.
pub(super) fn compile<'a>(
    actions: Item<'a>,
    values: DataValues,
    is_aimed: bool,
    scope: &'a Scope<'a>,
) -> Program {
    let mut compiler = Compiler {
        scope,
        values,
        program: Program::default(),
        lists: Vec::new(),
        context: ABILITY.context
            - if is_aimed {
                Context::empty()
            } else {
                Context::TARGET | Context::EVENT
            },
        outline: String::new(),
        actions: 0,
        in_notify: false,
        notify_waits: false,
    };
    compiler.block(Some(actions));
    compiler.push(
        actions,
        if compiler.notify_waits {
            Instruction::End
        } else {
            Instruction::Stop
        },
    );
    let Compiler {
        program,
        values,
        lists,
        outline,
        ..
    } = compiler;
    Program {
        values: values.list,
        lists: lists.len(),
        outline: key_of(&outline),
        ..program
    }
}

impl<'a> Compiler<'a> {
    fn block(&mut self, actions: Option<Item<'a>>) {
        self.outline.push('[');
        for action in actions.into_iter().flat_map(Item::list) {
            self.actions += 1;
            if self.actions == limits::ABILITY_ACTIONS + 1 {
                action.error(format!(
                    "the ability is over the limit of {} actions",
                    limits::ABILITY_ACTIONS
                ));
            }
            if self.actions > limits::ABILITY_ACTIONS {
                break;
            }
            action.table(|table| {
                let Some((read, kind)) = table
                    .require("do")
                    .and_then(|kind| Some((kind.choice(&ACTIONS)?, kind.text()?)))
                else {
                    table.skip_rest();
                    return None;
                };
                self.outline.extend([" ", kind]);
                read(self, table)
            });
        }
        self.outline.push(']');
    }

    fn push(&mut self, at: Item<'_>, instruction: Instruction) -> usize {
        self.program.places.push(at.span().to_string().into());
        self.program.instructions.push(instruction);
        self.program.instructions.len() - 1
    }

    fn emit(&mut self, table: &Table<'_>, instruction: Instruction) -> Option<()> {
        self.push(table.item, instruction);
        Some(())
    }

    /// A formula for an action on some actors. Those of a list are its `target`, one by one.
    fn formula(&self, item: Item<'_>, to: Option<Who>, kind: Kind) -> Option<Formula> {
        let context = self.context
            | if matches!(to, Some(Who::Named(_))) {
                Context::TARGET
            } else {
                Context::empty()
            };
        let name = if context == ABILITY.context {
            ABILITY.name
        } else {
            UNAIMED
        };
        let setting = Setting {
            place: Place { name, context },
            values: Some(&self.values),
        };
        let formula = match (kind, item.value()) {
            (Kind::Number, _) => formula::number(item, self.scope.names, setting),
            (_, Value::Bool(flag)) => Some(Formula::number((*flag).into())),
            (_, Value::Text(_)) => formula::compile(item, self.scope.names, setting, kind),
            _ => item.expected("a test", "`\"source.Stats.mana > 10\"`"),
        }?;
        self.values
            .reach(&formula)
            .map_err(|fault| item.error(format!("the formula {fault}")))
            .ok()
            .map(|_| formula)
    }

    fn number(&self, item: Item<'_>, to: Option<Who>) -> Option<Formula> {
        self.formula(item, to, Kind::Number)
    }

    fn time(&self, item: Item<'_>, to: Option<Who>) -> Option<Time> {
        if !item.is_table() {
            return quantity::span(item).map(Time::Fixed);
        }
        item.table(|table| {
            let unit = table.choice::<fn(Formula) -> Time>(
                "unit",
                &[("s", Time::Seconds), ("ticks", Time::Ticks)],
            );
            Some(unit.unwrap_or(Time::Seconds)(
                self.number(table.require("formula")?, to)?,
            ))
        })
    }

    fn who(&self, item: Item<'_>) -> Option<Who> {
        let fixed = [
            ("self", Who::Owner),
            ("target", Who::Target),
            ("instigator", Who::Instigator),
        ];
        let named = self
            .lists
            .iter()
            .enumerate()
            .map(|(list, &name)| (name, Who::Named(list)));
        let who = item.choice(&fixed.into_iter().chain(named).collect::<Vec<_>>())?;
        match who {
            Who::Target if !self.context.contains(Context::TARGET) => {
                item.error(format!("{UNAIMED} has no `target`"))
                    .help("wait for a target first, or `find` some");
            }
            Who::Instigator if !self.context.contains(Context::EVENT) => {
                _ = item.error(format!("{UNAIMED} has no `instigator`"))
            }
            _ => {}
        }
        Some(who)
    }

    /// The list of targets with this name, which may be new.
    fn list(&mut self, item: Item<'a>) -> Option<usize> {
        let name = item.text()?;
        if ["self", "target", "instigator"].contains(&name) {
            item.error(format!("{} means something else after `to`", quote(name)))
                .help("use another name");
        }
        if !self.lists.contains(&name) && item.name()?.is_valid("list", item.sink) {
            self.lists.push(name);
        }
        self.lists
            .iter()
            .position(|list| *list == name)
            .inspect(|list| self.outline += &list.to_string())
    }

    /// The value with this name, which may be new.
    fn value(&mut self, item: Item<'_>) -> Option<usize> {
        self.outline += item.text()?;
        self.values.number_of(&item.name()?, item.sink)
    }

    fn commit(&mut self, table: &Table<'a>) -> Option<()> {
        let (cost, cooldown) = table
            .choice(
                "only",
                &[("cost", (true, false)), ("cooldown", (false, true))],
            )
            .unwrap_or((true, true));
        self.emit(table, Instruction::Commit { cost, cooldown })
    }

    fn apply(&mut self, table: &Table<'a>) -> Option<()> {
        let names = self.scope.names;
        let to = table.require("to").and_then(|item| self.who(item));
        let [level, stacks, values, duration, period, tags, object] =
            bundle::SPEC_KEYS.map(|key| table.get(key));
        let [level, stacks] = [level, stacks].map(|item| self.number(item?, to));
        let [duration, period] = [duration, period].map(|item| self.time(item?, to));
        let values = names.keyed(values, "tag", |item| Some(self.number(item, to)));
        let item = table.require("effect")?;
        let effect = names.name("effect", item)?;
        names.facts.check_callers(
            effect,
            values.iter().map(|value| &*value.0.text),
            item,
            true,
        );
        if stacks
            .as_ref()
            .and_then(Formula::constant)
            .is_some_and(|stacks| !(1.0..=MAX_STACKS as f32).contains(&stacks))
        {
            table
                .get("stacks")?
                .error(format!("expected 1 to {MAX_STACKS} stacks"));
        }
        let application = Application {
            effect: EffectId::named(effect),
            values: values
                .into_iter()
                .filter_map(|(tag, value)| Some((Tag::named(&tag.text), value?)))
                .collect(),
            tags: tags.map(|tags| names.tags(tags)).unwrap_or_default(),
            source_object: object.and_then(bundle::source_object),
            level,
            stacks,
            duration,
            period,
        };
        self.emit(table, Instruction::Apply(Box::new(application), to?))
    }

    fn remove(&mut self, table: &Table<'a>) -> Option<()> {
        const WHAT: [&str; 2] = ["effect", "effects"];
        let (to, source) = (
            table.require("to").and_then(|item| self.who(item)),
            table.get("source").and_then(|item| self.who(item)),
        );
        let stacks = table.get("stacks").and_then(|item| self.number(item, to));
        let query = match table.at_most_one(&WHAT) {
            Some(("effect", item)) => self.scope.names.effect(item).map(EffectQuery::from),
            Some((_, item)) => query::effects(item, self.scope.names),
            None => table.lacks(&WHAT),
        };
        self.emit(
            table,
            Instruction::Remove {
                query: Box::new(query?),
                to: to?,
                source,
                stacks,
            },
        )
    }

    fn set(&mut self, table: &Table<'a>) -> Option<()> {
        let to = table
            .require("value")
            .and_then(|item| self.number(item, None));
        let value = self.value(table.require("name")?)?;
        self.emit(table, Instruction::Set { value, to: to? })
    }

    /// Whom an event or a cue is for, its magnitude and its tag.
    fn signal(&self, table: &Table<'a>, key: &'static str) -> Option<(Who, Option<Formula>, Tag)> {
        let to = table
            .get("to")
            .map_or(Some(Who::Owner), |item| self.who(item));
        let magnitude = table
            .get("magnitude")
            .and_then(|item| self.number(item, to));
        let tag = self.scope.names.tag(table.require(key)?)?;
        Some((to?, magnitude, tag))
    }

    fn send(&mut self, table: &Table<'a>) -> Option<()> {
        let target = table.get("target").and_then(|item| self.who(item));
        let (to, magnitude, event) = self.signal(table, "event")?;
        self.emit(
            table,
            Instruction::Send {
                event,
                to,
                target,
                magnitude,
            },
        )
    }

    fn cue(&mut self, table: &Table<'a>) -> Option<()> {
        let lasting = table.flag("lasting");
        let (to, magnitude, cue) = self.signal(table, "cue")?;
        if lasting && to != Who::Owner {
            table
                .item
                .error("an ability's lasting cue is on its owner")
                .help("for another actor, apply an effect that has `cues`");
        }
        self.emit(
            table,
            Instruction::Cue {
                cue,
                to,
                magnitude,
                lasting,
            },
        )
    }

    fn playing(&self, table: &Table<'a>) -> Option<Playing> {
        let rate = table.get("rate").and_then(|item| self.number(item, None));
        let section = table.get("section").and_then(Item::text).map(str::to_owned);
        let slot = table
            .get("slot")
            .and_then(|item| item.whole(0, u8::MAX))
            .unwrap_or(0);
        Some(Playing {
            montage: MontageId::named(
                self.scope
                    .names
                    .name("montage", table.require("montage")?)?,
            ),
            rate,
            section,
            slot,
        })
    }

    /// What goes to the game. The name under `key` is of that kind, if it has one.
    fn arguments(&self, table: &Table<'a>, key: &'static str, kind: Option<&str>) -> Option<Call> {
        let to = table
            .get("to")
            .map_or(Some(Who::Target), |item| self.who(item));
        let value =
            |(name, item): (&Name, Item<'_>)| Some((name.text.clone(), self.number(item, None)?));
        let values: Vec<_> = table
            .get("values")
            .into_iter()
            .flat_map(Item::entries)
            .filter_map(value)
            .collect();
        if values.len() > limits::ABILITY_VALUES {
            table.item.error(format!(
                "the action is over the limit of {} values",
                limits::ABILITY_VALUES
            ));
        }
        let item = table.require(key)?;
        let name = match kind {
            Some(kind) => self.scope.names.name(kind, item)?,
            None => item.text().filter(|_| {
                item.name()
                    .is_some_and(|name| name.is_valid("spawn", item.sink))
            })?,
        };
        Some(Call {
            name: name.to_owned(),
            values,
            to: to?,
        })
    }

    fn spawn(&mut self, table: &Table<'a>) -> Option<()> {
        let shared = table.flag("shared");
        self.emit(
            table,
            Instruction::Spawn {
                call: self.arguments(table, "what", None)?,
                shared,
            },
        )
    }

    fn summon(&mut self, table: &Table<'a>) -> Option<()> {
        let (list, ends_with_ability) = (
            table.get("name").and_then(|item| self.list(item)),
            table.flag("ends_with_ability"),
        );
        let bundles = table
            .require("bundles")?
            .list()
            .filter_map(|item| self.scope.names.name("bundle", item))
            .map(BundleId::named);
        self.emit(
            table,
            Instruction::Summon {
                bundles: bundles.collect(),
                list,
                ends_with_ability,
            },
        )
    }

    fn find(&mut self, table: &Table<'a>) -> Option<()> {
        let call = self.arguments(table, "query", Some("query"));
        let count = table.get("count").and_then(|item| self.value(item));
        let list = self.list(table.require("name")?)?;
        self.emit(
            table,
            Instruction::Find {
                call: call?,
                list,
                count,
            },
        )
    }

    fn call(&mut self, table: &Table<'a>) -> Option<()> {
        let call = self.arguments(table, "action", Some("action"))?;
        let action = self.scope.code.actions.get(&call.name).copied();
        self.emit(table, Instruction::Call(call, action))
    }
}
