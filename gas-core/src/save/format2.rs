//! Format 2 of a save's body, in postcard: the names in use, a [`SavedWorld`], and then for each
//! living actor each of the parts that it lists. It holds nothing that follows from the rest.
//!
//! A part can be added without a new format, since a save that does not list it leaves it empty.
//! So can a field: see [`record!`](super::record).

use std::num::NonZeroU32;

use super::names::Names;
use super::{LoadError, record, require};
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
            parts: PARTS.iter().map(|&part| part.into()).collect(),
        }
    }
}

/// All of the body but the names, which it collects.
pub(super) fn write<'w>(world: &'w World, names: &mut Names<'w>) -> Result<Vec<u8>, Error> {
    let failed = |error| Error::invalid(format!("the world cannot be encoded: {error}"));
    let mut bytes = postcard::to_allocvec(&SavedWorld::of(world)).map_err(failed)?;
    for actor in world.actors() {
        SavedParts::of(actor, names)?
            .write(&mut bytes, |_| {})
            .map_err(failed)?;
    }
    Ok(bytes)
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
    let (mut world, mut rest): (SavedWorld, _) = super::parse(bytes)?;
    let parts = std::mem::take(&mut world.parts);
    if let Some(part) = parts.iter().find(|part| !PARTS.contains(&part.as_str())) {
        return Err(LoadError::incompatible(format!(
            "it has `{part}`, from a later release of gas: update the game"
        )));
    }
    let mut left = world.places.iter().filter(|place| place.1).count();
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
    let living = world.places.iter().filter(|place| place.1).count();
    Ok((world, (0..living).map(move |_| actor())))
}
