//! An ability in the schema: its definition with the shared rules folded in, and its own effects.

use super::{Ability, AbilityDef, Code, Instancing, NetPolicy, Security, TagRelation, Trigger};
use crate::effect::{Effect, Prepared, StackDuration, StackExpiry, Stacking};
use crate::id::{AbilityId, EffectId, Tag};
use crate::name::Named;
use crate::schema::{Checker, SchemaData};

#[derive(Clone)]
pub(crate) struct AbilityInfo {
    pub(crate) id: Named<AbilityId>,
    pub(crate) def: AbilityDef,
    pub(crate) code: Code,
    pub(crate) security: Security,
    /// The numbers of its cost and cooldown effects. Its own cooldown, if it has one, is first.
    pub(crate) costs: Vec<u32>,
    pub(crate) cooldowns: Vec<u32>,
    /// Whether it has any tag requirement on its event's source or target.
    pub(crate) checks_parties: bool,
}

impl AbilityInfo {
    pub(crate) fn of<A: Ability>() -> Self {
        Self {
            id: Named::new(A::ID, A::ID.name),
            def: A::definition(),
            code: Code::of::<A>(),
            security: Security::ClientOrServer,
            costs: Vec::new(),
            cooldowns: Vec::new(),
            checks_parties: false,
        }
    }

    /// Turns its own cost and cooldown into effects, so that they behave like any other.
    pub(crate) fn expand(&mut self, effects: &mut Vec<Prepared>, tags: &mut Vec<(String, Tag)>) {
        let mut register = |part: &str, effect| {
            let name = format!("{}.{part}", self.id);
            effects.push(Prepared::unchecked(EffectId::named(&name), &name, effect));
            EffectId::named(&name)
        };
        let def = &mut self.def;
        if !def.costs.is_empty() {
            let cost = def
                .costs
                .iter()
                .fold(Effect::instant(), |cost, (attribute, amount)| {
                    cost.add(*attribute, amount.clone().negated())
                });
            def.cost_effects.insert(0, register("cost", cost));
        }
        if def
            .cooldown
            .as_ref()
            .is_some_and(|cooldown| cooldown.amount.constant() == Some(0.0))
        {
            (def.cooldown, def.charges) = (None, None);
        }
        let Some(timing) = def.cooldown.clone() else {
            return;
        };
        let tag = def.cooldown_tag.unwrap_or_else(|| {
            let name = format!("Cooldown.{}", self.id);
            tags.push((name.clone(), Tag::named(&name)));
            Tag::named(&name)
        });
        let mut cooldown = Effect::timed(timing).grants([tag]);
        if let Some(charges) = def.charges {
            cooldown = cooldown.stacking(
                Stacking::by_target(charges)
                    .duration(StackDuration::Keep)
                    .expiry(StackExpiry::RemoveOne),
            );
        }
        def.cooldown_effects
            .insert(0, register("cooldown", cooldown));
    }

    pub(crate) fn derive(&mut self, schema: &SchemaData, relations: &[TagRelation]) {
        let def = &mut self.def;
        for relation in relations
            .iter()
            .filter(|relation| schema.tags.overlaps(&def.tags, &[relation.tag]))
            .collect::<Vec<_>>()
        {
            for (list, more) in [
                (&mut def.blocks, &relation.blocks),
                (&mut def.cancels, &relation.cancels),
                (&mut def.requires, &relation.requires),
                (&mut def.blocked_by, &relation.blocked_by),
                (&mut def.cancelled_by, &relation.cancelled_by),
            ] {
                list.extend(more);
                list.sort_by_key(|&tag| schema.tags.find(tag));
                list.dedup();
            }
        }
        let numbers = |effects: &[EffectId]| {
            effects
                .iter()
                .filter_map(|effect| schema.effects.position(effect.hash))
                .collect()
        };
        (self.costs, self.cooldowns) = (numbers(&def.cost_effects), numbers(&def.cooldown_effects));
        let parties = [
            &def.source_requires,
            &def.source_blocked_by,
            &def.target_requires,
            &def.target_blocked_by,
        ];
        self.checks_parties = parties.iter().any(|tags| !tags.is_empty());

        let passive = def.triggers.contains(&Trigger::Granted);
        if passive && def.net == NetPolicy::LocalPredicted {
            // No input starts it, so there is nothing to predict.
            def.net = NetPolicy::ServerOnly;
        }
        self.security = def.security.unwrap_or(
            match def
                .triggers
                .iter()
                .any(|trigger| *trigger != Trigger::InputHeld)
            {
                _ if passive => Security::ServerOnly,
                true => Security::ServerStarts,
                false => Security::ClientOrServer,
            },
        );
    }

    /// The tags whose coming or going starts or cancels it.
    pub(crate) fn moving_tags(&self) -> impl Iterator<Item = Tag> {
        let triggers = self
            .def
            .triggers
            .iter()
            .filter_map(|trigger| match trigger {
                Trigger::TagAdded(tag) | Trigger::TagPresent(tag) => Some(tag),
                _ => None,
            });
        triggers.chain(&self.def.cancelled_by).copied()
    }

    pub(crate) fn check(&self, checker: &mut Checker<'_>) {
        let (def, tree) = (&self.def, &checker.schema.tags);
        for tags in [&def.tags, &def.owned_tags, &def.blocks, &def.cancels] {
            checker.tags(tags);
        }
        let events = def.triggers.iter().filter_map(|trigger| {
            if let Trigger::Event(tag) = trigger {
                Some(*tag)
            } else {
                None
            }
        });
        self.moving_tags()
            .chain(events)
            .for_each(|tag| checker.tags(&[tag]));
        for (required, blocked) in [
            (&def.requires, &def.blocked_by),
            (&def.source_requires, &def.source_blocked_by),
            (&def.target_requires, &def.target_blocked_by),
        ] {
            checker.tags(required);
            checker.tags(blocked);
            for &tag in required
                .iter()
                .filter(|&&tag| tree.overlaps(&[tag], blocked))
            {
                checker.fault(format!(
                    "both requires and is blocked by `{}`, so it could never activate",
                    tree.named(tag)
                ));
            }
        }
        for cost in def
            .cost_effects
            .iter()
            .filter_map(|&effect| checker.effect(effect))
            .collect::<Vec<_>>()
        {
            if !cost.is_instant() {
                checker.fault(format!(
                    "has `{}` as a cost, which is not an instant effect",
                    cost.id
                ));
            }
        }
        for cooldown in def
            .cooldown_effects
            .iter()
            .filter_map(|&effect| checker.effect(effect))
            .collect::<Vec<_>>()
        {
            if cooldown.ends_with_ability {
                checker.fault(format!(
                    "has `{}` as a cooldown, which ends with the ability: use `owned_tags` for that",
                    cooldown.id
                ));
            }
            if cooldown.grants.is_empty() {
                checker.fault(format!(
                    "has `{}` as a cooldown, which grants no tag to check",
                    cooldown.id
                ));
            }
        }
        let steps = self.code.steps;
        for (_, step) in (0..)
            .zip(steps)
            .filter(|&(i, step)| steps[..i].contains(step))
        {
            checker.fault(format!("has two steps named `{step}`: rename one"));
        }
        if def.charges.is_some() && def.cooldown.is_none() {
            checker.fault("has charges, but no cooldown to return them");
        }
        if def.retriggerable && def.instancing != Instancing::PerActor {
            checker.fault("is retriggerable, which needs one state per actor");
        }
        if def.net == NetPolicy::LocalOnly
            && !(def.cost_effects.is_empty()
                && def.custom_costs.is_empty()
                && def.cooldown_effects.is_empty())
        {
            checker.fault("is local only, so the server would never hear of its cost or cooldown");
        }
        let buffer = def
            .input_buffer
            .map(|span| span.at_least(0, checker.schema.tick_rate, || "its input buffer".into()));
        for error in buffer
            .and_then(Result::err)
            .into_iter()
            .chain(self.code.create(&def.config).err())
        {
            checker.error(error);
        }
    }
}
