//! From what a save holds to a world. Nothing in it is believed.

use super::format2::{self, SavedWorld};
use super::migration::Plan;
use super::{LoadError, Migration, NameKind, parse, upgrade};
use crate::ability::Broken;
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
    let (names, rest) = match body.format {
        1 => upgrade::names(body.bytes)?,
        _ => parse(body.bytes)?,
    };
    let plan = Plan::new(&world.schema.0, &names, migration)?;
    let mut rest = rest.to_vec();
    plan.rename_in(&mut rest);
    let changed = body.schema_hash != world.schema.hash() || plan.changes_anything;
    let restore = |run: &mut Run<'_>| {
        let to = Restoring {
            run,
            plan,
            migration,
            changed,
            dropped: Vec::new(),
            broken: Vec::new(),
        };
        Ok(match body.format {
            1 => upgrade::world(&rest).and_then(|(saved, actors)| to.world(saved, actors, shown)),
            _ => format2::read(&rest).and_then(|(saved, actors)| to.world(saved, actors, shown)),
        })
    };
    world.call(host, restore).map_err(LoadError::incompatible)?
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

    fn world(
        mut self,
        saved: SavedWorld,
        actors: impl Iterator<Item = Result<SavedParts, LoadError>>,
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
        for (generation, lives) in saved.places {
            let who = store.add_place(generation);
            store.set_live(who, lives);
        }
        let living: Vec<_> = store.living().collect();
        for (&who, saved) in living.iter().zip(actors) {
            self.dropped.clear();
            saved?.restore(&mut self, who)?;
        }
        SavedParts::after_restore(&mut self)?;
        if !self.changed {
            return Ok(());
        }
        for (&who, before) in living.iter().zip(shown.iter().cycle()) {
            let occasion = Occasion::Reload(self.migration, before.store.local(who));
            let diff = &mut Diff::new(who, occasion, before.store.state(who), before.schema);
            crate::state::announce(self.run, diff);
        }
        self.run.revalue()?;
        self.run.end_broken(self.broken);
        for who in living {
            self.run.revoke_unlisted(who);
            self.run.review_after_load(who);
            // Reactions without end are the game's fault, and no reason to refuse its save.
            self.run.settle();
            self.run.report_cascade(who);
        }
        Ok(())
    }
}
