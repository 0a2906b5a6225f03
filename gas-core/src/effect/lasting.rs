//! Putting a lasting effect on an actor, and taking it off.

use super::{ActiveEffect, Effects, Prepared, SharedSpec, Spec, StackExpiry};
use crate::attribute::WriteCause;
use crate::cue::Reach;
use crate::error::{Error, Refusal};
use crate::event::{Cause, emit};
use crate::handle::{ActorIndex, EffectHandle, Hint, Id};
use crate::runtime::{Run, Timer, TimerKind};
use crate::tag::Holding;

impl Run<'_> {
    #[inline(always)]
    pub(super) fn effect_handle(&self, who: ActorIndex, slot: u32, id: Id) -> EffectHandle {
        EffectHandle {
            actor: self.store.id(who),
            id,
            hint: Hint(slot),
        }
    }

    #[inline]
    pub(crate) fn effect_at(&self, who: ActorIndex, slot: u32) -> Option<&ActiveEffect> {
        self.state(who).effects.get(slot)
    }

    #[inline]
    pub(super) fn effect_mut(&mut self, who: ActorIndex, slot: u32) -> Option<&mut ActiveEffect> {
        self.store.change::<Effects>(who).get_mut(slot)
    }

    /// Inserts or stacks an effect that has passed its gates, and says how many stacks that added.
    /// On failure it takes out what it put in, and the caller rolls back the attributes.
    #[inline(never)]
    pub(super) fn land_lasting(
        &mut self,
        who: ActorIndex,
        index: u32,
        def: &Prepared,
        spec: &Spec,
        factor: f32,
    ) -> Result<(EffectHandle, u32), Error> {
        let mut calc = self.view().calc(who, def, spec);
        if def.plan.reads_stacks {
            calc = calc.with_stacks(self.stacks_after(who, def, spec));
        }
        let duration = calc.duration(factor).map_err(|error| match error {
            Error::BadTime { .. } if factor < 1.0 && calc.duration(1.0).is_ok() => {
                Refusal::Resisted.into()
            }
            error => error,
        })?;
        let period = calc.period()?;
        // A periodic effect works its magnitudes out each time; this finds what is missing now.
        let mut magnitudes = calc.magnitudes()?;
        if period > 0 {
            magnitudes.clear();
        }
        let inhibited = !def.ongoing.is_empty() && !calc.target().matches(&def.ongoing);
        let paused = !def.paused_by.is_empty() && calc.target().matches(&def.paused_by);
        self.verdict()?;

        // Made even for a stack, so that later ids do not depend on whether there was one.
        let id = self.fresh_id(who, spec.effect.hash);
        let (shared, tick) = (
            self.store.pools.specs.share(index, spec),
            self.store.effective_tick,
        );
        let stacks = def
            .stacking
            .as_ref()
            .map_or(1, |stacking| spec.stacks.min(stacking.limit));
        // A closure that is called twice is not inlined, and all that it reads would go through memory.
        macro_rules! new {
            ($seq:expr) => {{
                let mut effect = ActiveEffect::new(id, index, shared, tick, duration, period);
                (effect.seq, effect.stacks) = ($seq, stacks);
                (effect.inhibited, effect.magnitudes) = (inhibited, magnitudes);
                effect
            }};
        }
        let apart = def
            .stacking
            .as_ref()
            .is_some_and(|it| it.expiry == StackExpiry::Independent);
        // What few effects need is done afterwards, so that the rest are built straight in their slot.
        let complete = move |effect: &mut ActiveEffect| {
            if paused {
                effect.set_paused(true, crate::time::fine(tick));
            }
            if apart {
                effect.end_stacks_apart();
            }
        };
        if let Some(stacking) = &def.stacking
            && let Some(slot) = self.find_stack(who, def, stacking, spec)
        {
            let mut effect = new!(0);
            complete(&mut effect);
            return self.restack(who, slot, def, stacking, effect);
        }
        if self.store.logs_changes()
            && let Some(slot) = self.state(who).effects.find_id(id)
        {
            // The server's copy is here already.
            let stacks = self.effect_at(who, slot).map_or(0, |effect| effect.stacks);
            return Ok((self.effect_handle(who, slot, id), stacks));
        }
        let seq = self.store.next_seq();
        let effects = self.store.change::<Effects>(who);
        let slot = effects.insert(def, || new!(seq));
        if (apart || paused)
            && let Some(effect) = effects.get_mut(slot)
        {
            complete(effect);
        }
        let handle = self.start_effect(who, slot, id, def, spec, inhibited)?;
        if period > 0 {
            self.set_timer(who, slot, TimerKind::Period);
        }
        if duration.is_some() {
            self.set_timer(who, slot, TimerKind::Expiry);
        }
        self.on_effect_started(who, id, def, spec, inhibited);
        Ok((handle, stacks))
    }

    #[inline(always)]
    fn start_effect(
        &mut self,
        who: ActorIndex,
        slot: u32,
        id: Id,
        def: &Prepared,
        spec: &Spec,
        inhibited: bool,
    ) -> Result<EffectHandle, Error> {
        let (handle, effect, source) =
            (self.effect_handle(who, slot, id), spec.effect, spec.source);
        self.store.touch(id.0);
        emit!(self, who => EffectApplied { effect, handle: Some(handle), source });
        self.index_effect(who, slot, def);
        if inhibited {
            emit!(self, who => EffectInhibited { effect, handle });
        } else {
            self.switch_on(who, slot, def);
        }
        if self.check_captures(who, def) && !inhibited {
            if !def.plan.modified.is_empty() {
                self.refresh_modified(who, def, &WriteCause::Starting(spec));
            }
            if def.execute_on_apply {
                self.execute_period(who, slot, def, 1.0);
            }
        }
        if let Err(error) = self.verdict() {
            self.take_out(who, slot, def);
            return Err(error);
        }
        Ok(handle)
    }

    /// Gives the actor an effect's tags and cues.
    #[inline(always)]
    pub(super) fn switch_on(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        for &tag in &def.plan.grants {
            self.change_tag(who, tag, Holding::Granted, 1);
        }
        if !def.cues.is_empty() {
            self.show_cues(who, slot, def);
        }
    }

    fn show_cues(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        for (n, &tag) in (0..).zip(&def.cues) {
            let Some(effect) = self.effect_at(who, slot) else {
                return;
            };
            let id = ActiveEffect::cue_id(effect.id, effect.resumes, n);
            self.add_cue(who, id, effect.cue(self.schema, tag), Reach::Everyone);
        }
    }

    #[inline(always)]
    pub(super) fn switch_off(&mut self, who: ActorIndex, id: Id, resumes: u32, def: &Prepared) {
        for &tag in &def.plan.grants {
            self.change_tag(who, tag, Holding::Granted, -1);
        }
        for n in 0..def.cues.len() as u64 {
            self.remove_cue(who, ActiveEffect::cue_id(id, resumes, n));
        }
    }

    /// Takes an effect off its actor, leaving current values to be worked out again.
    #[inline(always)]
    pub(super) fn take_out(
        &mut self,
        who: ActorIndex,
        slot: u32,
        def: &Prepared,
    ) -> Option<SharedSpec> {
        let &ActiveEffect {
            id,
            seq,
            resumes,
            inhibited,
            ..
        } = self.effect_at(who, slot)?;
        let spec = self.store.change::<Effects>(who).remove(slot, &def.plan)?;
        self.unindex_effect(who, seq, || spec.source, def);
        if !inhibited {
            self.switch_off(who, id, resumes, def);
        }
        Some(spec)
    }

    /// Works out again each attribute that a definition has lasting modifiers on.
    #[inline(always)]
    pub(super) fn refresh_modified(
        &mut self,
        who: ActorIndex,
        def: &Prepared,
        why: &WriteCause<'_>,
    ) {
        let modified = &def.plan.modified;
        if let Some(deferred) = &mut self.store.deferred {
            std::hint::cold_path();
            return deferred.extend(modified);
        }
        if modified.len() > 1
            && (def.plan.modifies_inputs || !self.state(who).effects.watchers.is_empty())
        {
            return self.refresh_together(who, modified, why.cause());
        }
        for &id in modified {
            self.refresh(who, id, why);
        }
    }

    /// Does work that adds and removes effects on one actor, and works its attributes out only
    /// afterwards. So no bound clamps to a value that holds only in between.
    pub(crate) fn in_one_step<R>(
        &mut self,
        who: ActorIndex,
        work: impl FnOnce(&mut Self) -> R,
    ) -> R {
        self.store.deferred = Some(Vec::new());
        let result = work(self);
        let mut modified = self.store.deferred.take().unwrap_or_default();
        modified.sort_unstable();
        modified.dedup();
        self.apart(who, |run| {
            run.refresh_together(who, &modified, Cause::Direct)
        });
        result
    }

    #[inline]
    pub(super) fn set_timers(&mut self, who: ActorIndex, slot: u32) {
        self.set_timer(who, slot, TimerKind::Period);
        self.set_timer(who, slot, TimerKind::Expiry);
    }

    #[inline]
    pub(super) fn set_timer(&mut self, who: ActorIndex, slot: u32, kind: TimerKind) {
        let Some(effect) = self.effect_at(who, slot) else {
            return;
        };
        let Some(tick) = effect.due(kind) else { return };
        let timer = Timer::new(
            tick.max(self.store.effective_tick),
            kind,
            effect.seq,
            who,
            slot,
        );
        if self.store.sets_effect_timer(who, tick) {
            self.store.timers.add(self.store.now, timer);
        }
    }
}
