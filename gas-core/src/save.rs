//! Saving, loading, hashing and reloading a whole world.

mod determinism;
mod error;
mod export;
mod format1;
mod format2;
mod frame;
mod import;
mod migration;
mod names;
mod record;
mod reload;
mod restore;
mod shift;
mod upgrade;

pub use determinism::Nondeterminism;
pub use error::LoadError;
pub(crate) use export::Departure;
use frame::{VERSION, open};
pub(crate) use import::Arrival;
pub use import::Importing;
pub use migration::{Migration, NameKind};
pub use shift::Shift;

use crate::codec::Digest;
use crate::error::Error;

use crate::host::Host;
use crate::state::SavedParts;

use crate::schema::Schema;
use crate::world::World;
pub(crate) use names::Names;
pub(crate) use record::record;
use restore::Body;
pub(crate) use restore::{Restoring, require, require_distinct};

const MAGIC: &[u8; 8] = b"GAS-SAVE";

impl World {
    fn body(&self) -> Result<Vec<u8>, Error> {
        Names::body(&self.schema, |names| format2::write(self, names))
    }

    /// The whole world as bytes, abilities in mid-cast included. Undrained events are not saved.
    /// It fails on a client, or if the game's own state does not encode.
    ///
    /// ```
    #[doc = include_str!("example_game.txt")]
    /// world.activate::<Fireball>(hero)?; // It waits for a target.
    /// let mut loaded = World::load(schema, &world.save()?)?;
    /// loaded.supply_target(hero, orc)?;
    /// assert!(loaded.actor(orc)?.has_tag(tag::STATE_BURNING));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        self.store.require_authority()?;
        Ok(self.frame(MAGIC, self.store.stamp, &self.body()?))
    }

    /// A hash of all that a save holds. Equal worlds have equal hashes on every machine and in
    /// every build. It reads the whole world.
    pub fn state_hash(&self) -> u64 {
        let (mut digest, names) = (Digest::default(), &mut Names::new(&self.schema.0, false));
        let world = digest.add(&format2::SavedWorld::of(self));
        self.actors()
            .fold(world, |_, actor| match SavedParts::of(actor, names) {
                Ok(saved) => digest.add(&saved),
                Err(error) => digest.add(&error.to_string()),
            })
    }

    /// Opens a save. The world goes on exactly as the original, and the game's handles stay good.
    /// The schema may have gained and reordered names, and changed definitions, since.
    pub fn load(schema: Schema, bytes: &[u8]) -> Result<Self, LoadError> {
        Self::load_with(schema, bytes, &Migration::new())
    }

    /// Opens a save, renaming and dropping what the schema no longer has.
    pub fn load_with(
        schema: Schema,
        bytes: &[u8],
        migration: &Migration,
    ) -> Result<Self, LoadError> {
        Self::load_with_host(schema, bytes, migration, &mut ())
    }

    /// [`load_with`](Self::load_with), with the engine lent to the abilities that a change to the
    /// game ends or starts.
    pub fn load_with_host(
        schema: Schema,
        bytes: &[u8],
        migration: &Migration,
        host: &mut dyn Host,
    ) -> Result<Self, LoadError> {
        let (body, stamp) = open(MAGIC, bytes, LoadError::NotASave)?;
        let mut world = Self::new(schema);
        world.store.stamp = stamp;
        restore::restore(&mut world, host, None, &body, migration)?;
        world.store.events = Default::default();
        Ok(world)
    }
}

/// Reads something from the front of a body, and gives the rest.
fn parse<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), LoadError> {
    postcard::take_from_bytes(bytes).map_err(LoadError::unreadable)
}
