//! Applying an effect to its stack, and changing a stack's size.

use super::{
    ActiveEffect, Overflow, Prepared, Removal, RemovalReason, Spec, StackDuration, StackExpiry,
    StackPeriod, Stacking,
};
use crate::error::{Error, Refusal};
use crate::event::{Cause, EventKinds, emit, tell_game};
use crate::handle::{ActorIndex, EffectHandle};
use crate::runtime::Run;
use crate::time::{LONGEST, fine, scale};

impl Run<'_> {
    pub(super) fn find_stack(
        &self,
        who: ActorIndex,
        stacking: &Stacking,
        spec: &Spec,
    ) -> Option<u32> {
        let effects = &self.state(who).effects;
        let same = effects
            .notable
            .iter()
            .filter(|notable| notable.effect == spec.effect.hash)
            .map(|notable| notable.slot);
        same.into_iter().find(|&slot| {
            effects.get(slot).is_some_and(|effect| {
                effect.spec.built == spec.built
                    && (!stacking.by_source || effect.spec.source == spec.source)
            })
        })
    }

    /// Joins `new`, which is the effect as it would be on its own, to the stack in `slot`.
    pub(super) fn restack(
        &mut self,
        who: ActorIndex,
        slot: u32,
        def: &Prepared,
        stacking: &Stacking,
        new: ActiveEffect,
    ) -> Result<EffectHandle, Error> {
        let Some(old) = self.effect_at(who, slot).cloned() else {
            return Err(Refusal::StackLimit {
                limit: stacking.limit,
            }
            .into());
        };
        let handle = self.effect_handle(who, slot, old.id);
        let effect = new.spec.effect;
        let source = new.spec.source;
        if old.stacks >= stacking.limit {
            self.queue_linked(who, def, &new.spec, &stacking.on_overflow);
            if stacking.overflow == Overflow::Clear {
                self.remove(
                    who,
                    slot,
                    &Removal {
                        reason: RemovalReason::Overflow,
                        by: source,
                        stacks: None,
                    },
                );
            }
            if stacking.overflow != Overflow::Allow {
                return Err(Refusal::StackLimit {
                    limit: stacking.limit,
                }
                .into());
            }
        }
        let joined = join(&old, new, stacking, fine(self.store.effective_tick));
        emit!(self, who => EffectApplied { effect, handle: Some(handle), source });
        self.replace_effect(who, slot, def, joined)?;
        Ok(handle)
    }

    /// Swaps in a changed copy of an effect. On failure the old one is back, and the caller rolls
    /// back the attributes.
    pub(crate) fn replace_effect(
        &mut self,
        who: ActorIndex,
        slot: u32,
        def: &Prepared,
        new: ActiveEffect,
    ) -> Result<(), Error> {
        let (effect, source, stacks) = (new.spec.effect, new.spec.source, new.stacks);
        if new
            .due(crate::runtime::TimerKind::Expiry)
            .is_some_and(|due| due <= self.store.effective_tick)
            && !self.store.replaying
        {
            self.hurry(who, effect)?;
        }
        let Some(old) = self.swap_effect(who, slot, def, new) else {
            return Ok(());
        };
        self.announce_stacks(who, slot, old.stacks, stacks);
        if self.check_captures(who, def) {
            self.refresh_modified(who, def, Cause::Effect { effect, source });
        }
        if let Err(error) = self.verdict() {
            self.swap_effect(who, slot, def, old);
            return Err(error);
        }
        for kind in [
            crate::runtime::TimerKind::Period,
            crate::runtime::TimerKind::Expiry,
        ] {
            if self
                .effect_at(who, slot)
                .is_some_and(|new| new.due(kind) != old.due(kind))
            {
                self.store.timers.abandon();
                self.set_timer(who, slot, kind);
            }
        }
        if let Some(level) = self.effect_at(who, slot).map(|new| new.spec.level())
            && level != old.spec.level()
        {
            self.on_effect_levelled(who, old.id, def, level);
        }
        self.refresh_cues(who, slot, def, &old);
        self.announce_details(who, slot, &old);
        self.sweep_timers();
        Ok(())
    }

    fn swap_effect(
        &mut self,
        who: ActorIndex,
        slot: u32,
        def: &Prepared,
        new: ActiveEffect,
    ) -> Option<ActiveEffect> {
        let old = std::mem::replace(self.effect_mut(who, slot)?, new);
        self.unindex_effect(who, slot, def, old.spec.source);
        self.index_effect(who, slot, def);
        Some(old)
    }

    /// Tells the game if an effect differs from `old` in what no other event is about.
    pub(crate) fn announce_details(&mut self, who: ActorIndex, slot: u32, old: &ActiveEffect) {
        fn details(effect: &ActiveEffect) -> impl PartialEq {
            let (spec, times) = (&effect.spec, (effect.end, effect.duration, effect.period));
            (times, spec.level(), spec.source, &spec.context)
        }
        fn values(effect: &ActiveEffect) -> impl Iterator<Item = &super::Datum> {
            effect
                .spec
                .data
                .iter()
                .filter(|datum| datum.fact == super::Fact::Value)
        }
        let differs = |new: &&ActiveEffect| {
            self.store.events.kept.contains(EventKinds::DETAILS)
                && (details(new) != details(old) || !values(new).eq(values(old)))
        };
        if let Some(new) = self.effect_at(who, slot).filter(differs) {
            let (effect, handle) = (new.spec.effect, self.effect_handle(who, slot, new.id));
            tell_game!(self, who => EffectChanged { effect, handle });
        }
    }

    fn announce_stacks(&mut self, who: ActorIndex, slot: u32, old: u32, new: u32) {
        let Some(active) = self.effect_at(who, slot).filter(|_| old != new) else {
            return;
        };
        let (handle, effect) = (self.effect_handle(who, slot, active.id), active.spec.effect);
        self.store.touch(handle.id.0);
        emit!(self, who => EffectStacked { effect, handle, old, new });
    }

    /// Takes the oldest `count` stacks from an effect that has more.
    pub(super) fn drop_stacks(&mut self, who: ActorIndex, slot: u32, def: &Prepared, count: u32) {
        let Some(active) = self.effect_mut(who, slot) else {
            return;
        };
        let (old, effect, source) = (active.stacks, active.spec.effect, active.spec.source);
        active.stacks -= count;
        active
            .stack_ends
            .drain(..active.stack_ends.len().min(count as usize));
        self.note_ready(who, def, old);
        self.announce_stacks(who, slot, old, old - count);
        self.reindex_modifiers(who, slot, def);
        self.refresh_modified(who, def, Cause::Effect { effect, source });
    }
}

fn join(old: &ActiveEffect, mut new: ActiveEffect, stacking: &Stacking, now: i64) -> ActiveEffect {
    new.stacks = (old.stacks + new.stacks).min(stacking.limit);
    if !new.stack_ends.is_empty() {
        // The oldest give way at the limit.
        let kept = (new.stacks as usize - new.stack_ends.len()).min(old.stack_ends.len());
        new.stack_ends
            .extend_from_slice(&old.stack_ends[old.stack_ends.len() - kept..]);
        // Stacks that had no end take the new one.
        new.stack_ends
            .resize(new.stacks as usize, new.stack_ends[0]);
        new.stack_ends.sort_unstable();
        (new.end, new.stacks) = (new.stack_ends.last().copied(), new.stack_ends.len() as u32);
    } else if let (Some(end), Some(duration)) = (old.end, new.duration) {
        let left = (end - now).max(0);
        let length = match stacking.duration {
            StackDuration::Refresh => duration,
            StackDuration::Keep => end - now,
            StackDuration::Extend => duration + left,
            StackDuration::CarryOver(share) => {
                duration + left.min(scale(duration, f64::from(share)))
            }
        };
        new.end = Some(now + length.min(LONGEST));
        // A stack that restarts does so for as long as its newest application says.
        let restarts = matches!(
            stacking.expiry,
            StackExpiry::RemoveOne | StackExpiry::Restart
        );
        new.duration = if stacking.duration == StackDuration::Keep && !restarts {
            old.duration
        } else {
            new.duration
        };
    }
    if stacking.period == StackPeriod::Keep {
        new.next = old.next;
    }
    if let Some(state) = old
        .spec
        .context
        .as_ref()
        .map(|context| &context.state)
        .filter(|state| !state.is_none())
    {
        new.spec.context_mut().state = state.clone();
    }
    new.in_place_of(old)
}
