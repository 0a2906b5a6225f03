//! A short way for the commonest effects: constant modifiers and granted tags, on attributes that
//! nothing hooks or follows. Nothing in such an application can fail half way or call the game's
//! code, so it needs no checkpoint. It gives exactly the state and events of the general way,
//! which takes over whenever a condition here does not hold.

use smallvec::SmallVec;

use super::{
    ActiveEffect, Applied, Captured, Effects, Lifetime, Modifier, Prepared, Removal, RemovalReason,
    Spec, Traits,
};
use crate::attribute::{AttributeInfo, Mod, Slot, aggregate, mods_of};
use crate::event::{Cause, emit};
use crate::handle::{ActorId, ActorIndex};
use crate::runtime::{Run, Timer, TimerKind};
use crate::schema::SchemaData;
use crate::state::ActorState;
use crate::tag::Holding;
use crate::time::{Fine, fine};

const MAX_WRITES: usize = 4;

/// A definition with its names resolved and its numbers worked out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Direct {
    /// One for each attribute, ready but for its effect's slot and order.
    pub(crate) mods: Vec<Mod>,
    tags: Vec<u32>,
    duration: Option<Fine>,
}

impl Direct {
    pub(super) fn of(def: &Prepared, schema: &SchemaData) -> Option<Self> {
        let simple =
            def.plain && def.traits.is_empty() && def.period.is_none() && !def.ends_with_source;
        let lists = [
            def.executions.len(),
            def.cues.len(),
            def.abilities.len(),
            def.on_expire.len(),
            def.on_early_removal.len(),
        ];
        if !simple || lists != [0; 5] || def.modifiers.len() > MAX_WRITES {
            return None;
        }
        let mut mods: Vec<Mod> = Vec::new();
        for (index, modifier) in (0..).zip(&def.modifiers) {
            let info = schema.attributes.lookup(modifier.attribute).ok()?;
            let repeats = mods
                .iter()
                .any(|earlier| earlier.attribute == info.place.id);
            if repeats
                || !info.is_inert()
                || !modifier.if_source.is_empty()
                || !modifier.if_target.is_empty()
            {
                return None;
            }
            let (attribute, magnitude) = (info.place.id, modifier.magnitude.constant()?);
            let Modifier {
                group, channel, op, ..
            } = *modifier;
            mods.push(Mod {
                attribute,
                slot: 0,
                seq: 0,
                group,
                magnitude,
                index,
                channel,
                op,
                on: true,
                live: false,
            });
        }
        let duration = match &def.lifetime {
            Lifetime::Timed(timing) => Some(
                timing
                    .span(timing.amount.constant()?)
                    .fine(schema.tick_rate)?,
            ),
            _ => None,
        };
        Some(Self {
            mods,
            tags: def
                .grants
                .iter()
                .map(|&tag| schema.tags.find(tag))
                .collect::<Option<_>>()?,
            duration,
        })
    }
}

impl AttributeInfo {
    /// Whether changing it sets nothing else off.
    fn is_inert(&self) -> bool {
        let hooks = &self.def.hooks;
        let after = [
            &hooks.after_change,
            &hooks.after_base_change,
            &hooks.after_execute,
        ];
        let before = [&hooks.before_change, &hooks.before_base_change];
        self.downstream.is_empty()
            && !self.def.meta
            && hooks.before_execute.is_none()
            && after.iter().all(|hook| hook.is_none())
            && before.iter().all(|hook| hook.is_none())
    }

    /// What a base and the actor's modifiers make of it, unless that is not finite.
    #[inline(always)]
    fn settled(&self, state: &ActorState, base: f32) -> Option<Slot> {
        let (min, max) = self.bounds(&state.attributes);
        let bounded = |value: f32| {
            let value = if value > max { max } else { value };
            (if value < min { min } else { value }) + 0.0
        };
        let (mods, finite) = (&state.effects.mods(), base.is_finite());
        let base = bounded(base);
        let current = if mods.is_empty() {
            base
        } else {
            aggregate(&mods[mods_of(mods, self.place.id)], base)
        };
        (finite && current.is_finite()).then(|| Slot {
            base,
            current: bounded(current),
        })
    }
}

/// A new value for the slot at a position.
#[derive(Clone, Copy)]
struct Write<'s> {
    info: &'s AttributeInfo,
    position: usize,
    slot: Slot,
}

/// All that a spec on the short way can say.
pub(crate) struct Origin {
    pub(crate) source: Option<ActorId>,
    pub(crate) level: Option<f32>,
    pub(crate) ability: u64,
    pub(crate) source_object: Option<u64>,
}

impl<'s> Run<'s> {
    /// Whether nothing on the actor could refuse a change or follow from it.
    #[inline(always)]
    fn is_unwatched(&self, who: ActorIndex) -> bool {
        let effects = &self.state(who).effects;
        let mut notable = effects.notable.iter();
        !self.store.logs_changes()
            && effects.watchers.is_empty()
            && notable.all(|notable| !notable.traits.contains(Traits::GUARDS))
    }

    /// Works out every new value before any is stored. `base` gives a modifier's new base from the old.
    #[inline(always)]
    fn plan_writes(
        &self,
        who: ActorIndex,
        direct: &Direct,
        writes: &mut [Option<Write<'s>>],
        base: impl Fn(&Mod, f32) -> f32,
    ) -> Option<()> {
        let (schema, state): (&'s SchemaData, _) = (self.schema, self.state(who));
        for (m, write) in direct.mods.iter().zip(writes) {
            let info = schema.attributes.info(m.attribute);
            if let Some(position) = state.attributes.position(info.place) {
                *write = Some(Write {
                    info,
                    position,
                    slot: info.settled(state, base(m, state.attributes.slots()[position].base))?,
                });
            }
        }
        Some(())
    }

    #[inline(always)]
    fn store_writes(
        &mut self,
        who: ActorIndex,
        writes: &[Option<Write<'_>>],
        cause: impl Fn() -> Cause,
        mut changed: impl FnMut(u64, f32),
    ) {
        for &Write {
            info,
            position,
            slot,
        } in writes.iter().flatten()
        {
            let old = self.replace_slot(who, info, position, slot);
            changed(info.attribute.hash, slot.current - old.current);
            if slot.current != old.current {
                let (old, new) = (old.current, slot.current);
                emit!(self, who => AttributeChanged { attribute: info.attribute.id, old, new, cause: cause() });
            }
        }
    }

    /// Applies an effect the short way and fills in `applied`, or changes nothing and gives `None`.
    #[inline(always)]
    pub(crate) fn apply_direct(
        &mut self,
        who: ActorIndex,
        spec: &Spec,
        applied: &mut Applied,
    ) -> Option<()> {
        let bare = spec.built.is_none()
            && spec.stacks == 1
            && spec.data.is_empty()
            && spec.context.is_none()
            && spec.level().is_finite();
        if !bare
            || spec
                .source
                .is_some_and(|source| self.store.find(source).is_none())
        {
            return None;
        }
        let origin = Origin {
            source: spec.source,
            level: spec.level,
            ability: spec.ability,
            source_object: spec.source_object,
        };
        self.land_direct(
            who,
            self.schema.effects.position(spec.effect.hash)?,
            &origin,
            Some(applied),
        )
    }

    /// The code is compiled once for one modifier or none, without the loops, and once for several.
    #[inline(always)]
    pub(crate) fn land_direct(
        &mut self,
        who: ActorIndex,
        index: u32,
        origin: &Origin,
        applied: Option<&mut Applied>,
    ) -> Option<()> {
        let def = &self.schema.effects[index as usize];
        let direct = def.direct.as_ref().filter(|_| self.is_unwatched(who))?;
        match (def.is_instant(), direct.mods.len() <= 1) {
            (true, true) => self.execute_direct::<1>(who, def, direct, origin, applied),
            (true, false) => self.execute_direct::<MAX_WRITES>(who, def, direct, origin, applied),
            (false, true) => self.insert_direct::<1>(who, index, direct, origin, applied),
            (false, false) => self.insert_direct::<MAX_WRITES>(who, index, direct, origin, applied),
        }
    }

    fn execute_direct<const N: usize>(
        &mut self,
        who: ActorIndex,
        def: &Prepared,
        direct: &Direct,
        origin: &Origin,
        mut applied: Option<&mut Applied>,
    ) -> Option<()> {
        let (mut writes, source) = ([None; N], origin.source);
        self.plan_writes(who, direct, &mut writes, |m, base| {
            m.op.execute(base, m.magnitude)
        })?;
        let effect = &def.id.id;
        emit!(self, who => EffectApplied { effect: *effect, handle: None, source });
        self.store_writes(
            who,
            &writes,
            || Cause::Effect {
                effect: *effect,
                source,
            },
            |attribute, by| {
                applied
                    .iter_mut()
                    .for_each(|applied| applied.changes.push((attribute, by)))
            },
        );
        emit!(self, who => EffectExecuted { effect: *effect, handle: None, source });
        applied.into_iter().for_each(|applied| applied.count = 1);
        Some(())
    }

    fn insert_direct<const N: usize>(
        &mut self,
        who: ActorIndex,
        index: u32,
        direct: &Direct,
        origin: &Origin,
        mut applied: Option<&mut Applied>,
    ) -> Option<()> {
        let def = &self.schema.effects[index as usize];
        let seq = self.store.seq + 1;
        let mut writes = [None; N];
        let effects = self.store.change::<Effects>(who);
        let slot = effects.next_slot();
        for m in &direct.mods {
            let new = Mod { slot, seq, ..*m };
            match effects.mods.last() {
                Some(last) if last.order() > new.order() => effects.mods.insert(
                    effects.mods.partition_point(|m| m.order() < new.order()),
                    new,
                ),
                _ => effects.mods.push(new),
            }
        }
        if self
            .plan_writes(who, direct, &mut writes, |_, base| base)
            .is_none()
        {
            self.effect_indexes(who).mods.retain(|m| m.slot != slot);
            return None;
        }
        let id = self.fresh_id(who, def.id.hash);
        let tick = self.store.effective_tick;
        let effect = &def.id.id;
        let source = origin.source;
        let end = direct.duration.map(|duration| fine(tick) + duration);
        self.store.seq = seq;
        let mut magnitudes = [0.0; MAX_WRITES];
        magnitudes
            .iter_mut()
            .zip(&direct.mods)
            .for_each(|(magnitude, m)| *magnitude = m.magnitude);
        self.effect_indexes(who)
            .claim_slot()
            .get_or_insert_with(|| {
                let spec = Spec {
                    source,
                    level: origin.level,
                    ability: origin.ability,
                    source_object: origin.source_object,
                    captured: Captured::Yes,
                    ..Spec::new(*effect)
                };
                ActiveEffect {
                    seq,
                    magnitudes: SmallVec::from_buf_and_len(magnitudes, direct.mods.len()),
                    ..ActiveEffect::new(id, index, spec, tick, direct.duration, 0)
                }
            });
        let handle = self.effect_handle(who, slot, id);
        emit!(self, who => EffectApplied { effect: *effect, handle: Some(handle), source });
        direct
            .tags
            .iter()
            .for_each(|&tag| _ = self.change_tag(who, tag, Holding::Granted, 1));
        self.store_writes(
            who,
            &writes,
            || Cause::Effect {
                effect: *effect,
                source,
            },
            |attribute, by| {
                applied
                    .iter_mut()
                    .for_each(|applied| applied.changes.push((attribute, by)))
            },
        );
        if let Some(end) = end {
            self.store.timers.add(
                self.store.now,
                Timer::new(
                    crate::time::due_tick(end),
                    TimerKind::Expiry,
                    seq,
                    who,
                    slot,
                ),
            );
        }
        if let Some(applied) = applied {
            (applied.handle, applied.count) = (Some(handle), 1);
            (applied.added_stacks, applied.ends_with_ability) = (1, def.ends_with_ability);
        }
        Some(())
    }

    /// Ends a whole effect the short way, or changes nothing and gives `None`.
    #[inline]
    pub(super) fn remove_direct(
        &mut self,
        who: ActorIndex,
        slot: u32,
        &Removal { reason, by, stacks }: &Removal,
    ) -> Option<()> {
        let (active, schema): (_, &'s SchemaData) = (self.effect_at(who, slot)?, self.schema);
        let def = schema.effects.get(active.def as usize)?;
        let direct = def
            .direct
            .as_ref()
            .filter(|_| stacks != Some(0) && !active.inhibited && self.is_unwatched(who))?;
        let (id, timed, effect) = (active.id, active.end.is_some(), &def.id.id);
        let effects = self.store.change::<Effects>(who);
        effects.discard(slot);
        if !direct.mods.is_empty() {
            effects.mods.retain(|m| m.slot != slot);
        }
        direct
            .tags
            .iter()
            .for_each(|&tag| _ = self.change_tag(who, tag, Holding::Granted, -1));
        if !direct.mods.is_empty() {
            let (mut writes, cause) = ([None; MAX_WRITES], || Cause::EffectEnded {
                effect: *effect,
            });
            match self.plan_writes(who, direct, &mut writes, |_, base| base) {
                Some(()) => self.store_writes(who, &writes[..direct.mods.len()], cause, |_, _| {}),
                None => self.refresh_modified(who, def, cause()),
            }
        }
        self.note_ready(who, def, 1);
        let handle = self.effect_handle(who, slot, id);
        emit!(self, who => EffectRemoved { effect: *effect, handle, reason, by });
        if timed && reason != RemovalReason::Expired {
            self.store.timers.abandon();
            self.sweep_timers();
        }
        Some(())
    }
}
