//! Actors coming and going.

use std::num::NonZeroU32;

use super::{Actor, Dirty, Run};
use crate::ability::{Ending, Selection};
use crate::handle::ActorIndex;
use crate::{ActorId, Error, Event, EventKinds};

/// Actor indexes are below this.
pub const MAX_ACTORS: u32 = 1 << 20;

impl Run<'_> {
    pub(crate) fn require_authority(&self) -> Result<(), Error> {
        if self.store.is_client() {
            Err(Error::NotAuthority)
        } else {
            Ok(())
        }
    }

    pub(crate) fn occupy(&mut self) -> Result<ActorIndex, Error> {
        let who = match self.store.free.pop() {
            Some(who) => who,
            None if self.store.actors.len() >= MAX_ACTORS as usize => {
                return Err(Error::invalid(format!(
                    "a world holds at most {MAX_ACTORS} actors"
                )));
            }
            None => {
                self.store.actors.push(Actor::vacant(NonZeroU32::MIN));
                ActorIndex(self.store.actors.len() as u32 - 1)
            }
        };
        let actor = &mut self.store.actors[who];
        actor.live = actor.generation.get();
        self.store.state_mut(who, Dirty::all());
        Ok(who)
    }

    /// Takes back a place whose handle no one has seen. There were `places` before it was taken.
    pub(crate) fn unoccupy(&mut self, who: ActorIndex, places: usize) {
        let actor = &mut self.store.actors[who];
        *actor = Actor {
            dirty: actor.dirty,
            ..Actor::vacant(actor.generation)
        };
        if (who.get()) < places {
            return self.store.free.push(who);
        }
        self.store.actors.pop();
        self.store
            .timers
            .refile(self.store.now, |timer| timer.who != who);
        if let super::Role::Server(serving) = &mut self.store.role {
            serving.dirty.retain(|&dirty| dirty != who);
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
        self.emit(who, EventKinds::ACTORS, |actor| Event::Despawned { actor });
        self.store.eager.retain(|&eager| eager != who);
        self.store.state_mut(who, Dirty::all());
        let actor = &mut self.store.actors[who];
        *actor = Actor {
            dirty: actor.dirty,
            ..Actor::vacant(actor.generation)
        };
    }

    pub(crate) fn set_avatar(&mut self, who: ActorIndex, avatar: Option<u64>) {
        if self.store.more(who).avatar == avatar {
            return;
        }
        self.end_selected(who, &Selection::All, Ending::FORCED);
        self.store.more_mut(who, Dirty::HEAD).avatar = avatar;
        self.emit(who, EventKinds::ACTORS, |actor| Event::AvatarChanged {
            actor,
            avatar,
        });
        if avatar.is_some() {
            self.restart_passives(who);
        }
    }

    /// Despawns an actor after the current step, if it is still there. A client leaves it to the server.
    pub(crate) fn despawn_later(&mut self, actor: ActorId) {
        if let Some(who) = self.store.find(actor).filter(|_| !self.store.is_client()) {
            self.queue_ability(
                who,
                super::Label::Other("despawning"),
                super::AbilityJob::Despawn,
            );
        }
    }

    /// Ends the cues and montages of an actor that is going.
    pub(crate) fn clear_presentation(&mut self, who: ActorIndex) {
        while let Some(live) = self.store.more(who).cues.first() {
            self.remove_cue(who, live.id);
        }
        if !self.store.more(who).montages.is_empty() {
            self.store.more_mut(who, Dirty::MONTAGES).montages.clear();
            self.follow_montages(who, true);
        }
    }
}
