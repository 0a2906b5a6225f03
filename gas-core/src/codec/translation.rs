//! What happens to handles and payloads on their way into or out of a save.
//!
//! They can lie anywhere in a game's own types, where only serde reaches them, and serde passes no
//! context along. So their own `Serialize` and `Deserialize` ask this thread's translation, which is
//! set only while gas encodes or decodes, and never while it runs any other code of the game's.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroU32;
use std::rc::Rc;

use super::{Encoded, with_value};
use crate::error::Error;
use crate::handle::{ActorId, ActorIndex, Id};
use crate::name::{hash_name, mix};
use crate::payload::AnyPayload;
use crate::save::{Migration, NameKind};
use crate::schema::Schema;

thread_local! {
    static CURRENT: Cell<Option<Rc<Translation>>> = const { Cell::new(None) };
}

pub(crate) struct Translation {
    schema: Schema,
    /// Absent while a save is written.
    migration: Option<Migration>,
    /// Absent unless actors are imported.
    handles: Option<Handles>,
    /// The registered payloads that have been written.
    payloads: RefCell<BTreeSet<&'static str>>,
    /// The first payload that failed. Postcard's errors cannot carry its message.
    fault: Cell<Option<Error>>,
}

/// What the handles in an export are in the world that imports it.
pub(crate) struct Handles {
    actors: RefCell<BTreeMap<ActorId, ActorId>>,
    /// Mixed into every id, so that no two imports share any.
    salt: u64,
    /// The ids that follow from another: its id, and which [child](Id::child) they are.
    children: BTreeMap<Id, (Id, u64)>,
}

impl Handles {
    pub(crate) fn new(
        actors: BTreeMap<ActorId, ActorId>,
        salt: u64,
        children: BTreeMap<Id, (Id, u64)>,
    ) -> Self {
        let actors = RefCell::new(actors);
        Self {
            actors,
            salt,
            children,
        }
    }

    /// Each actor that stayed behind gets a place of its own that no world has, so that handles
    /// which differed still do.
    fn actor(&self, old: ActorId) -> ActorId {
        let mut actors = self.actors.borrow_mut();
        let stale = ActorId {
            index: ActorIndex(u32::MAX - actors.len() as u32),
            generation: NonZeroU32::MIN | self.salt as u32,
            world: 0,
        };
        *actors.entry(old).or_insert(stale)
    }

    fn id(&self, old: Id) -> Id {
        match self.children.get(&old) {
            _ if old == Id::NONE => old,
            Some(&(parent, n)) => Id(mix(parent.0, self.salt)).child(n),
            None => Id(mix(old.0, self.salt)),
        }
    }
}

/// Does work that no translation applies to.
pub(crate) fn untranslated<R>(work: impl FnOnce() -> R) -> R {
    with_value(&CURRENT, None, work)
}

fn current() -> Option<Rc<Translation>> {
    let current = CURRENT.take();
    CURRENT.set(current.clone());
    current
}

impl Translation {
    pub(crate) fn writing(schema: &Schema) -> Rc<Self> {
        Self::new(schema, None, None)
    }

    pub(crate) fn reading(
        schema: &Schema,
        migration: &Migration,
        handles: Option<Handles>,
    ) -> Rc<Self> {
        Self::new(schema, Some(migration.clone()), handles)
    }

    fn new(schema: &Schema, migration: Option<Migration>, handles: Option<Handles>) -> Rc<Self> {
        let (schema, (payloads, fault)) = (schema.clone(), Default::default());
        Rc::new(Self {
            schema,
            migration,
            handles,
            payloads,
            fault,
        })
    }

    /// Does work with this translation in force. It fails if a payload did.
    pub(crate) fn over<R>(self: &Rc<Self>, work: impl FnOnce() -> R) -> Result<R, Error> {
        let result = with_value(&CURRENT, Some(self.clone()), work);
        self.fault.take().map_or(Ok(result), Err)
    }

    pub(crate) fn payloads(&self) -> BTreeSet<&'static str> {
        self.payloads.take()
    }

    /// Decodes a saved value of the game's, after the conversions for either of its `names`.
    pub(crate) fn read<R>(
        self: &Rc<Self>,
        kind: NameKind,
        names: [u64; 2],
        saved: &Encoded,
        decode: impl FnOnce(&Encoded) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let mut conversions = self
            .migration
            .iter()
            .flat_map(|it| it.conversions(kind, names));
        // Only the first reading is translated, so that nothing is translated twice.
        let Some(first) = conversions.next() else {
            return self.over(|| decode(saved))?;
        };
        let converted = self.over(|| first(saved))??;
        untranslated(|| decode(&conversions.try_fold(converted, |value, next| next(&value))?))
    }

    fn or_fault(&self, payload: Result<AnyPayload, Error>) -> AnyPayload {
        payload.unwrap_or_else(|error| {
            self.fault.set(self.fault.take().or(Some(error)));
            AnyPayload::NONE
        })
    }

    fn load(
        self: &Rc<Self>,
        migration: &Migration,
        saved: AnyPayload,
    ) -> Result<AnyPayload, Error> {
        let (table, (old, encoded)) = (
            &self.schema.0.payloads,
            saved.split(|hash| self.knows(migration, hash)),
        );
        let new = match migration.payload_name(old) {
            None => old,
            Some(name) => match migration
                .resolve(NameKind::Payload, name)
                .map_err(|error| Error::invalid(error.to_string()))?
            {
                Some(name) => hash_name(&name, false),
                None => return Ok(AnyPayload::NONE),
            },
        };
        match table.find(new) {
            Some(info) => self.read(NameKind::Payload, [old, new], &encoded, info.load),
            None => Ok(AnyPayload::join(new, encoded)),
        }
    }

    fn knows(&self, migration: &Migration, payload: u64) -> bool {
        self.schema.0.payloads.find(payload).is_some() || migration.payload_name(payload).is_some()
    }

    /// A handle that has just been read.
    pub(crate) fn actor(read: ActorId) -> ActorId {
        current()
            .and_then(|it| Some(it.handles.as_ref()?.actor(read)))
            .unwrap_or(read)
    }

    /// An id that has just been read.
    pub(crate) fn id(read: Id) -> Id {
        current()
            .and_then(|it| Some(it.handles.as_ref()?.id(read)))
            .unwrap_or(read)
    }

    /// A payload that has just been read, as the schema has it now.
    pub(crate) fn payload_read(read: AnyPayload) -> AnyPayload {
        if !read.is_none()
            && let Some(this) = current()
            && let Some(migration) = &this.migration
        {
            return this.or_fault(this.load(migration, read));
        }
        read
    }

    /// What to write in place of a payload, if it is registered and a save is being written.
    pub(crate) fn payload_to_write(payload: &AnyPayload) -> Option<AnyPayload> {
        let this = (!payload.is_none())
            .then(current)?
            .filter(|it| it.migration.is_none())?;
        let table = &this.schema.0.payloads;
        let (hash, encoded) = payload.clone().split(|hash| table.find(hash).is_some());
        let info = table.find(hash)?;
        this.payloads.borrow_mut().insert(info.name);
        Some(this.or_fault((info.save)(&encoded).map(|saved| AnyPayload::join(hash, saved))))
    }
}
