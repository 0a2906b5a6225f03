//! Checking a definition against the schema, and working out once what each application needs.

use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::magnitude::Input;
use super::plan::Plan;
use super::stacking::MAX_STACKS;
use super::{Calculation, Capture, Effect, Lifetime, Magnitude, Spec, StackDuration, Timing};
use crate::error::Error;
use crate::formula::Formula;
use crate::id::{EffectId, Tag};
use crate::name::Named;
use crate::schema::{Checker, SchemaData};
use crate::tag::TagQuery;
use crate::time::SHORTEST;

/// The most modifiers that one effect may have.
const MAX_MODIFIERS: usize = 1024;
/// The most rolls in its formulas. Each is kept in the spec, and sent with it.
const MAX_ROLLS: usize = 64;

/// A definition with its name and what follows from it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Prepared {
    pub(crate) id: Named<EffectId>,
    pub(crate) effect: Effect,
    /// Every attribute that it reads.
    pub(crate) captures: Vec<Capture>,
    /// Every tag of the source that it asks about, and whether exactly.
    pub(super) source_tags: Vec<(Tag, bool)>,
    pub(super) plan: Plan,
}

impl Deref for Prepared {
    type Target = Effect;

    #[inline]
    fn deref(&self) -> &Effect {
        &self.effect
    }
}

impl Serialize for Prepared {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.id.name(), &self.effect).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Prepared {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (name, effect) = <(String, Effect)>::deserialize(deserializer)?;
        Ok(Self::unchecked(EffectId::named(&name), &name, effect))
    }
}

impl Effect {
    #[inline]
    pub(crate) fn is_instant(&self) -> bool {
        matches!(self.lifetime, Lifetime::Instant)
    }

    /// Whether its modifiers change current values, as opposed to being executed.
    #[inline]
    pub(super) fn modifies_current(&self) -> bool {
        !self.is_instant() && self.period.is_none()
    }

    pub(crate) fn timings(&self) -> impl Iterator<Item = (&'static str, &Timing)> {
        let duration = match &self.lifetime {
            Lifetime::Timed(timing) => Some(("duration", timing)),
            _ => None,
        };
        duration
            .into_iter()
            .chain(self.period.iter().map(|timing| ("period", timing)))
    }

    fn magnitudes(&self) -> impl Iterator<Item = &Magnitude> {
        let timings = self.timings().map(|(_, timing)| &timing.amount);
        self.modifiers
            .iter()
            .map(|modifier| &modifier.magnitude)
            .chain(timings)
            .chain(&self.chance)
    }

    pub(crate) fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.magnitudes().filter_map(Magnitude::as_formula)
    }

    /// Gives each formula's rolls numbers of their own.
    fn number_rolls(&mut self) {
        let duration = match &mut self.lifetime {
            Lifetime::Timed(timing) => Some(timing),
            _ => None,
        };
        let timings = duration
            .into_iter()
            .chain(&mut self.period)
            .map(|timing| &mut timing.amount);
        let mut next = 0;
        for magnitude in self
            .modifiers
            .iter_mut()
            .map(|modifier| &mut modifier.magnitude)
            .chain(timings)
            .chain(&mut self.chance)
        {
            if let Input::Formula(formula, first) = &mut magnitude.input {
                (*first, next) = (next, next + formula.rolls() as u32);
            }
        }
    }

    /// Each calculation that it uses, with the kind that it must be.
    pub(crate) fn calculations(&self) -> impl Iterator<Item = (&'static str, &Calculation)> {
        let magnitudes = self
            .magnitudes()
            .filter_map(|magnitude| match &magnitude.input {
                Input::Custom(calculation) => Some(("magnitude", calculation)),
                _ => None,
            });
        let lists = [
            ("execution", &self.executions),
            ("requirement", &self.requirements),
            ("interceptor", &self.interceptors),
        ];
        magnitudes.chain(
            lists
                .into_iter()
                .flat_map(|(kind, list)| list.iter().map(move |calculation| (kind, calculation))),
        )
    }
}

impl Magnitude {
    /// The attributes that it reads.
    pub(super) fn captures<'a>(&'a self, schema: &'a SchemaData) -> &'a [Capture] {
        match &self.input {
            Input::Capture(capture) => std::slice::from_ref(capture),
            Input::Formula(formula, _) => formula.captures(),
            Input::Custom(calculation) => schema
                .calculations
                .find(calculation.hash)
                .map_or(&[], |found| found.captures),
            _ => &[],
        }
    }
}

impl Prepared {
    /// A definition that still has to pass [`check`](Self::check) and be [`derive`](Self::derive)d.
    pub(crate) fn unchecked(id: EffectId, name: &str, effect: Effect) -> Self {
        let (captures, source_tags) = Default::default();
        Self {
            id: Named::new(id, name),
            effect,

            captures,
            source_tags,
            plan: Plan::default(),
        }
    }

    /// Checks a definition that was built at run time, and gives it in a form ready to apply.
    pub(super) fn adopt(built: &Arc<Self>, schema: &SchemaData) -> Result<Arc<Self>, Error> {
        if schema.effects.position(built.id.hash).is_some() {
            return Err(Error::invalid(format!(
                "`{}` is already the name of a registered effect",
                built.id
            )));
        }
        Checker::first_error(schema, "effect", built.id.name(), |checker| {
            built.check(checker)
        })?;
        let mut ready = Self::clone(built);
        ready.derive(schema);
        Ok(if ready == **built {
            built.clone()
        } else {
            Arc::new(ready)
        })
    }

    /// Works out what follows from the definition under a schema.
    pub(crate) fn derive(&mut self, schema: &SchemaData) {
        self.effect.number_rolls();
        let effect = &self.effect;
        let registered = || {
            effect
                .calculations()
                .filter_map(|(_, used)| schema.calculations.find(used.hash))
        };
        let direct = effect
            .magnitudes()
            .flat_map(|magnitude| magnitude.captures(schema));
        self.captures.clear();
        for capture in direct.chain(registered().flat_map(|found| found.captures)) {
            if !self.captures.contains(capture) {
                self.captures.push(*capture);
            }
        }
        let asked = registered()
            .flat_map(|found| found.source_tags)
            .copied()
            .chain(
                effect
                    .formulas()
                    .flat_map(|formula| formula.tags_of(super::Side::Source)),
            )
            .map(|tag| (tag, false));
        self.source_tags = effect
            .modifiers
            .iter()
            .flat_map(|modifier| modifier.if_source.tags())
            .chain(asked)
            .collect();

        self.plan = Plan::of(effect, &self.captures, !self.source_tags.is_empty(), schema);
    }

    pub(crate) fn check(&self, checker: &mut Checker<'_>) {
        for tags in [
            &self.tags,
            &self.grants,
            &self.blocks,
            &self.cancels,
            &self.cues,
        ] {
            checker.tags(tags);
        }
        let conditions = self.modifiers.iter().flat_map(|modifier| {
            [
                &modifier.if_source,
                &modifier.if_target,
                &modifier.if_hit,
                &modifier.if_opponent,
            ]
        });
        for query in [
            &self.requires,
            &self.ongoing,
            &self.removed_by,
            &self.paused_by,
        ]
        .into_iter()
        .chain(conditions)
        {
            checker.query(query);
        }
        for query in self.immune_to.iter().chain(&self.displaces) {
            checker.effect_query(query);
        }
        let overflow = self
            .stacking
            .iter()
            .flat_map(|stacking| &stacking.on_overflow);
        for &effect in self
            .on_apply
            .iter()
            .chain(&self.on_expire)
            .chain(&self.on_early_removal)
            .chain(overflow)
        {
            checker.effect(effect);
        }
        self.check_links(checker);
        for grant in &self.abilities {
            checker.ability(grant.ability);
        }
        for (kind, calculation) in self.calculations() {
            checker.calculation(kind, calculation);
        }
        self.check_numbers(checker);
        self.check_parts(checker);
    }

    fn check_numbers(&self, checker: &mut Checker<'_>) {
        if self.formulas().map(Formula::rolls).sum::<usize>() > MAX_ROLLS {
            checker.fault(format!("has more than {MAX_ROLLS} rolls"));
        }
        if self.modifiers.len() > MAX_MODIFIERS {
            checker.fault(format!("has more than {MAX_MODIFIERS} modifiers"));
        }
        for modifier in &self.modifiers {
            let Some(info) = checker.attribute(modifier.attribute) else {
                continue;
            };
            if self.modifies_current() && info.def.meta {
                checker.fault(format!(
                    "has a lasting modifier on `{}`, which is meta and can only be executed",
                    info.attribute
                ));
            } else if !self.modifies_current() && info.def.derived.is_some() {
                checker.fault(format!(
                    "executes on `{}`, whose base is derived and cannot be changed",
                    info.attribute
                ));
            }
        }
        for magnitude in self.magnitudes() {
            let constant = match &magnitude.input {
                Input::Constant(value) => *value,
                _ => 0.0,
            };
            if !magnitude.shape(constant).is_finite() {
                checker.error(Error::not_finite(format!("a magnitude of `{}`", self.id)));
            }
            match &magnitude.input {
                Input::Caller(tag) => checker.tags(&[*tag]),
                Input::Formula(formula, _) => checker.formula(formula),
                Input::Capture(capture) => _ = checker.attribute(capture.attribute),
                _ => {}
            }
            magnitude
                .curve
                .into_iter()
                .for_each(|curve| checker.curve(curve));
        }
        for (part, timing) in self.timings() {
            let Some(amount) = timing.amount.constant().filter(|amount| amount.is_finite()) else {
                continue;
            };
            let what = || format!("the {part} of `{}`", self.id);
            if let Err(error) =
                timing
                    .span(amount)
                    .at_least(SHORTEST, checker.schema.tick_rate, what)
            {
                checker.error(error);
            }
        }
        if self
            .chance
            .as_ref()
            .and_then(Magnitude::constant)
            .is_some_and(|chance| chance.is_finite() && !(0.0..=1.0).contains(&chance))
        {
            checker.fault("has a chance outside 0 to 1");
        }
        if let Some(stacking) = &self.stacking {
            if stacking.remeasured
                && !matches!(
                    stacking.expiry,
                    super::StackExpiry::RemoveOne | super::StackExpiry::Restart
                )
            {
                checker.fault("is remeasured, but its time never starts again: give it `RemoveOne` or `Restart`");
            }
            if !(1..=MAX_STACKS).contains(&stacking.limit) {
                checker.fault(format!("has a stack limit outside 1 to {MAX_STACKS}"));
            }
            if matches!(stacking.duration, StackDuration::CarryOver(share) if !(share.is_finite() && share >= 0.0))
            {
                checker.fault("carries over a share that is negative, NaN or infinite");
            }
        }
    }

    /// Reports parts that would silently do nothing in this kind of effect.
    fn check_parts(&self, checker: &mut Checker<'_>) {
        let lasting_parts = [
            ("a period", self.period.is_some()),
            ("granted tags", !self.grants.is_empty()),
            ("blocked abilities", !self.blocks.is_empty()),
            (
                "an ongoing requirement",
                self.ongoing != TagQuery::default(),
            ),
            (
                "immunities or interceptors",
                !self.immune_to.is_empty() || !self.interceptors.is_empty(),
            ),
            (
                "effects on ending",
                !self.on_expire.is_empty() || !self.on_early_removal.is_empty(),
            ),
            (
                "an end with its source or ability",
                self.ends_with_source || self.ends_with_ability,
            ),
            ("stacking", self.stacking.is_some()),
            ("a pause", !self.paused_by.is_empty()),
            ("granted abilities", !self.abilities.is_empty()),
        ];
        for (part, _) in lasting_parts
            .into_iter()
            .filter(|&(_, present)| present && self.is_instant())
        {
            checker.fault(format!(
                "is instant, so it cannot have {part}: make it timed or infinite"
            ));
        }
        if self.modifies_current() && !self.executions.is_empty() {
            checker.fault(
                "has an execution that would never run: make it instant or give it a period",
            );
        }
        if !self.modifies_current() && self.modifiers.iter().any(super::Modifier::is_for_hits) {
            checker.fault(
                "has a modifier for some hits, which only a lasting effect with no period can have",
            );
        }
        let follows_hit = |magnitude: &Magnitude| {
            magnitude
                .captures(checker.schema)
                .iter()
                .any(|it| it.live && it.reading == super::Reading::Hit)
        };
        if self.magnitudes().any(follows_hit) {
            checker.fault("has a magnitude whose capture is both live and for a hit: choose one");
        }
        checker.grantable(&self.grants);
        if self.period.is_none() && (self.execute_on_apply || self.partial_last_period) {
            checker.fault("has options for a period, but no period");
        }
    }

    /// The numbers of the tags that it grants.
    #[inline]
    pub(crate) fn granted_tags(&self) -> &[u32] {
        &self.plan.grants
    }

    /// Whether the effect has a tag: one that describes it, one that it grants, or its spec's own.
    pub(super) fn carries(
        &self,
        schema: &SchemaData,
        spec: &Spec,
        wanted: Tag,
        exact: bool,
    ) -> bool {
        let mut tags = self
            .tags
            .iter()
            .chain(&self.grants)
            .copied()
            .chain(spec.extra_tags());
        tags.any(|held| {
            if exact {
                held == wanted
            } else {
                schema.tags.satisfies(held, wanted)
            }
        })
    }
}
