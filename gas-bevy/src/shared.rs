//! One entity for an actor that another crate replicates too.

use bevy_ecs::{lifecycle::HookContext, prelude::*, world::DeferredWorld};
use gas_core::{ActorId, ActorRef};
use serde::{Deserialize, Serialize};

use crate::{Actor, Actors, GasWorld, actor, bridge};

/// Tells a client which actor an entity stands for. Have your replication crate replicate it.
///
/// On the server, put a default one beside [`NewActor`](crate::NewActor), and gas fills it in. On a
/// client, the entity that it arrives on gets the [`Actor`], whichever of the two comes first. That
/// entity is the other crate's to despawn: when the actor goes, it only loses `Actor` and its mirrors.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[component(immutable, on_insert = claim, on_discard = disclaim)]
pub struct SharedActor(Option<ActorId>);

/// On a client's entity that another crate spawned, and that gas must not despawn.
#[derive(Component)]
pub(crate) struct Adopted;

/// Has a client wait for the [`SharedActor`] of some actors. Without it, an actor that comes first
/// gets an entity of gas's own for the time being, which the shared one then replaces.
///
/// Events of an actor that has no entity yet name [`Entity::PLACEHOLDER`].
#[derive(Resource, Clone, Copy, Debug)]
pub struct AwaitShared(fn(ActorRef<'_>) -> bool);

impl AwaitShared {
    /// For the actors of which `is_shared` holds when they arrive: `AwaitShared::when(|actor| actor.owner().is_some())`.
    pub fn when(is_shared: fn(ActorRef<'_>) -> bool) -> Self {
        Self(is_shared)
    }
}

pub(crate) fn is_awaited(ecs: &World, actor: ActorId) -> bool {
    let both = ecs
        .get_resource::<AwaitShared>()
        .zip(ecs.get_resource::<GasWorld>());
    both.is_some_and(|(rule, gas)| !gas.is_authority() && gas.actor(actor).is_ok_and(rule.0))
}

/// On the authority, writes an entity's actor into its `SharedActor`.
pub(crate) fn fill(ecs: &mut World, entity: Entity) {
    if ecs
        .get_resource::<GasWorld>()
        .is_some_and(|gas| gas.is_authority())
        && let Ok(mut entity) = ecs.get_entity_mut(entity)
        && let Some(actor) = entity.get().map(Actor::id)
        && entity
            .get::<SharedActor>()
            .is_some_and(|shared| shared.0 != Some(actor))
    {
        entity.insert(SharedActor(Some(actor)));
    }
}

fn claim(mut ecs: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let held = ecs.get(entity).map(Actor::id);
    let is_authority = ecs
        .get_resource::<GasWorld>()
        .is_some_and(|gas| gas.is_authority());
    let claimed = ecs.get::<SharedActor>(entity).and_then(|shared| shared.0);
    let claimed = claimed.filter(|_| !(is_authority && held.is_some()));
    if let Some((actor, mut actors)) = claimed.zip(ecs.get_resource_mut::<Actors>()) {
        actors.claims.insert(actor, entity);
    }
    ecs.commands().queue(bridge::when_free(move |ecs| {
        // The ids must be those of the present gas world.
        bridge::catch_up(ecs);
        match claimed {
            Some(actor) => actor::relink(ecs, actor),
            None => fill(ecs, entity),
        }
    }));
}

fn disclaim(mut ecs: DeferredWorld, HookContext { entity, .. }: HookContext) {
    if let Some(&SharedActor(Some(actor))) = ecs.get(entity)
        && let Some(mut actors) = ecs.get_resource_mut::<Actors>()
        && actors.claims.get(&actor) == Some(&entity)
    {
        actors.claims.remove(&actor);
    }
}
