//! What an attribute was at a recent tick.

use crate::handle::ActorIndex;
use crate::runtime::{Run, Store};
use crate::{ActorRef, Attribute, Error};

/// How many ticks back a value is known.
const REMEMBERED: u64 = 256;

/// An attribute's current value before a tick in which it changed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Past {
    pub(crate) tick: u64,
    pub(crate) attribute: u32,
    pub(crate) before: f32,
}

impl Store {
    pub(crate) fn remember(&mut self, who: ActorIndex, past: Past) {
        let now = self.now;
        let history = &mut self.local_mut(who).history;
        while history
            .front()
            .is_some_and(|oldest| oldest.tick + REMEMBERED < now)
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
                    .store
                    .state(undo.who)
                    .attributes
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
                );
            }
        }
    }
}

impl ActorRef<'_> {
    /// The current value of an attribute at the end of one of the last 256 ticks, to replay the
    /// game's own movement. The attribute must be declared with `history`.
    pub fn value_at(self, attribute: Attribute, tick: u64) -> Result<f32, Error> {
        let (info, now) = (
            self.view.schema.attributes.lookup(attribute)?,
            self.view.store.now,
        );
        if !info.def.history {
            return Err(Error::invalid(format!(
                "`{}` keeps no history: declare it with `history`",
                info.attribute
            )));
        }
        if tick > now || now - tick > REMEMBERED {
            return Err(Error::invalid(format!(
                "tick {tick} is not one of the {REMEMBERED} before tick {now}"
            )));
        }
        let current = self.value(attribute)?;
        let history = &self.view.store.local(self.who).history;
        Ok(history
            .iter()
            .find(|past| past.attribute == info.place.id && past.tick > tick)
            .map_or(current, |past| past.before))
    }
}
