//! The Rust half of a small game.

use gas_core::*;
use gas_data::{Loader, Report};
use serde::{Deserialize, Serialize};

use crate::support::file;

tags! { pub(crate) mod tag { State.Burning, State.Wet, State.Stunned, Data.Damage, Spell.Fire, Cue.Fire } }

#[derive(AttributeSet)]
pub(crate) struct Vitals {
    #[gas(default = 100.0, min = 0.0, replicate)]
    pub(crate) health: f32,
    #[gas(default = 50.0, min = 0.0)]
    pub(crate) mana: f32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Blast {
    pub(crate) radius: f32,
    pub(crate) pellets: u8,
}

#[derive(Ability, Clone, Serialize, Deserialize)]
#[gas(
    tags(tag::SPELL_FIRE),
    cost(Vitals::MANA = 20.0),
    cooldown = "1s",
    retriggerable
)]
pub(crate) struct Fireball {
    pub(crate) recoil: f32,
    pub(crate) blast: Blast,
    pub(crate) mark: Tag,
    pub(crate) fuse: Span,
}

impl Default for Fireball {
    fn default() -> Self {
        Self {
            recoil: 1.0,
            blast: Blast {
                radius: 2.0,
                pellets: 3,
            },
            mark: tag::STATE_BURNING,
            fuse: secs(1.0),
        }
    }
}

#[ability_steps]
impl Fireball {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.add_base(Vitals::HEALTH, -self.recoil * f32::from(self.blast.pellets))?;
        cx.end()
    }
}

/// A type for each role that a file can name.
macro_rules! calculations {
    ($($name:ident: $role:ident { $($items:tt)* })*) => {$(
        pub(crate) struct $name;

        impl $role for $name {
            const NAME: &'static str = stringify!($name);
            $($items)*
        }
    )*};
}

calculations! {
    Seven: CustomMagnitude { fn calculate(_: &CalcCx<'_>) -> Result<f32, Error> { Ok(7.0) } }
    Drain: Execution { fn execute(cx: &mut ExecutionCx<'_>) -> Result<(), Error> { cx.add(Vitals::MANA, -1.0).map(drop) } }
    Always: Requirement { fn check(_: &CalcCx<'_>) -> Result<(), Refusal> { Ok(()) } }
    Pass: Interceptor { fn intercept(_: &mut InterceptCx<'_>) -> Result<(), Refusal> { Ok(()) } }
    Ammo: Cost {
        fn check(_: &mut CheckCx<'_>) -> Result<(), Refusal> { Err(Refusal::custom("no ammo")) }
        fn pay(_: &mut CostCx<'_>) -> Result<(), Error> { Ok(()) }
    }
}

pub(crate) fn game() -> SchemaBuilder {
    let builder = Schema::builder()
        .tags(tag::ALL)
        .set::<Vitals>()
        .ability::<Fireball>();
    builder
        .magnitude::<Seven>()
        .execution::<Drain>()
        .requirement::<Always>()
        .interceptor::<Pass>()
}

pub(crate) fn loader(toml: &str) -> Loader {
    file("game.toml", toml)
        .configurable::<Fireball>()
        .cost::<Ammo>()
        .formula("twice", |inputs| 2.0 * inputs.iter().sum::<f32>())
}

#[track_caller]
pub(crate) fn schema(toml: &str) -> Schema {
    loader(toml).load(&game()).unwrap().schema
}

#[track_caller]
pub(crate) fn mistakes(toml: &str) -> Report {
    loader(toml).load(&game()).unwrap_err()
}

/// A world with one actor who has `Vitals` and `Fireball`.
pub(crate) fn start(schema: Schema) -> (World, ActorId) {
    let mut world = World::new(schema);
    let hero = world
        .spawn()
        .with(Vitals::default())
        .grant::<Fireball>()
        .id()
        .unwrap();
    (world, hero)
}
