//! Bringing exported actors into a running world.

use std::collections::BTreeMap;

use super::export::{Exported, MAGIC};
use super::format2::read_actors;
use super::{LoadError, Migration, Restoring, Shift, open, parse, require};
use crate::codec::{Handles, Translation};
use crate::event::emit;
use crate::handle::{ActorId, ActorIndex, PlayerId};
use crate::host::Host;
use crate::name::mix;
use crate::runtime::Run;
use crate::schema::SchemaData;
use crate::state::{ActorState, Diff, Occasion, SavedParts, announce};
use crate::time::{LAST_TICK, LONGEST, Span, ticks};
use crate::world::{WithHost, World};

/// What a part needs to move what was exported to this world's clock.
pub(crate) struct Arrival<'s> {
    pub(crate) schema: &'s SchemaData,
    pub(crate) shift: Shift,
    /// Every `seq` in the export. They are numbered again in the same order.
    pub(crate) seqs: Vec<&'s mut u64>,
}

/// An import being described, from [`World::import`]. Nothing happens until [`id`](Self::id) or [`ids`](Self::ids).
#[must_use = "the actors are imported by `.id()` or `.ids()`"]
pub struct Importing<'a> {
    world: &'a mut World,
    host: Option<&'a mut dyn Host>,
    options: Options<'a>,
}

struct Options<'a> {
    bytes: &'a [u8],
    migration: Option<&'a Migration>,
    passed: Span,
    owner: Option<Option<PlayerId>>,
    avatars: Vec<u64>,
}

impl World {
    /// Brings in actors that were [`export`](Self::export)ed: `world.import(&bytes).id()?`.
    pub fn import<'a>(&'a mut self, bytes: &'a [u8]) -> Importing<'a> {
        Importing::new(self, None, bytes)
    }
}

impl WithHost<'_> {
    /// [`World::import`], with the engine lent to the abilities that it ends or starts.
    pub fn import<'a>(&'a mut self, bytes: &'a [u8]) -> Importing<'a> {
        Importing::new(self.world, Some(self.host), bytes)
    }
}

impl<'a> Importing<'a> {
    fn new(world: &'a mut World, host: Option<&'a mut dyn Host>, bytes: &'a [u8]) -> Self {
        let options = Options {
            bytes,
            migration: None,
            passed: ticks(0.0),
            owner: None,
            avatars: Vec::new(),
        };
        Self {
            world,
            host,
            options,
        }
    }

    /// Renames, converts and drops what the schema no longer has.
    pub fn migration(mut self, migration: &'a Migration) -> Self {
        self.options.migration = Some(migration);
        self
    }

    /// Says how much time has passed since the export, which is none by default. Effects and
    /// cooldowns run down by that much, without the periods that they missed.
    pub fn after(mut self, passed: impl Into<Span>) -> Self {
        self.options.passed = passed.into();
        self
    }

    /// Gives them all to a player, or with `None` to this machine. By default each keeps its owner.
    pub fn owner(mut self, owner: impl Into<Option<PlayerId>>) -> Self {
        self.options.owner = Some(owner.into());
        self
    }

    /// Gives them new bodies, in the order of the export, without ending their abilities. Any others keep their avatars.
    pub fn avatars(mut self, avatars: impl IntoIterator<Item = u64>) -> Self {
        self.options.avatars = avatars.into_iter().collect();
        self
    }

    /// Imports them all or none, and gives the first one's new handle.
    pub fn id(self) -> Result<ActorId, LoadError> {
        self.ids().map(|ids| ids[0])
    }

    /// Imports them all or none, and gives their new handles in the order of the export.
    pub fn ids(self) -> Result<Vec<ActorId>, LoadError> {
        let import = |run: &mut Run<'_>| {
            run.store.require_authority()?;
            Ok(run.import(&self.options))
        };
        self.world
            .call(self.host.unwrap_or(&mut ()), import)
            .map_err(LoadError::incompatible)?
    }
}

impl Run<'_> {
    fn import(&mut self, options: &Options<'_>) -> Result<Vec<ActorId>, LoadError> {
        let (body, _) = open(MAGIC, options.bytes, LoadError::NotAnExport)?;
        require(body.format > 1, "its format")?;
        let (start, places, none) = (self.checkpoint(), self.store.actors.len(), Migration::new());
        let (mut to, rest) = Restoring::open(self, &body, options.migration.unwrap_or(&none))?;
        let arrivals = to.arrive(&rest, options).inspect_err(|_| {
            to.run.roll_back(&start);
            to.run.unoccupy(&to.actors, places);
        })?;
        for &who in &to.actors {
            to.run.end_left_behind(who, &to.actors);
            to.run.end_if_masterless(who);
        }
        to.finish();
        for &(actor, _) in arrivals.iter().filter(|(_, changes_hands)| *changes_hands) {
            if let Some(who) = self.store.find(actor) {
                self.hand_over(who);
                self.settle();
                self.report_cascade(who);
            }
        }
        Ok(arrivals.into_iter().map(|(actor, _)| actor).collect())
    }
}

impl Restoring<'_, '_> {
    /// Does all that can fail. It gives each actor, and whether a player had or has it.
    fn arrive(
        &mut self,
        bytes: &[u8],
        options: &Options<'_>,
    ) -> Result<Vec<(ActorId, bool)>, LoadError> {
        let (head, rest): (Exported, _) = parse(bytes)?;
        let shift = self.shift_from(&head, options.passed)?;
        // Every actor takes some bytes, so a count cannot claim memory that the export does not fill.
        require(
            (1..=rest.len() / head.parts.len().max(1)).contains(&head.actors.len()),
            "the number of actors",
        )?;
        let ids = self.occupy(&head)?;

        let mut actors = read_actors(head.parts, ids.len(), rest)?;
        let saved = ids.iter().map(|_| self.next_actor(&mut actors));
        let mut saved: Vec<SavedParts> = saved.collect::<Result<_, _>>()?;
        let mut arrival = Arrival {
            schema: self.run.schema,
            shift,
            seqs: Vec::new(),
        };
        saved.iter_mut().for_each(|saved| saved.carry(&mut arrival));
        arrival.seqs.sort_by_key(|seq| **seq);
        arrival
            .seqs
            .into_iter()
            .for_each(|seq| *seq = self.run.store.next_seq());

        let (mut arrivals, mut avatars) = (Vec::new(), options.avatars.iter());
        for (id, mut saved) in ids.into_iter().zip(saved) {
            let owner = options.owner.unwrap_or(saved.head.owner);
            arrivals.push((id, owner.or(saved.head.owner).is_some()));
            (saved.head.owner, saved.head.avatar) =
                (owner, avatars.next().copied().or(saved.head.avatar));
            self.actor(id.index, saved)?;
        }
        // Nothing on them has changed, so only the game is to hear of what they have.
        let jobs = self.run.store.cascade.lengths();
        let before = ActorState::default();
        for &who in &self.actors {
            emit!(self.run, who => Spawned {});
            announce(
                self.run,
                &mut Diff::new(who, Occasion::Import, &before, self.run.schema),
            );
        }
        self.run.store.cascade.truncate(jobs);
        SavedParts::after_restore(self)?;
        if self.changed || options.passed.amount > 0.0 {
            self.run.revalue(&self.actors)?;
        }
        self.run.commit_attributes();
        Ok(arrivals)
    }

    fn shift_from(&mut self, head: &Exported, passed: Span) -> Result<Shift, LoadError> {
        require(
            head.now <= LAST_TICK && (1..=crate::schema::MAX_TICK_RATE).contains(&head.tick_rate),
            "its clock",
        )?;
        let rate = self.run.schema.tick_rate;
        if !(0.0..f64::INFINITY).contains(&passed.amount) {
            return Err(LoadError::incompatible(format!(
                "the time that has passed cannot be {passed}"
            )));
        }
        // Nothing lasts longer than the longest length.
        let passed = passed.fine(rate).unwrap_or(LONGEST);
        Ok(*self.shift.insert(Shift::new(
            (head.now, head.tick_rate),
            (self.run.store.now, rate),
            passed,
        )))
    }

    /// Takes a place for each actor, and has the translation map their handles to those.
    fn occupy(&mut self, head: &Exported) -> Result<Vec<ActorId>, LoadError> {
        for _ in &head.actors {
            self.actors
                .push(self.run.occupy(None).map_err(LoadError::incompatible)?);
        }
        // They keep their order, which breaks some ties.
        let (mut old, mut new): (_, Vec<ActorIndex>) = (head.actors.clone(), self.actors.clone());
        old.sort_unstable();
        new.sort_unstable();
        let store = &mut *self.run.store;
        let actors: BTreeMap<_, _> = old
            .into_iter()
            .zip(new.into_iter().map(|who| store.id(who)))
            .collect();
        require(actors.len() == head.actors.len(), "an actor's handle")?;
        let ids = head.actors.iter().map(|old| actors[old]).collect();
        store.serial += 1;
        let children = head
            .children
            .iter()
            .map(|&(parent, n)| (parent.child(n), (parent, n)));
        let handles = Handles::new(actors, mix(store.serial, store.now), children.collect());
        self.translation = Translation::reading(self.run.shared, self.migration, Some(handles));
        Ok(ids)
    }
}
