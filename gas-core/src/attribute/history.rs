//! What an attribute was at a recent tick.

use std::collections::VecDeque;

use smallvec::SmallVec;

use crate::error::{Error, InvalidKind};
use crate::handle::ActorIndex;
use crate::id::Attribute;
use crate::runtime::{ActorRef, Run, Store};
use crate::state::walled;

/// An attribute's current value before a tick in which it changed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Past {
    pub(super) tick: u64,
    pub(super) attribute: u32,
    pub(super) before: f32,
}

walled! {
    /// Oldest first.
    History(pub(super) VecDeque<Past>)
}

impl Store {
    pub(super) fn remember(&mut self, who: ActorIndex, past: Past, remembered: u64) {
        let now = self.now;
        let history = &mut self.local_mut(who).history.0;
        while history
            .front()
            .is_some_and(|oldest| oldest.tick + remembered < now)
        {
            history.pop_front();
        }
        // A late command cannot change what is already on record.
        let newest = history
            .iter()
            .rfind(|known| known.attribute == past.attribute);
        if newest.is_none_or(|newest| newest.tick < past.tick) {
            history.push_back(past);
        }
    }
}

impl Run<'_> {
    pub(super) fn record_history(&mut self) {
        for i in 0..self.store.undo.len() {
            let undo = self.store.undo[i];
            let info = self.schema.attributes.info(undo.attribute);
            if info.def.history
                && self
                    .values(undo.who)
                    .get(info.place)
                    .is_some_and(|slot| slot.current != undo.old.current)
            {
                self.store.remember(
                    undo.who,
                    Past {
                        tick: self.store.effective_tick,
                        attribute: undo.attribute,
                        before: undo.old.current,
                    },
                    self.schema.history,
                );
            }
        }
    }
}

impl ActorRef<'_> {
    /// The current value of an attribute at the end of a [recent](crate::SchemaBuilder::history) tick.
    /// The attribute must be declared with `history`.
    pub fn value_at(self, attribute: Attribute, tick: u64) -> Result<f32, Error> {
        self.reveal();
        let info = self.view.schema.attributes.lookup(attribute)?;
        let (now, remembered) = (self.view.store.now, self.view.schema.history);
        if !info.def.history {
            return Err(Error::invalid(format!(
                "`{}` keeps no history: declare it with `history`",
                info.attribute
            )));
        }
        if tick > now || now - tick > remembered {
            return Err(InvalidKind::OutsideHistory.because(format!(
                "tick {tick} is not one of the {remembered} before tick {now}"
            )));
        }
        let current = self.value(attribute)?;
        let history = &self.local().history;
        Ok(history
            .iter()
            .find(|past| past.attribute == info.place.id && past.tick > tick)
            .map_or(current, |past| past.before))
    }
}

impl Run<'_> {
    /// Drops what was predicted after `tick`, for the replay to record again, and notes what the server changed.
    pub(super) fn rewrite_history(&mut self, who: ActorIndex, tick: u64, before: super::Slots<'_>) {
        let kept = self
            .view()
            .actor_at(who)
            .slots()
            .filter(|(info, _)| info.def.history);
        let history = &self.local(who).history;
        let changed: SmallVec<[Past; 4]> = kept
            .filter_map(|(info, slot)| {
                let later = history
                    .iter()
                    .find(|past| past.attribute == info.place.id && past.tick > tick);
                let shown = later
                    .map(|past| past.before)
                    .or(before.get(info.place).map(|slot| slot.current))?;
                (shown != slot.current && !shown.is_nan()).then_some(Past {
                    tick,
                    attribute: info.place.id,
                    before: shown,
                })
            })
            .collect();
        if let Some(local) = &mut self.store.actors[who].local {
            local.history.0.retain(|past| past.tick <= tick);
        }
        changed
            .into_iter()
            .for_each(|past| self.store.remember(who, past, self.schema.history));
    }
}
