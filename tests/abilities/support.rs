//! A small game that the tests share, and a log that abilities write to.

use std::cell::RefCell;

pub(crate) use gas_core::prelude::*;
pub(crate) use serde::{Deserialize, Serialize};

tags! {
    pub mod tag {
        Ability.Melee.Heavy, Ability.Melee.Light, Ability.Spell,
        State.Armed, State.Casting, State.Stunned.Frozen, State.Undead,
        Event.Hit.Critical, Event.Ping, Event.Pong,
        Cooldown.Global, Cooldown.Potion,
        Cue.Fire.Big, Cue.Glow,
        Anim.Step, Anim.Strike, Anim.Combo,
    }
}

#[derive(AttributeSet)]
pub(crate) struct Vitals {
    #[gas(default = 100.0, min = 0.0)]
    pub(crate) health: f32,
    #[gas(default = 100.0)]
    pub(crate) max_health: f32,
    #[gas(default = 90.0)]
    pub(crate) mana: f32,
    #[gas(default = 30.0, min = 10.0)]
    pub(crate) stamina: f32,
    #[gas(default = 5.0, history)]
    pub(crate) speed: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Replicate)]
pub(crate) struct Ammo {
    pub(crate) rounds: u32,
}

impl Component for Ammo {
    const NAME: &str = "Ammo";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Element(pub(crate) u8);

impl Payload for Element {
    const NAME: &str = "Element";
}

/// Takes 10 health.
pub(crate) const WOUND: EffectId = EffectId::new("Wound");
/// Grants `State.Stunned` for 10 ticks.
pub(crate) const STUN: EffectId = EffectId::new("Stun");
/// Adds 1 speed until it is removed.
pub(crate) const HASTE: EffectId = EffectId::new("Haste");
/// Grants `State.Armed` until the ability that applied it ends.
pub(crate) const STANCE: EffectId = EffectId::new("Stance");
/// 20 ticks: a window from 4 to 12, and a strike at 10.
pub(crate) const SWING: MontageId = MontageId::new("Swing");

pub(crate) fn schema() -> SchemaBuilder {
    let swing = Montage::new(ticks(20.0))
        .window(tag::ANIM_COMBO, ticks(4.0), ticks(12.0))
        .notify(tag::ANIM_STRIKE, ticks(10.0));
    Schema::builder()
        .tags(tag::ALL)
        .set::<Vitals>()
        .component::<Ammo>()
        .effect(WOUND, Effect::instant().add(Vitals::HEALTH, -10.0))
        .effect(
            STUN,
            Effect::timed(ticks(10.0)).grants([tag::STATE_STUNNED]),
        )
        .effect(HASTE, Effect::infinite().add(Vitals::SPEED, 1.0))
        .effect(
            STANCE,
            Effect::infinite()
                .grants([tag::STATE_ARMED])
                .ends_with_ability(),
        )
        .montage(SWING, swing)
}

/// Declares an ability with no state, whose steps succeed unless they use `?`.
macro_rules! ability {
    ($(#[$($option:tt)*])* $name:ident {
        $(fn $step:ident($cx:ident $(, $arg:ident: $type:ty)?) { $($body:tt)* })*
    }) => {
        #[derive(Ability, Clone, Default, Serialize, Deserialize)]
        $(#[$($option)*])*
        struct $name;

        #[ability_steps]
        impl $name {
            $(fn $step(&mut self, $cx: &mut AbilityCx<Self> $(, $arg: $type)?) -> AbilityResult {
                $($body)*
                Ok(())
            })*
        }
    };
}

/// Declares an ability that commits and is over.
macro_rules! instant {
    ($(#[$($option:tt)*])* $name:ident) => {
        ability!($(#[$($option)*])* $name {
            fn activate(cx) { cx.commit()?; note(cx, stringify!($name)); }
        });
    };
}

/// Declares an ability that runs until something ends it.
macro_rules! lasting {
    ($(#[$($option:tt)*])* $name:ident) => {
        ability!($(#[$($option)*])* $name { fn activate(cx) { cx.stay(); } });
    };
}

/// A world, a hero who has the listed abilities, and a foe who has none.
macro_rules! duel {
    ($($ability:ty),*) => { duel!(@ schema() => $($ability),*) };
    (@ $schema:expr => $($ability:ty),*) => {
        begin($schema $(.ability::<$ability>())*, &[$(<$ability>::ID),*])
    };
}

/// Asserts that a call was refused, for a reason that matches the pattern.
macro_rules! assert_refused {
    ($call:expr, $($pattern:tt)+) => {
        match $call {
            Err(Error::Refused(reason)) => assert!(matches!(&reason, $($pattern)+), "{reason:?}"),
            other => panic!("not refused: {other:?}"),
        }
    };
}

/// Asserts that a value matches the pattern.
macro_rules! assert_is {
    ($value:expr, $($pattern:tt)+) => {{
        let value = $value;
        assert!(matches!(&value, $($pattern)+), "{value:?}");
    }};
}

pub(crate) type Outcome = Result<(), Error>;

/// For an `assert_eq!` on an empty log.
pub(crate) const NOTHING: [&str; 0] = [];

pub(crate) fn begin(schema: SchemaBuilder, abilities: &[AbilityId]) -> (World, ActorId, ActorId) {
    let mut world = World::new(schema.build().unwrap());
    let hero = world
        .spawn()
        .with(Vitals::default())
        .avatar(1)
        .id()
        .unwrap();
    let foe = world.spawn().with(Vitals::default()).id().unwrap();
    world.drain_events().for_each(drop);
    notes();
    for &ability in abilities {
        world.grant_with(hero, ability).unwrap();
    }
    (world, hero, foe)
}

thread_local! {
    static NOTES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Logs "tick text".
pub(crate) fn note<A>(cx: &AbilityCx<'_, A>, text: impl std::fmt::Display) {
    NOTES.with_borrow_mut(|notes| notes.push(format!("{} {text}", cx.now())));
}

/// Takes what has been logged.
pub(crate) fn notes() -> Vec<String> {
    NOTES.take()
}

pub(crate) fn run(world: &mut World, ticks: u32) {
    (0..ticks).for_each(|_| world.tick());
}

/// Drains the events, each described without its actor.
pub(crate) fn story(world: &mut World) -> Vec<String> {
    let schema = world.schema().clone();
    let line = |event: Event| {
        event
            .describe(&schema)
            .split_once(": ")
            .unwrap()
            .1
            .to_owned()
    };
    world.drain_events().map(line).collect()
}

/// Drains the events, and gives the errors that had no caller.
pub(crate) fn failures(world: &mut World) -> Vec<Error> {
    let error = |event| match event {
        Event::Failed { error, .. } => Some(Error::clone(&error)),
        _ => None,
    };
    world.drain_events().filter_map(error).collect()
}

/// The names of an actor's running abilities, oldest first.
pub(crate) fn running(world: &World, actor: ActorId) -> Vec<String> {
    let running = world.actor(actor).unwrap().running();
    running
        .map(|activation| activation.id().to_string())
        .collect()
}

/// Presses an input and lets it go.
pub(crate) fn tap(world: &mut World, actor: ActorId, input: u32) -> Outcome {
    world.press(actor, input)?;
    world.release(actor, input)
}
