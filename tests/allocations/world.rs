//! Ticking, applying and activating.

use gas_core::prelude::*;

use crate::allocations_when_warm;
use crate::game::*;

/// Plays 900 rounds with two actors, and returns the world if the last 300 allocated nothing.
#[track_caller]
fn repeat(mut round: impl FnMut(&mut World, ActorId, ActorId)) -> (World, ActorId) {
    let mut world = new_world();
    let (hero, other) = (spawn(&mut world), spawn(&mut world));
    let allocations = allocations_when_warm(|| {
        round(&mut world, hero, other);
        world.drain_events().for_each(drop);
    });
    assert_eq!(allocations, 0);
    (world, hero)
}

#[test]
fn ticking_a_periodic_effect() {
    let (world, hero) = repeat(|world, hero, _| {
        if world.now() == 0 {
            world.apply(REGENERATION, hero).unwrap();
        }
        world.tick();
    });
    assert_eq!(world.value(hero, Body::HEALTH).unwrap(), FULL + 900.0);
}

#[test]
fn applying_an_instant_effect_from_a_source() {
    let (world, hero) = repeat(|world, hero, other| {
        world
            .apply(Spec::new(HIT).with_source(other), hero)
            .unwrap();
    });
    assert_eq!(world.value(hero, Body::HEALTH).unwrap(), FULL - 900.0);
}

#[test]
fn adding_and_removing_a_modifier_under_a_derived_attribute() {
    repeat(|world, hero, _| {
        let haste = world.apply(HASTE, hero).unwrap().handle().unwrap();
        assert_eq!(world.value(hero, Body::DODGE).unwrap(), 7.0);
        world.remove_effect(haste).unwrap();
    });
}

#[test]
fn a_burn_with_a_tag_and_a_cue_running_its_course() {
    let (world, hero) = repeat(|world, hero, other| {
        world
            .apply(Spec::new(BURN).with_source(other), hero)
            .unwrap();
        (0..4).for_each(|_| world.tick());
    });
    assert_eq!(world.value(hero, Body::HEALTH).unwrap(), FULL - 2_700.0);
}

#[test]
fn refreshing_a_full_stack() {
    let (world, hero) = repeat(|world, hero, _| {
        world.apply(CHILL, hero).unwrap();
        world.tick();
    });
    assert_eq!(world.value(hero, Body::SPEED).unwrap(), 7.0);
}

#[test]
fn activating_and_being_refused_on_cooldown() {
    let (world, hero) = repeat(|world, hero, _| {
        world.activate::<Jab>(hero).unwrap();
        assert!(world.activate::<Jab>(hero).is_err());
        (0..2).for_each(|_| world.tick());
    });
    assert_eq!(world.value(hero, Body::MANA).unwrap(), FULL - 900.0);
}

#[test]
fn activating_an_ability_that_waits_for_a_target() {
    let (world, hero) = repeat(|world, hero, other| {
        world.activate::<Bolt>(other).unwrap();
        world.tick();
        world.supply_target(other, hero).unwrap();
    });
    assert_eq!(world.value(hero, Body::HEALTH).unwrap(), FULL - 900.0);
}

#[test]
fn a_chain_of_reactions() {
    const LINKS: [EffectId; 2] = [EffectId::new("First"), EffectId::new("Second")];
    let hit = Effect::instant().add(Body::HEALTH, -1.0);
    let schema = Schema::builder()
        .set::<Body>()
        .effect(HIT, Effect::instant().on_apply(LINKS[0]))
        .effect(LINKS[0], Effect::instant().on_apply(LINKS[1]))
        .effect(LINKS[1], hit);
    let mut world = World::new(schema.build().unwrap());
    let hero = world.spawn().with(Body::default()).id().unwrap();
    let allocations = allocations_when_warm(|| {
        world.apply(HIT, hero).unwrap();
        world.drain_events().for_each(drop);
    });
    assert_eq!(allocations, 0);
    assert_eq!(world.value(hero, Body::HEALTH).unwrap(), FULL - 900.0);
}

#[test]
fn a_crowd_watching_one_actor_and_tapping_keys() {
    let mut crowd = Vec::new();
    let (world, _) = repeat(|world, hero, _| {
        while crowd.len() < 40 {
            crowd.push(
                world
                    .spawn()
                    .with(Body::default())
                    .grant::<Watch>()
                    .id()
                    .unwrap(),
            );
        }
        for &watcher in &crowd {
            world.activate_with::<Watch>(watcher, hero).unwrap();
            world.press(watcher, 0).unwrap();
            world.release(watcher, 0).unwrap();
        }
        world.apply(HIT, hero).unwrap();
        world.tick();
    });
    assert_eq!(world.value(crowd[39], Body::MANA).unwrap(), FULL - 900.0);
}

#[derive(Ability, Clone, Default, serde::Serialize, serde::Deserialize)]
struct Wave;

#[ability_steps]
impl Wave {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

#[test]
fn six_used_grants_of_which_one_is_waiting_hold_under_a_thousand_bytes() {
    let schema = Schema::builder()
        .set::<Body>()
        .ability::<Wave>()
        .ability::<Watch>();
    let mut world = World::new(schema.build().unwrap());
    world.keep_events(gas_core::EventKinds::empty());
    let actors: Vec<_> = (0..1000)
        .map(|_| world.spawn().with(Body::default()).id().unwrap())
        .collect();
    let held = allocation_counter::measure(|| {
        for &actor in &actors {
            world.grant::<Watch>(actor).unwrap();
            let grants = [(); 5].map(|()| world.grant::<Wave>(actor).unwrap());
            world.activate_with::<Watch>(actor, actor).unwrap();
            for grant in grants {
                world.activate_grant(grant, None).unwrap();
            }
        }
    });
    // The event that each started with is the game's to size, and is left out.
    let each = held.bytes_current as usize / actors.len() - size_of::<GameplayEvent>();
    assert!(each < 1000, "{each} bytes");
}

#[test]
fn a_body_with_locals_loops_and_a_helper() {
    let (world, hero) = repeat(|world, hero, _| {
        if world.now() == 0 {
            world.grant::<Volley>(hero).unwrap();
        }
        world.activate::<Volley>(hero).unwrap();
        world.supply_target(hero, hero).unwrap();
        (0..6).for_each(|_| world.tick());
    });
    assert_eq!(world.value(hero, Body::HEALTH).unwrap(), FULL - 1_800.0);
}
