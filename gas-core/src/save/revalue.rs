//! Working out every attribute again under changed definitions.

use std::collections::VecDeque;

use super::LoadError;
use crate::attribute::{Limit, Slot, rescaled};
use crate::runtime::Run;
use crate::{Cause, Event, EventKinds};

/// How many times over the actors may be visited before their values are taken never to settle.
const MAX_VISITS: usize = 256;

impl Run<'_> {
    /// Goes over each actor until its values stand still, and over those that follow it when they
    /// move. Every pass starts from the saved bases, so no bound that holds only in between sticks.
    pub(super) fn revalue(&mut self) -> Result<(), LoadError> {
        let slots = |run: &Self, at| run.w.state(at).attributes.slots.clone();
        let places = 0..self.w.actors.len() as u32;
        let saved: Vec<Vec<Slot>> = places.map(|at| slots(self, at)).collect();
        let mut queue: VecDeque<u32> = self.w.living().collect();
        let mut queued = vec![true; saved.len()];
        let mut visits_left = MAX_VISITS * queue.len();
        while let Some(at) = queue.pop_front() {
            visits_left = visits_left.checked_sub(1).ok_or_else(|| {
                let actor = self.w.id(at);
                LoadError::incompatible(format!(
                    "attributes follow one another without end, on {actor}"
                ))
            })?;
            queued[at as usize] = false;
            let last = slots(self, at);
            self.revalue_actor(at, &saved[at as usize])?;
            if self.w.state(at).attributes.slots != last {
                let followers = self
                    .w
                    .more(at)
                    .watchers
                    .iter()
                    .map(|watcher| watcher.target);
                let unqueued = |&at: &u32| !std::mem::replace(&mut queued[at as usize], true);
                queue.extend(followers.chain([at]).filter(unqueued));
            }
        }
        for (at, saved) in (0..).zip(&saved) {
            self.announce_values(at, saved);
        }
        Ok(())
    }

    fn revalue_actor(&mut self, at: u32, saved: &[Slot]) -> Result<(), LoadError> {
        let table = &self.schema.attributes;
        for (set, start) in self.w.state(at).attributes.sets.clone() {
            for &id in &table.sets[usize::from(set)].order {
                let info = table.info(id);
                let position = usize::from(start) + usize::from(info.place.index);
                let (store, mut base) = (&self.w.state(at).attributes, saved[position].base);
                if let (true, Limit::Attribute(max)) = (info.def.keep_ratio, info.max)
                    && let Some(max) = store.position(max).filter(|&max| saved[max].current != 0.0)
                {
                    base = rescaled(base, saved[max].current, store.slots[max].current);
                }
                self.start_value(at, info, position, base, true);
            }
        }
        self.verdict().map_err(LoadError::incompatible)
    }

    fn announce_values(&mut self, at: u32, saved: &[Slot]) {
        let values = self.view().actor_at(at).slots().zip(saved);
        let changes: Vec<_> = values
            .map(|((info, new), old)| (info.attribute.id, old.current, new.current))
            .filter(|(_, old, new)| old != new)
            .collect();
        for (attribute, old, new) in changes {
            self.emit(at, EventKinds::ATTRIBUTES, |actor| {
                Event::AttributeChanged {
                    actor,
                    attribute,
                    old,
                    new,
                    cause: Cause::Direct,
                }
            });
        }
    }
}
