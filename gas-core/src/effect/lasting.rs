//! Putting a lasting effect on an actor, and keeping the actor's indexes in step with it.

use std::ops::Range;

use smallvec::SmallVec;

use super::{ActiveEffect, Capture, Effects, Prepared, Reading, Side, Spec, StackExpiry};
use crate::attribute::{Mod, Watcher, mods_of};
use crate::cue::Reach;
use crate::error::{Error, Refusal};
use crate::event::{Cause, emit};
use crate::handle::{ActorId, ActorIndex, EffectHandle, Hint, Id};
use crate::runtime::{Run, Timer, TimerKind};
use crate::tag::Holding;

impl Run<'_> {
    #[inline]
    pub(crate) fn effect_handle(&self, who: ActorIndex, slot: u32, id: Id) -> EffectHandle {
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

    /// For changing only the indexes, which are not replicated.
    #[inline]
    pub(super) fn effect_indexes(&mut self, who: ActorIndex) -> &mut Effects {
        &mut self.store.actors[who].state.effects
    }

    /// Inserts or stacks an effect that has passed its gates. On failure it takes out what it put
    /// in, and the caller rolls back the attributes.
    #[inline]
    pub(super) fn land_lasting(
        &mut self,
        who: ActorIndex,
        index: u32,
        def: &Prepared,
        spec: &Spec,
        factor: f32,
    ) -> Result<EffectHandle, Error> {
        let calc = self.view().calc(who, def, spec);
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
        let inhibited = !calc.target().matches(&def.ongoing);
        self.verdict()?;

        // Made even for a stack, so that later ids do not depend on whether there was one.
        let id = self.fresh_id(who, spec.effect.hash);
        let mut effect = ActiveEffect::new(
            id,
            index,
            spec.clone(),
            self.store.effective_tick,
            duration,
            period,
        );
        (effect.inhibited, effect.magnitudes) = (inhibited, magnitudes);
        if let Some(stacking) = &def.stacking {
            effect.stacks = spec.stacks.min(stacking.limit);
            if let (StackExpiry::Independent, Some(end)) = (stacking.expiry, effect.end) {
                effect.stack_ends.resize(effect.stacks as usize, end);
            }
            if let Some(slot) = self.find_stack(who, stacking, spec) {
                return self.restack(who, slot, def, stacking, effect);
            }
        }
        if self.store.logs_changes()
            && let Some(slot) = self.state(who).effects.find_id(id)
        {
            // The server's copy is here already.
            return Ok(self.effect_handle(who, slot, id));
        }
        effect.seq = self.store.next_seq();
        let slot = self.store.change::<Effects>(who).insert(effect, def.traits);
        self.start_effect(who, slot, id, def, spec, inhibited)
    }

    #[inline]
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
            self.refresh_modified(who, def, Cause::Effect { effect, source });
            if def.execute_on_apply {
                self.execute_period(who, slot, def, 1.0);
            }
        }
        if let Err(error) = self.verdict() {
            self.take_out(who, slot, def);
            return Err(error);
        }
        self.set_timers(who, slot);
        self.on_effect_started(who, id, def, spec);
        Ok(handle)
    }

    /// Says whether the effect's live captures are free of cycles. A cycle is left in the store's `fault`.
    #[inline]
    pub(super) fn check_captures(&mut self, who: ActorIndex, def: &Prepared) -> bool {
        if !def.modifies_current() || !def.captures.iter().any(|capture| capture.live) {
            return true;
        }
        let mut places = def
            .modifiers
            .iter()
            .filter_map(|modifier| self.schema.attributes.find(modifier.attribute));
        let result = places.try_for_each(|place| self.check_for_cycle(who, place.id));
        result.map_err(|error| self.store.fail(error)).is_ok()
    }

    /// Adds an effect's modifiers to its actor's index, and its watchers to the actors that it follows.
    #[inline]
    pub(crate) fn index_effect(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        if def.modifies_current() && !def.modifiers.is_empty() {
            self.index_modifiers(who, slot, def);
        }
        if def.ends_with_source || !def.captures.is_empty() {
            self.index_watchers(who, slot, def);
        }
    }

    fn index_modifiers(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        let source = self
            .effect_at(who, slot)
            .and_then(|effect| self.store.find(effect.spec.source?));
        let (schema, follows_source) = (self.schema, self.store.follows_captures(who, source));
        let state = &mut self.store.actors[who].state;
        let Effects { slots, mods, .. } = &mut state.effects;
        let Some(Some(effect)) = slots.get(slot as usize) else {
            return;
        };
        let can_follow = |capture: &Capture| capture.side == Side::Target || follows_source;
        for ((index, modifier), &magnitude) in (0..).zip(&def.modifiers).zip(&effect.magnitudes) {
            let Some(place) = schema.attributes.find(modifier.attribute) else {
                continue;
            };
            let live = || {
                modifier
                    .magnitude
                    .captures(schema)
                    .iter()
                    .filter(|capture| capture.live)
            };
            let new = Mod {
                attribute: place.id,
                slot,
                seq: effect.seq,
                group: modifier.group,
                magnitude: modifier.op.stacked(magnitude, effect.strength(def)),
                index,
                channel: modifier.channel,
                op: modifier.op,
                on: !effect.inhibited
                    && effect.spec.source_passes(&modifier.if_source)
                    && modifier.if_target.passes(&schema.tags, &state.tags),
                live: live().next().is_some() && live().all(can_follow),
            };
            mods.insert(mods.partition_point(|m| m.order() < new.order()), new);
        }
    }

    /// Watchers are in the order of their effects, so that a loaded world has the same order.
    fn watch(&mut self, watched: ActorIndex, watcher: Watcher) {
        let watchers = &mut self.effect_indexes(watched).watchers;
        watchers.insert(
            watchers.partition_point(|other| other.seq <= watcher.seq),
            watcher,
        );
    }

    fn index_watchers(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        let Some(effect) = self.effect_at(who, slot) else {
            return;
        };
        let schema = self.schema;
        let source = effect
            .spec
            .source
            .and_then(|source| self.store.find(source))
            .filter(|&source| self.store.follows_captures(who, Some(source)));
        let bond = Watcher {
            attribute: None,
            target: who,
            slot,
            seq: effect.seq,
            feeds: None,
            base_only: false,
        };
        let modifiers = def.modifiers.iter().filter(|_| def.modifies_current());
        let feeding = modifiers.map(|modifier| {
            (
                schema
                    .attributes
                    .find(modifier.attribute)
                    .map(|place| place.id),
                &modifier.magnitude,
            )
        });
        for (feeds, magnitude) in
            feeding.chain(def.timings().map(|(_, timing)| (None, &timing.amount)))
        {
            for capture in magnitude
                .captures(schema)
                .iter()
                .filter(|capture| capture.live)
            {
                let attribute = schema
                    .attributes
                    .find(capture.attribute)
                    .map(|place| place.id);
                if let Some(watched) = if capture.side == Side::Source {
                    source
                } else {
                    Some(who)
                } {
                    let watcher = Watcher {
                        attribute,
                        feeds,
                        base_only: capture.reading == Reading::Base,
                        ..bond
                    };
                    self.watch(watched, watcher);
                }
            }
        }
        if def.ends_with_source || def.captures.iter().any(|capture| capture.live) {
            for watched in source
                .filter(|&source| source != who)
                .into_iter()
                .chain([who])
            {
                self.watch(watched, bond);
            }
        }
    }

    #[inline]
    pub(crate) fn unindex_effect(
        &mut self,
        who: ActorIndex,
        slot: u32,
        def: &Prepared,
        source: Option<ActorId>,
    ) {
        if def.modifies_current() && !def.modifiers.is_empty() {
            self.effect_indexes(who).mods.retain(|m| m.slot != slot);
        }
        if def.ends_with_source || !def.captures.is_empty() {
            for watched in source
                .and_then(|source| self.store.find(source))
                .into_iter()
                .chain([who])
            {
                let watchers = &mut self.effect_indexes(watched).watchers;
                watchers.retain(|watcher| (watcher.target, watcher.slot) != (who, slot));
            }
        }
    }

    /// After an actor is put back as it was: an effect that had been displaced has lost its watchers
    /// on its source, and perhaps its timers.
    pub(crate) fn reindex_effects(&mut self, who: ActorIndex) {
        for slot in self.state(who).effects.ordered_slots() {
            let Some(effect) = self.effect_at(who, slot) else {
                continue;
            };
            let (def, source) = (effect.def_ref(self.schema), effect.spec.source);
            self.unindex_effect(who, slot, &def, source);
            self.index_effect(who, slot, &def);
            self.set_timers(who, slot);
        }
    }

    /// Files an effect's modifiers again, after its stacks, magnitudes or conditions changed.
    pub(super) fn reindex_modifiers(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        if def.modifies_current() && !def.modifiers.is_empty() {
            self.effect_indexes(who).mods.retain(|m| m.slot != slot);
            self.index_modifiers(who, slot, def);
        }
    }

    /// Gives the actor an effect's tags and cues.
    #[inline]
    pub(super) fn switch_on(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        self.change_tags(who, &def.grants, Holding::Granted, 1);
        for (n, &tag) in (0..).zip(&def.cues) {
            let Some(effect) = self.effect_at(who, slot) else {
                return;
            };
            let id = ActiveEffect::cue_id(effect.id, effect.resumes, n);
            self.add_cue(who, id, effect.cue(self.schema, tag), Reach::Everyone);
        }
    }

    #[inline]
    pub(super) fn switch_off(&mut self, who: ActorIndex, id: Id, resumes: u32, def: &Prepared) {
        self.change_tags(who, &def.grants, Holding::Granted, -1);
        for n in 0..def.cues.len() as u64 {
            self.remove_cue(who, ActiveEffect::cue_id(id, resumes, n));
        }
    }

    /// Takes an effect off its actor, leaving current values to be worked out again.
    #[inline]
    pub(super) fn take_out(
        &mut self,
        who: ActorIndex,
        slot: u32,
        def: &Prepared,
    ) -> Option<ActiveEffect> {
        let effect = self.store.change::<Effects>(who).remove(slot)?;
        self.unindex_effect(who, slot, def, effect.spec.source);
        if !effect.inhibited {
            self.switch_off(who, effect.id, effect.resumes, def);
        }
        Some(effect)
    }

    /// Works out again each attribute that a definition has lasting modifiers on.
    #[inline]
    pub(super) fn refresh_modified(&mut self, who: ActorIndex, def: &Prepared, cause: Cause) {
        let table = &self.schema.attributes;
        let mut modified: SmallVec<[u32; 8]> = SmallVec::new();
        for modifier in def.modifiers.iter().filter(|_| def.modifies_current()) {
            if let Some(place) = table.find(modifier.attribute)
                && !modified.contains(&place.id)
            {
                modified.push(place.id);
            }
        }
        let leads = |&id: &u32| !table.info(id).downstream.is_empty();
        if modified.len() > 1
            && (modified.iter().any(leads) || !self.state(who).effects.watchers().is_empty())
        {
            return self.refresh_together(who, &modified, cause);
        }
        for &id in &modified {
            self.refresh(who, id, &cause.into());
        }
    }

    #[inline]
    pub(crate) fn set_timers(&mut self, who: ActorIndex, slot: u32) {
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

    /// Works out again the magnitudes, among an actor's modifiers in `range`, that follow live captures.
    #[inline]
    pub(crate) fn follow_live_captures(&mut self, who: ActorIndex, range: Range<usize>) {
        for i in range {
            if self.state(who).effects.mods()[i].live {
                self.follow_live_capture(who, i);
            }
        }
    }

    fn follow_live_capture(&mut self, who: ActorIndex, i: usize) {
        let Mod {
            slot, index, op, ..
        } = self.state(who).effects.mods()[i];
        let Some(effect) = self.effect_at(who, slot) else {
            return;
        };
        let (def, index) = (effect.def(self.schema), usize::from(index));
        let (strength, old) = (effect.strength(def), effect.magnitudes[index]);
        match self
            .view()
            .calc(who, def, &effect.spec)
            .magnitude(&def.modifiers[index].magnitude)
        {
            Ok(new) if new == old => {}
            Ok(new) => {
                self.effect_mut(who, slot)
                    .into_iter()
                    .for_each(|effect| effect.magnitudes[index] = new);
                self.effect_indexes(who).mods[i].magnitude = op.stacked(new, strength);
            }
            Err(error) => self.store.fail(error),
        }
    }

    /// Stores what each live capture of an actor reads now, for when the actor or a set of it is gone.
    pub(crate) fn freeze_live_captures(&mut self, who: ActorIndex) {
        for i in 0..self.state(who).effects.watchers().len() {
            let Watcher {
                attribute: None,
                target,
                slot,
                ..
            } = self.state(who).effects.watchers()[i]
            else {
                continue;
            };
            let Some(effect) = self.effect_at(target, slot) else {
                continue;
            };
            let def = effect.def_ref(self.schema);
            let is_source = effect.spec.source == Some(self.store.id(who));
            for capture in def.captures.iter().filter(|capture| capture.live) {
                let reads_it = if capture.side == Side::Source {
                    is_source
                } else {
                    target == who
                };
                if let Some(value) = capture.read(self.view().actor_at(who)).filter(|_| reads_it)
                    && let Some(effect) = self.effect_mut(target, slot)
                {
                    effect
                        .spec
                        .put(capture.attribute.hash, capture.fact(), value);
                }
            }
        }
    }

    /// Whether any of an effect's modifiers is switched otherwise than the actor's tags now say.
    pub(super) fn conditions_changed(&self, who: ActorIndex, slot: u32, def: &Prepared) -> bool {
        let (actor, Some(effect)) = (self.view().actor_at(who), self.effect_at(who, slot)) else {
            return false;
        };
        let all = &actor.state.effects.mods();
        (0..)
            .zip(&def.modifiers)
            .filter(|(_, modifier)| !modifier.if_target.is_empty())
            .any(|(index, modifier)| {
                let on = !effect.inhibited
                    && effect.spec.source_passes(&modifier.if_source)
                    && actor.matches(&modifier.if_target);
                let range = self
                    .schema
                    .attributes
                    .find(modifier.attribute)
                    .map_or(0..0, |place| mods_of(all, place.id));
                all[range]
                    .iter()
                    .any(|m| (m.slot, m.index) == (slot, index) && m.on != on)
            })
    }
}
