//! Ending effects.

use smallvec::SmallVec;

use super::EffectQuery;
use super::Moment;
use crate::attribute::WriteCause;
use crate::error::Error;
use crate::event::emit;
use crate::handle::{ActorId, ActorIndex, EffectHandle};
use crate::id::{EffectId, Tag};
use crate::runtime::{Op, Run};

/// Why a lasting effect ended. Only [`Expired`](Self::Expired) is a natural end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum RemovalReason {
    /// Its time ran out.
    Expired,
    /// The game or an ability removed it.
    Removed,
    /// The game or an ability removed it, and gave this tag as the reason.
    Because(Tag),
    /// Another effect displaced it.
    Displaced,
    /// The target gained its removal tags.
    Tags,
    /// An application at the limit cleared the stack.
    Overflow,
    /// Its source despawned.
    SourceGone,
    /// The activation that applied it ended.
    AbilityEnded,
    /// Its target despawned. No further effects follow.
    Despawned,
    /// The server reported it gone before its time.
    Replicated,
    /// This client predicted it wrongly.
    Correction,
}

/// The details of a removal: how many stacks, by whom and why.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Removal {
    pub(crate) reason: RemovalReason,
    pub(crate) by: Option<ActorId>,
    pub(crate) stacks: Option<u32>,
}

impl Removal {
    /// Of a whole effect.
    pub(super) fn of(reason: RemovalReason, by: Option<ActorId>) -> Self {
        Self {
            reason,
            by,
            stacks: None,
        }
    }

    /// Removes the whole effect.
    #[inline]
    pub fn new() -> Self {
        Self::of(RemovalReason::Removed, None)
    }

    /// Removes only so many stacks, the oldest first. The effect ends with its last.
    pub fn stacks(self, stacks: u32) -> Self {
        Self {
            stacks: Some(stacks),
            ..self
        }
    }

    /// Names who removes it. In an ability that defaults to the owner.
    pub fn by(self, actor: ActorId) -> Self {
        Self {
            by: Some(actor),
            ..self
        }
    }

    /// Gives a tag as the reason.
    pub fn because(self, tag: Tag) -> Self {
        Self {
            reason: RemovalReason::Because(tag),
            ..self
        }
    }
}

impl Default for Removal {
    fn default() -> Self {
        Self::new()
    }
}

impl Run<'_> {
    #[inline]
    pub(crate) fn remove_by_handle(
        &mut self,
        who: ActorIndex,
        handle: EffectHandle,
        removal: &Removal,
    ) -> Result<(), Error> {
        let Some(slot) = self.state(who).effects.find(handle) else {
            return Err(Error::StaleEffect { handle });
        };
        self.remove(who, slot, removal);
        Ok(())
    }

    pub(crate) fn remove_matching(
        &mut self,
        actor: ActorId,
        query: &EffectQuery,
        removal: Removal,
    ) -> Result<Vec<EffectId>, Error> {
        query.check(self.shared)?;
        let found = self.view().actor(actor)?.find_effects(query);
        let found: SmallVec<[_; 8]> = found
            .map(|effect| (effect.handle(), **effect.id()))
            .collect();
        let mut removed = Vec::new();
        for (handle, effect) in found {
            match self.submit(actor, Op::Remove(handle, removal)) {
                Ok(_) => removed.push(effect),
                // An earlier removal took it along.
                Err(Error::StaleEffect { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(removed)
    }

    pub(crate) fn remove(&mut self, who: ActorIndex, slot: u32, removal: &Removal) {
        self.apart(who, |run| run.end_effect(who, slot, removal));
    }

    #[inline(always)]
    fn end_effect(&mut self, who: ActorIndex, slot: u32, removal: &Removal) {
        let Some(active) = self.effect_at(who, slot) else {
            return;
        };
        let def = active.def_ref(self.schema);
        let def = &*def;
        if let Some(count) = removal.stacks.filter(|&count| count < active.stacks) {
            let apart = !active.stack_ends.is_empty();
            self.drop_stacks(who, slot, def, count);
            if apart {
                self.set_timer(who, slot, crate::runtime::TimerKind::Expiry);
            }
            return;
        }
        let (id, stacks, index) = (active.id, active.stacks, active.def);
        let (periodic, timed) = (active.period > 0, active.end.is_some());
        let Some(spec) = self.take_out(who, slot, def) else {
            return;
        };
        let handle = self.effect_handle(who, slot, id);
        let (effect, Removal { reason, by, .. }) = (&def.id.id, removal);
        self.store.touch(id.0);
        self.refresh_modified(who, def, &WriteCause::Ended(effect));
        self.note_ready(who, def, stacks);
        self.on_effect_ended(who, id, def);
        match reason {
            RemovalReason::Expired => self.queue_linked(who, def, &spec, Moment::Expire),
            RemovalReason::Despawned => {}
            _ => self.queue_linked(who, def, &spec, Moment::EarlyRemoval),
        }
        emit!(self, who => EffectRemoved { effect: *effect, handle, reason: *reason, by: *by });
        if periodic || (timed && *reason != RemovalReason::Expired) {
            self.store.timers.abandon();
            self.sweep_timers();
        }
        self.store.pools.specs.recycle(index, spec);
    }

    /// Ends all of the effects on an actor that is despawning.
    pub(crate) fn clear_effects(&mut self, who: ActorIndex) {
        for slot in self.state(who).effects.ordered_slots() {
            self.remove(who, slot, &Removal::of(RemovalReason::Despawned, None));
        }
    }

    /// Lets go of the effects on other actors whose source is despawning.
    pub(crate) fn release_followers(&mut self, who: ActorIndex) {
        self.freeze_live_captures(who);
        let watchers = &self.state(who).effects.watchers;
        let bonds =
            std::iter::successors(watchers.next(None, 0), |&(i, _)| watchers.next(None, i + 1));
        let bonds: Vec<_> = bonds
            .map(|(_, bond)| bond)
            .filter(|bond| bond.target != who)
            .collect();
        let removal = Removal::of(RemovalReason::SourceGone, Some(self.store.id(who)));
        for bond in bonds {
            if self
                .effect_at(bond.target, bond.slot)
                .is_some_and(|effect| effect.def(self.schema).ends_with_source)
            {
                self.remove(bond.target, bond.slot, &removal);
            }
        }
        // The rest keep what was frozen, whatever happens to the source's values as it goes.
        self.effect_indexes(who)
            .watchers
            .retain(|watcher| watcher.target == who);
    }
}
