//! Applying an effect to its stack, and changing a stack's size.

use super::Moment;
use super::SharedSpec;
use super::{
    ActiveEffect, Overflow, Prepared, Removal, RemovalReason, Spec, StackDuration, StackExpiry,
    StackPeriod, StackWinner, Stacking,
};
use crate::error::{Error, Refusal};
use crate::event::{EventKinds, emit, tell_game};
use crate::handle::{ActorIndex, EffectHandle};
use crate::runtime::{Run, TimerKind};
use crate::time::{LONGEST, fine, scale};

impl Run<'_> {
    pub(super) fn find_stack(
        &self,
        who: ActorIndex,
        def: &Prepared,
        stacking: &Stacking,
        spec: &Spec,
    ) -> Option<u32> {
        let joins = |old: &ActiveEffect| {
            old.spec.effect == spec.effect
                && old.spec.built == spec.built
                && (!stacking.by_source || old.spec.source == spec.source)
        };
        let mut same = self.state(who).effects.stacks_for(def, spec);
        same.find(|(_, old)| joins(old)).map(|(slot, _)| slot)
    }

    /// How many stacks an effect will have once a spec has joined it.
    pub(super) fn stacks_after(&self, who: ActorIndex, def: &Prepared, spec: &Spec) -> u32 {
        def.stacking.as_ref().map_or(1, |stacking| {
            let old = self
                .find_stack(who, def, stacking, spec)
                .and_then(|slot| self.effect_at(who, slot));
            (old.map_or(0, |old| old.stacks) + spec.stacks).min(stacking.limit)
        })
    }

    /// Joins `new`, which is the effect as it would be on its own, to the stack in `slot`, and says
    /// how many stacks that added.
    pub(super) fn restack(
        &mut self,
        who: ActorIndex,
        slot: u32,
        def: &Prepared,
        stacking: &Stacking,
        new: ActiveEffect,
    ) -> Result<(EffectHandle, u32), Error> {
        let full = Refusal::StackLimit {
            limit: stacking.limit,
        };
        let Some(&ActiveEffect { id, stacks, .. }) = self.effect_at(who, slot) else {
            return Err(full.into());
        };
        let (handle, effect, source) = (
            self.effect_handle(who, slot, id),
            def.id.id,
            new.spec.source,
        );
        if stacks >= stacking.limit {
            self.queue_linked(who, def, &new.spec, Moment::Overflow);
            if stacking.overflow == Overflow::Clear {
                self.remove(who, slot, &Removal::of(RemovalReason::Overflow, source));
            }
        }
        let Some(old) = self
            .effect_at(who, slot)
            .filter(|_| stacks < stacking.limit || stacking.overflow == Overflow::Allow)
        else {
            return Err(full.into());
        };
        let joined = join(old, new, stacking, fine(self.store.effective_tick));
        let added = joined.stacks.saturating_sub(stacks);
        emit!(self, who => EffectApplied { effect, handle: Some(handle), source });
        self.replace_effect(who, slot, def, joined)?;
        Ok((handle, added))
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
        let (effect, cause, stacks) = (def.id.id, new.spec.cause(), new.stacks);
        let (level, due) = (
            new.spec.level(),
            TimerKind::OF_EFFECTS.map(|kind| new.due(kind)),
        );
        if new
            .due(TimerKind::Expiry)
            .is_some_and(|due| due <= self.store.effective_tick)
            && !self.store.replaying
        {
            self.hurry(who, effect)?;
        }
        let Some(old) = self.swap_effect(who, slot, def, new) else {
            return Ok(());
        };
        if self.rework(who, slot, def) {
            self.reindex_modifiers(who, slot, def);
        }
        self.announce_stacks(who, slot, old.stacks, stacks);
        if self.check_captures(who, def) {
            self.refresh_modified(who, def, &cause.into());
        }
        if let Err(error) = self.verdict() {
            self.swap_effect(who, slot, def, old);
            return Err(error);
        }
        for (kind, due) in TimerKind::OF_EFFECTS.into_iter().zip(due) {
            if due != old.due(kind) {
                self.store.timers.abandon();
                self.set_timer(who, slot, kind);
            }
        }
        if !def.abilities.is_empty() && level != old.spec.level() {
            self.on_effect_levelled(who, old.id, def, level);
        }
        self.refresh_cues(who, slot, def, &old);
        self.announce_details(who, slot, &old);
        self.store.pools.specs.recycle(old.def, old.spec);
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
        self.unindex_effect(who, old.seq, || old.spec.source, def);
        self.index_effect(who, slot, def);
        Some(old)
    }

    /// Tells the game if an effect differs from `old` in what no other event is about.
    pub(super) fn announce_details(&mut self, who: ActorIndex, slot: u32, old: &ActiveEffect) {
        fn details(effect: &ActiveEffect) -> impl PartialEq {
            let (spec, times) = (
                &effect.spec,
                (effect.end, effect.duration, effect.period, effect.paused),
            );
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
        let (old, cause) = (active.stacks, active.spec.cause());
        active.stacks -= count;
        active
            .stack_ends
            .drain(..active.stack_ends.len().min(count as usize));
        self.note_ready(who, def, old);
        self.announce_stacks(who, slot, old, old - count);
        self.rework(who, slot, def);
        self.reindex_modifiers(who, slot, def);
        self.refresh_modified(who, def, &cause.into());
    }
}

fn join(old: &ActiveEffect, mut new: ActiveEffect, stacking: &Stacking, now: i64) -> ActiveEffect {
    if new.paused != old.paused {
        new.set_paused(old.paused, now);
    }
    let now = old.clock(now);
    let old_wins = match stacking.winner {
        StackWinner::Newest => false,
        StackWinner::First => true,
        StackWinner::HighestLevel => old.spec.level() > new.spec.level(),
    };
    if old_wins {
        new.spec.clone_from(&old.spec);
        new.magnitudes.clone_from(&old.magnitudes);
        (new.period, new.next) = (old.period, now + old.period);
    }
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
        SharedSpec::make_mut(&mut new.spec).context_mut().state = state.clone();
    }
    new.in_place_of(old)
}
