//! Format 2 of a save's body, in postcard: the names in use, a [`SavedWorld`], and then for each
//! living actor each of the parts that it lists. It holds nothing that follows from the rest.
//!
//! A part can be added without a new format, since a save that does not list it leaves it empty.
//! So can a field: see [`record!`](super::record).

use std::num::NonZeroU32;

use super::names::Names;
use super::{LoadError, record, require};
use crate::codec::encode;
use crate::error::Error;
use crate::handle::ActorIndex;
use crate::state::{PARTS, SavedParts};
use crate::world::World;

record! {
    SavedWorld {
        tick_rate: u32,
        now: u64,
        rng: rand_pcg::Pcg32,
        serial: u64,
        seq: u64,
        free: Vec<ActorIndex>,
        /// Each place's generation, and whether an actor lives there.
        places: Vec<(NonZeroU32, bool)>,
        parts: Vec<String>,
        teams: Vec<(crate::PlayerId, crate::Team)> = Vec::new(),
    }
}

impl SavedWorld {
    pub(super) fn of(world: &World) -> Self {
        let (store, places) = (&world.store, ActorIndex::below(world.store.actors.len()));
        Self {
            tick_rate: world.schema.tick_rate(),
            now: store.now,
            rng: store.rng.clone(),
            serial: store.serial,
            seq: store.seq,
            free: store.free.clone(),
            places: places
                .map(|who| (store.actor(who).generation, store.is_live(who)))
                .collect(),
            parts: part_names(),
            teams: store.teams.clone().into_iter().collect(),
        }
    }
}

/// All of the body but the names, which it collects.
pub(super) fn write<'w>(world: &'w World, names: &mut Names<'w>) -> Result<Vec<u8>, Error> {
    let mut bytes = encode("the world", &SavedWorld::of(world))?;
    for actor in world.actors() {
        write_actor(&SavedParts::of(actor, names)?, &mut bytes)?;
    }
    Ok(bytes)
}

pub(super) fn write_actor(saved: &SavedParts, bytes: &mut Vec<u8>) -> Result<(), Error> {
    saved
        .write(bytes, |_| {})
        .map_err(|error| Error::invalid(format!("an actor cannot be encoded: {error}")))
}

pub(super) fn part_names() -> Vec<String> {
    PARTS.iter().map(|&part| part.into()).collect()
}

/// Gives the world, and its actors one at a time, so that a save cannot claim memory that it does not fill.
pub(super) fn read(
    bytes: &[u8],
) -> Result<
    (
        SavedWorld,
        impl Iterator<Item = Result<SavedParts, LoadError>>,
    ),
    LoadError,
> {
    let (mut world, rest): (SavedWorld, _) = super::parse(bytes)?;
    let living = world.places.iter().filter(|place| place.1).count();
    let actors = read_actors(std::mem::take(&mut world.parts), living, rest)?;
    Ok((world, actors))
}

/// So many actors, each with these `parts`, which must use all of the bytes.
pub(super) fn read_actors(
    parts: Vec<String>,
    count: usize,
    mut rest: &[u8],
) -> Result<impl Iterator<Item = Result<SavedParts, LoadError>>, LoadError> {
    if let Some(part) = parts.iter().find(|part| !PARTS.contains(&part.as_str())) {
        return Err(LoadError::incompatible(format!(
            "it has `{part}`, from a later release of gas: update the game"
        )));
    }
    let mut left = count;
    require(
        parts.len() <= PARTS.len() && (left > 0 || rest.is_empty()),
        "its length",
    )?;
    let mut actor = move || {
        let mut saved = SavedParts::default();
        for part in &parts {
            rest = saved.read(part, rest).map_err(LoadError::unreadable)?;
        }
        left -= 1;
        require(left > 0 || rest.is_empty(), "its length").map(|()| saved)
    };
    Ok((0..count).map(move |_| actor()))
}
