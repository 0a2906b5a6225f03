//! Working out every attribute again under changed definitions.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{Limit, Slot, rescaled};
use crate::event::{Cause, emit};
use crate::handle::ActorIndex;
use crate::runtime::Run;
use crate::save::LoadError;

/// How many times over the actors may be visited before their values are taken never to settle.
const MAX_VISITS: usize = 256;

impl Run<'_> {
    /// Goes over each actor until its values stand still, and over those that follow it when they
    /// move. Every pass starts from the saved bases, so no bound that holds only in between sticks.
    /// No other actor may follow the `actors`.
    pub(crate) fn revalue(&mut self, actors: &[ActorIndex]) -> Result<(), LoadError> {
        let slots = |run: &Self, who| run.values(who).all().to_vec();
        let saved: BTreeMap<_, _> = actors.iter().map(|&who| (who, slots(self, who))).collect();
        let mut queue: VecDeque<_> = actors.iter().copied().collect();
        let mut queued: BTreeSet<_> = actors.iter().copied().collect();
        let mut visits_left = MAX_VISITS * queue.len();
        while let Some(who) = queue.pop_front() {
            visits_left = visits_left.checked_sub(1).ok_or_else(|| {
                let actor = self.store.id(who);
                LoadError::incompatible(format!(
                    "attributes follow one another without end, on {actor}"
                ))
            })?;
            queued.remove(&who);
            let last = slots(self, who);
            self.revalue_actor(who, &saved[&who])?;
            if self.values(who).all() != last {
                let followers = self
                    .state(who)
                    .effects
                    .watchers()
                    .iter()
                    .map(|watcher| watcher.target);
                let unqueued = |&who: &ActorIndex| queued.insert(who);
                queue.extend(followers.chain([who]).filter(unqueued));
            }
        }
        for (&who, saved) in &saved {
            self.announce_values(who, saved);
        }
        Ok(())
    }

    fn revalue_actor(&mut self, who: ActorIndex, saved: &[Slot]) -> Result<(), LoadError> {
        let table = &self.schema.attributes;
        for set in self.values(who).sets().collect::<Vec<_>>() {
            for &id in &table.sets[usize::from(set)].order {
                let info = table.info(id);
                let store = self.values(who);
                let Some((position, nth)) = store.position(info.place).zip(store.nth(info.place))
                else {
                    continue;
                };
                let mut base = saved[nth].base;
                if let (true, Limit::Attribute(max)) = (info.def.keep_ratio, info.max)
                    && let Some(max) = store.nth(max).filter(|&max| saved[max].current != 0.0)
                {
                    base = rescaled(base, saved[max].current, store.all()[max].current);
                }
                self.start_value(who, info, position, base, true);
            }
        }
        self.verdict().map_err(LoadError::incompatible)
    }

    fn announce_values(&mut self, who: ActorIndex, saved: &[Slot]) {
        let values = self.view().actor_at(who).slots().zip(saved);
        let changes: Vec<_> = values
            .map(|((info, new), old)| (info.attribute.id, old.current, new.current))
            .filter(|(_, old, new)| old != new)
            .collect();
        for (attribute, old, new) in changes {
            emit!(self, who => AttributeChanged { attribute, old, new, cause: Cause::Direct });
        }
    }
}
