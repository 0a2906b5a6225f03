//! Taking some actors out of a world, as bytes.
//!
//! An export has the frame of a save, with another magic number and no stamp. Its body is the names
//! in use, an [`Exported`], and then each actor's parts as in [format 2](super::format2).

use std::collections::BTreeSet;

use super::format2::{part_names, write_actor};
use super::{Names, record};
use crate::ability::Targets;
use crate::codec::encode;
use crate::error::Error;
use crate::handle::{ActorId, Id};
use crate::state::SavedParts;
use crate::world::World;

pub(super) const MAGIC: &[u8; 8] = b"GAS-EXPT";

record! {
    Exported {
        tick_rate: u32,
        now: u64,
        /// In the order in which the game gave them.
        actors: Vec<ActorId>,
        /// Each id that has [children](Id::child), with the number of one.
        children: Vec<(Id, u64)>,
        parts: Vec<String>,
    }
}

/// An export that is being made.
#[derive(Default)]
pub(crate) struct Departure {
    group: BTreeSet<ActorId>,
    children: Vec<(Id, u64)>,
}

impl Departure {
    pub(crate) fn takes(&self, actor: ActorId) -> bool {
        self.group.contains(&actor)
    }

    /// Notes an id that is worked out from another, and must still be once both are mapped.
    pub(crate) fn add_child(&mut self, parent: Id, n: u64) {
        self.children.push((parent, n));
    }
}

impl World {
    /// An actor, or several that belong together, as bytes that any world can [`import`](Self::import).
    ///
    /// They stay here too, until the game despawns them. It fails on a client, if an actor is stale or
    /// is given twice, or if the game's own state does not encode.
    pub fn export(&self, actors: impl Targets) -> Result<Vec<u8>, Error> {
        self.export_all(actors.targets().map(|(actor, _)| actor).collect())
    }

    fn export_all(&self, actors: Vec<ActorId>) -> Result<Vec<u8>, Error> {
        self.store.require_authority()?;
        let mut from = Departure::default();
        if let Some(twice) = actors.iter().find(|&&actor| !from.group.insert(actor)) {
            return Err(Error::invalid(format!("{twice} is in the export twice")));
        }
        if actors.is_empty() {
            return Err(Error::invalid("an export needs at least one actor"));
        }
        let body = Names::body(&self.schema, |names| {
            let mut bytes = Vec::new();
            for &actor in &actors {
                let actor = self.actor(actor)?;
                let mut saved = SavedParts::of(actor, names)?;
                saved.depart(actor, &mut from);
                write_actor(&saved, &mut bytes)?;
            }
            let head = Exported {
                tick_rate: self.schema.tick_rate(),
                now: self.now(),
                actors,
                children: from.children,
                parts: part_names(),
            };
            Ok([encode("the export", &head)?, bytes].concat())
        })?;
        Ok(self.frame(MAGIC, 0, &body))
    }
}
