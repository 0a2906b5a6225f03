//! One fight of a simulation.

use std::collections::{BTreeMap, HashMap};

use gas_core::{
    AbilityId, ActorId, Attribute, Cause, Effect, EffectHandle, EffectId, Error, Event,
    GrantHandle, Refusal, Spec, World,
};

use super::Simulation;
use crate::actions::Onlooker;
use crate::scenario::DUMMY;
use crate::scenario::budget::Budget;
use crate::scenario::engine::Engine;
use crate::scenario::fight::{Build, Choice};
use crate::scenario::play::{Stopped, stop};
use crate::scenario::plot;
use crate::scenario::record::Recorder;
use crate::source::Span;

/// What a loss is put down to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Origin {
    Ability(AbilityId),
    /// An effect that no ability applied, such as one of a bundle.
    Effect(EffectId),
    Other,
}

/// What a fight came to. Times are in ticks.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) losses: BTreeMap<Origin, f64>,
    pub(super) casts: BTreeMap<AbilityId, f64>,
    /// By the actor's position in the scenario.
    pub(super) uptime: BTreeMap<(usize, EffectId), f64>,
    pub(super) starved: BTreeMap<Attribute, f64>,
    pub(super) plot: String,
}

impl Tally {
    pub(super) fn total(&self) -> f64 {
        self.losses.values().fold(0.0, |sum, loss| sum + loss)
    }
}

pub(super) struct Bout<'s> {
    sim: &'s Simulation,
    build: &'s Build,
    seed: u64,
    world: World,
    engine: Engine,
    actors: Vec<ActorId>,
    budget: Budget,
    recorder: Option<Recorder>,
    tally: Tally,
    /// The instances of each lasting effect that are on, and since when any has been.
    active: HashMap<(usize, EffectId), (Vec<EffectHandle>, u64)>,
    /// The inputs that are down, each with the tick at which it comes up.
    held: Vec<(u32, u64)>,
    /// What was cast last, which most likely set off whatever fails.
    blame: &'s Span,
}

impl<'s> Bout<'s> {
    /// Sets the stage. `raised` is an attribute of which the actor has one more point.
    pub(super) fn new(
        sim: &'s Simulation,
        build: &'s Build,
        run: u32,
        raised: Option<Attribute>,
    ) -> Result<Self, Stopped> {
        let (script, fight, seed) = (&sim.script, &sim.fight, sim.script.seed + u64::from(run));
        let (mut world, mut engine, mut actors) = (
            World::with_seed(sim.schema.clone(), seed),
            Engine::default(),
            Vec::new(),
        );
        engine.found_otherwise = Some(Default::default());
        for (index, actor) in script.actors.iter().enumerate() {
            let mut actor = actor.clone();
            if index == fight.actor {
                actor.bundles.extend(&build.bundles);
                actor.abilities.extend(build.abilities.iter().cloned());
            }
            engine.enter(script, &actors);
            actors.push(actor.spawn(
                &mut world,
                &mut engine,
                (index == fight.target).then_some(DUMMY),
            )?);
        }
        let (actor, target, blame) = (
            actors[fight.actor],
            actors[fight.target],
            &script.actors[fight.actor].name.span,
        );
        engine.enter(script, &actors);
        engine.aims.insert(actor, target.into());
        engine.found_otherwise = Some(target.into());
        if world
            .actor(target)
            .and_then(|target| target.value(fight.measure.0))
            .is_err()
        {
            return Err(stop(
                &fight.measure.1.span,
                "the target does not have this attribute".into(),
            ));
        }
        let mut with_engine = world.with(&mut engine);
        let mut prepared = build
            .bases
            .iter()
            .try_for_each(|&(attribute, base)| with_engine.set_base(actor, attribute, base));
        if let Some(attribute) = raised {
            // A derived attribute's base cannot be changed, so that takes a modifier.
            let point = Spec::define("one more point", Effect::infinite().add(attribute, 1.0));
            prepared = prepared.and_then(|()| {
                with_engine
                    .add_base(actor, attribute, 1.0)
                    .or_else(|_| with_engine.apply(point, actor).map(drop))
            });
        }
        prepared.map_err(|error| stop(blame, format!("in the build `{}`: {error}", build.name)))?;
        let (budget, recorder, tally, active, held) = Default::default();
        Ok(Self {
            sim,
            build,
            seed,
            world,
            engine,
            actors,
            budget,
            recorder,
            tally,
            active,
            held,
            blame,
        })
    }

    fn actor(&self) -> ActorId {
        self.actors[self.sim.fight.actor]
    }

    pub(super) fn is_granted(&self, ability: AbilityId) -> bool {
        self.world
            .actor(self.actor())
            .and_then(|actor| actor.grant_of(ability))
            .is_ok()
    }

    /// The actor's attributes, except those that are scratch.
    pub(super) fn attributes(&self) -> Vec<Attribute> {
        let all = self
            .world
            .actor(self.actor())
            .into_iter()
            .flat_map(|actor| actor.attributes());
        all.map(|(attribute, _)| **attribute)
            .filter(|&attribute| !self.sim.schema.__is_meta(attribute))
            .collect()
    }

    pub(super) fn play(mut self, mut recorder: Option<Recorder>) -> Result<Tally, Stopped> {
        recorder.iter_mut().for_each(|recorder| {
            self.actors
                .iter()
                .enumerate()
                .for_each(|(index, &id)| recorder.name(id, index))
        });
        self.recorder = recorder;
        self.listen()?;
        // What the target lost as it was set up is no one's doing.
        self.tally.losses.clear();
        while self.world.now() < self.sim.fight.ticks {
            self.act().or_else(|error| {
                if error.refusal().is_some() {
                    Ok(())
                } else {
                    Err(self.stopped(self.engine.explain(&error)))
                }
            })?;
            self.listen()?;
            self.recorder
                .iter_mut()
                .for_each(|recorder| recorder.close_tick(&self.world));
            self.budget.tick().map_err(|why| self.stopped(why))?;
            self.world.with(&mut self.engine).tick();
            self.listen()?;
        }
        for (key, (_, since)) in self
            .active
            .iter()
            .filter(|(_, (instances, _))| !instances.is_empty())
        {
            *self.tally.uptime.entry(*key).or_default() += (self.world.now() - since) as f64;
        }
        self.tally.plot = self
            .recorder
            .map(|recorder| plot::svg(&recorder.finish(&self.world).1))
            .unwrap_or_default();
        Ok(self.tally)
    }

    fn stopped(&self, why: impl std::fmt::Display) -> Stopped {
        stop(
            self.blame,
            format!(
                "in the build `{}` with seed {}, at tick {}, after this: {why}",
                self.build.name,
                self.seed,
                self.world.now()
            ),
        )
    }

    fn act(&mut self) -> Result<(), Error> {
        let (actor, target, now) = (
            self.actor(),
            self.actors[self.sim.fight.target],
            self.world.now(),
        );
        while let Some(due) = self.held.iter().position(|&(_, until)| until <= now) {
            self.world
                .with(&mut self.engine)
                .release(actor, self.held.remove(due).0)?;
        }
        let Some((choice, grant)) = self.choose()? else {
            return Ok(());
        };
        self.blame = &choice.name.span;
        let input = self.world.actor(actor)?.grant(grant)?.input();
        let mut world = self.world.with(&mut self.engine);
        world.activate_grant(grant, Some(target.into()))?;
        if let Some(hold) = choice.hold {
            let input = input
                .ok_or_else(|| Error::custom("`hold` needs an ability that has an `input`"))?;
            world.press(actor, input)?;
            self.held.push((input, now + hold));
        }
        Ok(())
    }

    /// What to cast now, if anything. With nothing to cast, the tick is put down to whatever the first choice lacked.
    fn choose(&mut self) -> Result<Option<(&'s Choice, GrantHandle)>, Error> {
        let (owner, target) = (
            self.world.actor(self.actor())?,
            self.world.actor(self.actors[self.sim.fight.target])?,
        );
        if owner.running().any(|running| {
            self.build
                .priority
                .iter()
                .any(|choice| *running.id() == choice.ability)
        }) {
            return Ok(None);
        }
        let mut lacking = None;
        for choice in &self.build.priority {
            let Ok(grant) = owner.grant_of(choice.ability) else {
                continue;
            };
            let verdict = grant.can_activate_with(target.id());
            let short_of = match &verdict {
                Ok(()) => None,
                Err(Error::Refused(Refusal::CannotAfford { attribute, .. })) => Some(**attribute),
                Err(_) => continue,
            };
            let mut onlooker = Onlooker {
                owner,
                target: Some(target),
                level: grant.level(),
            };
            match choice
                .when
                .as_ref()
                .map_or(Ok(1.0), |when| when.evaluate(&mut onlooker))?
            {
                holds if holds.is_nan() => {
                    return Err(Error::custom(format!(
                        "the `when` of `{}` is NaN",
                        choice.name.text
                    )));
                }
                0.0 => {}
                _ if verdict.is_ok() => return Ok(Some((choice, grant.handle()))),
                _ => lacking = lacking.or(short_of),
            }
        }
        lacking
            .into_iter()
            .for_each(|attribute| *self.tally.starved.entry(attribute).or_default() += 1.0);
        Ok(None)
    }

    fn listen(&mut self) -> Result<(), Stopped> {
        self.engine.spawned.clear();
        while let Some(event) = self.world.next_event() {
            self.budget
                .event(&event, &self.world)
                .map_err(|why| self.stopped(why))?;
            let fight = &self.sim.fight;
            match event {
                Event::Failed { ref error, .. } => {
                    return Err(self.stopped(self.engine.explain(error)));
                }
                Event::AttributeChanged {
                    actor,
                    attribute,
                    old,
                    new,
                    cause,
                    ..
                } if new < old
                    && attribute == fight.measure.0
                    && actor == self.actors[fight.target] =>
                {
                    let origin = match (cause.credit().ability(), cause) {
                        (Some(ability), _) => Origin::Ability(ability),
                        (None, Cause::Effect { effect, .. }) => Origin::Effect(effect),
                        _ => Origin::Other,
                    };
                    *self.tally.losses.entry(origin).or_default() +=
                        f64::from(old) - f64::from(new);
                }
                Event::AbilityActivated { actor, ability, .. } if actor == self.actor() => {
                    *self.tally.casts.entry(ability).or_default() += 1.0
                }
                Event::EffectApplied {
                    actor,
                    effect,
                    handle: Some(handle),
                    ..
                }
                | Event::EffectResumed {
                    actor,
                    effect,
                    handle,
                    ..
                } => {
                    self.switch(actor, effect, handle, true);
                }
                Event::EffectInhibited {
                    actor,
                    effect,
                    handle,
                    ..
                }
                | Event::EffectRemoved {
                    actor,
                    effect,
                    handle,
                    ..
                } => {
                    self.switch(actor, effect, handle, false);
                }
                _ => {}
            }
            if let Some(recorder) = self
                .recorder
                .as_mut()
                .filter(|_| !matches!(event, Event::Spawned { .. }))
            {
                recorder.event(self.world.now(), &event);
            }
        }
        Ok(())
    }

    fn switch(&mut self, actor: ActorId, effect: EffectId, handle: EffectHandle, on: bool) {
        let Some(actor) = self.actors.iter().position(|&known| known == actor) else {
            return;
        };
        // Another stack can join an instance that is inhibited.
        let on = on
            && !self
                .world
                .effect(handle)
                .is_ok_and(|effect| effect.is_inhibited());
        let (instances, since) = self.active.entry((actor, effect)).or_default();
        if !instances.is_empty() {
            *self.tally.uptime.entry((actor, effect)).or_default() +=
                (self.world.now() - *since) as f64;
        }
        *since = self.world.now();
        instances.retain(|&other| other != handle);
        instances.extend(on.then_some(handle));
    }
}
