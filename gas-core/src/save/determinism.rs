//! A check that a game's own abilities, hooks and calculations are deterministic.

use super::capture::capture;
use super::model::SavedActor;
use crate::handle::ActorIndex;
use crate::{ActorId, Schema, World};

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

/// Each part of an actor, named and encoded.
fn parts(schema: &Schema, actor: &SavedActor) -> Vec<(String, Vec<u8>)> {
    fn name(schema: &Schema, id: impl crate::SchemaId) -> &str {
        schema.name(id).unwrap_or("built at run time")
    }
    let values = actor.values.iter().map(|value| {
        (
            format!("the attribute `{}`", name(schema, value.0)),
            bytes(value),
        )
    });
    let running = actor.running.iter().map(|running| {
        (
            format!(
                "the running ability `{}`",
                name(schema, running.grant.ability)
            ),
            bytes(running),
        )
    });
    let grants = actor.grants.iter().map(|grant| {
        (
            format!(
                "the state of the ability `{}`",
                name(schema, grant.0.ability)
            ),
            bytes(grant),
        )
    });
    let effects = actor.effects.iter().map(|effect| {
        (
            format!("the effect `{}`", name(schema, effect.spec.effect)),
            bytes(effect),
        )
    });
    let tags = actor
        .tags
        .iter()
        .map(|tag| (format!("the tag `{}`", name(schema, tag.0)), bytes(tag)));
    let components = actor
        .components
        .iter()
        .map(|component| (format!("the component `{}`", component.0), bytes(component)));
    let rest = [
        ("the cues", bytes(&actor.cues)),
        ("the montages", bytes(&actor.montages)),
        ("the rest", bytes(actor)),
    ];
    let rest = rest.into_iter().map(|(name, bytes)| (name.into(), bytes));
    values
        .chain(running)
        .chain(grants)
        .chain(effects)
        .chain(tags)
        .chain(components)
        .chain(rest)
        .collect()
}

fn first_difference(original: &World, copy: &World) -> Option<(Option<ActorId>, String)> {
    let schema = &original.schema;
    let (a, b) = match (capture(original), capture(copy)) {
        (Ok(a), Ok(b)) => (a.1, b.1),
        (Err(error), _) | (_, Err(error)) => return Some((None, format!("failing: {error}"))),
    };
    for (who, ((_, a), (_, b))) in (0..)
        .map(ActorIndex)
        .zip(a.actors.iter().zip(&b.actors))
        .filter(|(_, (a, b))| bytes(a) != bytes(b))
    {
        let (id, [a, b]) = (
            original.store.id(who),
            [a, b].map(|actor| {
                actor
                    .as_ref()
                    .map(|actor| parts(schema, actor))
                    .unwrap_or_default()
            }),
        );
        // What only one side has comes before the catch-all at the end of the other's list.
        let only = |a: &[(String, Vec<u8>)], b: &[_]| {
            a.iter()
                .position(|part| !b.contains(part))
                .map(|i| (i, a[i].0.clone()))
        };
        if let Some((_, what)) = only(&a, &b)
            .into_iter()
            .chain(only(&b, &a))
            .min_by_key(|(i, what)| (what.starts_with("the rest"), *i))
        {
            return Some((Some(id), format!("{what} of {id}")));
        }
    }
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
