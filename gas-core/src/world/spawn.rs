//! Actors coming and going.

use std::num::NonZeroU32;

use super::{Actor, Dirty, Op, Run, World};
use crate::ability::{Ending, Selection};
use crate::component::AnyComponent;
use crate::seam::MAX_ACTORS;
use crate::{
    Ability, ActorId, BundleId, Component, Error, Event, EventKinds, Grant, Host, PlayerId,
    ReplicationMode, SetValues, Spec, Tag,
};

enum Part {
    Op(Op),
    Grant(Grant),
    Failed(Error),
}

/// An actor being described, from [`World::spawn`]. Nothing happens until [`id`](Self::id).
#[must_use = "the actor is spawned by `.id()`"]
pub struct Spawning<'a> {
    world: &'a mut World,
    host: Option<&'a mut dyn Host>,
    owner: Option<PlayerId>,
    mode: ReplicationMode,
    avatar: Option<u64>,
    parts: Vec<Part>,
}

impl<'a> Spawning<'a> {
    pub(super) fn new(world: &'a mut World, host: Option<&'a mut dyn Host>) -> Self {
        Self {
            world,
            host,
            owner: None,
            mode: ReplicationMode::default(),
            avatar: None,
            parts: Vec::new(),
        }
    }

    fn part(mut self, part: Part) -> Self {
        self.parts.push(part);
        self
    }

    /// Gives it an attribute set: a derived struct with its starting values, a `SetId` or [`SetValues`].
    pub fn with(self, set: impl Into<SetValues>) -> Self {
        self.part(Part::Op(Op::AddSet(set.into())))
    }

    /// Gives it a loose tag.
    pub fn tag(self, tag: Tag) -> Self {
        self.part(Part::Op(Op::LooseTag(tag, 1)))
    }

    /// Gives it a component.
    pub fn component<C: Component>(self, component: C) -> Self {
        let value = AnyComponent::new(&self.world.schema.0, component);
        self.part(value.map_or_else(Part::Failed, |value| {
            Part::Op(Op::Component(value.kind, Some(value)))
        }))
    }

    /// Grants it an ability.
    pub fn grant<A: Ability>(self) -> Self {
        self.grant_with(Grant::new::<A>())
    }

    /// Grants it an ability with a level, an input or configured values.
    pub fn grant_with(self, grant: impl Into<Grant>) -> Self {
        self.part(Part::Grant(grant.into()))
    }

    /// Grants it a bundle.
    pub fn bundle(self, bundle: BundleId) -> Self {
        self.part(Part::Op(Op::GrantBundle(bundle)))
    }

    /// Applies an effect to it, after what was given before. A refusal is not an error.
    pub fn effect(self, spec: impl Into<Spec>) -> Self {
        self.part(Part::Op(Op::Apply(spec.into())))
    }

    /// Sets the game's id for its body.
    pub fn avatar(self, avatar: u64) -> Self {
        Self {
            avatar: Some(avatar),
            ..self
        }
    }

    /// Gives it to a remote player.
    pub fn owner(self, player: PlayerId) -> Self {
        Self {
            owner: Some(player),
            ..self
        }
    }

    /// Sets who is sent its effects.
    pub fn replication(self, mode: ReplicationMode) -> Self {
        Self { mode, ..self }
    }

    /// Spawns it. If any part fails, there is no actor.
    pub fn id(self) -> Result<ActorId, Error> {
        let Self {
            world,
            host,
            owner,
            mode,
            avatar,
            parts,
        } = self;
        world.call(host.unwrap_or(&mut ()), |run| {
            run.require_authority()?;
            let (start, places) = (run.checkpoint(), run.w.actors.len());
            let at = run.occupy()?;
            let actor = &mut run.w.actors[at as usize];
            (actor.owner, actor.mode) = (owner, mode);
            if avatar.is_some() {
                actor.state.more_mut().avatar = avatar;
            }
            run.emit(at, EventKinds::ACTORS, |actor| Event::Spawned { actor });
            if let Err(error) = parts
                .into_iter()
                .try_for_each(|part| run.add_part(at, part))
            {
                run.clear_effects(at);
                run.roll_back(&start);
                run.unoccupy(at, places);
                return Err(error);
            }
            run.settle_effects(at);
            Ok(run.w.id(at))
        })
    }
}

impl Run<'_> {
    pub(crate) fn require_authority(&self) -> Result<(), Error> {
        if self.w.is_client() {
            Err(Error::NotAuthority)
        } else {
            Ok(())
        }
    }

    fn add_part(&mut self, at: u32, part: Part) -> Result<(), Error> {
        let mut op = match part {
            Part::Op(op) => op,
            Part::Grant(grant) => Op::Grant(self.prepare_grant(at, &grant)?),
            Part::Failed(error) => return Err(error),
        };
        match self.perform(at, &mut op) {
            Ok(_) | Err(Error::Refused(_)) => Ok(()),
            Err(error) => Err(error),
        }
    }

    fn occupy(&mut self) -> Result<u32, Error> {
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
    fn unoccupy(&mut self, at: u32, places: usize) {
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
        self.clear_effects(at);
        self.clear_presentation(at);
        self.settle_effects(at);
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
}

impl Run<'_> {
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
}
