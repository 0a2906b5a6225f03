//! Describing a new actor.

use super::World;
use crate::ability::{Ability, Grant};
use crate::attribute::SetValues;
use crate::codec::encode;
use crate::component::{AnyComponent, Component};
use crate::effect::Spec;
use crate::error::Error;
use crate::event::emit;
use crate::handle::{ActorId, ActorIndex, PlayerId};
use crate::host::Host;
use crate::id::{BundleId, Tag};
use crate::net::ReplicationMode;
use crate::runtime::{Op, Run, View};
use crate::schema::SchemaData;

/// What an actor starts with, by kind, in the order in which the kinds are given to it.
#[derive(Default)]
struct Parts {
    owner: Option<PlayerId>,
    mode: ReplicationMode,
    avatar: Option<u64>,
    sets: Vec<SetValues>,
    components: Vec<Result<AnyComponent, Error>>,
    tags: Vec<Tag>,
    bundles: Vec<BundleId>,
    effects: Vec<Spec>,
    grants: Vec<Grant>,
}

/// An actor being described, from [`World::spawn`]. Nothing happens until [`id`](Self::id).
///
/// The order of the calls does not matter, except that a second owner, avatar, mode or component of
/// one type replaces the first. The actor gets all sets at once, those of its bundles included, then
/// components, tags, bundles, effects and grants. Abilities start once it has them all.
#[must_use = "the actor is spawned by `.id()`"]
pub struct Spawning<'a> {
    world: &'a mut World,
    host: Option<&'a mut dyn Host>,
    parts: Parts,
}

impl<'a> Spawning<'a> {
    pub(super) fn new(world: &'a mut World, host: Option<&'a mut dyn Host>) -> Self {
        let parts = Parts::default();
        Self { world, host, parts }
    }

    /// Gives it an attribute set: a derived struct with its starting values, a `SetId` or [`SetValues`].
    pub fn with(mut self, set: impl Into<SetValues>) -> Self {
        self.parts.sets.push(set.into());
        self
    }

    /// Gives it a loose tag.
    pub fn tag(mut self, tag: Tag) -> Self {
        self.parts.tags.push(tag);
        self
    }

    /// Gives it a component.
    pub fn component<C: Component>(mut self, component: C) -> Self {
        let value = AnyComponent::new(&self.world.schema.0, component);
        self.parts.components.push(value);
        self
    }

    /// Grants it an ability.
    pub fn grant<A: Ability>(self) -> Self {
        self.grant_with(Grant::new::<A>())
    }

    /// Grants it an ability with a level, an input or configured values.
    pub fn grant_with(mut self, grant: impl Into<Grant>) -> Self {
        self.parts.grants.push(grant.into());
        self
    }

    /// Grants it a bundle.
    pub fn bundle(mut self, bundle: BundleId) -> Self {
        self.parts.bundles.push(bundle);
        self
    }

    /// Applies an effect to it. A refusal is not an error.
    ///
    /// Effects that read attributes or require tags come after those that do not. Within each group
    /// lasting effects come before instant ones, and otherwise they go by name. For an order of your
    /// own, apply them after the spawn.
    pub fn effect(mut self, spec: impl Into<Spec>) -> Self {
        self.parts.effects.push(spec.into());
        self
    }

    /// Sets the game's id for its body.
    pub fn avatar(mut self, avatar: u64) -> Self {
        self.parts.avatar = Some(avatar);
        self
    }

    /// Gives it to a remote player.
    pub fn owner(mut self, player: PlayerId) -> Self {
        self.parts.owner = Some(player);
        self
    }

    /// Sets who is sent its effects.
    pub fn replication(mut self, mode: ReplicationMode) -> Self {
        self.parts.mode = mode;
        self
    }

    /// Spawns it. If any part fails, there is no actor. If what the parts set off has no end, the actor
    /// stays, and that is an [`Event::Failed`](crate::Event::Failed).
    pub fn id(self) -> Result<ActorId, Error> {
        self.world.call(self.host.unwrap_or(&mut ()), |run| {
            run.store.require_authority()?;
            let (start, places) = (run.checkpoint(), run.store.actors.len());
            let who = run.occupy(self.parts.avatar)?;
            let actor = &mut run.store.actors[who];
            actor.owner = self.parts.owner;
            actor.state.head.start_in(self.parts.mode);
            emit!(run, who => Spawned {});
            if let Err(error) = run.add_parts(who, self.parts) {
                run.clear_effects(who);
                run.roll_back(&start);
                run.unoccupy(&[who], places);
                return Err(error);
            }
            run.settle_effects(who);
            let actor = run.store.id(who);
            run.settle();
            run.report_cascade(who);
            Ok(actor)
        })
    }
}

impl Parts {
    /// Puts each kind in an order that depends only on what the parts are.
    fn sort(&mut self, schema: &SchemaData) {
        self.tags.sort_by_key(|&tag| schema.tags.find(tag));
        self.bundles
            .sort_by_key(|id| schema.bundles.position(id.hash));
        self.bundles.dedup();
        self.effects.sort_by_cached_key(|spec| {
            // One that does not resolve fails the spawn, wherever it comes.
            let rank = View::resolve(schema, &mut spec.clone()).map(|(_, def)| {
                let reads = !def.captures.is_empty() || !def.requires.is_empty();
                (reads, def.is_instant(), def.id.name().to_owned())
            });
            (rank.ok(), encode("", spec).ok())
        });
        self.grants.sort_by_cached_key(|grant| {
            let rank = schema.abilities.position(grant.ability.hash);
            (rank, encode("", grant).ok())
        });
    }
}

impl Run<'_> {
    fn add_parts(&mut self, who: ActorIndex, mut parts: Parts) -> Result<(), Error> {
        parts.sort(self.schema);
        let mut sets: Vec<&SetValues> = parts.sets.iter().collect();
        let mut bundles = Vec::new();
        for id in parts.bundles {
            let found = self.schema.bundles.find(id.hash);
            let mut given = Vec::new();
            for values in &found.ok_or_else(|| id.unregistered())?.1.sets {
                if sets.iter().all(|other| other.set != values.set) {
                    sets.push(values);
                    given.push(values.set);
                }
            }
            bundles.push((id, given));
        }
        self.add_sets(who, &sets, false)?;
        for component in parts.components {
            let component = component?;
            self.put_component(who, component.kind, Some(component));
        }
        for tag in parts.tags {
            self.perform(who, &mut Op::LooseTag(tag, 1))?;
        }
        for (id, given) in bundles {
            self.grant_bundle(who, id, given)?;
        }
        for mut spec in parts.effects {
            match self.apply(who, &mut spec) {
                Ok(_) | Err(Error::Refused(_)) => {}
                Err(error) => return Err(error),
            }
        }
        for grant in &parts.grants {
            let granted = self.prepare_grant(who, grant)?;
            self.add_grant(who, granted);
        }
        Ok(())
    }
}
