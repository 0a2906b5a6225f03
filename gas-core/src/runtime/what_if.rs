//! Trying changes on some actors, and taking them back.
//!
//! Handles are positions in the list of actors, so a small world cannot have the same ones. The
//! trial borrows the whole list instead, with copies in the places of the actors that take part, and
//! with every other actor marked as gone, so that nothing reaches it.

use super::{Actor, Store};
use crate::ability::{Side, Targets};
use crate::error::Error;
use crate::handle::{ActorId, ActorIndex};
use crate::world::{WithHost, World};

/// A trial being described, from [`World::what_if`].
#[derive(Debug)]
#[must_use = "nothing is tried until `.run(..)`"]
pub struct WhatIf<'a> {
    world: &'a mut World,
    actors: Vec<ActorId>,
    trial: Trial,
}

/// How a trial's world differs from a real one.
#[derive(Clone, Debug)]
pub(crate) struct Trial {
    /// What every roll gives.
    pub(super) roll: f32,
    free: bool,
    /// The first error that had no caller to go to.
    failure: Option<Error>,
}

impl Store {
    /// Whether costs and cooldowns are waived, as they are in a [free](WhatIf::free) trial.
    #[inline(always)]
    pub(crate) fn is_free(&self) -> bool {
        self.trial.as_ref().is_some_and(|trial| trial.free)
    }

    /// Makes an error the result of the trial, if this is one that has not failed yet.
    pub(crate) fn fail_trial(&mut self, error: &Error) {
        if let Some(trial) = &mut self.trial {
            trial.failure.get_or_insert_with(|| error.clone());
        }
    }
}

impl World {
    /// Tries changes on copies of some actors, alone, on a server or on a client. It leaves the world
    /// as it was, gives no events, and takes time in proportion to those actors.
    ///
    /// ```
    /// # use gas_core::prelude::*;
    /// # #[derive(AttributeSet)] struct Vitals { #[gas(default = 100)] health: f32 }
    /// # const HIT: EffectId = EffectId::new("Hit");
    /// # let schema = Schema::builder().set::<Vitals>().effect(HIT, Effect::instant().add(Vitals::HEALTH, -30.0));
    /// # let mut world = World::new(schema.build()?);
    /// # let orc = world.spawn().with(Vitals::default()).id()?;
    /// let hit = world.what_if(orc).run(|world| world.apply(HIT, orc))?;
    /// assert_eq!((hit.change(Vitals::HEALTH), world.value(orc, Vitals::HEALTH)?), (-30.0, 100.0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn what_if(&mut self, actors: impl Targets) -> WhatIf<'_> {
        WhatIf {
            world: self,
            actors: actors.targets().map(|(actor, _)| actor).collect(),
            trial: Trial {
                roll: 0.5,
                free: false,
                failure: None,
            },
        }
    }
}

impl WhatIf<'_> {
    /// Sets what every roll gives, from 0 up to 1. It is 0.5 by default, and never the world's next roll.
    pub fn roll(mut self, roll: f32) -> Self {
        self.trial.roll = roll;
        self
    }

    /// Waives every ability's costs and cooldown, so that a tooltip can try one that is not ready.
    pub fn free(mut self) -> Self {
        self.trial.free = true;
        self
    }

    /// Gives what `trial` returns. In its world the other actors count as gone, there is no engine,
    /// and no events are kept.
    ///
    /// # Errors
    /// The first thing that failed, be it in `trial` or in a step or a period that it set off. On a
    /// client, [`Error::Hidden`] names an attribute that the trial needed.
    pub fn run<R>(
        self,
        trial: impl FnOnce(&mut WithHost<'_>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        if !(0.0..1.0).contains(&self.trial.roll) {
            return Err(Error::invalid(format!(
                "a roll is from 0 up to 1, and not {}",
                self.trial.roll
            )));
        }
        let places = self
            .actors
            .iter()
            .map(|&actor| self.world.store.index(actor));
        let mut places = places.collect::<Result<Vec<_>, _>>()?;
        places.sort_unstable();
        places.dedup();
        let mut loan = Loan::new(self.world, &places, self.trial);
        loan.copy.call(&mut (), |run| {
            places.iter().for_each(|&who| run.reindex_effects(who));
            run.index_tasks(&places);
            Ok(())
        })?;
        let result = trial(&mut loan.copy.with(&mut ()));
        let failure = loan.copy.store.trial.take().and_then(|trial| trial.failure);
        drop(loan);
        let unlisted = |actor| !self.actors.contains(&actor) && self.world.contains(actor);
        failure.map_or(result, Err).map_err(|error| match error {
            Error::StaleActor { actor } if unlisted(actor) => {
                Error::invalid(format!("{actor} is not in the trial: list it in `what_if`"))
            }
            error => error,
        })
    }
}

/// The list of actors goes back when this is dropped, even if the trial panics.
struct Loan<'a> {
    real: &'a mut Store,
    copy: World,
    originals: Vec<(ActorIndex, Actor)>,
    places: usize,
}

impl<'a> Loan<'a> {
    fn new(world: &'a mut World, places: &[ActorIndex], trial: Trial) -> Self {
        let copies: Vec<_> = places
            .iter()
            .map(|&who| {
                let mut actor = world.store.actor(who).clone();
                actor
                    .state
                    .effects
                    .cut_off(world.view(), |source| places.binary_search(&source).is_ok());
                actor
                    .local
                    .iter_mut()
                    .for_each(|local| local.listeners = Default::default());
                actor.listening = crate::event::EventKinds::empty();
                actor
            })
            .collect();

        let (mut copy, real) = (World::new(world.schema.clone()), &mut world.store);
        let store = &mut copy.store;
        store.set_now(real.now);
        (store.stamp, store.serial, store.seq) = (real.stamp, real.serial, real.seq);
        (store.trial, store.has_pets) = (Some(Box::new(trial)), real.has_pets);
        store.events.kept = crate::event::EventKinds::empty();
        (store.teams, store.movers) = (real.teams.clone(), places.to_vec());
        (store.actors, store.live) = (
            std::mem::take(&mut real.actors),
            std::mem::take(&mut real.pools.unlit),
        );
        store.live.resize(store.actors.len(), 0);
        std::mem::swap(&mut store.values, &mut real.values);
        let originals = places.iter().zip(copies).map(|(&who, actor)| {
            let mut original = std::mem::replace(&mut store.actors[who], actor);
            store.values.copy_out(who, &mut original.state.attributes);
            store.set_live(who, true);
            store
                .activations_mut(who)
                .for_each(|running| running.link.side = Side::Solo);
            (who, original)
        });
        Self {
            originals: originals.collect(),
            places: copy.store.actors.len(),
            real,
            copy,
        }
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let store = &mut self.copy.store;
        store.actors.truncate(self.places);
        store.live.truncate(self.places);
        store.values.set_places(self.places);
        for (who, mut original) in self.originals.drain(..) {
            store
                .values
                .copy_in(who, &std::mem::take(&mut original.state.attributes));
            store.actors[who] = original;
            store.set_live(who, false);
        }
        self.real.actors = std::mem::take(&mut store.actors);
        self.real.pools.unlit = std::mem::take(&mut store.live);
        std::mem::swap(&mut store.values, &mut self.real.values);
    }
}
