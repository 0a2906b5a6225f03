//! Reading an actor's effects.

use std::fmt;

use super::{ActiveEffect, EffectQuery, Prepared, Spec, StackWinner};
use crate::error::Error;
use crate::handle::{EffectHandle, Hint};
use crate::id::{EffectId, Tag};
use crate::name::Named;
use crate::payload::Payload;
use crate::runtime::ActorRef;
use crate::time::{Interval, fine};

/// A lasting effect on an actor.
#[derive(Clone, Copy)]
pub struct EffectRef<'w> {
    pub(super) actor: ActorRef<'w>,
    pub(super) active: &'w ActiveEffect,
    slot: u32,
}

impl<'w> EffectRef<'w> {
    pub(super) fn def(self) -> &'w Prepared {
        self.active.def(self.actor.view.schema)
    }

    /// Its handle.
    pub fn handle(self) -> EffectHandle {
        EffectHandle {
            actor: self.actor.id(),
            id: self.active.id,
            hint: Hint(self.slot),
        }
    }

    /// Its definition's id and name.
    pub fn id(self) -> &'w Named<EffectId> {
        &self.def().id
    }

    /// The spec of its newest application: level, source, values and context.
    pub fn spec(self) -> &'w Spec {
        self.actor.reveal();
        &self.active.spec
    }

    /// Its stacks: 1 if it does not stack.
    pub fn stacks(self) -> u32 {
        self.active.stacks
    }

    /// Whether its ongoing requirement fails.
    pub fn is_inhibited(self) -> bool {
        self.active.inhibited
    }

    /// Whether its clock is stopped.
    pub fn is_paused(self) -> bool {
        self.active.paused
    }

    /// The tick of its first application.
    pub fn applied_at(self) -> u64 {
        self.active.applied
    }

    /// The length of one application, unless it is infinite.
    pub fn duration(self) -> Option<Interval> {
        self.active
            .duration
            .map(|duration| self.actor.view.schema.interval(duration))
    }

    /// The time until it expires, or loses a stack and starts again, unless it is infinite.
    pub fn remaining(self) -> Option<Interval> {
        let now = fine(self.actor.view.store.effective_tick);
        self.active
            .end_from(now)
            .map(|end| self.actor.view.schema.interval(end - now))
    }

    /// Its period, if it has one.
    pub fn period(self) -> Option<Interval> {
        (self.active.period > 0).then(|| self.actor.view.schema.interval(self.active.period))
    }

    /// Whether it has a tag: one that describes it, one that it grants, or its spec's own.
    pub fn has_tag(self, tag: Tag) -> bool {
        self.def()
            .carries(self.actor.view.schema, &self.active.spec, tag, false)
    }

    /// Whether it matches a query.
    pub fn matches(self, query: &EffectQuery) -> bool {
        query.matches(self.actor.view.schema, self.def(), &self.active.spec)
    }

    /// The game's own state on it, from [`EffectEdit::state`](crate::EffectEdit::state), if that is a `T`.
    pub fn state<T: Payload>(self) -> Option<T> {
        self.active.spec.context.as_ref()?.state.get()
    }
}

impl fmt::Display for EffectRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.id())?;
        if self.stacks() > 1 {
            write!(f, " x{}", self.stacks())?;
        }
        if let Some(remaining) = self.remaining() {
            write!(f, ", {remaining} left")?;
        }
        if let Some(source) = self.spec().source() {
            write!(f, ", by {source}")?;
        }
        let stacking = self.def().stacking.as_ref();
        let winner = stacking.map(|stacking| stacking.winner);
        let notes = [
            (winner == Some(StackWinner::First), ", as first applied"),
            (
                winner == Some(StackWinner::HighestLevel),
                ", at its highest level",
            ),
            (
                stacking.is_some_and(|stacking| stacking.remeasured),
                ", remeasured",
            ),
            (self.is_paused(), ", paused"),
        ];
        notes
            .iter()
            .filter(|note| note.0)
            .try_for_each(|note| f.write_str(note.1))?;
        if self.is_inhibited() {
            f.write_str(", inhibited")
        } else {
            Ok(())
        }
    }
}

impl fmt::Debug for EffectRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<'w> ActorRef<'w> {
    pub(crate) fn effect_in(self, slot: u32) -> Option<EffectRef<'w>> {
        Some(EffectRef {
            actor: self,
            active: self.state.effects.get(slot)?,
            slot,
        })
    }

    /// One of its lasting effects.
    pub fn effect(self, handle: EffectHandle) -> Result<EffectRef<'w>, Error> {
        let slot = self
            .state
            .effects
            .find(handle)
            .filter(|_| handle.actor == self.id());
        slot.and_then(|slot| self.effect_in(slot))
            .ok_or(Error::StaleEffect { handle })
    }

    /// Its lasting effects, oldest first.
    pub fn effects(self) -> impl Iterator<Item = EffectRef<'w>> {
        self.find_effects(EffectQuery::new())
    }

    /// Its lasting effects that match a query, a tag or an id.
    pub fn find_effects<Q: Into<EffectQuery>>(
        self,
        query: Q,
    ) -> impl Iterator<Item = EffectRef<'w>> + use<'w, Q> {
        let slots = query
            .into()
            .select(self.view.schema, &self.state.effects, None);
        slots
            .into_iter()
            .filter_map(move |slot| self.effect_in(slot))
    }

    /// The first of [`find_effects`](Self::find_effects), if there is one.
    pub fn find_effect(self, query: impl Into<EffectQuery>) -> Option<EffectRef<'w>> {
        self.find_effects(query).next()
    }

    /// The stacks of an effect, summed over its instances.
    pub fn stacks(self, effect: EffectId) -> u32 {
        let instances = self
            .state
            .effects
            .iter()
            .filter(|(_, active)| active.spec.effect == effect);
        instances.fold(0, |sum, (_, active)| sum.saturating_add(active.stacks))
    }
}
