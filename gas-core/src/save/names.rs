//! The names that a save refers to. It lists them, so that a load can say which are gone.

use std::collections::BTreeSet;

use serde::Serialize;

use super::migration::{NameKind, possible_ids};
use crate::codec::{Encode, Encoded, Purpose, Translation, encode};
use crate::error::Error;
use crate::id::Tag;
use crate::schema::{Schema, SchemaData};

pub(super) type NameList = BTreeSet<(NameKind, String)>;

/// Collects names while a world is saved.
pub(crate) struct Names<'w> {
    schema: &'w SchemaData,
    /// A step's name comes after its ability's. It is absent where only the state is wanted.
    found: Option<BTreeSet<(NameKind, &'w str, &'w str)>>,
}

impl<'w> Names<'w> {
    pub(super) fn new(schema: &'w SchemaData, wanted: bool) -> Self {
        let found = wanted.then(BTreeSet::new);
        Self { schema, found }
    }

    /// Whether this is for a save, and not for a hash.
    pub(crate) fn is_save(&self) -> bool {
        self.found.is_some()
    }

    /// Encodes a value of the game's, and adds the ids inside it. `name` is for the error.
    pub(crate) fn encode(&mut self, name: &str, value: &dyn Encode) -> Result<Encoded, Error> {
        let purpose = if self.is_save() {
            Purpose::Save
        } else {
            Purpose::Hash
        };
        value
            .encode(name, purpose)
            .inspect(|encoded| self.add_ids_in(&encoded.bytes))
    }

    /// Gives the list of names that `write` uses, and after it what that wrote.
    pub(super) fn body(
        schema: &'w Schema,
        write: impl FnOnce(&mut Self) -> Result<Vec<u8>, Error>,
    ) -> Result<Vec<u8>, Error> {
        let (mut names, translation) = (Self::new(&schema.0, true), Translation::writing(schema));
        let state = translation.over(|| write(&mut names))??;
        for name in translation.payloads() {
            names.add(NameKind::Payload, name);
        }
        Ok([encode("the names", &names.list())?, state].concat())
    }

    pub(crate) fn add(&mut self, kind: NameKind, name: &'w str) {
        if let Some(found) = &mut self.found {
            found.insert((kind, name, ""));
        }
    }

    pub(crate) fn add_step(&mut self, ability: &'w str, step: &'w str) {
        if let Some(found) = &mut self.found {
            found.insert((NameKind::Step, ability, step));
        }
    }

    pub(crate) fn add_tag(&mut self, tag: Tag) {
        self.add_id(NameKind::Tag, tag.hash);
    }

    fn add_id(&mut self, kind: NameKind, hash: u64) {
        if let Some(name) = self.schema.name_of(kind, hash) {
            self.add(kind, name);
        }
    }

    /// Adds the ids inside encoded state, whose types are the game's own.
    pub(crate) fn add_ids_in(&mut self, bytes: &[u8]) {
        if self.found.is_some() {
            possible_ids(bytes).for_each(|(kind, hash)| self.add_id(kind, hash));
        }
    }

    /// The same for plain data of ours, which always encodes.
    pub(crate) fn add_ids_of(&mut self, data: &impl Serialize) {
        if self.is_save() {
            self.add_ids_in(&postcard::to_allocvec(data).unwrap_or_default());
        }
    }

    fn list(self) -> NameList {
        let whole = |(kind, name, step): (_, &str, &str)| match step {
            "" => (kind, name.to_owned()),
            _ => (kind, format!("{name}.{step}")),
        };
        self.found.into_iter().flatten().map(whole).collect()
    }
}
