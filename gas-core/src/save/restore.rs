//! From what a save holds to a world. Nothing in it is believed.

use std::rc::Rc;

use super::format2::{self, SavedWorld};
use super::migration::Plan;
use super::{LoadError, Migration, NameKind, Shift, parse, upgrade};
use crate::ability::{Broken, Refit};
use crate::codec::{Encoded, Translation};
use crate::error::Error;
use crate::handle::{ActorIndex, Id};
use crate::host::Host;

use crate::name::{Table, hash_name};
use crate::runtime::{MAX_ACTORS, Run, View};
use crate::state::{Diff, Occasion, SavedParts};
use crate::time::LAST_TICK;
use crate::world::World;

/// A world that is being filled from a save. It dereferences to what the migration means for that save.
pub(crate) struct Restoring<'r, 'a> {
    pub(crate) run: &'r mut Run<'a>,
    plan: Plan,
    pub(crate) migration: &'r Migration,
    /// Whether the schema differs from the one that the save was made under.
    pub(crate) changed: bool,
    /// This actor's effects that are dropped, and their cues, for later parts to leave out what they brought.
    pub(crate) dropped: Vec<Id>,
    pub(crate) broken: Vec<Broken>,
    pub(crate) refits: Vec<Refit>,
    /// The actors that are being restored.
    pub(crate) actors: Vec<ActorIndex>,
    /// In an import, how its clock differs.
    pub(crate) shift: Option<Shift>,
    pub(crate) translation: Rc<Translation>,
}

impl std::ops::Deref for Restoring<'_, '_> {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        &self.plan
    }
}

pub(crate) fn require(holds: bool, what: &str) -> Result<(), LoadError> {
    let damaged = || LoadError::damaged(format!("{what} is out of range"));
    holds.then_some(()).ok_or_else(damaged)
}

pub(crate) fn require_distinct(ids: impl Iterator<Item = Id>) -> Result<(), LoadError> {
    let mut ids: Vec<_> = ids.chain([Id::NONE]).collect();
    ids.sort_unstable();
    require(ids.is_sorted_by(|a, b| a < b), "an id")
}

fn unfit(kind: NameKind, error: Error) -> LoadError {
    LoadError::incompatible(format!(
        "{error}; give a new field `#[serde(default)]`, or have a `Migration` convert or drop this `NameKind::{kind:?}`"
    ))
}

/// A save's body, with what its header says of it.
pub(super) struct Body<'b> {
    pub(super) format: u32,
    pub(super) schema_hash: u64,
    pub(super) bytes: &'b [u8],
}

/// Fills an empty world. `shown` is the world that the game has been looking at, in a reload.
pub(super) fn restore(
    world: &mut World,
    host: &mut dyn Host,
    shown: Option<View<'_>>,
    body: &Body<'_>,
    migration: &Migration,
) -> Result<(), LoadError> {
    let restore = |run: &mut Run<'_>| {
        let (to, rest) = Restoring::open(run, body, migration)?;
        match body.format {
            1 => upgrade::world(&rest).and_then(|(saved, actors)| to.world(saved, actors, shown)),
            _ => format2::read(&rest).and_then(|(saved, actors)| to.world(saved, actors, shown)),
        }
    };
    world
        .call(host, |run| Ok(restore(run)))
        .map_err(LoadError::incompatible)?
}

impl<'r, 'a> Restoring<'r, 'a> {
    /// Reads the names that a body starts with, and gives the rest of it under their new names.
    pub(super) fn open(
        run: &'r mut Run<'a>,
        body: &Body<'_>,
        migration: &'r Migration,
    ) -> Result<(Self, Vec<u8>), LoadError> {
        let (names, rest) = match body.format {
            1 => upgrade::names(body.bytes)?,
            _ => parse(body.bytes)?,
        };
        let plan = Plan::new(run.schema, &names, migration)?;
        let mut rest = rest.to_vec();
        plan.rename_in(&mut rest);
        let to = Self {
            changed: body.schema_hash != run.schema.hash || plan.changes_anything,
            translation: Translation::reading(run.shared, migration, None),
            run,
            plan,
            migration,
            dropped: Vec::new(),
            broken: Vec::new(),
            refits: Vec::new(),
            actors: Vec::new(),
            shift: None,
        };
        Ok((to, rest))
    }
}

impl Restoring<'_, '_> {
    /// The number in the schema of something that a save holds by name, or `None` if it is dropped.
    pub(crate) fn find_named<T>(
        &self,
        kind: NameKind,
        name: &str,
        table: &Table<T>,
    ) -> Result<Option<u32>, LoadError> {
        let now = self.migration.resolve(kind, name)?;
        now.map_or(Ok(None), |now| {
            self.find(kind, 0, table.position(hash_name(&now, false)))
        })
    }

    /// Decodes a value of the game's, given its name in the save and its name now.
    pub(crate) fn read<T>(
        &self,
        kind: NameKind,
        names: [&str; 2],
        saved: &Encoded,
        decode: fn(&Encoded) -> Result<T, Error>,
    ) -> Result<T, LoadError> {
        let names = names.map(|name| hash_name(name, false));
        self.translation
            .read(kind, names, saved, decode)
            .map_err(|error| unfit(kind, error))
    }

    /// The next of a body's actors, with its handles and payloads translated.
    pub(super) fn next_actor(
        &self,
        actors: &mut impl Iterator<Item = Result<SavedParts, LoadError>>,
    ) -> Result<SavedParts, LoadError> {
        let next = self
            .translation
            .over(|| actors.next())
            .map_err(|error| unfit(NameKind::Payload, error))?;
        next.unwrap_or_else(|| Err(LoadError::damaged("an actor is missing")))
    }

    pub(super) fn actor(&mut self, who: ActorIndex, saved: SavedParts) -> Result<(), LoadError> {
        self.dropped.clear();
        saved.restore(self, who)
    }

    /// Ends and starts what a change to the game calls for, once nothing can fail any more.
    pub(super) fn finish(self) {
        self.run.end_broken(self.broken);
        for refit in &self.refits {
            if self.run.store.is_live(refit.who) {
                self.run.refit_bundle(refit);
            }
        }
        for who in self.actors {
            // Ability code has run, and may have despawned it.
            if self.run.store.is_live(who) {
                self.run.revoke_unlisted(who);
                self.run.on_values_settled(who);
                self.run.settle_effects(who);
                self.run.review_after_load(who);
            }
            // Reactions without end are the game's fault, and no reason to refuse its save.
            self.run.settle();
            self.run.report_cascade(who);
        }
    }

    fn world(
        mut self,
        saved: SavedWorld,
        mut actors: impl Iterator<Item = Result<SavedParts, LoadError>>,
        shown: Option<View<'_>>,
    ) -> Result<(), LoadError> {
        let (was, is) = (saved.tick_rate, self.run.schema.tick_rate);
        if was != is {
            let reason = format!("it runs at {was} ticks a second, and the schema at {is}");
            return Err(LoadError::incompatible(reason));
        }
        let counted = saved.serial.max(saved.seq);
        require(saved.now <= LAST_TICK && counted < 1 << 62, "its clock")?;
        let places = saved.places.len();
        require(places <= MAX_ACTORS as usize, "the number of actors")?;
        let mut free = saved.free.clone();
        free.sort_unstable();
        let vacant = |who: &ActorIndex| saved.places.get(who.get()).is_some_and(|place| !place.1);
        let distinct = free.is_sorted_by(|a, b| a < b);
        require(distinct && free.iter().all(vacant), "a vacant place")?;
        let store = &mut *self.run.store;
        store.set_now(saved.now);
        (store.rng, store.free) = (saved.rng, saved.free);
        (store.serial, store.seq) = (saved.serial, saved.seq);
        store.teams = saved.teams.into_iter().collect();
        for (generation, lives) in saved.places {
            let who = store.add_place(generation);
            store.set_live(who, lives);
        }
        self.actors = store.living().collect();
        for who in self.actors.clone() {
            let saved = self.next_actor(&mut actors)?;
            self.actor(who, saved)?;
        }
        SavedParts::after_restore(&mut self)?;
        if !self.changed {
            return Ok(());
        }
        for (&who, before) in self.actors.iter().zip(shown.iter().cycle()) {
            let occasion = Occasion::Reload(self.migration, before.store.local(who));
            let state = before.store.copy_state(who);
            let diff = &mut Diff::new(who, occasion, &state, before.schema);
            crate::state::announce(self.run, diff);
        }
        self.run.revalue(&self.actors)?;
        self.finish();
        Ok(())
    }
}
