//! Changing a live effect.

use super::SharedSpec;
use super::{ActiveEffect, Fact, Prepared, Removal};
use crate::error::Error;
use crate::handle::{ActorIndex, EffectHandle};
use crate::id::Tag;
use crate::payload::{AnyPayload, Payload};
use crate::runtime::Run;
use crate::time::{LONGEST, SHORTEST, Span, fine};

/// A change to a live effect, for [`World::edit_effect`](crate::World::edit_effect).
#[derive(Clone, Debug)]
#[must_use]
pub struct EffectEdit(Edit);

#[derive(Clone, Debug)]
enum Edit {
    Level(f32),
    Remaining(Span),
    Shift(Span, i64),
    Advance(Span),
    Period(Span),
    Stacks(u32),
    Value(Tag, f32),
    State(AnyPayload),
}

impl EffectEdit {
    /// Sets its level, and works its magnitudes out again. Its remaining time stays.
    pub fn level(level: f32) -> Self {
        Self(Edit::Level(level))
    }

    /// Sets the time that it has left. With none left it expires.
    pub fn remaining(span: Span) -> Self {
        Self(Edit::Remaining(span))
    }

    /// Adds to the time that it has left.
    pub fn extend(span: Span) -> Self {
        Self(Edit::Shift(span, 1))
    }

    /// Takes from the time that it has left. With none left it expires.
    pub fn shorten(span: Span) -> Self {
        Self(Edit::Shift(span, -1))
    }

    /// Moves its clock on, as if that much time had passed for it alone, even if it is paused. The
    /// periods in that time are executed, and what is left over after a stack or a charge ends
    /// counts towards the next.
    pub fn advance(span: Span) -> Self {
        Self(Edit::Advance(span))
    }

    /// Sets its period, keeping the progress through the current one.
    pub fn period(span: Span) -> Self {
        Self(Edit::Period(span))
    }

    /// Sets its stacks, up to its limit. With none it is removed.
    pub fn stacks(stacks: u32) -> Self {
        Self(Edit::Stacks(stacks))
    }

    /// Sets a caller-set value, and works its magnitudes out again.
    pub fn value(tag: Tag, value: f32) -> Self {
        Self(Edit::Value(tag, value))
    }

    /// Sets the game's own state on it, which [`EffectRef::state`](crate::EffectRef::state) reads.
    pub fn state(state: &impl Payload) -> Self {
        Self(Edit::State(AnyPayload::new(state)))
    }
}

impl Run<'_> {
    pub(crate) fn edit_effect(
        &mut self,
        who: ActorIndex,
        handle: EffectHandle,
        edit: &EffectEdit,
    ) -> Result<(), Error> {
        let effects = &self.state(who).effects;
        let found = effects
            .find(handle)
            .and_then(|slot| Some((slot, effects.get(slot)?.clone())));
        let (slot, mut effect) = found.ok_or(Error::StaleEffect { handle })?;
        if let Edit::Stacks(stacks) = edit.0
            && stacks < effect.stacks
        {
            self.remove(who, slot, &Removal::new().stacks(effect.stacks - stacks));
            return Ok(());
        }
        let (def, start) = (effect.def_ref(self.schema), self.checkpoint());
        self.revise(who, &def, &mut effect, &edit.0)?;
        self.replace_effect(who, slot, &def, effect)
            .inspect_err(|_| self.roll_back(&start))
    }

    fn revise(
        &self,
        who: ActorIndex,
        def: &Prepared,
        effect: &mut ActiveEffect,
        edit: &Edit,
    ) -> Result<(), Error> {
        let (now, rate) = (
            effect.clock(fine(self.store.effective_tick)),
            self.schema.tick_rate,
        );
        let length = |span: Span, least, part: &str| {
            span.at_least(least, rate, || format!("the {part} of `{}`", def.id))
        };
        let end = effect.end.ok_or_else(|| {
            Error::invalid(format!(
                "`{}` is infinite, so it has no remaining time",
                def.id
            ))
        });
        match *edit {
            Edit::Level(level) => SharedSpec::make_mut(&mut effect.spec).level = Some(level),
            Edit::Value(tag, value) => SharedSpec::make_mut(&mut effect.spec).put(
                self.schema.tags.id(tag).map(|_| tag.hash)?,
                Fact::Value,
                value,
            ),
            Edit::Remaining(span) => {
                let by = now + length(span, 0, "remaining time")? - end?;
                effect.move_ends(|end| (end + by).max(now));
            }
            Edit::Shift(span, sign) => {
                let by = end.and(length(span, 0, "change of time"))? * sign;
                effect.move_ends(|end| (end + by).clamp(now, now + LONGEST));
            }
            Edit::Advance(span) => effect.advance(def, length(span, 0, "change of time")?, now)?,
            Edit::Period(_) if effect.period == 0 => {
                return Err(Error::invalid(format!("`{}` has no period", def.id)));
            }
            Edit::Period(span) => effect.stretch_period(length(span, SHORTEST, "period")?, now),
            Edit::Stacks(stacks) => {
                effect.stacks =
                    stacks.min(def.stacking.as_ref().map_or(1, |stacking| stacking.limit));
                if let Some(duration) = effect.duration.filter(|_| !effect.stack_ends.is_empty()) {
                    effect
                        .stack_ends
                        .resize(effect.stacks as usize, now + duration);
                    effect.stack_ends.sort_unstable();
                    effect.end = effect.stack_ends.last().copied();
                }
            }
            Edit::State(ref state) => {
                SharedSpec::make_mut(&mut effect.spec).context_mut().state =
                    state.check().map(|()| state.clone())?
            }
        }
        if matches!(edit, Edit::Level(_) | Edit::Value(..)) {
            self.view().check_spec(def, &effect.spec)?;
            if def.modifies_current() {
                effect.magnitudes = self.view().calc(who, def, &effect.spec).magnitudes()?;
            }
        }
        Ok(())
    }
}
