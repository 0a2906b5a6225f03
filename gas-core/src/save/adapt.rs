//! Bringing a loaded world into line with definitions that have changed since it was saved.

use super::LoadError;
use super::restore::Restoring;
use crate::ability::{Bound, Ending};
use crate::cue::LiveCue;
use crate::effect::{ActiveEffect, Input, Side, Traits};
use crate::handle::ActorIndex;
use crate::handle::Id;
use crate::runtime::{Dirty, EffectJob, Label};
use crate::tag::Holding;
use crate::time::fine;
use crate::{AbilityId, Event, EventKinds, StackExpiry};

/// More cues than an effect ever has, for finding those of an older definition.
const MAX_CUES: u64 = 64;

/// An activation whose ability or state is dropped.
pub(super) struct Lost {
    pub(super) who: ActorIndex,
    pub(super) activation: Id,
    pub(super) grant: Id,
    pub(super) ability: AbilityId,
    pub(super) bound: Vec<Bound>,
}

impl Restoring<'_, '_> {
    /// Leaves out what an effect that is dropped had brought along.
    pub(super) fn drop_effect(&mut self, who: ActorIndex, effect: Id, resumes: u32) {
        let more = self.run.store.more_mut(who, Dirty::empty());
        more.cues.retain(|live| {
            (0..MAX_CUES).all(|n| ActiveEffect::cue_id(effect, resumes, n) != live.id)
        });
        more.grants.retain(|grant| grant.effect != effect);
    }

    /// It keeps its time, period and stacks as far as its definition allows, and takes on the rest.
    pub(super) fn adapt_effect(&mut self, who: ActorIndex, slot: u32) -> Result<(), LoadError> {
        let (view, Some(mut effect)) = (self.run.view(), self.run.effect_at(who, slot).cloned())
        else {
            return Ok(());
        };
        let def = effect.def_ref(self.run.schema);
        if def.is_instant() {
            return Err(LoadError::incompatible(format!(
                "`{}` is on an actor, but is now instant: drop it with a `Migration`",
                def.id
            )));
        }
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
                effect.spec.put(
                    capture.attribute.hash,
                    capture.fact(),
                    actor.and_then(|actor| capture.read(actor)).unwrap_or(0.0),
                );
            }
        }
        let calc = view.calc(who, &def, &effect.spec);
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
            (effect.period, effect.next) = (period, fine(view.store.now) + period);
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
            effect.next = fine(view.store.now) + effect.period;
            self.hold_tags(who, &def.grants, Holding::Granted);
        }

        let schema = self.run.schema;
        let cue_id = |n| ActiveEffect::cue_id(effect.id, effect.resumes, n);
        let cues = &mut self.run.store.more_mut(who, Dirty::empty()).cues;
        let wanted = || {
            (0..)
                .zip(&def.cues)
                .filter(|_| !effect.inhibited)
                .map(|(n, &tag)| (cue_id(n), tag))
        };
        cues.retain(|live| {
            (0..MAX_CUES).all(|n| cue_id(n) != live.id)
                || wanted().any(|cue| cue == (live.id, live.cue.tag))
        });
        for (id, tag) in wanted() {
            if cues.iter().all(|live| live.id != id) {
                cues.push(LiveCue {
                    id,
                    since: effect.applied,
                    cue: effect.cue(schema, tag),
                });
            }
        }
        if let Some(place) = self.run.effect_mut(who, slot) {
            *place = effect;
        }
        Ok(())
    }

    /// Revokes what effects granted and no longer do.
    fn revoke_unlisted(&mut self, who: ActorIndex) {
        let run = &mut *self.run;
        let effects = run.store.more(who).effects.ordered().into_iter();
        let grants: Vec<_> = effects
            .flat_map(|(_, effect)| run.granted_by(who, effect.id, effect.def(run.schema)))
            .collect();
        for (grant, _) in grants.into_iter().filter(|(_, rule)| rule.is_none()) {
            _ = run.revoke(who, grant);
        }
    }

    pub(super) fn adapt(&mut self) -> Result<(), LoadError> {
        let actors: Vec<_> = self.run.store.living().collect();
        self.run.revalue()?;
        let mut stopped = Vec::new();
        for (who, id, grant) in std::mem::take(&mut self.doomed) {
            self.run.end_activation(who, id, Ending::FORCED);
            stopped.push((who, grant));
        }
        for mut lost in std::mem::take(&mut self.lost) {
            self.run.unbind(lost.who, &mut lost.bound);
            let activation = self.run.activation_handle(lost.who, lost.activation);
            self.run.emit(lost.who, EventKinds::ABILITIES, |actor| {
                Event::AbilityEnded {
                    actor,
                    ability: lost.ability,
                    activation,
                    cancelled: true,
                }
            });
            self.run.revoke_if_leaving(lost.who, lost.grant);
            stopped.push((lost.who, lost.grant));
        }
        for (who, grant) in stopped {
            self.run.restart_passive(who, grant);
        }
        for who in actors {
            self.revoke_unlisted(who);
            if self
                .run
                .store
                .more(who)
                .effects
                .with(Traits::WATCHES_TAGS)
                .next()
                .is_some()
            {
                self.run
                    .queue_effect(who, Label::Other("a new schema"), EffectJob::Review);
                self.run.settle_effects(who);
            }
            // Reactions without end are the game's fault, and no reason to refuse its save.
            self.run.settle();
            self.run.report_cascade(who);
        }
        Ok(())
    }
}
