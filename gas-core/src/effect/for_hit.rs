//! Modifiers that count only for some hits, and the captures that read them.

use super::{Capture, Modifier, Prepared, Reading, Side, Silence, Spec};
use crate::attribute::{Mod, Place, aggregate};
use crate::handle::ActorIndex;
use crate::id::Tag;
use crate::runtime::{ActorRef, View};

/// What an attribute is being read for.
#[derive(Clone, Copy)]
pub(super) struct HitContext<'a> {
    /// Whether the hit has a tag, exactly or not.
    pub(super) has: &'a dyn Fn(Tag, bool) -> bool,
    pub(super) opponent: Option<ActorRef<'a>>,
}

impl Modifier {
    /// An opponent who is absent has no tags.
    fn suits(&self, hit: HitContext<'_>) -> [bool; 2] {
        let opponent = hit.opponent.map_or_else(
            || self.if_opponent.test(&|_, _| false),
            |it| it.matches(&self.if_opponent),
        );
        [self.if_hit.test(hit.has), opponent]
    }

    /// Why it does not count for a hit, or with none for the current value, if it is for hits.
    pub(super) fn unsuited(&self, hit: Option<HitContext<'_>>, view: View<'_>) -> Option<Silence> {
        let tree = &view.schema.tags;
        match hit.map_or(
            [self.if_hit.is_empty(), self.if_opponent.is_empty()],
            |hit| self.suits(hit),
        ) {
            [false, _] => Some(Silence::HitTags {
                needs: self.if_hit.describe(tree),
            }),
            [_, false] => Some(Silence::OpponentTags {
                needs: self.if_opponent.describe(tree),
            }),
            _ => None,
        }
    }
}

impl ActorRef<'_> {
    /// Switches on those of an attribute's modifiers that count for a hit, and says whether there were any.
    pub(super) fn switch_on_for(self, hit: HitContext<'_>, mods: &mut [Mod]) -> bool {
        let mut any = false;
        for m in mods.iter_mut().filter(|m| !m.on) {
            if let Some(effect) = self
                .state
                .effects
                .get(m.slot)
                .filter(|effect| !effect.inhibited)
            {
                let modifier = &effect.def(self.view.schema).modifiers[usize::from(m.index)];
                m.on = modifier.is_for_hits()
                    && modifier.suits(hit) == [true; 2]
                    && modifier.holds(&effect.spec, self);
                any |= m.on;
            }
        }
        any
    }

    /// `None` if the actor lacks the attribute, and NaN if a client cannot know it.
    pub(super) fn value_for(self, place: Place, hit: HitContext<'_>) -> Option<f32> {
        let (store, slot) = (self.view.store, self.values().get(place)?);
        if !store.is_authority() && !self.shows_effects(store.sight(self.who)) {
            return Some(f32::NAN);
        }
        let mut mods = smallvec::SmallVec::<[Mod; 16]>::from_slice(
            &self.state.effects.mods().of(place.id).ordered(),
        );
        if !self.switch_on_for(hit, &mut mods) {
            return Some(slot.current);
        }
        let (min, max) = self
            .view
            .schema
            .attributes
            .info(place.id)
            .bounds(self.values());
        let value = aggregate(&mods, slot.base);
        Some(if value.is_nan() {
            value
        } else {
            value.min(max).max(min).clamp(f32::MIN, f32::MAX)
        })
    }

    /// An attribute as it counts for an ability with these tags.
    pub(crate) fn value_for_tags(self, place: Place, tags: &[Tag]) -> Option<f32> {
        let has = |wanted, exact| self.view.schema.tags.lists(tags, wanted, exact);
        self.value_for(
            place,
            HitContext {
                has: &has,
                opponent: None,
            },
        )
    }
}

impl View<'_> {
    /// `None` if the actor that it reads is not here, or lacks the attribute.
    pub(super) fn read_for_hit(
        self,
        capture: Capture,
        target: Option<ActorIndex>,
        def: &Prepared,
        spec: &Spec,
    ) -> Option<f32> {
        let (schema, source) = (
            self.schema,
            spec.source.and_then(|source| self.store.find(source)),
        );
        let (own, other) = if capture.side == Side::Source {
            (source, target)
        } else {
            (target, source)
        };
        let ability = schema
            .abilities
            .find(spec.ability)
            .map_or(&[][..], |info| &info.def.tags);
        let has = |tag, exact| {
            def.carries(schema, spec, tag, exact) || schema.tags.lists(ability, tag, exact)
        };
        let hit = HitContext {
            has: &has,
            opponent: other.map(|who| self.actor_at(who)),
        };
        self.actor_at(own?)
            .value_for(schema.attributes.find(capture.attribute)?, hit)
    }

    #[inline(never)]
    pub(super) fn capture_for_hit(
        self,
        target: Option<ActorIndex>,
        def: &Prepared,
        spec: &mut Spec,
    ) {
        for &capture in def
            .captures
            .iter()
            .filter(|capture| capture.reading == Reading::Hit)
        {
            if let Some(value) = self.read_for_hit(capture, target, def, spec) {
                spec.put_capture(capture, value);
            }
        }
    }
}
