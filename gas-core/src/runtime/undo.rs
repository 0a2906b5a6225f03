//! Taking back work that fails half way.

use rand_pcg::Pcg32;

use super::Run;
use crate::ability::Resting;
use crate::component::AnyComponent;
use crate::error::{Error, passed_on};
use crate::handle::ActorIndex;
use crate::state::{ActorState, Dirty};

/// How far a call had got. Rolling back to it always restores attribute values, events, queued
/// jobs, counters and the generator. Work that changes anything else before it is sure must first
/// call [`Run::back_up_actor`] or [`Run::back_up_component`].
pub(crate) struct Checkpoint {
    pub(crate) undo: usize,
    copies: usize,
    events: usize,
    jobs: (usize, usize),
    made: usize,
    shown: usize,
    counters: (u64, u64),
    rng: Pcg32,
}

/// What has been backed up by the work in progress, oldest first.
#[derive(Default)]
pub(super) struct Copies {
    list: Vec<(ActorIndex, Backup)>,
    /// Components that were copied once, so that the next copy of their kind reuses their buffers.
    spare: Vec<AnyComponent>,
}

impl Copies {
    /// Ends a change, after which nothing can be taken back.
    #[inline(always)]
    pub(super) fn commit(&mut self) {
        if !self.list.is_empty() {
            self.release(0);
        }
    }

    fn release(&mut self, from: usize) {
        for (_, backup) in self.list.drain(from..) {
            if let Backup::Component(copy) = backup {
                self.spare.push(copy);
            }
        }
    }
}

enum Backup {
    Actor(Box<(ActorState, Resting)>),
    Component(AnyComponent),
}

impl Run<'_> {
    #[inline(always)]
    pub(crate) fn checkpoint(&mut self) -> Checkpoint {
        if self.store.unpredictable.is_raised() {
            self.forget_unpredictable();
        }
        let store = &mut *self.store;
        Checkpoint {
            undo: store.undo.len(),
            copies: store.pools.copies.list.len(),
            events: store.events.fresh.len(),
            jobs: store.cascade.lengths(),
            made: store.made.len(),
            shown: store.shown(),
            counters: (store.serial, store.seq),
            rng: store.rng.clone(),
        }
    }

    /// The error, if the work since the last checkpoint failed. On a client, work that needed
    /// what it cannot know fails with [`Error::NotAuthority`], which leaves it to the server.
    #[inline(always)]
    pub(crate) fn verdict(&mut self) -> Result<(), Error> {
        if self.store.unpredictable.is_raised() {
            self.store.fault = None;
            return Err(self.unknowable());
        }
        if self.store.fault.is_none() {
            return Ok(());
        }
        self.take_fault()
    }

    /// Starts new work as predictable. In a trial, a step that got this far on a guess has failed.
    #[cold]
    fn forget_unpredictable(&mut self) {
        let error = self.unknowable();
        if self.store.window.activation != crate::handle::Id::NONE {
            self.store.fail_trial(&error);
        }
    }

    /// Lowers the flag that says that the work needed what is not here, and gives the error for it.
    /// A trial has no server to leave the work to, so there the error names what it lacked.
    #[cold]
    pub(crate) fn unknowable(&mut self) -> Error {
        match self.store.unpredictable.take_attribute() {
            _ if self.store.trial.is_none() => Error::NotAuthority,
            Some(number) => Error::Hidden {
                attribute: self.schema.attributes.info(number).attribute.clone(),
            },
            None => Error::invalid("the trial needs something that this client is not sent"),
        }
    }

    #[cold]
    fn take_fault(&mut self) -> Result<(), Error> {
        self.store.fault.take().map_or(Ok(()), |fault| Err(*fault))
    }

    #[cold]
    pub(crate) fn roll_back(&mut self, to: &Checkpoint) {
        let copies = &mut self.store.pools.copies.list;
        for (who, backup) in copies
            .split_off(to.copies.min(copies.len()))
            .into_iter()
            .rev()
        {
            match backup {
                Backup::Component(copy) => self.put_component(who, copy.kind, Some(copy)),
                Backup::Actor(copy) => {
                    let (state, resting) = *copy;
                    self.store.put_state(who, state);
                    self.store.local_mut(who).resting = resting;
                    self.store.mark_dirty(who, Dirty::all());
                    self.reindex_effects(who);
                }
            }
        }
        self.undo_attributes(to.undo);
        let store = &mut *self.store;
        store.events.fresh.truncate(to.events);
        store.cascade.truncate(to.jobs);
        store.made.truncate(to.made);
        store.unshow(to.shown);
        (store.serial, store.seq) = to.counters;
        store.rng = to.rng.clone();
        store.fault = None;
    }

    /// Does all of some work or none. It fails if the work does, or leaves a fault.
    #[inline(always)]
    pub(crate) fn atomically(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let start = self.checkpoint();
        let result = work(self).and_then(|()| self.verdict());
        if result.is_err() {
            self.roll_back(&start);
        }
        if self.store.pools.copies.list.len() > start.copies {
            self.store.pools.copies.release(start.copies);
        }
        passed_on(result)
    }

    /// Within [`atomically`](Self::atomically), before work that may add, stack or displace effects or grants.
    pub(crate) fn back_up_actor(&mut self, who: ActorIndex) {
        let copy = Box::new((self.store.copy_state(who), self.local(who).resting.clone()));
        self.store
            .pools
            .copies
            .list
            .push((who, Backup::Actor(copy)));
    }

    /// After a checkpoint, before a change to a component.
    pub(crate) fn back_up_component(&mut self, who: ActorIndex, kind: u32) {
        let (Copies { list, spare }, state) =
            (&mut self.store.pools.copies, &self.store.actors[who].state);
        let Some(component) = state
            .components
            .iter()
            .find(|component| component.kind == kind)
        else {
            return;
        };
        let mut copy = spare
            .iter()
            .position(|copy| copy.kind == kind)
            .map(|i| spare.swap_remove(i));
        copy.iter_mut().for_each(|copy| copy.clone_from(component));
        list.push((
            who,
            Backup::Component(copy.unwrap_or_else(|| component.clone())),
        ));
    }

    /// Does work that stands whatever a hook says. Its fault is reported, and it neither sees nor
    /// spoils that of the work around it.
    #[inline(always)]
    pub(crate) fn apart(&mut self, who: ActorIndex, work: impl FnOnce(&mut Self)) {
        let earlier = self.store.fault.take();
        work(self);
        if let Some(error) = std::mem::replace(&mut self.store.fault, earlier) {
            self.report(who, *error);
        }
    }
}
