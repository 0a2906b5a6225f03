//! The tie between an actor and its entity.

use std::{collections::BTreeMap, fmt};

use bevy_ecs::{lifecycle::HookContext, prelude::*, world::DeferredWorld};
use gas_core::{ActorId, Importing, Spawning, WithHost};

use crate::{GasError, GasWorld, bridge, event, mirror, shared};

/// The actor that an entity stands for. The plugin inserts it: in place of a [`NewActor`], or on a
/// new entity for an actor that came another way, such as from the server or from a save.
///
/// Despawning the entity or removing this component despawns the actor, except on a client.
/// Despawning the actor despawns the entity.
#[derive(Component, Debug)]
#[component(immutable, on_insert = dress, on_discard = release)]
pub struct Actor(ActorId);

impl Actor {
    /// The actor's id, which is the same on every machine.
    pub fn id(&self) -> ActorId {
        self.0
    }
}

type Describe = Box<dyn FnOnce(&mut WithHost<'_>) -> Result<ActorId, GasError> + Send + Sync>;

/// Gives its entity a new actor, and is replaced by [`Actor`].
///
/// If that fails, as it does on a client, the entity stays without one and gets a
/// [`CallFailed`](crate::CallFailed).
#[derive(Component)]
#[component(storage = "SparseSet", on_insert = create)]
pub struct NewActor(Describe);

impl NewActor {
    /// Describes the actor: `NewActor::new(|actor| actor.with(Vitals::default()).grant::<Fireball>())`.
    pub fn new(
        describe: impl for<'a> FnOnce(Spawning<'a>) -> Spawning<'a> + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(|world| Ok(describe(world.spawn()).id()?)))
    }

    /// Imports an actor that was [exported](crate::Gas::export): `NewActor::import(bytes, move |hero| hero.owner(player))`.
    /// Of a group, the first is this entity's, and each of the others gets an entity.
    pub fn import(
        bytes: Vec<u8>,
        describe: impl for<'a> FnOnce(Importing<'a>) -> Importing<'a> + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(move |world| {
            Ok(describe(world.import(&bytes)).id()?)
        }))
    }
}

impl fmt::Debug for NewActor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NewActor").finish_non_exhaustive()
    }
}

/// Finds the entity of an actor. The other way, query for [`Actor`].
#[derive(Resource, Debug)]
pub struct Actors {
    /// Ordered, so that entities come and go in the same order in every run.
    entities: BTreeMap<ActorId, Entity>,
    /// The entity whose actor is being spawned. Its passives run before its id is known here.
    spawning: Option<Entity>,
    /// The entities that another crate has brought for actors, which may not have come yet.
    pub(crate) claims: BTreeMap<ActorId, Entity>,
}

impl Actors {
    pub(crate) const EMPTY: Self = Self {
        entities: BTreeMap::new(),
        spawning: None,
        claims: BTreeMap::new(),
    };

    /// The actor's entity. It may have been despawned: on a client, or while the actor is ending.
    pub fn entity(&self, actor: ActorId) -> Option<Entity> {
        self.linked(actor).or(self.spawning)
    }

    fn linked(&self, actor: ActorId) -> Option<Entity> {
        self.entities.get(&actor).copied()
    }

    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.entities.values().copied()
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = ActorId> {
        self.entities.keys().copied()
    }
}

fn create(mut ecs: DeferredWorld, HookContext { entity, .. }: HookContext) {
    ecs.commands().queue(bridge::when_free(move |ecs| {
        let taken = ecs
            .get_entity_mut(entity)
            .ok()
            .and_then(|mut entity| entity.take());
        if let Some(NewActor(describe)) = taken
            && let Err(error) = spawn(ecs, entity, describe)
        {
            event::report(ecs, entity, error);
        }
    }));
}

fn spawn(ecs: &mut World, entity: Entity, describe: Describe) -> Result<(), GasError> {
    bridge::lend(ecs, |gas, host| {
        host.ecs.resource_mut::<Actors>().spawning = Some(entity);
        let spawned = describe(&mut gas.world_mut().with(host));
        let mut actors = host.ecs.resource_mut::<Actors>();
        actors.spawning = None;
        let actor = spawned?;
        actors.entities.insert(actor, entity);
        host.ecs
            .commands()
            .queue(move |ecs: &mut World| match ecs.get_entity_mut(entity) {
                Ok(mut entity) => _ = entity.insert(Actor(actor)),
                Err(_) => despawn_actor(ecs, entity, actor),
            });
        Ok(())
    })?
}

fn dress(mut ecs: DeferredWorld, HookContext { entity, .. }: HookContext) {
    ecs.commands().queue(bridge::when_free(move |ecs| {
        shared::fill(ecs, entity);
        mirror::refresh(ecs, entity, None);
    }));
}

fn release(mut ecs: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(&Actor(actor)) = ecs.get(entity) {
        ecs.commands().queue(bridge::when_free(move |ecs| {
            despawn_actor(ecs, entity, actor);
            mirror::refresh(ecs, entity, None);
        }));
    }
}

/// The link stays until the actor's last event, so that those events name the entity.
fn despawn_actor(ecs: &mut World, entity: Entity, actor: ActorId) {
    let is_linked = |ecs: &World| ecs.resource::<Actors>().linked(actor) == Some(entity);
    if !is_linked(ecs) {
        return;
    }
    let outcome = bridge::lend(ecs, |gas, host| {
        // Lending may just have adopted another world, in which the id means another actor.
        if is_linked(host.ecs) && gas.is_authority() && gas.contains(actor) {
            gas.world_mut().with(host).despawn(actor)?;
        }
        Ok(())
    });
    if let Ok(Err(error)) = outcome {
        event::report(ecs, entity, GasError::World(error));
    }
}

/// The actor's entity. If it has none, it gets the one that claims it, or a new one unless it is to wait.
pub(crate) fn link(ecs: &mut World, actor: ActorId) -> Option<Entity> {
    let actors = ecs.resource::<Actors>();
    if let Some(entity) = actors.linked(actor) {
        return Some(entity);
    }
    let claim = actors.claims.get(&actor).copied();
    let entity = match claim {
        Some(entity) => entity,
        None if shared::is_awaited(ecs, actor) => return None,
        None => ecs.spawn_empty().id(),
    };
    // Observers of the component must find the link in place.
    ecs.resource_mut::<Actors>().entities.insert(actor, entity);
    let is_adopted = claim.is_some()
        && ecs
            .get_resource::<GasWorld>()
            .is_some_and(|gas| !gas.is_authority());
    if let Ok(mut entity) = ecs.get_entity_mut(entity) {
        if is_adopted {
            entity.insert(shared::Adopted);
        }
        entity.insert(Actor(actor));
    }
    Some(entity)
}

/// Moves an actor that is here to the entity that claims it.
pub(crate) fn relink(ecs: &mut World, actor: ActorId) {
    if ecs
        .get_resource::<GasWorld>()
        .is_some_and(|gas| gas.contains(actor))
        && let Some(actors) = ecs.get_resource::<Actors>()
        && actors
            .claims
            .get(&actor)
            .is_some_and(|&claim| actors.linked(actor) != Some(claim))
    {
        unlink(ecs, actor);
        link(ecs, actor);
    }
}

/// Forgets an actor, and despawns the entity that still stands for it.
pub(crate) fn unlink(ecs: &mut World, actor: ActorId) {
    if let Some(entity) = ecs.resource_mut::<Actors>().entities.remove(&actor) {
        despawn_entity(ecs, entity, actor);
    }
}

/// Forgets every actor, all at once since despawning one entity can despawn others.
pub(crate) fn unlink_all(ecs: &mut World) {
    for (actor, entity) in std::mem::take(&mut ecs.resource_mut::<Actors>().entities) {
        despawn_entity(ecs, entity, actor);
    }
}

fn despawn_entity(ecs: &mut World, entity: Entity, actor: ActorId) {
    if ecs.get::<Actor>(entity).is_none_or(|held| held.0 != actor) {
        return;
    }
    if ecs.get::<shared::Adopted>(entity).is_some() {
        ecs.entity_mut(entity).remove::<Actor>();
    } else {
        ecs.despawn(entity);
    }
}
