//! All that a change in one concept sets off in the concepts above it, which it may not call itself.

use super::{Run, View};
use crate::effect::{Prepared, Spec};
use crate::handle::{ActorIndex, Id};

impl View<'_> {
    /// Whether a spec is a cost or a cooldown that an ability of the actor puts on the actor itself.
    pub(crate) fn is_payment(self, who: ActorIndex, spec: &Spec) -> bool {
        let ability = self.schema.abilities.find(spec.ability);
        ability.is_some_and(|info| {
            let mut own = info
                .def
                .cost_effects
                .iter()
                .chain(&info.def.cooldown_effects);
            spec.source == Some(self.store.id(who)) && own.any(|&effect| effect == spec.effect)
        })
    }
}

impl Run<'_> {
    /// The count of a tag that the actor holds directly has changed. `flips` has the bits of the
    /// tags that came or went with it.
    #[inline]
    pub(crate) fn on_tag_counted(&mut self, who: ActorIndex, tag: u32, flips: u64) {
        self.review_effects_later(who, tag, flips);
    }

    /// A tag, or a parent of one, has come or gone.
    #[inline(always)]
    pub(crate) fn on_tag_flipped(&mut self, who: ActorIndex, tag: u32, gained: bool) {
        self.note_flip(who, tag, gained);
        if self.schema.tag_moves_abilities[tag as usize] {
            self.tag_reaches_abilities(who, self.schema.tags.info(tag).tag.id, gained);
        }
    }

    /// The actor's modifiers on an attribute must be up to date.
    #[inline]
    pub(crate) fn on_modifiers_needed(&mut self, who: ActorIndex, attribute: u32) {
        self.follow_live_captures(who, attribute);
    }

    /// A change to attributes that thresholds or charges may follow is complete.
    pub(crate) fn on_values_settled(&mut self, who: ActorIndex) {
        if self.schema.attributes.any_afterwork
            && self.store.is_live(who)
            && self.store.leaving != Some(who)
        {
            self.follow_thresholds(who);
            self.follow_extra_charges(who, false);
        }
    }

    /// An attribute set is about to be taken from the actor.
    pub(crate) fn on_set_leaving(&mut self, who: ActorIndex) {
        self.freeze_live_captures(who);
    }

    /// A lasting effect has been put on the actor, inhibited or not.
    #[inline]
    pub(crate) fn on_effect_started(
        &mut self,
        who: ActorIndex,
        effect: Id,
        def: &Prepared,
        spec: &Spec,
        inhibited: bool,
    ) {
        if !def.abilities.is_empty() {
            self.grant_from_effect(who, effect, def, spec, inhibited);
        }
    }

    /// An effect has been applied without being inhibited, or has resumed.
    #[inline]
    pub(crate) fn on_effect_acting(&mut self, who: ActorIndex, def: &Prepared) {
        self.cancel_by_effect(who, def);
    }

    /// A lasting effect has resumed, or has been inhibited.
    pub(crate) fn on_effect_switched(
        &mut self,
        who: ActorIndex,
        effect: Id,
        def: &Prepared,
        on: bool,
    ) {
        if !def.abilities.is_empty() {
            self.switch_from_effect(who, effect, def, on);
        }
    }

    /// A lasting effect has been stacked or edited to another level.
    pub(crate) fn on_effect_levelled(
        &mut self,
        who: ActorIndex,
        effect: Id,
        def: &Prepared,
        level: f32,
    ) {
        if !def.abilities.is_empty() {
            self.level_from_effect(who, effect, level);
        }
    }

    /// A lasting effect has been taken off the actor.
    #[inline]
    pub(crate) fn on_effect_ended(&mut self, who: ActorIndex, effect: Id, def: &Prepared) {
        if !def.abilities.is_empty() {
            self.revoke_from_effect(who, effect, def);
        }
    }
}
