//! The system parameter.

use bevy_ecs::{entity_disabling::Disabled, prelude::*, query::Allow, system::SystemParam};
use gas_core::{
    Ability, AbilityId, ActorId, ActorRef, AttributeSet, GameplayEvent, PlayerId, Spec, Team,
    WithHost,
};
use serde::Serialize;

use crate::{
    Actor, Actors, GasError, GasWorld, GasWorldExt, OutsideTick, bridge, clock, event,
    loan::OutsideGasCall, message,
};

/// Reads and changes actors by their entities.
///
/// Reads are immediate. Changes are queued like `Commands`, because any of them can run ability
/// code that needs the ECS, and one that fails is a [`CallFailed`](crate::CallFailed). Bevy applies
/// a system's queues in the order of its parameters: to act on an entity that the same system
/// spawns, list `Commands` first.
///
/// It needs a [`GasWorld`]. In a system that also runs without one, take `If<Gas>`.
#[derive(SystemParam)]
pub struct Gas<'w, 's> {
    world: Res<'w, GasWorld>,
    _outside_call: Res<'w, OutsideGasCall>,
    actors: Res<'w, Actors>,
    ids: Query<'w, 's, &'static Actor, Allow<Disabled>>,
    commands: Commands<'w, 's>,
}

impl Gas<'_, '_> {
    /// The gas world, for any other read.
    pub fn world(&self) -> &GasWorld {
        &self.world
    }

    /// The id of an entity's actor, for targets and sources.
    ///
    /// # Errors
    /// The entity has no actor.
    pub fn id(&self, entity: Entity) -> Result<ActorId, GasError> {
        let actor = self.ids.get(entity).ok().filter(|_| self.world.adopted);
        actor.map(Actor::id).ok_or(GasError::NoActor { entity })
    }

    /// The entity of an actor, as [`Actors::entity`] finds it.
    pub fn entity(&self, actor: ActorId) -> Option<Entity> {
        self.actors.entity(actor).filter(|_| self.world.adopted)
    }

    /// Everything that can be read about an entity's actor.
    ///
    /// # Errors
    /// The entity has no actor.
    pub fn actor(&self, entity: Entity) -> Result<ActorRef<'_>, GasError> {
        Ok(self.world.actor(self.id(entity)?)?)
    }

    /// An actor's values of one set: `gas.get::<Vitals>(hero)?.health()`.
    ///
    /// # Errors
    /// The entity has no actor, or its actor lacks the set.
    pub fn get<S: AttributeSet>(&self, entity: Entity) -> Result<S::View<'_>, GasError> {
        Ok(self.actor(entity)?.get::<S>()?)
    }

    /// The actors of some entities, as bytes for [`NewActor::import`](crate::NewActor::import).
    ///
    /// # Errors
    /// An entity has no actor, or [`export`](gas_core::World::export) failed.
    pub fn export(&self, entities: impl IntoIterator<Item = Entity>) -> Result<Vec<u8>, GasError> {
        let actors: Result<Vec<_>, _> =
            entities.into_iter().map(|entity| self.id(entity)).collect();
        Ok(self.world.export(actors?)?)
    }

    /// Queues an effect, by its id or as a [`Spec`].
    pub fn apply(&mut self, effect: impl Into<Spec>, target: Entity) {
        let spec = effect.into();
        self.queue(target, |world, target| world.apply(spec, target));
    }

    /// Queues an activation.
    pub fn activate<A: Ability>(&mut self, entity: Entity) {
        self.queue(entity, |world, actor| world.activate::<A>(actor));
    }

    /// Queues an activation with an event, which can carry a target, a magnitude and a payload.
    pub fn activate_with<A: Ability>(&mut self, entity: Entity, event: impl Into<GameplayEvent>) {
        let event = event.into();
        self.queue(entity, |world, actor| {
            world.activate_with::<A>(actor, event)
        });
    }

    /// Queues the activation of an ability by its name, as one from a data file needs.
    pub fn activate_id(&mut self, entity: Entity, ability: AbilityId) {
        self.queue(entity, move |world, actor| {
            world.activate_id(actor, ability)
        });
    }

    /// Queues the input of an actor's [`Movement`](gas_core::Movement).
    pub fn steer(&mut self, entity: Entity, input: impl gas_core::Component) {
        self.queue(entity, |world, actor| world.steer(actor, input));
    }

    /// Queues a player's move to a team, or to none.
    pub fn set_team(&mut self, player: PlayerId, team: impl Into<Option<Team>>) {
        let team = team.into();
        self.defer(Entity::PLACEHOLDER, move |ecs| {
            ecs.with_gas(|world| world.set_team(player, team))
        });
    }

    /// Queues a [message](crate::GasSetupExt::add_net_message) from this client.
    pub fn send_to_server(&mut self, message: impl Serialize + Send + 'static) {
        self.defer(Entity::PLACEHOLDER, move |ecs| {
            message::send(ecs, None, &message)
        });
    }

    /// Queues a [message](crate::GasSetupExt::add_net_message) from this server.
    pub fn send_to_player(&mut self, player: PlayerId, message: impl Serialize + Send + 'static) {
        self.defer(Entity::PLACEHOLDER, move |ecs| {
            message::send(ecs, Some(player), &message)
        });
    }

    /// Queues the press of an input, which stays held until [`release`](Self::release).
    pub fn press(&mut self, entity: Entity, input: u32) {
        self.queue(entity, move |world, actor| world.press(actor, input));
    }

    /// Queues the release of an input.
    pub fn release(&mut self, entity: Entity, input: u32) {
        self.queue(entity, move |world, actor| world.release(actor, input));
    }

    /// Queues any other calls on an entity's actor: `gas.queue(hero, |world, hero| world.grant::<Dash>(hero))`.
    pub fn queue<T>(
        &mut self,
        entity: Entity,
        calls: impl FnOnce(&mut WithHost<'_>, ActorId) -> Result<T, gas_core::Error> + Send + 'static,
    ) {
        self.defer(entity, move |ecs| {
            bridge::lend(ecs, |gas, host| {
                let actor = host
                    .ecs
                    .get::<Actor>(entity)
                    .ok_or(GasError::NoActor { entity })?
                    .id();
                calls(&mut gas.world_mut().with(host), actor)?;
                Ok(())
            })?
        });
    }

    /// Queues `call`, whose failure is reported on `entity`.
    fn defer(
        &mut self,
        entity: Entity,
        call: impl FnOnce(&mut World) -> Result<(), GasError> + Send + 'static,
    ) {
        self.commands.queue(bridge::when_free(move |ecs| {
            if clock::outside(ecs) != OutsideTick::Replaying
                && let Err(error) = call(ecs)
            {
                event::report(ecs, entity, error);
            }
        }));
    }
}
