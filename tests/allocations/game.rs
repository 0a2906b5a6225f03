//! A small game with one of each common kind of effect and ability.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

tags! { pub mod tag { State.Burning, State.Casting, Cue.Fire } }

pub const HIT: EffectId = EffectId::new("Hit");
pub const HASTE: EffectId = EffectId::new("Haste");
pub const BURN: EffectId = EffectId::new("Burn");
pub const REGENERATION: EffectId = EffectId::new("Regeneration");
pub const CHILL: EffectId = EffectId::new("Chill");

pub const FULL: f32 = 100_000.0;

#[derive(AttributeSet)]
pub struct Body {
    #[gas(default = 100_000.0, min = 0.0, max = max_health, replicate)]
    pub health: f32,
    #[gas(default = 200_000.0, replicate)]
    pub max_health: f32,
    #[gas(default = 100_000.0, min = 0.0, replicate = owner)]
    pub mana: f32,
    #[gas(default = 10.0, replicate)]
    pub speed: f32,
    #[gas(derived(from(speed), with = half))]
    pub dodge: f32,
}

fn half(speed: f32) -> f32 {
    speed / 2.0
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(Body::MANA = 1.0), cooldown = "2 ticks")]
pub struct Jab;

#[ability_steps]
impl Jab {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.end()
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(Body::MANA = 1.0), owned_tags(tag::STATE_CASTING))]
pub struct Bolt {
    hits: u32,
}

#[ability_steps]
impl Bolt {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.wait_target().then(Self::LAND);
        Ok(())
    }

    fn land(&mut self, cx: &mut AbilityCx<Self>, target: TargetData) -> AbilityResult {
        self.hits += 1;
        cx.apply(HIT, target)?;
        cx.end()
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
pub struct Volley;

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let target = cx.wait_target().await;
        for gap in [1.0, 2.0] {
            self.aim(cx, gap).await;
            cx.apply(HIT, &target)?;
        }
        Ok(())
    }

    async fn aim(&mut self, cx: &mut AbilityCx<Self>, gap: f64) {
        for _ in 0..2 {
            cx.wait_press().timeout(ticks(gap)).await;
        }
    }
}

/// Waits until its target's health changes.
#[derive(Ability, Clone, Default, Serialize, Deserialize)]
pub struct Watch;

#[ability_steps]
impl Watch {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let target = cx.target().actor().unwrap();
        cx.wait_attribute(Body::HEALTH).on(target).then(Self::SEEN);
        Ok(())
    }

    fn seen(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.add_base(Body::MANA, -1.0)
    }
}

pub fn new_world() -> World {
    let each_tick =
        |effect: Effect, amount: f32| effect.period(ticks(1.0)).add(Body::HEALTH, amount);
    let burn = each_tick(Effect::timed(ticks(3.0)), -1.0);
    let chill = Effect::timed(ticks(2.0)).stacking(Stacking::by_target(3));
    let schema = Schema::builder()
        .tags(tag::ALL)
        .set::<Body>()
        .effect(HIT, Effect::instant().add(Body::HEALTH, -1.0))
        .effect(HASTE, Effect::infinite().add(Body::SPEED, 4.0))
        .effect(BURN, burn.grants([tag::STATE_BURNING]).cue(tag::CUE_FIRE))
        .effect(REGENERATION, each_tick(Effect::infinite(), 1.0))
        .effect(CHILL, chill.add(Body::SPEED, -1.0))
        .ability::<Jab>()
        .ability::<Bolt>()
        .ability::<Watch>()
        .ability::<Volley>();
    World::new(schema.build().unwrap())
}

pub fn spawn(world: &mut World) -> ActorId {
    let actor = world.spawn().with(Body::default());
    actor.grant::<Jab>().grant::<Bolt>().id().unwrap()
}
