//! Runs gas calls with the ECS lent to them, then brings the ECS up to date.
//!
//! The `GasWorld` is taken out of its resource for the length of a call, so that answering systems
//! can borrow all the rest. Observers and hooks run once it is back, and may make their own calls.

use bevy_ecs::{prelude::*, world::CommandQueue};
use gas_core::{ActorId, WithHost};

use crate::{
    Actors, GasError, GasEvent, GasWorld, actor,
    answer::EcsHost,
    cue, event,
    loan::{Loan, Spare},
    mirror,
};

/// How many times in a row events are published that observers of the last ones caused. The rest
/// wait for the next call, so that observers which feed one another cannot hang the frame.
const ROUNDS: usize = 64;

/// Adds to Bevy's [`World`].
pub trait GasWorldExt: sealed::Sealed {
    /// Makes gas calls at once, from an exclusive system or a command, and returns their result.
    /// Their requests are answered, and their events are published before this returns.
    ///
    /// # Errors
    /// What `calls` returned, or that there is no gas world to call.
    fn with_gas<T>(
        &mut self,
        calls: impl FnOnce(&mut WithHost<'_>) -> Result<T, gas_core::Error>,
    ) -> Result<T, GasError>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for bevy_ecs::world::World {}
}

impl GasWorldExt for World {
    fn with_gas<T>(
        &mut self,
        calls: impl FnOnce(&mut WithHost<'_>) -> Result<T, gas_core::Error>,
    ) -> Result<T, GasError> {
        Ok(lend(self, |gas, host| {
            calls(&mut gas.world_mut().with(host))
        })??)
    }
}

#[derive(Resource, Default)]
pub(crate) struct Bridge {
    /// Work that came up while the gas world was lent, which only an exclusive answering system can cause.
    waiting: Option<CommandQueue>,
    /// An outer call will publish the events, which keeps them in order.
    busy: bool,
    /// Counts the gas worlds adopted.
    epoch: u64,
}

/// A command that runs `work`, after the present gas call if there is one.
pub(crate) fn when_free(
    work: impl FnOnce(&mut World) + Send + 'static,
) -> impl FnOnce(&mut World) + Send + 'static {
    move |ecs| match ecs
        .get_resource_mut::<Bridge>()
        .and_then(|bridge| bridge.into_inner().waiting.as_mut())
    {
        Some(waiting) => waiting.push(work),
        None => work(ecs),
    }
}

/// Runs `work` on the gas world, and publishes what happened.
pub(crate) fn lend<T>(
    ecs: &mut World,
    work: impl FnOnce(&mut GasWorld, &mut EcsHost<'_>) -> T,
) -> Result<T, GasError> {
    // A flush during the call would run these commands without the gas world.
    ecs.flush();
    let mut bridge = ecs.get_resource_mut::<Bridge>().ok_or(GasError::NoPlugin)?;
    if bridge.waiting.is_some() {
        return Err(GasError::NoWorld);
    }
    let nested = std::mem::replace(&mut bridge.busy, true);
    adopt(ecs);
    let outcome = Loan::scope(ecs, |gas, ecs| {
        ecs.resource_mut::<Bridge>().waiting = Some(CommandQueue::default());
        let outcome = work(gas, &mut EcsHost::new(ecs));
        let mut waiting = ecs
            .resource_mut::<Bridge>()
            .waiting
            .take()
            .unwrap_or_default();
        ecs.commands().append(&mut waiting);
        outcome
    });
    ecs.flush();
    if !nested {
        publish(ecs);
        ecs.resource_mut::<Bridge>().busy = false;
    }
    outcome.ok_or(GasError::NoWorld)
}

/// Follows whatever the game has done to the resource directly.
pub(crate) fn catch_up(ecs: &mut World) {
    _ = lend(ecs, |_, _| ());
}

/// If the gas world was replaced or removed, does the same to the entities.
fn adopt(ecs: &mut World) {
    let gas = ecs.get_resource_mut::<GasWorld>();
    if gas
        .is_some_and(|mut gas| std::mem::replace(&mut gas.bypass_change_detection().adopted, true))
    {
        return;
    }
    ecs.resource_mut::<Bridge>().epoch += 1;
    ecs.resource_mut::<Spare>().0 = None;
    actor::unlink_all(ecs);
    match_entities(ecs);
}

/// Gives every actor an entity and leaves no others, without relying on events.
fn match_entities(ecs: &mut World) {
    let Some(gas) = ecs.get_resource::<GasWorld>() else {
        return;
    };
    let gone: Vec<ActorId> = ecs
        .resource::<Actors>()
        .ids()
        .filter(|&actor| !gas.contains(actor))
        .collect();
    let living: Vec<ActorId> = gas.actors().map(|actor| actor.id()).collect();
    gone.into_iter().for_each(|actor| actor::unlink(ecs, actor));
    living
        .into_iter()
        .for_each(|actor| _ = actor::link(ecs, actor));
}

fn publish(ecs: &mut World) {
    for _ in 0..ROUNDS {
        adopt(ecs);
        mirror::keep_events(ecs);
        let Some(mut gas) = ecs.get_resource_mut::<GasWorld>() else {
            return;
        };
        let events: Vec<_> = gas
            .bypass_change_detection()
            .world_mut()
            .drain_events()
            .collect();
        if events.is_empty() {
            return;
        }
        gas.set_changed();
        let epoch = ecs.resource::<Bridge>().epoch;
        let mut overflowed = false;
        for event in events {
            // If an observer has changed match, the ids of these events mean nothing in the new one.
            adopt(ecs);
            if ecs.resource::<Bridge>().epoch != epoch {
                break;
            }
            overflowed |= matches!(event, gas_core::Event::Overflowed { .. });
            publish_one(ecs, event);
        }
        if overflowed {
            match_entities(ecs);
            mirror::refresh_all(ecs);
        }
    }
}

fn publish_one(ecs: &mut World, event: gas_core::Event) {
    let (entity, ended) = match (event.actor(), &event) {
        (None, _) => (None, None),
        (Some(actor), gas_core::Event::Spawned { .. }) => (actor::link(ecs, actor), None),
        (Some(actor), _) => {
            let ended = matches!(event, gas_core::Event::Despawned { .. }).then_some(actor);
            (ecs.resource::<Actors>().entity(actor), ended)
        }
    };
    if let Some(entity) = entity {
        mirror::refresh(ecs, entity, Some(&event));
    }
    let heard = GasEvent {
        entity: entity.unwrap_or(Entity::PLACEHOLDER),
        event,
    };
    cue::play(ecs, &heard);
    event::announce(ecs, heard);
    // An observer may have changed match, and the id may be another actor's by now.
    if let Some(actor) = ended.filter(|&actor| ecs.resource::<Actors>().entity(actor) == entity) {
        actor::unlink(ecs, actor);
    }
}
