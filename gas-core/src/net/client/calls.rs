//! What gas-net tells a client's world. These calls only stage; [`reconcile`](super::reconcile::reconcile) acts.

use crate::delta::DecodeError;
use crate::handle::ActorIndex;
use crate::host::Host;
use crate::net::client::replica::{Confirmation, MAX_WATCHED, Outgoing, Replica};
use crate::net::role::Kind;
use crate::net::shared::message::{News, Notice, OneShot, Rejection};
use crate::runtime::MAX_ACTORS;
use crate::schema::Schema;
use crate::time::LAST_TICK;
use crate::world::World;

/// The most one-shot cues that wait for a reconcile. Past it, more are dropped.
const MAX_STAGED: usize = 16_384;

fn with<R: Default>(world: &mut World, work: impl FnOnce(&mut Replica) -> R) -> R {
    world.store.with_replica(work)
}

/// An empty client's world, which predicts nothing until it is welcomed.
pub fn replica(schema: Schema) -> World {
    let mut world = World::new(schema);
    world.store.role.0 = Kind::Client(Box::default());
    world
}

/// The client has connected, or connected again: all that it knew is dropped, with events.
pub fn welcome(
    world: &mut World,
    host: &mut dyn Host,
    stamp: u32,
    salt: u64,
    first_key: u64,
    grace_ticks: u32,
    tick: u64,
) {
    disconnected(world);
    for index in 0..with(world, |replica| replica.confirmed.len() as u32) {
        remove_actor(world, index, Confirmation::default());
    }
    super::reconcile::reconcile(world, host);
    world.store.stamp = stamp;
    resync(world, tick);
    with(world, |replica| {
        replica.forget_seen();
        (replica.salt, replica.next_key, replica.last_run) =
            (salt, first_key.max(1), first_key.saturating_sub(1));
        (replica.grace, replica.connected, replica.paused) = (grace_ticks.into(), true, false);
    });
}

/// The connection is over: what was pending is rejected.
pub fn disconnected(world: &mut World) {
    with(world, |replica| {
        replica.connected = false;
        replica.outbox.clear();
        replica.notices.clear();
        replica.one_shots.clear();
        replica.spawns.clear();
        for pending in &mut replica.keys {
            let lost = || Rejection::new("the connection was lost");
            pending.rejection.get_or_insert_with(lost);
        }
    });
}

/// Sets the clock without ticking.
pub fn resync(world: &mut World, tick: u64) {
    let (store, tick) = (&mut world.store, tick.min(LAST_TICK));
    let Some(replica) = store.replica_mut() else {
        return;
    };
    // What was predicted for a time that now lies ahead counts as happening now.
    for logged in &mut replica.log {
        logged.tick = logged.tick.min(tick);
    }
    for pending in &mut replica.keys {
        pending.stamp = pending.stamp.min(tick);
    }
    replica.staged.extend(&replica.own);
    replica
        .steered
        .iter_mut()
        .for_each(|steered| steered.not_after(tick + 1));
    for who in ActorIndex::below(store.actors.len()) {
        for running in store.activations_mut(who) {
            running.tick = running.tick.min(tick);
        }
    }
    store.set_now(tick);
    store.timers.refile(tick, |_| true);
}

/// Lowers the size of the largest command by so many bytes.
pub fn cut_commands(world: &mut World, bytes: usize) {
    with(world, |replica| {
        replica.command_cut = bytes.min(super::super::shared::message::MAX_COMMAND_BYTES)
    });
}

/// Pauses prediction, or lets it go on.
pub fn set_paused(world: &mut World, paused: bool) {
    with(world, |replica| replica.paused = paused);
}

/// Takes the commands made since the last call, with consecutive keys.
pub fn take_commands(world: &mut World, out: &mut Vec<Outgoing>) {
    with(world, |replica| out.append(&mut replica.outbox));
}

/// Adds the actors that have predicted operations, or whose movement is predicted.
pub fn watched(world: &World, out: &mut Vec<u32>) {
    let Some(replica) = world.store.replica() else {
        return;
    };
    let steered = replica.steered.iter().map(|steered| steered.who);
    let logged = replica.log.iter().map(|logged| logged.actor.index);
    let start = out.len();
    for who in steered.chain(logged).chain(world.view().own_movers()) {
        if out.len() - start < MAX_WATCHED && !out[start..].contains(&who.0) {
            out.push(who.0);
        }
    }
}

/// Applies an actor's update to its confirmed state, whole or not at all.
pub fn apply_update(
    world: &mut World,
    index: u32,
    bytes: &[u8],
    confirmation: Confirmation,
) -> Result<(), DecodeError> {
    let Some(replica) = world.store.replica_mut().filter(|_| index < MAX_ACTORS) else {
        return Err(DecodeError::invalid("actor"));
    };
    let who = ActorIndex(index);
    let known = replica.take_confirmed(who);
    let was_known = known.is_some();
    let mut confirmed = known.unwrap_or_default();
    let (schema, scratch) = (&world.schema.0, &mut replica.spare_image);
    let result = confirmed.image.apply(schema, bytes, scratch);
    if result.is_ok() {
        confirmed.as_of = confirmation;
        confirmed.as_of.tick = confirmation.tick.min(LAST_TICK);
        replica.staged.push(who);
        if replica.view.is_some() && confirmed.take_in(schema) && !replica.delayed.contains(&who) {
            replica.delayed.push(who);
        }
    }
    if result.is_ok() || was_known {
        let places = replica.confirmed.len().max(who.get() + 1);
        replica.confirmed.resize_with(places, || None);
        replica.confirmed[who] = Some(confirmed);
    }
    result
}

/// An actor's confirmed state still holds at a later tick.
pub fn confirm_unchanged(world: &mut World, index: u32, confirmation: Confirmation) {
    // That it has not moved is news, if it was predicted to.
    let moves = world.view().own_movers().find(|who| who.0 == index);
    with(world, |replica| {
        replica.staged.extend(moves);
        if let Some(Some(confirmed)) = replica.confirmed.get_mut(index as usize) {
            let as_of = &mut confirmed.as_of;
            as_of.tick = as_of.tick.max(confirmation.tick.min(LAST_TICK));
            as_of.last_run = as_of.last_run.max(confirmation.last_run);
        }
    });
}

/// An actor has despawned, or is no longer relevant.
pub fn remove_actor(world: &mut World, index: u32, confirmation: Confirmation) {
    with(world, |replica| {
        if replica.take_confirmed(ActorIndex(index)).is_some() {
            replica.departed.push((ActorIndex(index), confirmation));
            replica.staged.push(ActorIndex(index));
        }
    });
}

/// The server rejected a key.
pub fn reject(world: &mut World, key: u64, rejection: Rejection) {
    with(world, |replica| {
        if let Some(pending) = replica.keys.iter_mut().find(|pending| pending.key == key) {
            pending.rejection.get_or_insert(rejection);
        }
    });
}

/// The server has run every key up to this one.
pub fn settle(world: &mut World, last_run: u64) {
    with(world, |replica| {
        replica.last_run = replica.last_run.max(last_run)
    });
}

/// A notice has arrived, in its turn and after the state of its actor as of then.
pub fn notice(world: &mut World, notice: Notice) {
    with(world, |replica| match notice.news {
        // It waits for the view, and must not hold back the notices after it.
        News::Spawn(..) => replica.spawns.push_back(notice),
        _ => replica.notices.push_back(notice),
    });
}

/// A one-shot cue has arrived.
pub fn one_shot(world: &mut World, one_shot: OneShot, sent: u64) {
    let one_shot = OneShot { sent, ..one_shot };
    with(world, |replica| {
        if replica.one_shots.len() < MAX_STAGED {
            replica.one_shots.push(one_shot);
        }
    });
}

/// How many keys and operations await the server, and notices their tick.
pub fn pending(world: &World) -> usize {
    world.store.replica().map_or(0, |replica| {
        replica.keys.len() + replica.log.len() + replica.notices.len()
    })
}

/// How many times the view of an actor has been corrected.
pub fn corrections(world: &World) -> u64 {
    let replica = world.store.replica();
    replica.map_or(0, |replica| replica.corrections)
}
