//! Checking a client against the server, and showing all that a client was told.

use std::collections::BTreeSet;

use super::Viewer;
use super::client::calls::{replica, resync};
use super::client::reconcile::reconcile;
use crate::ability::{Activation, Side};
use crate::handle::{ActorId, ActorIndex};
use crate::state::{PARTS, describe};
use crate::world::World;

/// Describes one of a client's actors as built afresh from its confirmed state, for a tick.
fn describe_rebuilt(
    client: &World,
    actor: ActorId,
    tick: Option<u64>,
    viewer: Option<Viewer>,
) -> Option<Vec<Vec<String>>> {
    let confirmed = client.store.confirmed(actor.index)?.clone();
    let mut world = replica(client.schema.clone());
    world.store.stamp = client.store.stamp;
    resync(&mut world, tick.unwrap_or(confirmed.as_of.tick));
    let replica = world.store.replica_mut()?;
    replica.confirmed.resize_with(actor.index.get(), || None);
    replica.confirmed.push(Some(Box::new(confirmed)));
    replica.staged.push(actor.index);
    reconcile(&mut world, &mut ());
    Some(describe(world.actor(actor).ok()?, viewer))
}

/// All that a client has been told of an actor.
pub fn describe_confirmed(client: &World, actor: ActorId) -> String {
    let parts = describe_rebuilt(client, actor, None, None);
    parts.unwrap_or_default().concat().join("\n")
}

/// Names the first part in which two descriptions differ, and shows how.
fn differ(truth: Vec<Vec<String>>, view: Vec<Vec<String>>) -> Option<String> {
    let mut parts = PARTS.iter().zip(truth.iter().zip(&view));
    let (part, (truth, view)) = parts.find(|(_, (truth, view))| truth != view)?;
    let i = (0..).find(|&i| truth.get(i) != view.get(i))?;
    let quote = |line: Option<&String>| line.map_or("nothing".into(), |line| format!("`{line}`"));
    let (truth, view) = (quote(truth.get(i)), quote(view.get(i)));
    let text = format!("{part}: the server has {truth} where the client has {view}");
    Some(text)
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
    let confirmed = client.store.replica()?.confirmed(actor.index);
    let confirmed_tick = confirmed.map_or(0, |confirmed| confirmed.as_of.tick);
    let (truth, seen) = (describe(truth, Some(viewer)), describe(view, Some(viewer)));
    if !own {
        // With a view delay its cues and montages are behind on purpose.
        let is_delayed = client.store.replica()?.view.is_some();
        let undelayed = is_delayed.then(|| describe_rebuilt(client, actor, None, Some(viewer)));
        return differ(truth, undelayed.flatten().unwrap_or(seen));
    }
    // An owner's view runs ahead, so its confirmed state is what has to match at the server's
    // tick, and the view has to be that state advanced, with nothing left over from predictions.
    let at = |tick| {
        let parts = describe_rebuilt(client, actor, Some(tick), Some(viewer));
        parts.unwrap_or_else(|| vec![Vec::new(); PARTS.len()])
    };
    local_difference(server, client, actor.index)
        .or_else(|| differ(truth, at(server.now().max(confirmed_tick))))
        .or_else(|| {
            let fresh = at(client.now());
            // Advancing can depend on other actors and on local tags, which the fresh world lacks.
            let periodic = view.effects().any(|effect| effect.period().is_some());
            let advances = periodic || fresh != at(confirmed_tick);
            if advances { None } else { differ(fresh, seen) }
        })
}

/// How the server and an actor's owner disagree on what is running, or on what is held down.
fn local_difference(server: &World, client: &World, who: ActorIndex) -> Option<String> {
    let holds = &server.store.state(who).holds;
    for running in client.store.running_as(who, Side::Driver) {
        if holds.iter().all(|hold| hold.activation != running.id) {
            let ability = &running.grant.info(&client.schema.0).id;
            return Some(format!("`{ability}` runs on the client alone"));
        }
    }
    for running in server.store.running_as(who, Side::Follower) {
        let info = running.grant.info(&server.schema.0);
        let awaits_end = info.security.client_ends() && !running.link.client_done;
        let awaits = awaits_end || running.tasks.iter().any(|task| task.awaits_client);
        let is_copy = |other: &Activation| other.id == running.id;
        if awaits && !client.store.all_running(who).any(is_copy) {
            let text = format!("`{}` counts on a client that is not running it", info.id);
            return Some(text);
        }
    }
    let [there, here] = [server, client].map(|world| {
        let held = world.store.local(who).inputs.held.iter();
        held.map(|held| held.input).collect::<BTreeSet<_>>()
    });
    (there != here)
        .then(|| format!("the inputs held are {there:?} on the server and {here:?} on the client"))
}

/// Has a client lose one of an actor's [`PARTS`], so that a test can see [`difference`] notice.
pub fn lose_part(client: &mut World, actor: ActorId, part: &str) {
    let mut view = client.store.copy_state(actor.index);
    if let Some(received) = client.store.received_mut(actor.index) {
        received.lose(&mut view, part);
    }
    client.store.put_state(actor.index, view);
}

/// Replaces an empty world's random stamp, so that a test's packets are the same on every run.
pub fn fix_stamp(world: &mut World) {
    world.store.stamp = 0x5eed_5eed;
}
