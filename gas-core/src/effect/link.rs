//! What an effect sets off beyond itself: linked effects, and gameplay events.

use serde::{Deserialize, Serialize};

use super::{Effect, Prepared, Side, Spec};
use crate::ability::GameplayEvent;
use crate::handle::ActorIndex;
use crate::id::{EffectId, Tag};
use crate::runtime::{Op, Run};
use crate::schema::Checker;

/// When a linked effect is applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Moment {
    /// After each application.
    Apply,
    /// After each execution of a periodic effect.
    Period,
    /// When it runs out.
    Expire,
    /// When it is removed before its time.
    EarlyRemoval,
    /// On each application to a full stack.
    Overflow,
}

/// Links and events.
impl Effect {
    /// Applies a linked effect after each execution of this periodic one.
    pub fn on_period(mut self, effect: EffectId) -> Self {
        self.links.push((Moment::Period, Side::Target, effect));
        self
    }

    /// Applies a linked effect to this one's source, after those for its target. A source that is gone is skipped.
    pub fn on_source(mut self, when: Moment, effect: EffectId) -> Self {
        self.links.push((when, Side::Source, effect));
        self
    }

    /// Sends its source a gameplay event after each execution. The event's instigator is the source, its
    /// target is the target, and its magnitude is the size of what the first modifier really changed.
    pub fn sends_to_source(mut self, event: Tag) -> Self {
        self.sends.push((event, Side::Source));
        self
    }

    /// Sends its target the event that [`sends_to_source`](Self::sends_to_source) describes.
    pub fn sends_to_target(mut self, event: Tag) -> Self {
        self.sends.push((event, Side::Target));
        self
    }

    #[inline(always)]
    fn listed(&self, when: Moment) -> &[EffectId] {
        match when {
            Moment::Apply => &self.on_apply,
            Moment::Period => &[],
            Moment::Expire => &self.on_expire,
            Moment::EarlyRemoval => &self.on_early_removal,
            Moment::Overflow => self
                .stacking
                .as_ref()
                .map_or(&[], |stacking| &stacking.on_overflow),
        }
    }

    pub(super) fn linked(&self, when: Moment) -> impl Iterator<Item = (Side, EffectId)> {
        let on = move |side| {
            self.links
                .iter()
                .filter(move |link| (link.0, link.1) == (when, side))
                .map(|link| (link.1, link.2))
        };
        self.listed(when)
            .iter()
            .map(|&effect| (Side::Target, effect))
            .chain(on(Side::Target))
            .chain(on(Side::Source))
    }

    pub(super) fn check_links(&self, checker: &mut Checker<'_>) {
        for &(when, _, effect) in &self.links {
            checker.effect(effect);
            match when {
                Moment::Period if self.period.is_none() => {
                    checker.fault("has an effect for each period, but no period")
                }
                Moment::Expire | Moment::EarlyRemoval if self.is_instant() => {
                    checker.fault("is instant, so it cannot have effects on ending: make it timed or infinite");
                }
                Moment::Overflow if self.stacking.is_none() => {
                    checker.fault("has an effect for an overflow, but no stacking")
                }
                _ => {}
            }
        }
        self.sends.iter().for_each(|&(tag, _)| checker.tags(&[tag]));
        if self.modifies_current() && !self.sends.is_empty() {
            checker.fault("sends an event after each execution, but is never executed: make it instant or give it a period");
        }
    }
}

impl Run<'_> {
    #[inline(always)]
    pub(super) fn queue_linked(
        &mut self,
        who: ActorIndex,
        def: &Prepared,
        spec: &Spec,
        when: Moment,
    ) {
        if def.listed(when).len() + def.links.len() > 0 {
            self.queue_each(who, def, spec, when);
        }
    }

    fn party(&self, who: ActorIndex, spec: &Spec, side: Side) -> Option<ActorIndex> {
        match side {
            Side::Target => Some(who),
            Side::Source => self.store.find(spec.source?),
        }
    }

    fn queue_each(&mut self, who: ActorIndex, def: &Prepared, spec: &Spec, when: Moment) {
        for (side, effect) in def.linked(when) {
            let mut linked = spec.linked(effect);
            if self.view().lacks_source(spec) {
                linked.inherit_source(spec, def);
            }
            if let Some(receiver) = self.party(who, spec, side) {
                self.queue_op(receiver, Op::Apply(linked));
            }
        }
    }

    /// Sends the events of an execution whose first modifier changed its attribute by so much.
    pub(super) fn send_effect_events(
        &mut self,
        who: ActorIndex,
        def: &Prepared,
        spec: &Spec,
        change: f32,
    ) {
        for &(tag, side) in &def.sends {
            let mut event = GameplayEvent::new(tag)
                .with_target(self.store.id(who))
                .with_magnitude(change.abs());
            event.instigator = spec.source;
            if let Some(receiver) = self.party(who, spec, side)
                && let Err(error) = self.send_event(receiver, event)
            {
                self.store.fail(error);
            }
        }
    }
}
