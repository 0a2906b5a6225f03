//! A check that a game's own abilities, hooks and calculations are deterministic.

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
            let loaded = self.save().map_err(|error| error.to_string());
            let loaded = loaded.and_then(|bytes| {
                Self::load(self.schema.clone(), &bytes).map_err(|error| error.to_string())
            });
            let mut loaded = loaded.map_err(|error| Nondeterminism {
                tick: self.now(),
                actor: None,
                what: format!("failing: {error}"),
                copy: LOADED,
            })?;
            loaded.store.events = self.store.events.emptied();
            let mut copies = [
                ("a clone", self.clone(), game.clone()),
                (LOADED, loaded, game.clone()),
            ];
            step(self, game);
            for (name, copy, game) in &mut copies {
                step(copy, game);
                if let Some((actor, what)) = first_difference(self, copy) {
                    return Err(Nondeterminism {
                        tick: self.now(),
                        actor,
                        what,
                        copy: name,
                    });
                }
            }
        }
        Ok(())
    }
}

fn bytes(part: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_allocvec(part).unwrap_or_default()
}

/// An actor's state as pieces that are named and encoded: first single things, then whole parts.
fn pieces(world: &World, who: ActorIndex) -> Result<Vec<(String, Vec<u8>)>, Error> {
    fn piece(
        world: &World,
        kind: &str,
        id: impl SchemaId,
        saved: &impl serde::Serialize,
    ) -> (String, Vec<u8>) {
        let name = world.schema.name(id).unwrap_or("built at run time");
        (format!("the {kind} `{name}`"), bytes(saved))
    }
    let Some(actor) = world
        .store
        .actors
        .get(who.get())
        .filter(|actor| actor.live != 0)
        .map(|_| world.view().actor_at(who))
    else {
        return Ok(Vec::new());
    };
    let saved = SavedParts::of(actor, &mut Names::new(&world.schema.0, false))?;
    let mut all = Vec::new();
    all.extend(
        saved
            .attributes
            .values
            .iter()
            .map(|it| piece(world, "attribute", it.0, it)),
    );
    all.extend(
        saved
            .holds
            .activations
            .iter()
            .map(|it| piece(world, "running ability", it.grant.ability, it)),
    );
    all.extend(
        saved
            .grants
            .iter()
            .map(|it| piece(world, "state of the ability", it.0.ability, it)),
    );
    all.extend(
        saved
            .effects
            .iter()
            .map(|it| piece(world, "effect", it.spec.effect, it)),
    );
    all.extend(saved.tags.iter().map(|it| piece(world, "tag", it.tag, it)));
    all.extend(
        saved
            .components
            .iter()
            .map(|it| (format!("the component `{}`", it.name), bytes(it))),
    );
    let (mut whole, mut ends) = (Vec::new(), vec![0]);
    _ = saved.write(&mut whole, |end| ends.push(end));
    let parts = PARTS.iter().zip(ends.array_windows());
    all.extend(
        parts.map(|(part, &[start, end])| (format!("the {part}"), whole[start..end].to_vec())),
    );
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
        let first = only
            .into_iter()
            .flatten()
            .min_by_key(|(i, piece)| (!piece.0.ends_with('`'), *i));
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
        return Some((
            None,
            "its tick, or in how many actors, effects and tasks it has made".into(),
        ));
    }
    // As text, because an id that was loaded equals the original but may print otherwise in a message.
    let [a, b] = [original, copy].map(|world| {
        world
            .store
            .events
            .iter()
            .map(|event| event.describe(schema))
            .collect::<Vec<_>>()
    });
    let i = (0..a.len().max(b.len())).find(|&i| a.get(i) != b.get(i))?;
    let [a, b] = [&a, &b].map(|events| events.get(i).map_or("nothing", String::as_str));
    Some((None, format!("its events: `{b}` instead of `{a}`")))
}
