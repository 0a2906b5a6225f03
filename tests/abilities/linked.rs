//! Effects that an ability sets off without applying them itself.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

const SHOUT: EffectId = EffectId::new("Shout");
const RAGE: EffectId = EffectId::new("Rage");

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Roar;

#[ability_steps]
impl Roar {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.stay();
        cx.apply_self(SHOUT).map(drop)
    }
}

#[test]
fn a_linked_effect_can_end_with_the_ability() {
    let schema = Schema::builder()
        .ability::<Roar>()
        .effect(SHOUT, Effect::instant().on_apply(RAGE))
        .effect(RAGE, Effect::infinite().ends_with_ability());
    let mut world = World::new(schema.build().unwrap());
    let hero = world.spawn().grant::<Roar>().id().unwrap();
    let roar = world.activate::<Roar>(hero).unwrap();
    assert_eq!(world.actor(hero).unwrap().stacks(RAGE), 1);
    world.cancel(roar).unwrap();
    assert_eq!(world.actor(hero).unwrap().stacks(RAGE), 0);
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Seethe;

#[ability_steps]
impl Seethe {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.stay();
        cx.apply_self(Spec::new(RAGE).with_stacks(2)).map(drop)
    }
}

#[test]
fn an_ability_takes_away_only_the_stacks_that_it_added() {
    let rage = Effect::infinite().stacking(Stacking::by_target(3));
    let schema = Schema::builder()
        .ability::<Roar>()
        .ability::<Seethe>()
        .effect(SHOUT, Effect::instant().on_apply(RAGE))
        .effect(RAGE, rage.ends_with_ability());
    let mut world = World::new(schema.build().unwrap());
    for (ability, adds) in [(Roar::ID, 1), (Seethe::ID, 2)] {
        for before in 0..=3 {
            let hero = world.spawn().grant::<Roar>().grant::<Seethe>();
            let hero = hero.id().unwrap();
            for _ in 0..before {
                world.apply(RAGE, hero).unwrap();
            }
            let stacks = |world: &World| world.actor(hero).unwrap().stacks(RAGE);
            let running = world.activate_id(hero, ability).unwrap();
            assert_eq!(stacks(&world), (before + adds).min(3));
            world.cancel(running).unwrap();
            assert_eq!(stacks(&world), before);
        }
    }
}

#[test]
fn an_effect_that_an_expiry_links_to_ends_with_the_ability_or_at_once_if_that_is_over() {
    let schema = Schema::builder()
        .ability::<Roar>()
        .effect(SHOUT, Effect::timed(ticks(1.0)).on_expire(RAGE))
        .effect(RAGE, Effect::infinite().ends_with_ability());
    let mut world = World::new(schema.build().unwrap());
    let hero = world.spawn().grant::<Roar>().id().unwrap();
    let rage = |world: &World| world.actor(hero).unwrap().stacks(RAGE);

    let roar = world.activate::<Roar>(hero).unwrap();
    world.tick();
    assert_eq!(rage(&world), 1);
    world.cancel(roar).unwrap();
    assert_eq!(rage(&world), 0);

    let roar = world.activate::<Roar>(hero).unwrap();
    world.cancel(roar).unwrap();
    world.tick();
    assert_eq!(rage(&world), 0);
}
