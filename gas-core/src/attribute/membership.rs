//! Adding sets to an actor and removing them.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::{AttributeInfo, SetValues, Slot};
use crate::error::{Error, InvalidKind};
use crate::event::{Cause, tell_game};
use crate::handle::ActorIndex;
use crate::id::{Attribute, CurveId, SetId};
use crate::runtime::Run;
use crate::schema::SchemaData;

/// `MaxHealth` for `max_health`, as Unreal's tables name it.
fn pascal_case(name: &str) -> String {
    let word = |word: &str| {
        let mut chars = word.chars();
        let first = chars.next().map(|first| first.to_ascii_uppercase());
        first.into_iter().chain(chars).collect::<String>()
    };
    name.split('_').map(word).collect()
}

impl SetValues {
    /// The set's number, and the base that each of its attributes starts with.
    pub(crate) fn resolve(&self, schema: &SchemaData) -> Result<(u16, Vec<f32>), Error> {
        let set = schema.attributes.set_id(self.set)?;
        let infos = schema.attributes.of_set(set);
        let mut bases: Vec<f32> = infos
            .iter()
            .enumerate()
            .map(|(i, info)| *self.fields.get(i).unwrap_or(&info.def.default))
            .collect();
        if let Some((table, level)) = &self.table {
            let mut found = false;
            for (info, base) in infos.iter().zip(&mut bases) {
                let curve = |name: &str| {
                    schema
                        .curves
                        .find(CurveId::named(&format!("{table}.{name}")).hash)
                };
                let pascal = || curve(&pascal_case(&info.def.name));
                if let Some((_, curve)) = curve(info.attribute.name())
                    .or_else(|| curve(&info.def.name))
                    .or_else(pascal)
                    .or_else(|| {
                        curve(&format!(
                            "{}.{}",
                            schema.attributes.sets[usize::from(set)].set,
                            pascal_case(&info.def.name)
                        ))
                    })
                {
                    (*base, found) = (curve.at(*level), true);
                }
            }
            if !found {
                return Err(Error::unregistered(
                    "curve",
                    &format!("{table}.{}", infos[0].attribute),
                ));
            }
        }
        for &(attribute, value) in &self.named {
            let info = schema.attributes.lookup(attribute)?;
            if info.place.set != set {
                return Err(Error::invalid(format!(
                    "`{}` is not in the set `{}`",
                    info.attribute,
                    schema.attributes.sets[usize::from(set)].set
                )));
            }
            bases[usize::from(info.place.index)] = value;
        }
        match infos.iter().zip(&bases).find(|(_, base)| !base.is_finite()) {
            Some((info, _)) => Err(Error::not_finite(format!(
                "the starting value of `{}`",
                info.attribute
            ))),
            None => Ok((set, bases)),
        }
    }
}

impl Run<'_> {
    /// Adds all of the sets or none. They start together, so their order does not matter. Those
    /// of a spawn are not `announced`, because `Spawned` stands for them.
    pub(crate) fn add_sets(
        &mut self,
        who: ActorIndex,
        all: &[&SetValues],
        announced: bool,
    ) -> Result<(), Error> {
        let mut sets: SmallVec<[u16; 8]> = SmallVec::new();
        let inserted = all
            .iter()
            .try_for_each(|values| self.insert_set(who, values).map(|set| sets.push(set)));
        sets.sort_unstable();
        let result = inserted.and_then(|()| {
            self.atomically(|run| {
                run.start_values(who, &sets);
                for &set in sets.iter().filter(|_| announced) {
                    run.announce_set(who, set, Cause::Direct);
                }
                run.spread_sets(who, &sets);
                Ok(())
            })
        });
        if result.is_err() {
            for set in sets {
                self.store.change_values(who).remove(who, set);
            }
        } else if announced {
            self.on_values_settled(who);
        }
        result
    }

    /// Gives the actor a set's slots, with the bases as they were given.
    fn insert_set(&mut self, who: ActorIndex, values: &SetValues) -> Result<u16, Error> {
        let (set, bases) = values.resolve(self.schema)?;
        let table = &self.schema.attributes;
        if self.values(who).start(set).is_some() {
            return Err(InvalidKind::DuplicateSet.because(format!(
                "{} already has the set `{}`",
                self.store.id(who),
                table.sets[usize::from(set)].set
            )));
        }
        let infos = table.of_set(set);
        let hides = |info: &AttributeInfo| self.store.hides(info.def.audience, who);
        let first = |(info, base): (&AttributeInfo, f32)| match base + 0.0 {
            _ if info.def.meta => 0.0,
            _ if hides(info) => f32::NAN,
            base => base,
        };
        let slots: Vec<_> = infos.iter().zip(bases).map(first).map(Slot::of).collect();
        self.store
            .change_values(who)
            .insert(who, set, slots.into_iter());
        Ok(set)
    }

    /// Gives the attributes of sets their formulas, modifiers and bounds. These are first values, not
    /// changes, so there are no events or hooks.
    fn start_values(&mut self, who: ActorIndex, sets: &[u16]) {
        let table = &self.schema.attributes;
        let ids = sets
            .iter()
            .flat_map(|&set| &table.sets[usize::from(set)].order);
        let mut infos: SmallVec<[_; 32]> = ids.map(|&id| table.info(id)).collect();
        if sets.len() > 1 {
            // An input has more attributes downstream than any that depends on it.
            infos.sort_by_key(|info| Reverse(info.downstream.len()));
        }
        for info in infos {
            let Some(position) = self.values(who).position(info.place) else {
                continue;
            };
            let mut given = self.slot(position).base;
            if info.def.starts_full && given == info.def.default {
                let (_, max) = info.bounds(self.values(who));
                given = if max.is_finite() { max } else { given };
            }
            if !given.is_nan() {
                self.start_value(who, info, position, given, false);
            }
        }
    }

    /// Works out one value from a `given` base. If it is `hooked`, its `before_change` has its say,
    /// and whatever else that hook does is taken back.
    pub(super) fn start_value(
        &mut self,
        who: ActorIndex,
        info: &AttributeInfo,
        position: usize,
        given: f32,
        hooked: bool,
    ) {
        let (min, max) = info.bounds(self.values(who));
        let base = self.derived_base(who, info).unwrap_or(given);
        let bounded = base.min(max).max(min) + 0.0;
        self.store.change_values(who).slot_mut(position).base = bounded;
        let mut current = self.combined(who, info.place.id, bounded);
        let hook = &info.def.hooks.before_change;
        if hooked && hook.is_some() && current.is_finite() && self.store.fault.is_none() {
            let start = self.checkpoint();
            let said = self.hook(hook, who, info, &Cause::Direct.into(), current);
            self.roll_back(&start);
            current = said.filter(|said| said.is_finite()).unwrap_or(current);
        }
        let slot = if base.is_finite() && current.is_finite() {
            Slot {
                base: bounded,
                current: current.min(max).max(min) + 0.0,
            }
        } else {
            self.store.fail(Error::not_finite(format!(
                "the starting value of `{}`",
                info.attribute
            )));
            Slot {
                base: given,
                current: given,
            }
        };
        *self.store.change_values(who).slot_mut(position) = slot;
    }

    /// The attributes of a new actor that have started full, with their bases.
    pub(crate) fn started_full(&self, who: ActorIndex) -> Vec<(Attribute, f32)> {
        let actor = self.view().actor_at(who);
        let full = actor.slots().filter(|(info, slot)| {
            info.def.starts_full && slot.base >= info.bounds(actor.values()).1
        });
        full.map(|(info, slot)| (info.attribute.id, slot.base))
            .collect()
    }

    /// Raises those to a maximum that has grown. One that something else has changed is left from then on.
    pub(crate) fn top_up(&mut self, who: ActorIndex, full: &mut Vec<(Attribute, f32)>) {
        full.retain_mut(|(attribute, last)| {
            let Ok((info, position)) = self.writable(self.schema, who, *attribute) else {
                return false;
            };
            let (base, (_, max)) = (self.slot(position).base, info.bounds(self.values(who)));
            let untouched = base == *last || base >= max;
            *last = max;
            untouched && (base >= max || self.set_base_directly(who, *attribute, |_| max).is_ok())
        });
    }

    /// Updates what, outside some sets, depends on them.
    fn spread_sets(&mut self, who: ActorIndex, sets: &[u16]) {
        let table = &self.schema.attributes;
        for info in sets.iter().flat_map(|&set| table.of_set(set)) {
            let outside = info
                .downstream
                .iter()
                .any(|&id| !sets.contains(&table.info(id).place.set));
            if outside || self.state(who).effects.watchers().any_of(info.place.id) {
                self.spread(who, info, (0.0, 0.0));
            }
        }
    }

    pub(crate) fn remove_set(&mut self, who: ActorIndex, set: SetId) -> Result<(), Error> {
        let set = self.schema.attributes.set_id(set)?;
        if self.values(who).start(set).is_none() {
            return Err(self.view().actor_at(who).lacks_set(set));
        }
        self.on_set_leaving(who);
        self.store.change_values(who).remove(who, set);
        let id = self.schema.attributes.sets[usize::from(set)].set.id;
        tell_game!(self, who => SetRemoved { set: id });
        self.spread_sets(who, &[set]);
        self.on_values_settled(who);
        Ok(())
    }
}
