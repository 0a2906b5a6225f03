//! A small game: one set, a few tags, a hero and an orc.

use std::ops::{Deref, DerefMut};

pub use gas_core::prelude::*;
pub use gas_core::{EventKinds, SetValues};

tags! {
    pub mod tag {
        State.Stunned, State.Burning, State.Wet, Debuff.Poison, Debuff.Curse,
        Data.Amount, Cue.Fire, Event.Hurt, Cleansed,
    }
}

#[derive(AttributeSet)]
pub struct Stats {
    #[gas(default = 100.0, min = 0.0, max = max_health)]
    pub health: f32,
    #[gas(default = 100.0)]
    pub max_health: f32,
    #[gas(default = 100.0)]
    pub speed: f32,
    #[gas(default = 10.0)]
    pub power: f32,
    pub score: f32,
}

pub const A: EffectId = EffectId::new("A");
pub const B: EffectId = EffectId::new("B");
pub const C: EffectId = EffectId::new("C");
pub const D: EffectId = EffectId::new("D");

/// Asserts that a value fits a pattern, and shows the value if it does not.
macro_rules! assert_matches {
    ($value:expr, $pattern:pat $(if $guard:expr)? $(,)?) => {
        match &$value {
            $pattern $(if $guard)? => {}
            other => panic!("got {other:?}"),
        }
    };
}
pub(crate) use assert_matches;

/// The tags and `Stats`, with the effects registered as `A`, `B`, `C` and `D`.
pub fn builder<const N: usize>(effects: [Effect; N]) -> SchemaBuilder {
    assert!(N <= 4);
    let start = Schema::builder().tags(tag::ALL).set::<Stats>();
    let named = [A, B, C, D].into_iter().zip(effects);
    named.fold(start, |builder, (id, effect)| builder.effect(id, effect))
}

/// An effect that counts its executions in `Stats::SCORE`.
pub fn scoring(effect: Effect) -> Effect {
    effect.add(Stats::SCORE, 1.0)
}

/// A world whose shorthand methods are about the hero.
pub struct Game {
    pub world: World,
    pub hero: ActorId,
    pub orc: ActorId,
}

pub fn game<const N: usize>(effects: [Effect; N]) -> Game {
    Game::new(builder(effects))
}

/// A game whose hero also has the set `S`.
pub fn game_with<S: AttributeSet, const N: usize>(effects: [Effect; N]) -> Game {
    let mut game = Game::new(builder(effects).set::<S>());
    game.world.add_set(game.hero, S::default()).unwrap();
    game
}

impl Game {
    pub fn new(builder: SchemaBuilder) -> Self {
        let mut world = World::new(builder.build().unwrap());
        let [hero, orc] = [(); 2].map(|()| world.spawn().with(Stats::default()).id().unwrap());
        world.drain_events().for_each(drop);
        Self { world, hero, orc }
    }

    pub fn me(&self) -> ActorRef<'_> {
        self.actor(self.hero).unwrap()
    }

    pub fn current(&self, attribute: Attribute) -> f32 {
        self.me().value(attribute).unwrap()
    }

    /// The base and the current value.
    pub fn both(&self, attribute: Attribute) -> (f32, f32) {
        (self.me().base(attribute).unwrap(), self.current(attribute))
    }

    pub fn set(&mut self, attribute: Attribute, base: f32) {
        self.world.set_base(self.hero, attribute, base).unwrap();
    }

    pub fn set_orc(&mut self, attribute: Attribute, base: f32) {
        self.world.set_base(self.orc, attribute, base).unwrap();
    }

    pub fn gain(&mut self, tag: Tag) {
        self.world.add_tag(self.hero, tag).unwrap();
    }

    pub fn lose(&mut self, tag: Tag) {
        self.world.remove_tag(self.hero, tag).unwrap();
    }

    pub fn by_orc(&self, effect: EffectId) -> Spec {
        Spec::new(effect).with_source(self.orc)
    }

    pub fn attempt(&mut self, spec: impl Into<Spec>) -> Result<gas_core::Applied, Error> {
        self.world.apply(spec, self.hero)
    }

    /// Applies an effect that must land.
    #[track_caller]
    pub fn hit(&mut self, spec: impl Into<Spec>) -> gas_core::Applied {
        self.attempt(spec).unwrap()
    }

    /// Applies a lasting effect that must land.
    #[track_caller]
    pub fn put(&mut self, spec: impl Into<Spec>) -> EffectHandle {
        self.hit(spec).handle().unwrap()
    }

    #[track_caller]
    pub fn take(&mut self, handle: EffectHandle) {
        self.world.remove_effect(handle).unwrap();
    }

    #[track_caller]
    pub fn edit(&mut self, handle: EffectHandle, edit: EffectEdit) {
        self.world.edit_effect(handle, edit).unwrap();
    }

    pub fn run_ticks(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| self.world.tick());
    }

    pub fn run_secs(&mut self, seconds: u64) {
        self.run_ticks(seconds * 60);
    }

    /// Ticks until an effect is gone, and says on which tick it went.
    #[track_caller]
    pub fn end_of(&mut self, handle: EffectHandle) -> u64 {
        while self.effect(handle).is_ok() {
            assert!(self.now() < 10_000, "{handle} does not end");
            self.world.tick();
        }
        self.now()
    }

    /// Runs for some ticks, and lists those on which the hero's score changed.
    pub fn beats(&mut self, ticks: u64) -> Vec<u64> {
        let beat = |_| {
            let before = self.current(Stats::SCORE);
            self.world.tick();
            (self.current(Stats::SCORE) != before).then(|| self.now())
        };
        (0..ticks).filter_map(beat).collect()
    }

    pub fn effect_ids(&self) -> Vec<EffectId> {
        self.me().effects().map(|effect| **effect.id()).collect()
    }

    pub fn events(&mut self) -> Vec<Event> {
        self.world.drain_events().collect()
    }

    /// Drains the events as text, without the actor.
    pub fn log(&mut self) -> Vec<String> {
        let events = self.events();
        let line = |event: &Event| {
            let text = event.describe(self.schema());
            text.split_once(": ").unwrap().1.to_owned()
        };
        events.iter().map(line).collect()
    }

    /// Drains the events, and keeps the errors that had no caller.
    pub fn failures(&mut self) -> Vec<Error> {
        let failure = |event| match event {
            Event::Failed { error, .. } => Some(Error::clone(&error)),
            _ => None,
        };
        self.world.drain_events().filter_map(failure).collect()
    }

    /// Makes a call that must fail, change nothing and announce no more than a refusal.
    #[track_caller]
    pub fn fails<T: std::fmt::Debug>(
        &mut self,
        call: impl FnOnce(&mut World, ActorId) -> Result<T, Error>,
    ) -> Error {
        self.events();
        let before = fingerprint(&self.world);
        let error = call(&mut self.world, self.hero).unwrap_err();
        assert_eq!(fingerprint(&self.world), before, "after: {error}");
        let mut events = self.world.clone().drain_events().collect::<Vec<_>>();
        events.retain(|event| !matches!(event, Event::EffectRefused { .. }));
        assert_eq!(events, []);
        error
    }

    /// Applies an effect that must fail and change nothing.
    #[track_caller]
    pub fn rejects(&mut self, spec: impl Into<Spec>) -> Error {
        self.fails(|world, hero| world.apply(spec, hero))
    }
}

/// The hash leaves out what follows from the state, so the reports of the actors are compared too.
fn fingerprint(world: &World) -> (u64, Vec<String>) {
    let reports = world.actors().map(|actor| actor.to_string());
    (world.state_hash(), reports.collect())
}

impl Deref for Game {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl DerefMut for Game {
    fn deref_mut(&mut self) -> &mut World {
        &mut self.world
    }
}
