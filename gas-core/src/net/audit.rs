//! Checking a client against the server, and showing all that a client was told.

use super::client::calls::{replica, resync};
use super::client::reconcile::reconcile;
use super::shared::update::Viewer;
use crate::ability::Side;
use crate::handle::ActorId;
use crate::state::{PARTS, describe};
use crate::world::World;

/// A world with only one of a client's actors, built afresh from its confirmed state for a tick.
fn rebuilt(client: &World, actor: ActorId, tick: Option<u64>) -> Option<World> {
    let confirmed = client.store.replica()?.confirmed(actor.index)?.clone();
    let mut world = replica(client.schema.clone());
    world.store.stamp = client.store.stamp;
    resync(&mut world, tick.unwrap_or(confirmed.tick));
    let replica = world.store.replica_mut()?;
    replica.confirmed.resize_with(actor.index.get(), || None);
    replica.confirmed.push(Some(Box::new(confirmed)));
    replica.staged.push(actor.index);
    reconcile(&mut world, &mut ());
    Some(world)
}

/// All that a client has been told of an actor.
pub fn describe_confirmed(client: &World, actor: ActorId) -> String {
    let world = rebuilt(client, actor, None);
    world
        .and_then(|world| Some(describe(world.actor(actor).ok()?, None).concat().join("\n")))
        .unwrap_or_default()
}

/// Names the first part in which two descriptions differ, and shows how.
fn differ(truth: Vec<Vec<String>>, view: Vec<Vec<String>>) -> Option<String> {
    let mut parts = PARTS.iter().zip(truth.iter().zip(&view));
    let (part, (truth, view)) = parts.find(|(_, (truth, view))| truth != view)?;
    let i = (0..).find(|&i| truth.get(i) != view.get(i))?;
    let [truth, view] = [truth, view].map(|lines| {
        lines
            .get(i)
            .map_or("nothing".into(), |line| format!("`{line}`"))
    });
    Some(format!(
        "{part}: the server has {truth} where the client has {view}"
    ))
}

/// The first difference between the server's actor and a client's view of it, in what that viewer may see.
pub fn difference(
    server: &World,
    client: &World,
    actor: ActorId,
    viewer: Viewer,
) -> Option<String> {
    let own = viewer == Viewer::Owner;
    let (Ok(truth), Ok(view)) = (server.actor(actor), client.actor(actor)) else {
        return Some("it is on one side only".into());
    };
    if view.is_local() != own {
        return Some("head: the client is wrong about owning it".into());
    }
    let confirmed_tick = client
        .store
        .replica()?
        .confirmed(actor.index)
        .map_or(0, |confirmed| confirmed.tick);
    if !own {
        return differ(describe(truth, Some(own)), describe(view, Some(own)));
    }
    let held = |id| truth.state.holds.iter().any(|hold| hold.activation == id);
    let mut running = client.store.local(actor.index).running.iter();
    if let Some(stray) =
        running.find(|running| running.link.side == Side::Driver && !held(running.id))
    {
        let ability = &stray.grant.info(&client.schema.0).id;
        return Some(format!("`{ability}` runs on the client alone"));
    }
    let answers = |id| {
        client
            .store
            .local(actor.index)
            .running
            .iter()
            .any(|running| running.id == id)
    };
    let mut waiting = server
        .store
        .local(actor.index)
        .running
        .iter()
        .filter(|running| {
            let heeds_client = running.grant.info(&server.schema.0).security.client_ends();
            running.link.side == Side::Follower
                && ((heeds_client && !running.link.client_done)
                    || running.tasks.iter().any(|task| task.awaits_client))
        });
    if let Some(stuck) = waiting.find(|running| !answers(running.id)) {
        let ability = &stuck.grant.info(&server.schema.0).id;
        return Some(format!(
            "`{ability}` counts on a client that is not running it"
        ));
    }
    let [there, here] = [server, client].map(|world| {
        let held = world.store.local(actor.index).inputs.held.iter();
        held.map(|held| held.input)
            .collect::<std::collections::BTreeSet<_>>()
    });
    if there != here {
        return Some(format!(
            "the inputs held are {there:?} on the server and {here:?} on the client"
        ));
    }
    // An owner's view runs ahead, so its confirmed state is what has to match at the server's
    // tick, and the view has to be that state advanced, with nothing left over from predictions.
    let at = |tick| {
        rebuilt(client, actor, Some(tick))
            .and_then(|world| Some(describe(world.actor(actor).ok()?, Some(own))))
            .unwrap_or_else(|| vec![Vec::new(); PARTS.len()])
    };
    differ(
        describe(truth, Some(own)),
        at(server.now().max(confirmed_tick)),
    )
    .or_else(|| {
        let fresh = at(client.now());
        // Advancing can depend on other actors and on local tags, which the fresh world lacks.
        let advances =
            fresh != at(confirmed_tick) || view.effects().any(|effect| effect.period().is_some());
        if advances {
            None
        } else {
            differ(fresh, describe(view, Some(own)))
        }
    })
}

/// Has a client lose one of an actor's [`PARTS`], so that a test can see [`difference`] notice.
pub fn lose_part(client: &mut World, actor: ActorId, part: &str) {
    let mut view = client.store.state(actor.index).clone();
    if let Some(received) = client.store.received_mut(actor.index) {
        received.lose(&mut view, part);
    }
    client.store.actors[actor.index].state = view;
}

/// Replaces an empty world's random stamp, so that a test's packets are the same on every run.
pub fn fix_stamp(world: &mut World) {
    world.store.stamp = 0x5eed_5eed;
}
