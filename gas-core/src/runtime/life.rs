//! Actors coming and going.

use std::num::NonZeroU32;

use super::Run;
use crate::ability::{Ending, Selection};
use crate::error::{Error, InvalidKind};
use crate::event::emit;
use crate::handle::{ActorId, ActorIndex};
use crate::state::Dirty;

/// Actor indexes are below this.
pub const MAX_ACTORS: u32 = 1 << 20;

impl Run<'_> {
    /// Takes a place for a new actor.
    pub(crate) fn occupy(&mut self, avatar: Option<u64>) -> Result<ActorIndex, Error> {
        let who = match self.store.free.pop() {
            Some(who) => who,
            None if self.store.actors.len() >= MAX_ACTORS as usize => {
                return Err(InvalidKind::OverLimit
                    .because(format!("a world holds at most {MAX_ACTORS} actors")));
            }
            None => self.store.add_place(NonZeroU32::MIN),
        };
        self.store.set_live(who, true);
        self.store.actors[who].state.head.set_avatar(avatar);
        self.store.mark_dirty(who, Dirty::all());
        Ok(who)
    }

    /// Takes back places whose handles no one has seen, given in the order they were taken. There
    /// were so many `places` before.
    pub(crate) fn unoccupy(&mut self, taken: &[ActorIndex], places: usize) {
        for &who in taken.iter().rev() {
            self.store.clear_place(who);
            if who.get() < places {
                self.store.free.push(who);
            } else {
                self.store.remove_last_place();
            }
        }
        if taken.iter().any(|who| who.get() >= places) {
            self.store
                .timers
                .refile(self.store.now, |timer| timer.who.get() < places);
            self.store.forget_dirty(places);
        }
    }

    pub(crate) fn despawn(&mut self, who: ActorIndex) {
        self.end_selected(who, &Selection::All, Ending::FORCED);
        self.release_followers(who);
        self.store.leaving = Some(who);
        self.clear_effects(who);
        self.clear_presentation(who);
        self.settle_effects(who);
        self.store.leaving = None;
        // What hooks applied to it or bound to it just now goes too.
        self.release_followers(who);
        self.clear_effects(who);
        self.clear_presentation(who);
        self.vacate(who);
        if let Some(generation) = self.store.actor(who).generation.checked_add(1) {
            self.store.actors[who].generation = generation;
            self.store.free.push(who);
        }
        self.settle_effects(who);
    }

    /// Announces that an actor is gone, and empties its place.
    pub(crate) fn vacate(&mut self, who: ActorIndex) {
        self.commit_attributes();
        if self.store.has_pets {
            self.leave_family(who);
        }
        emit!(self, who => Despawned {});
        self.store.mark_dirty(who, Dirty::all());
        self.store.clear_place(who);
    }

    pub(crate) fn set_avatar(&mut self, who: ActorIndex, avatar: Option<u64>) {
        if self.state(who).head.avatar() == avatar {
            return;
        }
        self.end_selected(who, &Selection::All, Ending::FORCED);
        self.store.change::<super::Head>(who).set_avatar(avatar);
        emit!(self, who => AvatarChanged { avatar });
        if avatar.is_some() {
            self.restart_passives(who);
        }
    }

    /// Despawns an actor after the current step, if it is still there. A client leaves it to the server.
    pub(crate) fn despawn_later(&mut self, actor: ActorId) {
        if let Some(who) = self.store.find(actor).filter(|_| self.store.is_authority()) {
            self.queue_ability(
                who,
                super::Label::Other("despawning"),
                super::AbilityJob::Despawn,
            );
        }
    }

    /// Ends the cues and montages of an actor that is going.
    pub(crate) fn clear_presentation(&mut self, who: ActorIndex) {
        let cues = self.state(who).cues.iter().map(|live| live.id);
        for id in cues.collect::<smallvec::SmallVec<[_; 8]>>() {
            self.remove_cue(who, id);
        }
        if !self.state(who).montages.is_empty() {
            self.clear_montages(who);
        }
    }
}
