//! Bringing a loaded effect into line with a definition that has changed since it was saved.

use super::SharedSpec;
use super::{ActiveEffect, Input, Side, StackExpiry, Traits};
use crate::cue::LiveCue;
use crate::handle::ActorIndex;
use crate::runtime::{EffectJob, Label, Run};
use crate::save::LoadError;
use crate::tag::Holding;
use crate::time::fine;

impl Run<'_> {
    /// It keeps its time, period and stacks as far as its definition allows, and takes on the rest.
    pub(super) fn adapt_effect(&mut self, who: ActorIndex, slot: u32) -> Result<(), LoadError> {
        let (view, Some(mut effect)) = (self.view(), self.effect_at(who, slot).cloned()) else {
            return Ok(());
        };
        let def = effect.def_ref(self.schema);
        if def.is_instant() {
            return Err(LoadError::incompatible(format!(
                "`{}` is on an actor, but is now instant: drop it with a `Migration`",
                def.id
            )));
        }
        if effect.paused && def.paused_by.is_empty() {
            effect.set_paused(false, fine(view.store.now));
        }
        let now = effect.clock(fine(view.store.now));
        for capture in &def.captures {
            let actor = if capture.side == Side::Source {
                view.source_of(&effect.spec)
            } else {
                Some(view.actor_at(who))
            };
            if effect
                .spec
                .get(capture.attribute.hash, capture.fact())
                .is_none()
            {
                SharedSpec::make_mut(&mut effect.spec).put(
                    capture.attribute.hash,
                    capture.fact(),
                    actor.and_then(|actor| capture.read(actor)).unwrap_or(0.0),
                );
            }
        }
        let calc = view
            .calc(who, &def, &effect.spec)
            .with_stacks(effect.stacks);
        let mut magnitudes = calc.magnitudes().map_err(LoadError::incompatible)?;
        let period = match effect.period {
            kept @ 1.. if def.period.is_some() => kept,
            _ => calc.period().map_err(LoadError::incompatible)?,
        };
        if magnitudes.len() == effect.magnitudes.len() {
            // The game's own calculation may have read things that have moved on since.
            let saved = def
                .modifiers
                .iter()
                .zip(&effect.magnitudes)
                .zip(&mut magnitudes);
            saved
                .filter(|((modifier, _), _)| matches!(modifier.magnitude.input, Input::Custom(_)))
                .for_each(|((_, old), new)| *new = *old);
        }
        effect.magnitudes = if period > 0 {
            Default::default()
        } else {
            magnitudes
        };
        if (period > 0) != (effect.period > 0) {
            (effect.period, effect.next) = (period, now + period);
        }
        effect.stacks = effect.stacks.clamp(
            1,
            def.stacking.as_ref().map_or(1, |stacking| stacking.limit),
        );
        match effect.end.filter(|_| {
            def.stacking
                .as_ref()
                .is_some_and(|stacking| stacking.expiry == StackExpiry::Independent)
        }) {
            // A definition from the save has not changed, and its stack limit is not to be believed.
            Some(_) if effect.spec.built.is_some() => {}
            Some(end) => {
                // The oldest give way at the limit.
                let excess = effect
                    .stack_ends
                    .len()
                    .saturating_sub(effect.stacks as usize);
                effect.stack_ends.drain(..excess);
                effect.stack_ends.resize(effect.stacks as usize, end);
            }
            None => effect.stack_ends.clear(),
        }
        if effect.inhibited && def.ongoing.is_empty() {
            // It no longer answers to tags, so no review would ever resume it.
            effect.inhibited = false;
            effect.next = now + effect.period;
            self.restore_tags(who, &def.grants, Holding::Granted);
        }

        let cue = |(n, &tag)| LiveCue {
            id: ActiveEffect::cue_id(effect.id, effect.resumes, n),
            since: effect.applied,
            cue: effect.cue(self.schema, tag),
        };
        let wanted = (0..)
            .zip(&def.cues)
            .filter(|_| !effect.inhibited)
            .map(cue)
            .collect();
        let ids: Vec<_> = ActiveEffect::possible_cues(effect.id, effect.resumes).collect();
        self.restore_cues(who, &ids, wanted);
        if let Some(place) = self.effect_mut(who, slot) {
            *place = effect;
        }
        Ok(())
    }

    /// Has the effects that answer to tags do so under their new definitions.
    pub(crate) fn review_after_load(&mut self, who: ActorIndex) {
        if self
            .state(who)
            .effects
            .with(Traits::WATCHES_TAGS)
            .next()
            .is_some()
        {
            self.queue_effect(who, Label::Other("a new schema"), EffectJob::Review);
            self.settle_effects(who);
        }
    }
}
