//! What a server tells its world, and takes from it.

use crate::ability::Ending;
use crate::role::message::{Flash, Notice};
use crate::role::serving::{Original, Serving};
use crate::runtime::{Dirty, Role};
use crate::{ActorId, Host, PlayerId, Schema, World};

fn serving(world: &mut World) -> Option<&mut Serving> {
    if let Role::Server(serving) = &mut world.store.role {
        Some(serving)
    } else {
        None
    }
}

/// Makes a world a server's, marks every actor as changed, and gives the stamp for its clients.
pub fn serve(world: &mut World, grace_ticks: u32, client_wait_ticks: u32) -> u32 {
    let abandoned = serving(world).map(|serving| std::mem::take(&mut serving.abandoned));
    let w = &mut world.store;
    let dirty: Vec<u32> = w.living().collect();
    w.actors.iter_mut().for_each(|actor| {
        actor.dirty = if actor.live == 0 {
            Dirty::empty()
        } else {
            Dirty::all()
        }
    });
    w.role = Role::Server(Box::new(Serving {
        original: Original(true),
        dirty,
        abandoned: abandoned.unwrap_or_default(),
        grace: grace_ticks.into(),
        client_wait: client_wait_ticks.max(1).into(),
        ..Serving::default()
    }));
    w.stamp
}

/// Whether this is still the world for which [`serve`] gave `stamp`, and not a clone or another.
#[inline]
pub fn is_served(world: &World, stamp: u32) -> bool {
    let w = &world.store;
    w.stamp == stamp && matches!(&w.role, Role::Server(serving) if serving.original.0)
}

/// A player has connected.
pub fn join(world: &mut World, player: PlayerId) {
    if let Some(serving) = serving(world)
        && let Err(position) = serving.players.binary_search(&player)
    {
        serving.players.insert(position, player);
    }
}

/// A player has gone: what they were driving is left for [`cancel_abandoned`].
pub fn leave(world: &mut World, player: PlayerId) {
    let Some(serving) = serving(world) else {
        return;
    };
    serving.players.retain(|&other| other != player);
    serving.notices.retain(|notice| notice.0 != player);
    let owned: Vec<_> = world
        .actors()
        .filter(|actor| actor.owner() == Some(player))
        .map(|actor| actor.id())
        .collect();
    for actor in owned {
        let asked = world.store.drop_driver(actor.index);
        if let Some(serving) = self::serving(world) {
            serving
                .abandoned
                .extend(asked.into_iter().map(|id| (actor, id)));
        }
    }
}

/// Cancels what players who have gone were driving. It is apart from [`leave`] because end hooks
/// may need the engine.
pub fn cancel_abandoned(world: &mut World, host: &mut dyn Host) {
    let abandoned = serving(world).map(|serving| std::mem::take(&mut serving.abandoned));
    for (actor, id) in abandoned.into_iter().flatten() {
        // An earlier one's end may have despawned the actor.
        _ = world.call(host, |run| {
            let at = run.w.index(actor)?;
            run.end_activation(at, id, Ending::FORCED);
            run.settle();
            run.report_cascade(at);
            Ok(())
        });
    }
}

/// Takes the actors that changed, came or went since the last call, each once.
pub fn take_dirty(world: &mut World, out: &mut Vec<(u32, Dirty)>) {
    if let Role::Server(serving) = &mut world.store.role {
        let actors = &mut world.store.actors;
        out.extend(
            serving
                .dirty
                .drain(..)
                .map(|at| (at, std::mem::take(&mut actors[at as usize].dirty))),
        );
    }
}

/// Takes what players must hear, in order.
pub fn take_notices(world: &mut World, out: &mut Vec<(PlayerId, Notice)>) {
    serving(world)
        .into_iter()
        .for_each(|serving| out.append(&mut serving.notices));
}

/// Takes the cues to show once.
pub fn take_flashes(world: &mut World, out: &mut Vec<Flash>) {
    serving(world)
        .into_iter()
        .for_each(|serving| out.append(&mut serving.flashes));
}

/// Each part of a schema with its hash, sorted.
pub fn manifest(schema: &Schema) -> Vec<(String, u64)> {
    schema.0.manifest()
}

/// An actor's place, which a later actor may reuse.
#[inline]
pub fn index_of(actor: ActorId) -> u32 {
    actor.index
}

/// The actor in a place.
#[inline]
pub fn actor_at(world: &World, index: u32) -> Option<ActorId> {
    (world.store.actors.get(index as usize)?.live != 0).then(|| world.store.id(index))
}

/// The player who owns an actor.
#[inline]
pub fn owner_of(world: &World, actor: ActorId) -> Option<PlayerId> {
    world.store.actor(world.store.find(actor)?).owner
}
