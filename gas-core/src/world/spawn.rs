//! Describing a new actor.

use super::World;
use crate::component::AnyComponent;
use crate::runtime::{Op, Run};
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

    /// Spawns it. If any part fails, there is no actor. If what the parts set off has no end, the actor
    /// stays, and that is an [`Event::Failed`].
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
            run.w.spawning = Some(at);
            let added = parts
                .into_iter()
                .try_for_each(|part| run.add_part(at, part));
            run.w.spawning = None;
            if let Err(error) = added {
                run.clear_effects(at);
                run.roll_back(&start);
                run.unoccupy(at, places);
                return Err(error);
            }
            run.settle_effects(at);
            let actor = run.w.id(at);
            run.settle();
            run.report_cascade(at);
            Ok(actor)
        })
    }
}

impl Run<'_> {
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
}
