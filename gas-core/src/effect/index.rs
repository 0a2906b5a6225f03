//! The indexes that follow from lasting effects: their modifiers by attribute, and their watchers
//! on the actors that they capture.

use super::SharedSpec;
use super::{Effects, Prepared, Reading, Side};
use crate::attribute::{Mod, Watcher};
use crate::handle::{ActorId, ActorIndex};
use crate::runtime::Run;

impl Run<'_> {
    /// For changing only the indexes, which are not replicated.
    #[inline]
    pub(super) fn effect_indexes(&mut self, who: ActorIndex) -> &mut Effects {
        &mut self.store.actors[who].state.effects
    }

    /// Says whether the effect's live captures are free of cycles. A cycle is left in the store's `fault`.
    #[inline(always)]
    pub(super) fn check_captures(&mut self, who: ActorIndex, def: &Prepared) -> bool {
        !def.plan.live_modifiers || self.check_live_captures(who, def)
    }

    fn check_live_captures(&mut self, who: ActorIndex, def: &Prepared) -> bool {
        let result = (def.plan.modified.iter()).try_for_each(|&id| self.check_for_cycle(who, id));
        result.map_err(|error| self.store.fail(error)).is_ok()
    }

    #[inline(always)]
    pub(super) fn index_effect(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        if !def.plan.modified.is_empty() {
            self.index_modifiers(who, slot, def);
        }
        if def.plan.watches {
            self.index_watchers(who, slot, def);
        }
    }

    /// The `seq` and the `source` are the effect's when it was indexed.
    #[inline(always)]
    pub(super) fn unindex_effect(
        &mut self,
        who: ActorIndex,
        seq: u64,
        source: impl FnOnce() -> Option<ActorId>,
        def: &Prepared,
    ) {
        if !def.plan.modified.is_empty() {
            self.unindex_modifiers(who, seq, def);
        }
        if def.plan.watches {
            self.unindex_watchers(who, seq, source());
        }
    }

    fn unindex_watchers(&mut self, who: ActorIndex, seq: u64, source: Option<ActorId>) {
        for watched in self.followed_source(who, source).into_iter().chain([who]) {
            self.effect_indexes(watched).watchers.remove(seq);
        }
    }

    /// Where an effect's source is, if its captures of that are followed here.
    fn followed_source(&self, who: ActorIndex, source: Option<ActorId>) -> Option<ActorIndex> {
        self.store
            .find(source?)
            .filter(|&source| self.store.follows_captures(who, Some(source)))
    }

    #[inline(always)]
    fn index_modifiers(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        for (index, planned) in def.plan.modifiers.iter().enumerate() {
            let Some(effect) = self.effect_at(who, slot) else {
                return;
            };
            let (op, spec) = (planned.op, &effect.spec);
            let counts = || def.modifiers[index].counts(spec, self.view().actor_at(who));
            let new = Mod {
                attribute: planned.place.id,
                slot,
                seq: effect.seq,
                group: planned.group,
                magnitude: match effect.stacks {
                    1 => effect.magnitudes[index],
                    _ => planned.scaled(effect.magnitudes[index], effect.strength(def), 1.0),
                },
                index: index as u16,
                channel: planned.channel,
                op,
                on: !effect.inhibited && (!planned.conditional || counts()),
                live: match planned.follows_source {
                    true => (self.store)
                        .follows_captures(who, spec.source.and_then(|id| self.store.find(id))),
                    false => planned.follows_target,
                },
            };
            self.effect_indexes(who).mods.insert(new);
        }
    }

    #[inline(always)]
    fn unindex_modifiers(&mut self, who: ActorIndex, seq: u64, def: &Prepared) {
        let mods = &mut self.effect_indexes(who).mods;
        for (index, planned) in def.plan.modifiers.iter().enumerate() {
            mods.remove(planned.place.id, (planned.channel, seq, index as u16));
        }
    }

    /// Files an effect's modifiers again, after its stacks, magnitudes or conditions changed.
    pub(super) fn reindex_modifiers(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        if let Some(effect) = self
            .effect_at(who, slot)
            .filter(|_| !def.plan.modified.is_empty())
        {
            self.unindex_modifiers(who, effect.seq, def);
            self.index_modifiers(who, slot, def);
        }
    }

    fn index_watchers(&mut self, who: ActorIndex, slot: u32, def: &Prepared) {
        let Some(effect) = self.effect_at(who, slot) else {
            return;
        };
        let (schema, source) = (self.schema, self.followed_source(who, effect.spec.source));
        let bond = Watcher {
            target: who,
            slot,
            seq: effect.seq,
            feeds: None,
            base_only: false,
        };
        let modifiers = def
            .modifiers
            .iter()
            .zip(&def.plan.modifiers)
            .filter(|_| def.modifies_current());
        let modifiers =
            modifiers.map(|(modifier, planned)| (Some(planned.place.id), &modifier.magnitude));
        for (feeds, magnitude) in
            modifiers.chain(def.timings().map(|(_, timing)| (None, &timing.amount)))
        {
            for capture in magnitude
                .captures(schema)
                .iter()
                .filter(|capture| capture.live)
            {
                let watched = if capture.side == Side::Source {
                    source
                } else {
                    Some(who)
                };
                if let Some((watched, place)) =
                    watched.zip(schema.attributes.find(capture.attribute))
                {
                    let base_only = capture.reading == Reading::Base;
                    self.effect_indexes(watched).watchers.add(
                        Some(place.id),
                        Watcher {
                            feeds,
                            base_only,
                            ..bond
                        },
                    );
                }
            }
        }
        for watched in source
            .filter(|&source| source != who)
            .into_iter()
            .chain([who])
        {
            self.effect_indexes(watched).watchers.add(None, bond);
        }
    }

    /// After an actor is put back as it was: an effect that had been displaced has lost its watchers
    /// on its source, and perhaps its timers.
    pub(crate) fn reindex_effects(&mut self, who: ActorIndex) {
        for slot in self.state(who).effects.ordered_slots() {
            let Some(effect) = self.effect_at(who, slot).cloned() else {
                continue;
            };
            let def = effect.def_ref(self.schema);
            self.unindex_effect(who, effect.seq, || effect.spec.source, &def);
            self.index_effect(who, slot, &def);
            self.set_timers(who, slot);
        }
    }

    /// Works out again the magnitudes, among an attribute's modifiers, that follow live captures.
    #[inline(never)]
    pub(crate) fn follow_live_captures(&mut self, who: ActorIndex, attribute: u32) {
        let mut after = None;
        while let Some(&m) = self.state(who).effects.mods.of(attribute).next_live(after) {
            self.follow_live_capture(who, m);
            after = Some(m.order());
        }
    }

    fn follow_live_capture(&mut self, who: ActorIndex, m: Mod) {
        let Some(effect) = self.effect_at(who, m.slot) else {
            return;
        };
        let (def, index) = (effect.def(self.schema), usize::from(m.index));
        let (strength, calc) = (
            effect.strength(def),
            self.view()
                .calc(who, def, &effect.spec)
                .with_stacks(effect.stacks),
        );
        match calc.magnitude(&def.modifiers[index].magnitude) {
            Ok(new) if new == effect.magnitudes[index] => {}
            Ok(new) => {
                let magnitude = def.plan.modifiers[index].scaled(new, strength, 1.0);
                if let Some(effect) = self.effect_mut(who, m.slot) {
                    effect.magnitudes[index] = new;
                }

                self.effect_indexes(who)
                    .mods
                    .replace(Mod { magnitude, ..m });
            }
            Err(error) => self.store.fail(error),
        }
    }

    /// Stores what each live capture of an actor reads now, for when the actor or a set of it is gone.
    pub(crate) fn freeze_live_captures(&mut self, who: ActorIndex) {
        let mut from = 0;
        while let Some((i, Watcher { target, slot, .. })) =
            self.state(who).effects.watchers.next(None, from)
        {
            from = i + 1;
            let Some(effect) = self.effect_at(target, slot) else {
                continue;
            };
            let (def, is_source) = (
                effect.def_ref(self.schema),
                effect.spec.source == Some(self.store.id(who)),
            );
            for &capture in def.captures.iter().filter(|capture| capture.live) {
                let reads_it = match capture.side {
                    Side::Source => is_source,
                    Side::Target => target == who,
                };
                if let Some(value) = capture.read(self.view().actor_at(who)).filter(|_| reads_it)
                    && let Some(effect) = self.effect_mut(target, slot)
                {
                    SharedSpec::make_mut(&mut effect.spec).put_capture(capture, value);
                }
            }
        }
    }

    /// Whether any of an effect's modifiers is switched otherwise than the actor's tags now say.
    pub(super) fn conditions_changed(&self, who: ActorIndex, slot: u32, def: &Prepared) -> bool {
        let (actor, Some(effect)) = (self.view().actor_at(who), self.effect_at(who, slot)) else {
            return false;
        };
        let all = &actor.state.effects.mods;
        let mut modifiers = (0..).zip(def.modifiers.iter().zip(&def.plan.modifiers));
        modifiers.any(|(index, (modifier, planned))| {
            let order = (modifier.channel, effect.seq, index);
            let on = || !effect.inhibited && modifier.counts(&effect.spec, actor);
            planned.conditional
                && all
                    .of(planned.place.id)
                    .get(order)
                    .is_some_and(|m| m.on != on())
        })
    }
}
