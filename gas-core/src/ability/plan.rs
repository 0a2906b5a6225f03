//! What checking and paying for an ability need, worked out once from its definition.

use std::ops::Range;

use super::{AbilityDef, Trigger};
use crate::attribute::ModifierOp;
use crate::effect::{ActiveEffect, Modifier, Prepared};
use crate::id::{EffectId, Tag};
use crate::runtime::ActorRef;
use crate::schema::SchemaData;

/// Tags, each as the numbers of itself and its descendants.
#[derive(Clone, Default)]
pub(super) struct Families(Vec<Range<u32>>);

impl Families {
    fn of(schema: &SchemaData, tags: &[Tag]) -> Self {
        let family = |&tag: &Tag| schema.tags.family(tag);
        Self(tags.iter().filter_map(family).collect())
    }

    #[inline(always)]
    pub(super) fn any_on(&self, actor: ActorRef<'_>) -> bool {
        !self.0.is_empty() && actor.state.tags.has_in_any(self.0.iter().cloned())
    }

    #[inline(always)]
    pub(super) fn all_on(&self, actor: ActorRef<'_>) -> bool {
        (self.0.iter()).all(|family| actor.state.tags.has_in(family.clone()))
    }

    /// Whether an effect is granting any of them.
    #[inline(always)]
    pub(super) fn come_from(&self, schema: &SchemaData, effect: &ActiveEffect) -> bool {
        for &tag in effect.def(schema).granted_tags() {
            if self.0.iter().any(|family| family.contains(&tag)) {
                return !effect.inhibited;
            }
        }
        false
    }
}

#[derive(Clone, Default)]
pub(super) struct Plan {
    pub(super) requires: Families,
    pub(super) blocked_by: Families,
    /// Whether it has any tag requirement on its event's source or target.
    pub(super) checks_parties: bool,
    /// Whether it starts when it is granted.
    pub(super) passive: bool,
    /// The numbers of its cost effects.
    pub(super) costs: Vec<u32>,
    /// What they do to each attribute, if that is one constant for each.
    pub(super) price: Option<Vec<(u32, ModifierOp, f32)>>,
    /// Whether a cost can fail after another has been paid, or displace an effect.
    pub(super) needs_undo: bool,
    /// The tags that each of its cooldowns grants.
    pub(super) cooling: Vec<Families>,
    /// The numbers of the cooldowns whose length is not a constant.
    pub(super) varying: Vec<u32>,
}

/// The numbers of the effects that are registered.
pub(super) fn numbers(schema: &SchemaData, effects: &[EffectId]) -> Vec<u32> {
    let number = |effect: &EffectId| schema.effects.position(effect.hash);
    effects.iter().filter_map(number).collect()
}

impl Plan {
    pub(super) fn of(def: &AbilityDef, schema: &SchemaData) -> Self {
        let effect = |&number: &u32| &schema.effects[number as usize];
        let costs = numbers(schema, &def.cost_effects);
        let price = price(schema, costs.iter().map(effect));
        let only_own = costs.len() == usize::from(!def.costs.is_empty());
        let mut cooldowns = numbers(schema, &def.cooldown_effects);
        let granted = |def: &Prepared| Families::of(schema, &def.grants);
        let cooling = cooldowns.iter().map(effect).map(granted).collect();
        cooldowns.retain(|n| (effect(n).timings()).any(|it| it.1.amount.constant().is_none()));
        let source = def.source_requires.len() + def.source_blocked_by.len();
        Self {
            requires: Families::of(schema, &def.requires),
            blocked_by: Families::of(schema, &def.blocked_by),
            checks_parties: source + def.target_requires.len() + def.target_blocked_by.len() > 0,
            passive: def.triggers.contains(&Trigger::Granted),
            needs_undo: !(only_own && price.is_some() && def.custom_costs.is_empty()),
            costs,
            price,
            cooling,
            varying: cooldowns,
        }
    }
}

fn price<'s>(
    schema: &SchemaData,
    costs: impl Iterator<Item = &'s Prepared>,
) -> Option<Vec<(u32, ModifierOp, f32)>> {
    let always = |it: &Modifier| it.if_source.is_empty() && it.if_target.is_empty();
    let mut price: Vec<(u32, _, _)> = Vec::new();
    for cost in costs {
        if !cost.captures.is_empty() || !cost.modifiers.iter().all(always) {
            return None;
        }
        for modifier in &cost.modifiers {
            let attribute = schema.attributes.find(modifier.attribute)?.id;
            if price.iter().any(|earlier| earlier.0 == attribute) {
                return None;
            }
            price.push((attribute, modifier.op, modifier.magnitude.constant()?));
        }
    }
    Some(price)
}
