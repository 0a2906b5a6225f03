//! A duel that uses what could differ between platforms: rolls, curves, `powf`, times between
//! ticks, and ids that are hashed.

use gas_core::SchemaError;
use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

tags! { mod tag { State.Stunned, State.Poisoned, Anim.Strike } }

const POWER_BY_LEVEL: CurveId = CurveId::new("PowerByLevel");
const STRIKE: EffectId = EffectId::new("Strike");
const VENOM: EffectId = EffectId::new("Venom");
const STUN: EffectId = EffectId::new("Stun");
const REGEN: EffectId = EffectId::new("Regen");
const SWING: MontageId = MontageId::new("Swing");

#[derive(AttributeSet)]
struct Vitals {
    #[gas(default = 1000, min = 0, replicate)]
    health: f32,
    #[gas(default = 60, min = 0, max = 60, replicate = owner)]
    mana: f32,
    #[gas(default = 1, replicate)]
    vigour: f32,
    #[gas(replicate)]
    crits: f32,
    #[gas(replicate)]
    darts: f32,
}

/// Swings, and strikes for an amount from a curve. On a lucky roll it may stun too.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(
    cooldown = "730ms",
    blocked_by(tag::STATE_STUNNED),
    cancelled_by(tag::STATE_STUNNED)
)]
struct Slash;

#[ability_steps]
impl Slash {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.wait_montage(Play::new(SWING).rate(1.3)).then(Self::HEAR);
        Ok(())
    }

    fn hear(&mut self, cx: &mut AbilityCx<Self>, signal: MontageSignal) -> AbilityResult {
        if matches!(signal, MontageSignal::Notify(_)) && cx.is_authority() {
            cx.apply(STRIKE, cx.target())?;
            if cx.random() < 0.4 {
                cx.add_base(Vitals::CRITS, 1.0)?;
                cx.apply(STUN, cx.target())?;
            }
        }
        Ok(())
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(Vitals::MANA = 11.3), cooldown = "1.1s", charges = 3)]
struct Dart;

#[ability_steps]
impl Dart {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.wait_delay(secs(0.21)).then(Self::LAND);
        Ok(())
    }

    fn land(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.add_base(Vitals::DARTS, 1.0)?;
        cx.apply(VENOM, cx.target()).map(drop)
    }
}

pub(crate) fn schema() -> Result<Schema, SchemaError> {
    let power = Curve::linear([(1.0, 7.0), (5.0, 19.5), (10.0, 23.1)]);
    let strike =
        Effect::instant().add(Vitals::HEALTH, Magnitude::curve(POWER_BY_LEVEL).times(-1.1));
    // Stacks of a compound multiplier take `powf`.
    let venom = Effect::timed(secs(2.9))
        .compound(Vitals::VIGOUR, 0.93)
        .grants([tag::STATE_POISONED])
        .stacking(Stacking::by_target(5).expiry(StackExpiry::Independent));
    let stun = Effect::timed(secs(0.45))
        .chance(0.7)
        .grants([tag::STATE_STUNNED]);
    let regen = Effect::infinite()
        .period(secs(0.13))
        .add(Vitals::MANA, Capture::target(Vitals::VIGOUR).live());
    Schema::builder()
        .tags(tag::ALL)
        .set::<Vitals>()
        .curve(POWER_BY_LEVEL, power)
        .effect(STRIKE, strike)
        .effect(VENOM, venom)
        .effect(STUN, stun)
        .effect(REGEN, regen)
        .montage(
            SWING,
            Montage::new(secs(0.6)).notify(tag::ANIM_STRIKE, secs(0.37)),
        )
        .ability::<Slash>()
        .ability::<Dart>()
        .build()
}

pub(crate) fn spawn_hero(
    world: &mut World,
    player: PlayerId,
    level: f32,
) -> Result<ActorId, Error> {
    world
        .spawn()
        .with(Vitals::default())
        .effect(REGEN)
        .grant_with(Grant::new::<Slash>().level(level))
        .grant::<Dart>()
        .owner(player)
        .id()
}

/// Attacks the hero of the other client. A hero who is not ready is refused, and tries again later.
pub(crate) fn run_bot(world: &mut World) {
    let find = |local| {
        world
            .actors()
            .find(|actor| actor.is_local() == local)
            .map(|actor| actor.id())
    };
    let (Some(hero), Some(foe)) = (find(true), find(false)) else {
        return;
    };
    if world.now().is_multiple_of(7) {
        _ = world.activate_with::<Slash>(hero, foe);
    }
    if world.now().is_multiple_of(23) {
        _ = world.activate_with::<Dart>(hero, foe);
    }
}

pub(crate) fn total_health(world: &World) -> Result<f32, Error> {
    world
        .actors()
        .map(|actor| actor.value(Vitals::HEALTH))
        .sum()
}

/// Two builds would also agree about a match in which nothing happened.
pub(crate) fn assert_eventful(world: &World) -> Result<(), Error> {
    for hero in world.actors() {
        let vitals = world.get::<Vitals>(hero.id())?;
        assert!(
            vitals.health() < 1000.0 && vitals.crits() > 0.0 && vitals.darts() > 5.0,
            "too little happened: {vitals:?}"
        );
    }
    Ok(())
}
