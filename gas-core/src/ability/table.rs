//! An ability in the schema: its definition with the shared rules folded in, and its own effects.

use super::plan::{Plan, numbers};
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
    /// Its actions, if it is written in data.
    pub(crate) program: Option<std::sync::Arc<dyn super::Program>>,
    pub(crate) security: Security,
    /// The numbers of its cooldown effects. Its own cooldown, if it has one, is first.
    pub(crate) cooldowns: Vec<u32>,
    pub(super) plan: Plan,
}

impl AbilityInfo {
    pub(crate) fn of<A: Ability>() -> Self {
        Self {
            id: Named::new(A::ID, A::ID.name),
            def: A::definition(),
            code: Code::of::<A>(),
            program: None,
            security: Security::ClientOrServer,
            cooldowns: Vec::new(),
            plan: Plan::default(),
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
            let mut cost = Effect::instant();
            for (attribute, amount) in &def.costs {
                cost = cost.add(*attribute, amount.clone().negated());
            }
            def.cost_effects.insert(0, register("cost", cost));
        }
        if (def.cooldown.as_ref()).is_some_and(|timing| timing.amount.constant() == Some(0.0)) {
            (def.cooldown, def.charges, def.extra_charges, def.remeasured) =
                (None, None, None, false);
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
            let limit = def
                .extra_charges
                .map_or(charges, |_| crate::effect::MAX_STACKS);
            let pool = Stacking {
                remeasured: def.remeasured,
                ..Stacking::by_target(limit).duration(StackDuration::Keep)
            };
            cooldown = cooldown.stacking(pool.expiry(StackExpiry::RemoveOne));
        }
        def.cooldown_effects
            .insert(0, register("cooldown", cooldown));
    }

    pub(crate) fn derive(&mut self, schema: &SchemaData, relations: &[TagRelation]) {
        let def = &mut self.def;
        for relation in relations {
            if !schema.tags.overlaps(&def.tags, &[relation.tag]) {
                continue;
            }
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
        self.cooldowns = numbers(schema, &def.cooldown_effects);
        self.plan = Plan::of(def, schema);
        if self.plan.passive && def.net == NetPolicy::LocalPredicted {
            // No input starts it, so there is nothing to predict.
            def.net = NetPolicy::ServerOnly;
        }
        let triggered = def.triggers.iter().any(|it| *it != Trigger::InputHeld);
        self.security = def.security.unwrap_or(match triggered {
            _ if self.plan.passive => Security::ServerOnly,
            true => Security::ServerStarts,
            false => Security::ClientOrServer,
        });
    }

    /// The attribute that adds to its charges.
    pub(crate) fn extra_charges(&self) -> Option<crate::id::Attribute> {
        self.def.extra_charges
    }

    /// The tags whose coming or going starts or cancels it.
    pub(crate) fn moving_tags(&self) -> impl Iterator<Item = Tag> {
        let triggers = self.def.triggers.iter().filter_map(Trigger::owner_tag);
        triggers.chain(self.def.cancelled_by.iter().copied())
    }

    pub(crate) fn check(&self, checker: &mut Checker<'_>) {
        let (def, tree) = (&self.def, &checker.schema.tags);
        for tags in [&def.tags, &def.owned_tags, &def.blocks, &def.cancels] {
            checker.tags(tags);
        }
        checker.grantable(&def.owned_tags);
        let events = def.triggers.iter().filter_map(Trigger::event_tag);
        checker.tags(&self.moving_tags().chain(events).collect::<Vec<_>>());
        for (required, blocked) in [
            (&def.requires, &def.blocked_by),
            (&def.source_requires, &def.source_blocked_by),
            (&def.target_requires, &def.target_blocked_by),
        ] {
            checker.tags(required);
            checker.tags(blocked);
            for &tag in required {
                if tree.overlaps(&[tag], blocked) {
                    let tag = tree.named(tag);
                    checker.fault(format!(
                        "both requires and is blocked by `{tag}`, so it could never activate"
                    ));
                }
            }
        }
        for &cost in &def.cost_effects {
            let cost = checker.effect(cost);
            if let Some(cost) =
                cost.filter(|cost| cost.formulas().any(|formula| formula.rolls() > 0))
            {
                checker.fault(format!(
                    "has a roll in its cost `{}`, so no one could tell whether it can be paid",
                    cost.id
                ));
            }
            if let Some(cost) = cost.filter(|cost| !cost.is_instant()) {
                let id = &cost.id;
                checker.fault(format!(
                    "has `{id}` as a cost, which is not an instant effect"
                ));
            }
        }
        for &cooldown in &def.cooldown_effects {
            let Some(cooldown) = checker.effect(cooldown) else {
                continue;
            };
            let mut fault =
                |why| checker.fault(format!("has `{}` as a cooldown, {why}", cooldown.id));
            if cooldown.ends_with_ability {
                fault("which ends with the ability: use `owned_tags` for that");
            }
            if cooldown.grants.is_empty() {
                fault("which grants no tag to check");
            }
        }
        let steps = self.code.steps.iter().enumerate();
        for (_, step) in steps.filter(|&(i, step)| self.code.steps[..i].contains(step)) {
            checker.fault(format!("has two steps named `{step}`: rename one"));
        }
        if def.charges.is_some() && def.cooldown.is_none() {
            checker.fault("has charges, but no cooldown to return them");
        }
        def.extra_charges
            .into_iter()
            .for_each(|attribute| _ = checker.attribute(attribute));
        if def.charges.is_none() && (def.extra_charges.is_some() || def.remeasured) {
            checker.fault("has options for its charges, but no charges: give it at least 1");
        }
        if def.retriggerable && def.instancing != Instancing::PerActor {
            checker.fault("is retriggerable, which needs one state per actor");
        }
        let keeps_fields =
            def.instancing == Instancing::PerActor && def.net != NetPolicy::LocalOnly;
        if !self.code.replicated.is_empty() && !keeps_fields {
            checker.fault("replicates a field, which needs one state per actor, on the server");
        }
        let payments = def.cost_effects.len() + def.custom_costs.len() + def.cooldown_effects.len();
        if def.net == NetPolicy::LocalOnly && payments > 0 {
            checker.fault("is local only, so the server would never hear of its cost or cooldown");
        }
        let (rate, what) = (checker.schema.tick_rate, || "its input buffer".into());
        if let Some(Err(error)) = def.input_buffer.map(|span| span.at_least(0, rate, what)) {
            checker.error(error);
        }
        if let Err(error) = self.code.create(&def.config) {
            checker.error(error);
        }
    }
}
