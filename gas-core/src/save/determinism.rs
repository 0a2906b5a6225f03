//! A check that a game's own abilities, hooks and calculations are deterministic.

use std::fmt::Display;

use serde::Serialize;

use super::Names;
use super::format2::SavedWorld;
use crate::error::Error;
use crate::handle::{ActorId, ActorIndex};
use crate::schema::SchemaId;
use crate::state::{PARTS, SavedParts};
use crate::world::World;

/// The first difference that [`World::check_determinism`] found.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("at tick {tick} {copy} differs from the original in {what}")]
#[non_exhaustive]
pub struct Nondeterminism {
    /// The tick at the end of the step that differed.
    pub tick: u64,
    /// The actor that differs, if the difference is in one.
    pub actor: Option<ActorId>,
    /// What differs.
    pub what: String,
    copy: &'static str,
}

impl World {
    /// Runs `step` so many times on this world. Each time it also runs it on a clone, and on a
    /// copy that was saved and loaded, and compares their states and events.
    ///
    /// `step` makes one tick's calls, and ticks. It is given the game's own state, such as its
    /// host, which is cloned along. The check drains the world's events.
    pub fn check_determinism<G: Clone>(
        &mut self,
        game: &mut G,
        steps: u64,
        step: impl Fn(&mut Self, &mut G),
    ) -> Result<(), Nondeterminism> {
        const LOADED: &str = "a saved and loaded copy";
        for _ in 0..steps {
            self.drain_events().for_each(drop);
            let differs = |world: &Self, copy, actor, what| Nondeterminism {
                tick: world.now(),
                actor,
                what,
                copy,
            };
            let failing =
                |error: &dyn Display| differs(self, LOADED, None, format!("failing: {error}"));
            let bytes = self.save().map_err(|error| failing(&error))?;
            let loaded = Self::load(self.schema.clone(), &bytes);
            let mut loaded = loaded.map_err(|error| failing(&error))?;
            loaded.store.events = self.store.events.emptied();
            let mut copies = [
                ("a clone", self.clone(), game.clone()),
                (LOADED, loaded, game.clone()),
            ];
            step(self, game);
            for (name, copy, game) in &mut copies {
                step(copy, game);
                if let Some((actor, what)) = first_difference(self, copy) {
                    return Err(differs(self, name, actor, what));
                }
            }
        }
        Ok(())
    }
}

fn bytes(part: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(part).unwrap_or_default()
}

/// An actor's state as pieces that are named and encoded: first single things, then whole parts.
fn pieces(world: &World, who: ActorIndex) -> Result<Vec<(String, Vec<u8>)>, Error> {
    fn label(world: &World, kind: &str, id: impl SchemaId) -> String {
        let name = world.schema.name(id).unwrap_or("built at run time");
        format!("the {kind} `{name}`")
    }
    let mut all = Vec::new();
    if !world.store.is_live(who) {
        return Ok(all);
    }
    let actor = world.view().actor_at(who);
    let saved = SavedParts::of(actor, &mut Names::new(&world.schema.0, false))?;
    for value in &saved.attributes.values {
        all.push((label(world, "attribute", value.0), bytes(value)));
    }
    for running in &saved.holds.activations {
        let label = label(world, "running ability", running.grant.ability);
        all.push((label, bytes(running)));
    }
    for grant in &saved.grants {
        let label = label(world, "state of the ability", grant.0.ability);
        all.push((label, bytes(grant)));
    }
    for effect in &saved.effects {
        all.push((label(world, "effect", effect.spec.effect), bytes(effect)));
    }
    for count in &saved.tags {
        all.push((label(world, "tag", count.tag), bytes(count)));
    }
    for value in &saved.components {
        all.push((format!("the component `{}`", value.name), bytes(value)));
    }
    let (mut whole, mut ends) = (Vec::new(), vec![0]);
    _ = saved.write(&mut whole, |end| ends.push(end));
    for (part, &[start, end]) in PARTS.iter().zip(ends.array_windows()) {
        all.push((format!("the {part}"), whole[start..end].to_vec()));
    }
    Ok(all)
}

fn first_difference(original: &World, copy: &World) -> Option<(Option<ActorId>, String)> {
    let schema = &original.schema;
    for who in ActorIndex::below(original.store.actors.len()) {
        let (a, b) = match (pieces(original, who), pieces(copy, who)) {
            (Ok(a), Ok(b)) => (a, b),
            (Err(error), _) | (_, Err(error)) => return Some((None, format!("failing: {error}"))),
        };
        // A single thing that only one side has comes before a whole part that differs.
        let only =
            [(&a, &b), (&b, &a)].map(|(a, b)| (0..).zip(a).find(|(_, piece)| !b.contains(piece)));
        let only = only.into_iter().flatten();
        let first = only.min_by_key(|(i, piece)| (!piece.0.ends_with('`'), *i));
        if let Some((_, (what, _))) = first {
            let id = original.store.id(who);
            return Some((Some(id), format!("{what} of {id}")));
        }
    }
    let [a, b] = [original, copy].map(SavedWorld::of);
    if bytes(&a.rng) != bytes(&b.rng) {
        return Some((None, "the number of random rolls".into()));
    }
    if bytes(&a) != bytes(&b) {
        let what = "its tick, or in how many actors, effects and tasks it has made";
        return Some((None, what.into()));
    }
    // As text, because an id that was loaded equals the original but may print otherwise in a message.
    let [a, b] = [original, copy].map(|world| {
        let events = world.store.events.iter();
        Vec::from_iter(events.map(|event| event.describe(schema)))
    });
    let i = (0..a.len().max(b.len())).find(|&i| a.get(i) != b.get(i))?;
    let [a, b] = [&a, &b].map(|events| events.get(i).map_or("nothing", String::as_str));
    Some((None, format!("its events: `{b}` instead of `{a}`")))
}
