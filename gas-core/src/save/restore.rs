//! From what a save holds to a world. Nothing in it is believed.

mod abilities;
mod montages;

use super::adapt::Lost;
use super::migration::Plan;
use super::model::{SavedActor, SavedEffect, SavedWorld};
use super::{LoadError, Migration, NameKind};
use crate::ability::Worn;
use crate::attribute::{Past, Slot};
use crate::component::AnyComponent;
use crate::cue::LiveCue;
use crate::effect::{ActiveEffect, Fact};
use crate::handle::Id;
use crate::name::hash_name;
use crate::runtime::MAX_ACTORS;
use crate::runtime::{Actor, Dirty, Run, TimerKind, View};
use crate::tag::Holding;
use crate::time::{Fine, LAST_TICK, LONGEST, SHORTEST, fine};
use crate::{Host, ReplicationMode, World};

pub(super) struct Restoring<'r, 'a> {
    pub(super) run: &'r mut Run<'a>,
    plan: Plan,
    migration: &'r Migration,
    /// Whether the schema differs from the one that the save was made under.
    pub(super) changed: bool,
    /// Activations to cancel once the world is whole, each with its actor and its grant.
    pub(super) doomed: Vec<(u32, Id, Id)>,
    pub(super) lost: Vec<Lost>,
}

pub(super) fn require(holds: bool, what: &str) -> Result<(), LoadError> {
    if holds {
        Ok(())
    } else {
        Err(LoadError::damaged(format!("{what} is out of range")))
    }
}

/// Fills an empty world. `shown` is the world that the game has been looking at, in a reload.
pub(super) fn restore(
    world: &mut World,
    host: &mut dyn Host,
    shown: Option<View<'_>>,
    body: &[u8],
    schema_hash: u64,
    migration: &Migration,
) -> Result<(), LoadError> {
    let (names, rest) = super::upgrade::names(body)?;
    let plan = Plan::new(&world.schema.0, &names, migration)?;
    let mut rest = rest.to_vec();
    plan.rename_in(&mut rest);
    let (saved, left) = super::upgrade::world(&rest)?;
    require(left.is_empty(), "its length")?;
    if saved.tick_rate != world.schema.tick_rate() {
        let rates = format!(
            "it runs at {} ticks a second, and the schema at {}",
            saved.tick_rate,
            world.schema.tick_rate()
        );
        return Err(LoadError::incompatible(rates));
    }
    let changed = schema_hash != world.schema.hash() || plan.changes_anything;
    let restore = |run: &mut Run<'_>| {
        Ok(Restoring {
            run,
            plan,
            migration,
            changed,
            doomed: Vec::new(),
            lost: Vec::new(),
        }
        .world(saved, shown))
    };
    world.call(host, restore).map_err(LoadError::incompatible)?
}

impl Restoring<'_, '_> {
    fn world(mut self, saved: SavedWorld, shown: Option<View<'_>>) -> Result<(), LoadError> {
        require(
            saved.now <= LAST_TICK && saved.serial < 1 << 62 && saved.seq < 1 << 62,
            "its clock",
        )?;
        require(
            saved.actors.len() <= MAX_ACTORS as usize,
            "the number of actors",
        )?;
        let mut free = saved.free.clone();
        free.sort_unstable();
        let vacant = |&at: &u32| {
            saved
                .actors
                .get(at as usize)
                .is_some_and(|place| place.1.is_none())
        };
        require(
            free.is_sorted_by(|a, b| a < b) && free.iter().all(vacant),
            "a vacant place",
        )?;

        let w = &mut *self.run.w;
        w.set_now(saved.now);
        (w.rng, w.serial, w.seq, w.free) = (saved.rng, saved.serial, saved.seq, saved.free);
        let live = |(generation, actor): &(std::num::NonZeroU32, Option<_>)| Actor {
            live: if actor.is_some() { generation.get() } else { 0 },
            ..Actor::vacant(*generation)
        };
        w.actors = saved.actors.iter().map(live).collect();
        for (at, (_, actor)) in (0..).zip(saved.actors) {
            actor.map_or(Ok(()), |actor| self.actor(at, *actor))?;
        }
        self.index()?;
        if self.changed {
            if let Some(shown) = shown {
                self.run.announce_changes(shown, self.migration);
            }
            self.adapt()?;
        }
        Ok(())
    }

    /// Builds what follows from the state, in the order in which the original built it.
    fn index(&mut self) -> Result<(), LoadError> {
        let w = &*self.run.w;
        let mut effects: Vec<_> = w
            .living()
            .flat_map(|at| {
                w.more(at)
                    .effects
                    .iter()
                    .map(move |(slot, effect)| (effect.seq, at, slot))
            })
            .collect();
        effects.sort_unstable();
        for (_, at, slot) in effects {
            let was_inhibited = self
                .run
                .effect_at(at, slot)
                .is_some_and(|effect| effect.inhibited);
            if self.changed {
                self.adapt_effect(at, slot)?;
            }
            let Some(effect) = self.run.effect_at(at, slot) else {
                continue;
            };
            let overdue = [TimerKind::Period, TimerKind::Expiry]
                .iter()
                .any(|&kind| effect.due(kind).is_some_and(|due| due < self.run.w.now));
            require(effect.is_valid(self.run.schema) && !overdue, "an effect")?;
            let def = effect.def_ref(self.run.schema);
            let (id, resumes) = (effect.id, effect.resumes);
            if was_inhibited {
                // A new schema may have resumed it, and an older release left its abilities running.
                self.run.on_effect_switched(at, id, &def, !effect.inhibited);
            }
            for id in (0..def.cues.len() as u64).map(|n| ActiveEffect::cue_id(id, resumes, n)) {
                let cues = &mut self.run.w.more_mut(at, Dirty::empty()).cues;
                if let Some(live) = cues.iter_mut().find(|live| live.id == id) {
                    live.cue.shown_to.0 = def.cue_audience(self.run.schema);
                }
            }
            self.run.index_effect(at, slot, &def);
            self.run.set_timers(at, slot);
        }
        self.index_tasks();
        Ok(())
    }

    fn actor(&mut self, at: u32, saved: SavedActor) -> Result<(), LoadError> {
        let schema = self.run.schema;
        let distinct = |ids: &mut dyn Iterator<Item = Id>| {
            let mut ids: Vec<_> = ids.collect();
            ids.sort_unstable();
            ids.is_sorted_by(|a, b| a < b) && !ids.contains(&Id::NONE)
        };
        require(
            distinct(&mut saved.effects.iter().map(|effect| effect.id))
                && distinct(&mut saved.grants.iter().map(|grant| grant.0.id))
                && distinct(&mut saved.running.iter().map(|running| running.id)),
            "an id",
        )?;
        let modes = [
            ReplicationMode::Full,
            ReplicationMode::Mixed,
            ReplicationMode::Minimal,
        ];
        let actor = &mut self.run.w.actors[at as usize];
        actor.mode = *modes
            .get(usize::from(saved.mode))
            .ok_or_else(|| LoadError::damaged("a replication mode is unknown"))?;
        actor.owner = saved.owner;
        if saved.avatar.is_some() {
            actor.state.more_mut().avatar = saved.avatar;
        }
        self.attributes(at, &saved)?;
        for &(tag, loose, local) in &saved.tags {
            if let Some(id) = self
                .plan
                .find(NameKind::Tag, tag.hash, schema.tags.find(tag))?
            {
                self.count_tag(at, id, Holding::Loose, loose);
                self.count_tag(at, id, Holding::Local, local);
            }
        }
        for (id, since, cue) in saved.cues {
            if self
                .plan
                .find(NameKind::Tag, cue.tag.hash, schema.tags.find(cue.tag))?
                .is_some()
            {
                cue.check(schema).map_err(LoadError::damaged)?;
                self.run
                    .w
                    .more_mut(at, Dirty::empty())
                    .cues
                    .push(LiveCue { id, since, cue });
            }
        }
        saved
            .grants
            .into_iter()
            .try_for_each(|(grant, state)| self.grant(at, grant, state))?;
        require(
            saved.effects.is_sorted_by(|a, b| a.seq < b.seq),
            "the order of effects",
        )?;
        saved
            .effects
            .into_iter()
            .try_for_each(|effect| self.effect(at, effect))?;
        for worn in saved.bundles {
            if self
                .plan
                .find(
                    NameKind::Bundle,
                    worn.bundle.hash,
                    schema.bundles.find(worn.bundle.hash),
                )?
                .is_some()
            {
                let registered = |&set: &_| schema.attributes.set_id(set).is_ok();
                let worn = Worn {
                    bundle: worn.bundle,
                    sets: worn.sets.into_iter().filter(registered).collect(),
                    grants: worn.grants,
                    effects: worn.effects,
                };
                self.run.w.more_mut(at, Dirty::empty()).bundles.push(worn);
            }
        }
        saved
            .running
            .into_iter()
            .try_for_each(|running| self.activation(at, running))?;
        self.inputs(at, saved.inputs)?;
        require(
            saved.montages.is_sorted_by(|a, b| a.slot < b.slot),
            "the slot of a montage",
        )?;
        saved
            .montages
            .into_iter()
            .try_for_each(|montage| self.montage(at, montage))?;
        saved
            .components
            .into_iter()
            .try_for_each(|(name, bytes)| self.component(at, &name, &bytes))
    }

    fn count_tag(&mut self, at: u32, tag: u32, holding: Holding, count: u32) {
        self.run
            .w
            .state_mut(at, Dirty::empty())
            .tags
            .change(tag, holding, count.into());
    }

    pub(super) fn hold_tags(&mut self, at: u32, tags: &[crate::Tag], holding: Holding) {
        let tree = &self.run.schema.tags;
        tags.iter()
            .filter_map(|&tag| tree.find(tag))
            .for_each(|id| self.count_tag(at, id, holding, 1));
    }

    fn attributes(&mut self, at: u32, saved: &SavedActor) -> Result<(), LoadError> {
        let table = &self.run.schema.attributes;
        let store = &mut self.run.w.actors[at as usize].state.attributes;
        let add = |store: &mut crate::attribute::AttributeStore, set: u16| {
            if store.start(set).is_none() {
                store.insert(
                    set,
                    table.of_set(set).iter().map(|info| Slot {
                        base: info.def.default,
                        current: info.def.default,
                    }),
                );
            }
        };
        for &set in &saved.sets {
            self.plan
                .find(NameKind::Set, set.hash, table.set_id(set).ok())?
                .into_iter()
                .for_each(|set| add(store, set));
        }
        for &(attribute, base, current) in &saved.values {
            require(
                base.is_finite() && current.is_finite(),
                "the value of an attribute",
            )?;
            let Some(place) =
                self.plan
                    .find(NameKind::Attribute, attribute.hash, table.find(attribute))?
            else {
                continue;
            };
            // A rename may have moved it into a set that the actor lacked.
            add(store, place.set);
            if let Some(position) = store
                .position(place)
                .filter(|_| !table.info(place.id).def.meta)
            {
                store.slots[position] = Slot { base, current };
            }
        }
        for &(attribute, tick, before) in &saved.history {
            require(
                tick <= LAST_TICK && before.is_finite(),
                "the history of an attribute",
            )?;
            if let Some(place) = table.find(attribute) {
                self.run.w.local_mut(at).history.push_back(Past {
                    tick,
                    attribute: place.id,
                    before,
                });
            }
        }
        Ok(())
    }

    fn effect(&mut self, at: u32, saved: SavedEffect) -> Result<(), LoadError> {
        let (schema, mut spec) = (self.run.schema, saved.spec);
        let hash = spec.effect.hash;
        let known = spec.built.is_some() || schema.effects.find(hash).is_some();
        if self.changed && schema.effects.find(hash).is_some() {
            // The game has since registered a definition under its name.
            spec.built = None;
        }
        // A definition that came with the save cannot do without a name that it uses.
        let built = spec
            .built
            .as_ref()
            .and_then(|def| postcard::to_allocvec(def).ok());
        if self
            .plan
            .find(NameKind::Effect, hash, known.then_some(()))?
            .is_none()
            || built.is_some_and(|def| self.plan.drops_any_in(&def))
        {
            self.drop_effect(at, saved.id, saved.resumes);
            return Ok(());
        }
        let (index, def) = View::resolve(schema, &mut spec).map_err(LoadError::incompatible)?;
        spec.data.retain(|datum| {
            !matches!(datum.fact, Fact::Value | Fact::Tag)
                || self.plan.find(NameKind::Tag, datum.key, Some(())) != Ok(None)
        });
        let is_length = |length: Fine| (SHORTEST..=LONGEST).contains(&length);
        let is_time = |time: Fine| (0..=fine(LAST_TICK) + 2 * LONGEST).contains(&time);
        require(
            saved
                .timed
                .iter()
                .chain(&saved.periodic)
                .all(|&(length, time)| is_length(length) && is_time(time)),
            "the time of an effect",
        )?;
        require(
            saved.stack_ends.iter().all(|&end| is_time(end)) && saved.seq <= self.run.w.seq,
            "the time of an effect",
        )?;
        require(
            saved
                .magnitudes
                .iter()
                .chain(spec.data.iter().map(|datum| &datum.value))
                .all(|value| value.is_finite()),
            "a magnitude",
        )?;
        if !saved.inhibited {
            self.hold_tags(at, &def.grants, Holding::Granted);
        }
        let (period, next) = saved.periodic.unwrap_or_default();
        let effect = ActiveEffect {
            id: saved.id,
            seq: saved.seq,
            def: index,
            stacks: saved.stacks,
            inhibited: saved.inhibited,
            executions: saved.executions,
            resumes: saved.resumes,
            applied: saved.applied,
            duration: saved.timed.map(|timed| timed.0),
            end: saved.timed.map(|timed| timed.1),
            period,
            next,
            stack_ends: saved.stack_ends.into(),
            magnitudes: saved.magnitudes.into(),
            spec,
        };
        self.run
            .w
            .more_mut(at, Dirty::empty())
            .effects
            .insert(effect, def.traits);
        Ok(())
    }

    fn component(&mut self, at: u32, name: &str, bytes: &[u8]) -> Result<(), LoadError> {
        let table = &self.run.schema.components;
        let Some(name) = self.migration.resolve(NameKind::Component, name)? else {
            return Ok(());
        };
        let Some(kind) = self.plan.find(
            NameKind::Component,
            0,
            table.position(hash_name(&name, false)),
        )?
        else {
            return Ok(());
        };
        let value = (table[kind as usize].decode)(bytes).map_err(LoadError::incompatible)?;
        let components = &mut self.run.w.more_mut(at, Dirty::empty()).components;
        let position = components
            .binary_search_by_key(&kind, |component| component.kind)
            .err();
        components.insert(
            position
                .ok_or_else(|| LoadError::incompatible(format!("an actor has `{name}` twice")))?,
            AnyComponent { kind, value },
        );
        Ok(())
    }
}
