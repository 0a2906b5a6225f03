//! Actors coming and going.

use std::num::NonZeroU32;

use super::{Actor, Dirty, Run};
use crate::ability::{Ending, Selection};
use crate::{ActorId, Error, Event, EventKinds};

/// Actor indexes are below this.
pub const MAX_ACTORS: u32 = 1 << 20;

impl Run<'_> {
    pub(crate) fn require_authority(&self) -> Result<(), Error> {
        if self.w.is_client() {
            Err(Error::NotAuthority)
        } else {
            Ok(())
        }
    }

    pub(crate) fn occupy(&mut self) -> Result<u32, Error> {
        let at = match self.w.free.pop() {
            Some(at) => at,
            None if self.w.actors.len() >= MAX_ACTORS as usize => {
                return Err(Error::invalid(format!(
                    "a world holds at most {MAX_ACTORS} actors"
                )));
            }
            None => {
                self.w.actors.push(Actor::vacant(NonZeroU32::MIN));
                self.w.actors.len() as u32 - 1
            }
        };
        let actor = &mut self.w.actors[at as usize];
        actor.live = actor.generation.get();
        self.w.state_mut(at, Dirty::all());
        Ok(at)
    }

    /// Takes back a place whose handle no one has seen. There were `places` before it was taken.
    pub(crate) fn unoccupy(&mut self, at: u32, places: usize) {
        let actor = &mut self.w.actors[at as usize];
        *actor = Actor {
            dirty: actor.dirty,
            ..Actor::vacant(actor.generation)
        };
        if (at as usize) < places {
            return self.w.free.push(at);
        }
        self.w.actors.pop();
        self.w.timers.refile(self.w.now, |timer| timer.at != at);
        if let super::Role::Server(serving) = &mut self.w.role {
            serving.dirty.retain(|&dirty| dirty != at);
        }
    }

    pub(crate) fn despawn(&mut self, at: u32) {
        self.end_selected(at, &Selection::All, Ending::FORCED);
        self.release_followers(at);
        self.w.leaving = Some(at);
        self.clear_effects(at);
        self.clear_presentation(at);
        self.settle_effects(at);
        self.w.leaving = None;
        // What hooks applied to it or bound to it just now goes too.
        self.release_followers(at);
        self.clear_effects(at);
        self.clear_presentation(at);
        self.vacate(at);
        if let Some(generation) = self.w.actor(at).generation.checked_add(1) {
            self.w.actors[at as usize].generation = generation;
            self.w.free.push(at);
        }
        self.settle_effects(at);
    }

    /// Announces that an actor is gone, and empties its place.
    pub(crate) fn vacate(&mut self, at: u32) {
        self.commit_attributes();
        self.emit(at, EventKinds::ACTORS, |actor| Event::Despawned { actor });
        self.w.eager.retain(|&eager| eager != at);
        self.w.state_mut(at, Dirty::all());
        let actor = &mut self.w.actors[at as usize];
        *actor = Actor {
            dirty: actor.dirty,
            ..Actor::vacant(actor.generation)
        };
    }

    pub(crate) fn set_avatar(&mut self, at: u32, avatar: Option<u64>) {
        if self.w.more(at).avatar == avatar {
            return;
        }
        self.end_selected(at, &Selection::All, Ending::FORCED);
        self.w.more_mut(at, Dirty::HEAD).avatar = avatar;
        self.emit(at, EventKinds::ACTORS, |actor| Event::AvatarChanged {
            actor,
            avatar,
        });
        if avatar.is_some() {
            self.restart_passives(at);
        }
    }

    /// Despawns an actor after the current step, if it is still there. A client leaves it to the server.
    pub(crate) fn despawn_later(&mut self, actor: ActorId) {
        if let Some(at) = self.w.find(actor).filter(|_| !self.w.is_client()) {
            self.queue_ability(
                at,
                super::Label::Other("despawning"),
                super::AbilityJob::Despawn,
            );
        }
    }

    /// Ends the cues and montages of an actor that is going.
    pub(crate) fn clear_presentation(&mut self, at: u32) {
        while let Some(live) = self.w.more(at).cues.first() {
            self.remove_cue(at, live.id);
        }
        if !self.w.more(at).montages.is_empty() {
            self.w.more_mut(at, Dirty::MONTAGES).montages.clear();
            self.follow_montages(at, true);
        }
    }
}
