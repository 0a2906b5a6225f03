//! Plays a script.

use gas_core::{
    ActorId, Attribute, EffectId, EffectQuery, Error, Event, GameplayEvent, Removal, Schema,
    Spawning, Tag, TargetData, World,
};

use super::Outcome;
use super::budget::Budget;
use super::engine::Engine;
use super::record::Recorder;
use super::script::{Action, Actor, Expectation, Expected, Script, Step};
use crate::define::Chain;
use crate::diagnostic::{Diagnostic, Severity};
use crate::report::{Sink, quote};
use crate::source::Span;

/// How far a value may be from the expected one: as a share of that, or outright if that is 0.
const TOLERANCE: f32 = 1e-4;

pub(super) fn play(script: &Script, schema: &Schema) -> Outcome {
    let mut player = Player {
        script,
        world: World::with_seed(schema.clone(), script.seed),
        actors: Vec::new(),
        engine: Engine::default(),
        recorder: Recorder::new(script, schema),
        budget: Budget::default(),
        failures: Sink::default(),
        expectations: 0,
    };
    let error = player.play().err().map(|error| *error);
    let (log, timeline) = player.recorder.finish(&player.world);
    Outcome {
        log,
        timeline,
        error,
        expectations: player.expectations,
        failures: player.failures.into_report(),
    }
}

pub(super) type Stopped = Box<Diagnostic>;

struct Player<'a> {
    script: &'a Script,
    world: World,
    actors: Vec<ActorId>,
    engine: Engine,
    recorder: Recorder,
    budget: Budget,
    failures: Sink,
    expectations: usize,
}

impl Player<'_> {
    fn play(&mut self) -> Result<(), Stopped> {
        let script = self.script;
        // What fails between steps is put at the last thing done, which most likely set it off.
        let Some(mut last) = script.actors.first().map(|actor| &actor.name.span) else {
            return Ok(());
        };
        self.engine.enter(script, &[]);
        for (index, actor) in script.actors.iter().enumerate() {
            let id = actor.spawn(&mut self.world, &mut self.engine, None)?;
            self.actors.push(id);
            self.engine.enter(script, &self.actors);
            self.recorder.name(id, index);
            self.record(&actor.name.span)?;
        }
        for step in &script.steps {
            self.advance(step.tick, last)?;
            if let Some((action, span)) = &step.action {
                last = span;
                let result = self.act(step, action);
                self.record(span)?;
                // A refusal is an event, and has been logged.
                if let Some(error) = result.err().filter(|error| error.refusal().is_none()) {
                    return Err(self.stopped(span, step.actor, &error));
                }
            }
            step.expectations
                .iter()
                .try_for_each(|expectation| self.check(step, expectation))?;
        }
        self.advance(script.end, last)
    }

    fn advance(&mut self, tick: u64, last: &Span) -> Result<(), Stopped> {
        while self.world.now() < tick {
            self.recorder.close_tick(&self.world);
            self.budget
                .tick()
                .map_err(|why| self.stopped_after(last, why))?;
            self.world.with(&mut self.engine).tick();
            self.record(last)?;
        }
        Ok(())
    }

    fn record(&mut self, blame: &Span) -> Result<(), Stopped> {
        while let Some(event) = self.world.next_event() {
            self.budget
                .event(&event, &self.world)
                .map_err(|why| self.stopped_after(blame, why))?;
            match &event {
                Event::Failed { error, .. } => {
                    return Err(self.stopped_after(blame, self.engine.explain(error)));
                }
                Event::Spawned { .. } => {}
                _ => self.recorder.event(self.world.now(), &event),
            }
        }
        for (actor, what) in self.engine.spawned.drain(..) {
            self.recorder.spawn(self.world.now(), actor, &what);
        }
        Ok(())
    }

    fn stopped_after(&self, blame: &Span, why: impl std::fmt::Display) -> Stopped {
        stop(
            blame,
            format!("at tick {}, after this: {why}", self.world.now()),
        )
    }

    fn act(
        &mut self,
        &Step {
            actor, ref target, ..
        }: &Step,
        action: &Action,
    ) -> Result<(), Error> {
        let (id, actors) = (self.actors[actor], &self.actors);
        let target: Option<TargetData> = target
            .as_ref()
            .map(|targets| targets.iter().map(|&target| actors[target]).collect());
        self.engine
            .aims
            .extend(target.clone().map(|target| (id, target)));
        let (world, engine) = (&mut self.world, &mut self.engine);
        match *action {
            Action::Apply { ref spec, source } => world
                .with(engine)
                .apply(
                    spec.clone().with_source(actors[source.unwrap_or(actor)]),
                    id,
                )
                .map(drop),
            Action::Remove {
                effect,
                stacks,
                source,
            } => {
                let query = EffectQuery::from(effect)
                    .each(source, |query, source| query.source(actors[source]));
                match stacks {
                    Some(stacks) => remove_stacks(world, engine, id, query, stacks),
                    None => world.with(engine).remove_effects(id, query).map(drop),
                }
            }
            Action::AddTag(tag) => world.with(engine).add_tag(id, tag),
            Action::RemoveTag(tag) => world.with(engine).remove_tag(id, tag),
            Action::SetBase(ref values) => values.iter().try_for_each(|&(attribute, value)| {
                world.with(engine).set_base(id, attribute, value)
            }),
            Action::Activate(ability) => {
                let grant = world.actor(id)?.grant_of(ability)?.handle();
                world
                    .with(engine)
                    .activate_grant(grant, target.map(GameplayEvent::from))
                    .map(drop)
            }
            Action::Press(input) => world.with(engine).press(id, input),
            Action::Release(input) => world.with(engine).release(id, input),
            Action::Send {
                event,
                magnitude,
                source,
            } => {
                let event = GameplayEvent::new(event)
                    .with_magnitude(magnitude)
                    .with_instigator(actors[source.unwrap_or(actor)]);
                world
                    .with(engine)
                    .send_event(id, event.each(target, GameplayEvent::with_target))
            }
            Action::Aim => world
                .with(engine)
                .supply_target(id, target.unwrap_or_default())
                .map(drop),
            Action::Confirm(true) => world.with(engine).confirm(id),
            Action::Confirm(false) => world.with(engine).decline(id),
        }
    }

    fn check(
        &mut self,
        step: &Step,
        Expectation { subject, expected }: &Expectation,
    ) -> Result<(), Stopped> {
        let stopped = |error| self.stopped(&subject.span, step.actor, &error);
        let actor = self.world.actor(self.actors[step.actor]).map_err(stopped)?;
        let counted = |what, found: u32, wanted: u32| {
            (found == wanted, what, found.to_string(), wanted.to_string())
        };
        let (held, what, found, wanted) = match *expected {
            Expected::TagCount(wanted) => counted(
                "the count of ",
                actor.tag_count(Tag::named(&subject.text)),
                wanted,
            ),
            Expected::Stacks(wanted) => counted(
                "the stack of ",
                actor.stacks(EffectId::named(&subject.text)),
                wanted,
            ),
            Expected::Value(wanted) => {
                let attribute = Attribute::named(&subject.text);
                let found = actor.value(attribute).map_err(stopped)?;
                let held = (found - wanted).abs()
                    <= TOLERANCE * if wanted == 0.0 { 1.0 } else { wanted.abs() };
                self.recorder
                    .series(step.actor, attribute, found)
                    .expected
                    .push((step.tick, wanted, held));
                (held, "", found.to_string(), wanted.to_string())
            }
        };
        self.expectations += 1;
        let fact = format!("{what}{} is {found}", subject.text);
        if held {
            self.recorder
                .line(step.tick, step.actor, &format!("ok: {fact}"));
        } else {
            self.recorder.line(
                step.tick,
                step.actor,
                &format!("FAILED: {fact}, expected {wanted}"),
            );
            let actor = &self.script.actors[step.actor].name.text;
            self.failures.error(
                &subject.span,
                format!(
                    "at tick {}, on {actor}, {fact}, expected {wanted}",
                    step.tick
                ),
            );
        }
        Ok(())
    }

    /// Says it in the file's terms, where gas-core's message is for a programmer.
    fn stopped(&self, span: &Span, actor: usize, error: &Error) -> Stopped {
        let actor = quote(&self.script.actors[actor].name.text);
        let message = match error {
            Error::MissingValue { effect, tag, .. } => {
                format!("`{effect}` needs a value for `{tag}` in `set_by_caller`")
            }
            Error::Missing { kind, name, .. } => {
                format!("{actor} does not have the {kind} `{name}`")
            }
            other => self.engine.explain(other),
        };
        stop(span, message)
    }
}

impl Actor {
    pub(super) fn spawn(
        &self,
        world: &mut World,
        engine: &mut Engine,
        avatar: Option<u64>,
    ) -> Result<ActorId, Stopped> {
        let mut world = world.with(engine);
        let spawning = (world.spawn())
            .each(self.sets.iter().cloned(), Spawning::with)
            .each(self.tags.iter().copied(), Spawning::tag)
            .each(self.abilities.iter().cloned(), Spawning::grant_with)
            .each(self.bundles.iter().copied(), Spawning::bundle)
            .each(avatar, Spawning::avatar);
        spawning.id().map_err(|error| {
            stop(
                &self.name.span,
                format!("{} cannot be spawned: {error}", quote(&self.name.text)),
            )
        })
    }
}

pub(super) fn stop(span: &Span, message: String) -> Stopped {
    Box::new(Diagnostic::at(Severity::Error, span, message))
}

/// Takes so many stacks in all, from the oldest instance on.
fn remove_stacks(
    world: &mut World,
    engine: &mut Engine,
    actor: ActorId,
    query: EffectQuery,
    mut left: u32,
) -> Result<(), Error> {
    let handles: Vec<_> = world
        .actor(actor)?
        .find_effects(query)
        .map(|effect| effect.handle())
        .collect();
    for handle in handles {
        // Ending one instance can end another.
        let taken = world
            .effect(handle)
            .map_or(0, |effect| effect.stacks().min(left));
        if taken > 0 {
            world
                .with(engine)
                .remove_effect_with(handle, Removal::new().stacks(taken))?;
            left -= taken;
        }
    }
    Ok(())
}
