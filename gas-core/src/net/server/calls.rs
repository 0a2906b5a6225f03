//! What a server tells its world, and takes from it.

use std::mem::take;

use crate::ability::Ending;
use crate::handle::{ActorId, ActorIndex, PlayerId};
use crate::host::Host;
use crate::net::role::Kind;
use crate::net::server::serving::{Original, Serving};
use crate::net::shared::message::{Notice, OneShot};
use crate::runtime::ActorRef;
use crate::schema::Schema;
use crate::state::Dirty;
use crate::world::World;

fn owned_by(world: &World, chosen: impl Fn(PlayerId) -> bool) -> Vec<ActorId> {
    let is_owned = |actor: &ActorRef<'_>| actor.owner().is_some_and(&chosen);
    world.actors().filter(is_owned).map(ActorRef::id).collect()
}

/// Makes a world a server's, marks every actor as changed, and gives the stamp for its clients.
pub fn serve(world: &mut World, grace_ticks: u32, client_wait_ticks: u32) -> u32 {
    let store = &mut world.store;
    let abandoned = store.with_serving(|serving| take(&mut serving.abandoned));
    let dirty = store.living().collect();
    for who in ActorIndex::below(store.actors.len()) {
        let lives = store.is_live(who);
        store.actors[who].dirty.set(Dirty::all(), lives);
    }
    store.role.0 = Kind::Server(Box::new(Serving {
        original: Original(true),
        dirty,
        abandoned,
        grace: grace_ticks.into(),
        client_wait: client_wait_ticks.max(1).into(),
        ..Serving::default()
    }));
    // A world that was served before, or is a copy of one, may still count on that server's clients.
    drop_drivers(world, |_| true);
    world.store.stamp
}

/// Whether this is still the world for which [`serve`] gave `stamp`, and not a clone or another.
#[inline]
pub fn is_served(world: &World, stamp: u32) -> bool {
    let store = &world.store;
    store.stamp == stamp && store.serving().is_some_and(|serving| serving.original.0)
}

/// A player has connected. Their actors are left for [`hand_over`].
pub fn join(world: &mut World, player: PlayerId) {
    let owned = owned_by(world, |owner| owner == player);
    if let Some(serving) = world.store.serving_mut()
        && let Err(position) = serving.players.binary_search(&player)
    {
        serving.players.insert(position, player);
        serving.changing_hands.extend(owned);
    }
}

/// A player has gone: what they were driving is left for [`hand_over`].
pub fn leave(world: &mut World, player: PlayerId) {
    let Some(serving) = world.store.serving_mut() else {
        return;
    };
    serving.players.retain(|&other| other != player);
    serving.notices.retain(|notice| notice.0 != player);
    drop_drivers(world, |owner| owner == player);
}

/// Lets the actors of some players go on without their clients, from the next [`hand_over`].
fn drop_drivers(world: &mut World, chosen: impl Fn(PlayerId) -> bool) {
    for actor in owned_by(world, chosen) {
        let asked = world.store.drop_driver(actor.index).into_iter();
        world.store.with_serving(|serving| {
            serving.abandoned.extend(asked.map(|id| (actor, id)));
            serving.changing_hands.push(actor);
        });
    }
}

/// Cancels what players who have gone were driving, and hands over the actors of those who have
/// come or gone. It is apart from [`join`] and [`leave`] because ability code may need the engine.
pub fn hand_over(world: &mut World, host: &mut dyn Host) {
    let Some(serving) = world.store.serving_mut() else {
        return;
    };
    let abandoned = take(&mut serving.abandoned).into_iter();
    let changed = take(&mut serving.changing_hands).into_iter();
    let to_cancel = abandoned.map(|(actor, id)| (actor, Some(id)));
    for (actor, activation) in to_cancel.chain(changed.map(|actor| (actor, None))) {
        // An earlier one may have despawned the actor.
        _ = world.call(host, |run| {
            let who = run.store.index(actor)?;
            match activation {
                Some(id) => run.end_activation(who, id, Ending::FORCED),
                None => run.hand_over(who),
            }
            run.settle();
            run.report_cascade(who);
            Ok(())
        });
    }
}

/// The schema has another [`shape`], so clients are about to lose their copies of abilities. The
/// server's go on alone, and are left for [`hand_over`].
pub fn reshape(world: &mut World) {
    for actor in owned_by(world, |_| true) {
        world
            .store
            .activations_mut(actor.index)
            .for_each(|running| running.link.side = crate::ability::Side::Solo);
        world
            .store
            .with_serving(|serving| serving.changing_hands.push(actor));
    }
    world
        .store
        .with_serving(|serving| serving.notices.retain(|notice| notice.1.is_portable()));
}

/// A hash that two schemas share if they differ only in tuning.
pub fn shape(schema: &Schema) -> u64 {
    schema.0.shape()
}

/// Takes the actors that changed, came or went since the last call, each once.
pub fn take_dirty(world: &mut World, out: &mut Vec<(u32, Dirty)>) {
    if let Kind::Server(serving) = &mut world.store.role.0 {
        for who in serving.dirty.drain(..) {
            out.push((who.0, take(&mut world.store.actors[who].dirty)));
        }
    }
}

/// Takes what players must hear, in order.
pub fn take_notices(world: &mut World, out: &mut Vec<(PlayerId, Notice)>) {
    let store = &mut world.store;
    store.with_serving(|serving| out.append(&mut serving.notices));
}

/// Takes the cues to show once.
pub fn take_one_shots(world: &mut World, out: &mut Vec<OneShot>) {
    let store = &mut world.store;
    store.with_serving(|serving| out.append(&mut serving.one_shots));
}

/// Each part of a schema with its hash, sorted.
pub fn manifest(schema: &Schema) -> Vec<(String, u64)> {
    schema.0.manifest()
}

/// An actor's place, which a later actor may reuse.
#[inline]
pub fn index_of(actor: ActorId) -> u32 {
    actor.index.0
}

/// The actor in a place.
#[inline]
pub fn actor_at(world: &World, index: u32) -> Option<ActorId> {
    world
        .store
        .is_live(ActorIndex(index))
        .then(|| world.store.id(ActorIndex(index)))
}
