//! Reads `[sim]`.
#![cfg_attr(
    not(feature = "sim"),
    allow(dead_code, reason = "it is checked, but not played")
)]

use gas_core::__private::script::{Context, Formula, Kind, Place};
use gas_core::{AbilityId, Attribute, BundleId, Grant};

use super::script::Reader;
use crate::define::{Scope, bundle, formula};
use crate::item::{Item, Table};
use crate::limits;
use crate::name::Name;

const PRIORITY: Place = Place {
    name: "a priority",
    context: Context::LEVEL.union(Context::SOURCE).union(Context::TARGET),
};

#[derive(Clone, Debug)]
pub(super) struct Fight {
    pub(super) ticks: u64,
    pub(super) actor: usize,
    pub(super) target: usize,
    pub(super) measure: (Attribute, Name),
    pub(super) builds: Vec<Build>,
}

#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub(super) ability: AbilityId,
    pub(super) name: Name,
    pub(super) when: Option<Formula>,
    /// For how many ticks its input is held down.
    pub(super) hold: Option<u64>,
}

/// What the actor has on top of its own, and how it plays.
#[derive(Clone, Debug, Default)]
pub(super) struct Build {
    pub(super) name: String,
    pub(super) bundles: Vec<BundleId>,
    pub(super) abilities: Vec<Grant>,
    pub(super) bases: Vec<(Attribute, f32)>,
    pub(super) priority: Vec<Choice>,
}

impl Reader<'_> {
    pub(super) fn fight(&self, table: &Table<'_>) -> Option<Fight> {
        let ticks = table
            .require("duration")
            .and_then(|item| match self.tick(item)? {
                0 => item.expected("a time of at least one tick", "`\"60s\"`"),
                ticks => Some(ticks),
            });
        let [actor, target] = ["actor", "target"].map(|key| self.actor_index(table.require(key)?));
        let measure = table
            .require("measure")
            .and_then(|item| self.names.attribute(item).zip(item.name()));
        let priority = table
            .require("priority")
            .map(|item| self.priority(item))
            .unwrap_or_default();
        let builds = table
            .get("builds")
            .into_iter()
            .flat_map(Item::entries)
            .filter(|(name, _)| name.is_valid("build", table.item.sink));
        let mut builds: Vec<_> = builds
            .filter_map(|(name, item)| item.table(|table| Some(self.build(name, table, &priority))))
            .collect();
        if builds.len() > limits::SIM_BUILDS {
            table.item.error(format!(
                "the simulation is over the limit of {} builds",
                limits::SIM_BUILDS
            ));
        }
        if builds.is_empty() {
            builds.push(Build {
                name: "base".into(),
                priority,
                ..Build::default()
            });
        }
        Some(Fight {
            ticks: ticks?,
            actor: actor?,
            target: target?,
            measure: measure?,
            builds,
        })
    }

    fn priority(&self, list: Item<'_>) -> Vec<Choice> {
        let choice = |table: &Table<'_>| {
            let when = table
                .get("when")
                .and_then(|item| formula::compile(item, self.names, PRIORITY, Kind::Test));
            let (hold, item) = (
                table.get("hold").and_then(|item| self.tick(item)),
                table.require("ability")?,
            );
            Some(Choice {
                ability: self.names.ability(item)?,
                name: item.name()?,
                when,
                hold,
            })
        };
        list.list().filter_map(|item| item.table(choice)).collect()
    }

    fn build(&self, name: &Name, table: &Table<'_>, priority: &[Choice]) -> Build {
        let (names, scope) = (
            self.names,
            Scope {
                names: self.names,
                code: self.code,
            },
        );
        let bases = names.keyed(table.get("set_base"), "attribute", |item| {
            formula::constant(item, names)
        });
        Build {
            name: name.text.clone(),
            bundles: table
                .list("bundles")
                .filter_map(|item| names.name("bundle", item))
                .map(BundleId::named)
                .collect(),
            abilities: table
                .list("abilities")
                .filter_map(|item| bundle::grant(item, &scope))
                .collect(),
            bases: bases
                .into_iter()
                .map(|(name, base)| (Attribute::named(&name.text), base))
                .collect(),
            priority: table
                .get("priority")
                .map_or_else(|| priority.to_vec(), |item| self.priority(item)),
        }
    }
}
