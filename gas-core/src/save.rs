//! Saving, loading, hashing and reloading a whole world.
//!
//! A save is a header, a body and a checksum of both:
//!
//! | Bytes | Holds |
//! |---|---|
//! | 8 | `GAS-SAVE` |
//! | 4 | the format's version |
//! | 8 | the length of the body |
//! | 8 | the schema's hash |
//! | 4 | the world's stamp |
//! | | the body: the names in use, then [`model::SavedWorld`], in postcard |
//! | 8 | XXH3 of all before it |
//!
//! Numbers are little-endian. The state hash is XXH3 of the body alone.

mod adapt;
mod announce;
mod capture;
mod determinism;
mod format1;
mod migration;
mod model;
mod restore;
mod revalue;
mod upgrade;

use xxhash_rust::xxh3::xxh3_64;

pub use determinism::Nondeterminism;
pub use migration::{Migration, NameKind};

use crate::payload::encode;
use crate::runtime::Role;
use crate::{Error, Host, Schema, WithHost, World};

const MAGIC: &[u8; 8] = b"GAS-SAVE";
const VERSION: u32 = 1;
const HEADER: usize = 32;

/// Why a save did not load, or a schema did not reload. Nothing has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum LoadError {
    /// It does not begin as a save does.
    #[error("this is not a gas save")]
    NotASave,
    /// It has `actual` bytes of the `expected`.
    #[error("the save is cut short: it has {actual} of {expected} bytes")]
    #[non_exhaustive]
    Truncated { expected: u64, actual: u64 },
    /// `what` in it is wrong.
    #[error("the save is damaged: {what}")]
    #[non_exhaustive]
    Damaged { what: String },
    /// It is of a later format `version`.
    #[error(
        "the save is of format {version}, and this release of gas reads up to {VERSION}: update the game"
    )]
    #[non_exhaustive]
    Newer { version: u32 },
    /// It uses `names` that the schema lacks, and that no [`Migration`] renames or drops.
    #[error(
        "the world uses names that the schema lacks: {}; rename or drop them with a `Migration`",
        list(names)
    )]
    #[non_exhaustive]
    Gone { names: Vec<(NameKind, String)> },
    /// What it holds does not fit the schema, for the `reason` given.
    #[error("the world does not fit the schema: {reason}")]
    #[non_exhaustive]
    Incompatible { reason: String },
}

fn list(names: &[(NameKind, String)]) -> String {
    names
        .iter()
        .map(|(kind, name)| format!("{kind} `{name}`"))
        .collect::<Vec<_>>()
        .join(", ")
}

impl LoadError {
    fn damaged(what: impl ToString) -> Self {
        Self::Damaged {
            what: what.to_string(),
        }
    }

    fn incompatible(reason: impl ToString) -> Self {
        Self::Incompatible {
            reason: reason.to_string(),
        }
    }
}

impl World {
    fn body(&self) -> Result<Vec<u8>, Error> {
        encode("the world", &capture::capture(self)?)
    }

    /// The whole world as bytes, abilities in mid-cast included. Undrained events are not saved.
    /// It fails on a client, or if the game's own state does not encode.
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        if !self.is_authority() {
            return Err(Error::NotAuthority);
        }
        let body = self.body()?;
        let mut bytes = Vec::with_capacity(HEADER + body.len() + 8);
        bytes.extend(MAGIC);
        bytes.extend(VERSION.to_le_bytes());
        bytes.extend((body.len() as u64).to_le_bytes());
        bytes.extend(self.schema.hash().to_le_bytes());
        bytes.extend(self.store.stamp.to_le_bytes());
        bytes.extend(body);
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// A hash of all that a save holds. Equal worlds have equal hashes on every machine and in
    /// every build. It reads the whole world.
    pub fn state_hash(&self) -> u64 {
        xxh3_64(
            &self
                .body()
                .unwrap_or_else(|error| error.to_string().into_bytes()),
        )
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
        let (body, schema_hash, stamp) = open(bytes)?;
        let mut world = Self::new(schema);
        world.store.stamp = stamp;
        restore::restore(&mut world, host, None, body, schema_hash, migration)?;
        world.store.events = Default::default();
        Ok(world)
    }

    /// Swaps the schema of a running world, wholly or not at all, as if by saving and loading.
    ///
    /// Effects already applied keep their time, period and stacks, and take on their new modifiers,
    /// tags and cues. What changes gives events. An ability whose configured
    /// values changed starts from them, unless it is running. A client forgets all that it knew,
    /// and gas-net has it connect again.
    pub fn reload(&mut self, schema: Schema) -> Result<(), LoadError> {
        self.reload_with(schema, &Migration::new())
    }

    /// [`reload`](Self::reload)s, renaming and dropping what the new schema no longer has.
    pub fn reload_with(&mut self, schema: Schema, migration: &Migration) -> Result<(), LoadError> {
        self.swap_schema(schema, migration, &mut ())
    }

    fn swap_schema(
        &mut self,
        schema: Schema,
        migration: &Migration,
        host: &mut dyn Host,
    ) -> Result<(), LoadError> {
        if self.store.is_client() {
            if schema.hash() != self.schema.hash() {
                crate::seam::exports::welcome(self, host, self.store.stamp, 0, 1, 0, self.now());
                crate::seam::exports::disconnected(self);
            }
            (self.schema, self.store.pools) = (schema, Default::default());
            return Ok(());
        }
        let mut world = Self::new(schema);
        let (old, new) = (&self.store, &mut world.store);
        (new.stamp, new.events) = (old.stamp, old.events.emptied());
        restore::restore(
            &mut world,
            host,
            Some(self.view()),
            &self.body().map_err(LoadError::incompatible)?,
            self.schema.hash(),
            migration,
        )?;

        let (old, new) = (&mut self.store, &mut world.store);
        old.events.fresh.extend(new.events.iter().cloned());
        new.events = std::mem::take(&mut old.events);
        new.role = std::mem::replace(&mut old.role, Role::Alone);
        for (old, new) in old.actors.iter().zip(&mut new.actors) {
            new.dirty = old.dirty;
            for running in new.local.iter_mut().flat_map(|local| &mut local.running) {
                if let Some(before) = old
                    .local()
                    .running
                    .iter()
                    .find(|before| before.id == running.id)
                {
                    (running.side, running.commanded) = (before.side, before.commanded);
                    (running.announced, running.client_done) =
                        (before.announced, before.client_done);
                    for task in &mut running.tasks {
                        task.awaits_client |= before
                            .tasks
                            .iter()
                            .any(|old| old.id == task.id && old.awaits_client);
                    }
                }
            }
        }
        for at in 0..new.actors.len() as u32 {
            new.state_mut(at, crate::runtime::Dirty::all());
        }
        *self = world;
        Ok(())
    }
}

impl WithHost<'_> {
    /// [`World::reload`], with the engine lent to the abilities that it ends or starts.
    pub fn reload(&mut self, schema: Schema) -> Result<(), LoadError> {
        self.reload_with(schema, &Migration::new())
    }

    /// [`World::reload_with`], with the engine lent to the abilities that it ends or starts.
    pub fn reload_with(&mut self, schema: Schema, migration: &Migration) -> Result<(), LoadError> {
        self.world.swap_schema(schema, migration, self.host)
    }
}

/// Checks a save's frame, and gives its body, its schema's hash and its world's stamp.
fn open(bytes: &[u8]) -> Result<(&[u8], u64, u32), LoadError> {
    if bytes.is_empty() || !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(LoadError::NotASave);
    }
    let actual = bytes.len() as u64;
    let number = |at: usize, size: usize| {
        let field = bytes.get(at..at + size).ok_or(LoadError::Truncated {
            expected: HEADER as u64 + 8,
            actual,
        })?;
        Ok(field
            .iter()
            .rev()
            .fold(0, |number, &byte| number << 8 | u64::from(byte)))
    };
    match number(8, 4)? as u32 {
        0 => return Err(LoadError::damaged("its format is 0")),
        VERSION => {}
        version => return Err(LoadError::Newer { version }),
    }
    let expected = number(12, 8)?.saturating_add(HEADER as u64 + 8);
    if actual < expected {
        return Err(LoadError::Truncated { expected, actual });
    }
    if actual > expected {
        return Err(LoadError::damaged(format!(
            "it has {actual} bytes where its header says {expected}"
        )));
    }
    let end = bytes.len() - 8;
    if number(end, 8)? != xxh3_64(&bytes[..end]) {
        return Err(LoadError::damaged("its checksum does not match"));
    }
    Ok((&bytes[HEADER..end], number(20, 8)?, number(28, 4)? as u32))
}
