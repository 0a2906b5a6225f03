//! Checking a client against the server, and showing all that a client was told.

use super::client::calls::{replica, resync};
use super::client::reconcile::reconcile;
use super::shared::baseline::Viewer;
use crate::ability::Side;
use crate::delta::Writer;
use crate::{ActorId, ActorRef, World};

/// A line for each thing about an actor that a viewer may see, read from the state itself and not
/// from what replication made of it. With no viewer, for all that is there.
fn lines(actor: ActorRef<'_>, own: Option<bool>) -> Vec<String> {
    let (schema, more) = (actor.view.schema, actor.state.more());
    let sees = |audience: crate::Audience| own.is_none_or(|own| audience.includes(own));
    let mut lines = vec![format!(
        "mode {:?}, avatar {:?}",
        actor.replication(),
        more.avatar
    )];
    for (info, slot) in actor
        .slots()
        .filter(|(info, slot)| sees(info.def.audience) && (own.is_some() || !slot.base.is_nan()))
    {
        lines.push(format!(
            "attribute {} = {} from {}",
            info.attribute, slot.current, slot.base
        ));
    }
    let held = actor
        .state
        .tags
        .held
        .iter()
        .filter(|held| held.shared() > 0);
    lines.extend(
        held.map(|held| format!("tag {} x{}", schema.tags.info(held.tag).tag, held.shared())),
    );
    for (_, effect) in more
        .effects
        .ordered()
        .into_iter()
        .filter(|_| own.is_none_or(|own| actor.shows_effects(own)))
    {
        let next = (effect.period > 0).then_some(effect.next);
        let state = (
            effect.stacks,
            effect.inhibited,
            effect.end,
            next,
            effect.spec.level(),
            effect.spec.source,
        );
        lines.push(format!(
            "effect {} {:?} {state:?}",
            effect.def(schema).id,
            effect.id
        ));
        if own.is_none() {
            let values: Vec<_> = effect.spec.data.iter().map(|datum| datum.value).collect();
            lines.push(format!(
                "  magnitudes {:?}, values {values:?}",
                effect.magnitudes
            ));
        }
    }
    if own != Some(false) {
        lines.extend(more.grants.iter().map(|grant| {
            format!(
                "ability {} {:?} at {} on {:?}",
                grant.info(schema).id,
                grant.id,
                grant.level,
                grant.input
            )
        }));
        let holds = more.holds.iter().filter(|hold| !hold.local);
        lines.extend(holds.map(|hold| {
            format!(
                "running {} {:?}",
                schema.abilities[hold.ability as usize].id, hold.activation
            )
        }));
    }
    let cues = more.cues.iter().filter(|live| !live.cue.local);
    lines.extend(cues.map(|live| {
        format!(
            "cue {} {:?} of {}",
            schema.tags.named(live.cue.tag),
            live.id,
            own.map_or(live.cue.magnitude, |own| live.cue.magnitude_for(own))
        )
    }));
    lines.extend(
        more.montages
            .iter()
            .filter(|playing| !playing.local)
            .map(|playing| format!("montage {playing:?}")),
    );
    for component in &more.components {
        let (info, mut bytes) = (&schema.components[component.kind as usize], Vec::new());
        let mut w = Writer::new(&mut bytes);
        component.value.write(&mut w);
        w.finish();
        lines.extend(sees(info.audience).then(|| format!("component {} {bytes:02x?}", info.name)));
    }
    lines
}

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
        .and_then(|world| Some(lines(world.actor(actor).ok()?, None).join("\n")))
        .unwrap_or_default()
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
        return Some("the client is wrong about owning it".into());
    }
    let differ = |truth: Vec<String>, view: Vec<String>| {
        let at = (0..truth.len().max(view.len())).find(|&i| truth.get(i) != view.get(i))?;
        let line = |lines: &[String]| {
            lines
                .get(at)
                .map_or("nothing".into(), |line| format!("`{line}`"))
        };
        Some(format!(
            "the server has {} where the client has {}",
            line(&truth),
            line(&view)
        ))
    };
    let confirmed_tick = client
        .store
        .replica()?
        .confirmed(actor.index)
        .map_or(0, |confirmed| confirmed.tick);
    if !own {
        return differ(lines(truth, Some(own)), lines(view, Some(own)));
    }
    let held = |id| {
        truth
            .state
            .more()
            .holds
            .iter()
            .any(|hold| hold.activation == id)
    };
    let mut running = client.store.local(actor.index).running.iter();
    if let Some(stray) = running.find(|running| running.side == Side::Driver && !held(running.id)) {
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
            running.side == Side::Follower
                && ((heeds_client && !running.client_done)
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
            .and_then(|world| Some(lines(world.actor(actor).ok()?, Some(own))))
            .unwrap_or_default()
    };
    differ(
        lines(truth, Some(own)),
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
            differ(fresh, lines(view, Some(own)))
        }
    })
}

/// Replaces an empty world's random stamp, so that a test's packets are the same on every run.
pub fn fix_stamp(world: &mut World) {
    world.store.stamp = 0x5eed_5eed;
}
