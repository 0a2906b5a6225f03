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
//! | | the body: see [`format2`] |
//! | 8 | XXH3 of all before it |
//!
//! Numbers are little-endian. The state hash is XXH3 of the body without its list of names, and with
//! the game's own types encoded by position. An [`export`] has the same frame.

mod determinism;
mod export;
mod format1;
mod format2;
mod import;
mod migration;
mod names;
mod record;
mod restore;
mod shift;
mod upgrade;

use xxhash_rust::xxh3::xxh3_64;

pub use determinism::Nondeterminism;
pub(crate) use export::Departure;
pub(crate) use import::Arrival;
pub use import::Importing;
pub use migration::{Migration, NameKind};
pub use shift::Shift;

use crate::codec::Digest;
use crate::error::Error;
use crate::handle::ActorIndex;
use crate::host::Host;
use crate::state::SavedParts;

use crate::schema::Schema;
use crate::world::{WithHost, World};
pub(crate) use names::Names;
pub(crate) use record::record;
use restore::Body;
pub(crate) use restore::{Restoring, require, require_distinct};

const MAGIC: &[u8; 8] = b"GAS-SAVE";
const VERSION: u32 = 2;
const HEADER: usize = 32;

/// Why a save did not load, an export did not import, or a schema did not reload. Nothing has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's text explains its fields")]
pub enum LoadError {
    /// It does not begin as a save does.
    #[error("this is not a gas save")]
    NotASave,
    /// It does not begin as an export does.
    #[error("this is not a gas export")]
    NotAnExport,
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
    let quote = |(kind, name): &(NameKind, String)| format!("{kind} `{name}`");
    names.iter().map(quote).collect::<Vec<_>>().join(", ")
}

impl LoadError {
    fn unreadable(error: postcard::Error) -> Self {
        let what = format!("it does not parse ({error}), or is from a later release of gas");
        Self::damaged(what)
    }

    pub(crate) fn damaged(what: impl ToString) -> Self {
        let what = what.to_string();
        Self::Damaged { what }
    }

    pub(crate) fn incompatible(reason: impl ToString) -> Self {
        let reason = reason.to_string();
        Self::Incompatible { reason }
    }
}

impl World {
    fn body(&self) -> Result<Vec<u8>, Error> {
        Names::body(&self.schema, |names| format2::write(self, names))
    }

    /// A body between its header and its checksum.
    fn frame(&self, magic: &[u8; 8], stamp: u32, body: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(HEADER + body.len() + 8);
        bytes.extend(magic);
        bytes.extend(VERSION.to_le_bytes());
        bytes.extend((body.len() as u64).to_le_bytes());
        bytes.extend(self.schema.hash().to_le_bytes());
        bytes.extend(stamp.to_le_bytes());
        bytes.extend(body);
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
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

    /// Swaps the schema of a running world, wholly or not at all, as if by saving and loading.
    ///
    /// Effects already applied keep their time, period and stacks, and take on their new modifiers,
    /// tags and cues. What changes gives events. An ability takes on the configured values that
    /// changed, and keeps its other fields. A client forgets all that it knew,
    /// and has to connect again, unless its server allows live tuning.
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
        if self.store.imagined.is_some() {
            return Err(LoadError::incompatible(
                "a what-if cannot change its schema",
            ));
        }
        if !self.is_authority() {
            if schema.hash() != self.schema.hash() {
                if self.retune_client(&schema, host) {
                    return Ok(());
                }
                crate::net::exports::welcome(self, host, self.store.stamp, 0, 1, 0, self.now());
                crate::net::exports::disconnected(self);
            }
            (self.schema, self.store.pools) = (schema, Default::default());
            self.store.marks().map(std::mem::take);
            return Ok(());
        }
        let mut world = Self::new(schema);
        let (old, new) = (&self.store, &mut world.store);
        (new.stamp, new.events) = (old.stamp, old.events.emptied());
        let bytes = &self.body().map_err(LoadError::incompatible)?;
        let body = Body {
            format: VERSION,
            schema_hash: self.schema.hash(),
            bytes,
        };
        restore::restore(&mut world, host, Some(self.view()), &body, migration)?;

        let (old, new) = (&mut self.store, &mut world.store);
        new.events
            .iter()
            .for_each(|event| old.events.fresh.push(|| event.clone()));
        new.events = std::mem::take(&mut old.events);
        new.role = std::mem::take(&mut old.role);
        for (old, new) in old.actors.iter().zip(&mut new.actors) {
            new.dirty = old.dirty;
            if let Some(local) = &mut new.local {
                local.running.keep_links(&old.local().running);
                local
                    .cursors
                    .keep_heard(&old.local().cursors, &world.schema.0);
            }
        }
        for who in ActorIndex::below(new.actors.len()) {
            new.mark_dirty(who, crate::state::Dirty::all());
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

/// Reads something from the front of a body, and gives the rest.
fn parse<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8]), LoadError> {
    postcard::take_from_bytes(bytes).map_err(LoadError::unreadable)
}

/// Checks a save's frame, and gives its body and its world's stamp.
fn open<'b>(
    magic: &[u8; 8],
    bytes: &'b [u8],
    otherwise: LoadError,
) -> Result<(Body<'b>, u32), LoadError> {
    if bytes.is_empty() || !magic.starts_with(&bytes[..bytes.len().min(magic.len())]) {
        return Err(otherwise);
    }
    let actual = bytes.len() as u64;
    let number = |offset: usize, size: usize| {
        let expected = HEADER as u64 + 8;
        let field = bytes.get(offset..offset + size);
        let mut word = [0; 8];
        word[..size].copy_from_slice(field.ok_or(LoadError::Truncated { expected, actual })?);
        Ok(u64::from_le_bytes(word))
    };
    let format = number(8, 4)? as u32;
    match format {
        0 => return Err(LoadError::damaged("its format is 0")),
        1..=VERSION => {}
        version => return Err(LoadError::Newer { version }),
    }
    let expected = number(12, 8)?.saturating_add(HEADER as u64 + 8);
    if actual < expected {
        return Err(LoadError::Truncated { expected, actual });
    }
    if actual > expected {
        let what = format!("it has {actual} bytes where its header says {expected}");
        return Err(LoadError::damaged(what));
    }
    let end = bytes.len() - 8;
    if number(end, 8)? != xxh3_64(&bytes[..end]) {
        return Err(LoadError::damaged("its checksum does not match"));
    }
    let body = Body {
        format,
        schema_hash: number(20, 8)?,
        bytes: &bytes[HEADER..end],
    };
    Ok((body, number(28, 4)? as u32))
}
