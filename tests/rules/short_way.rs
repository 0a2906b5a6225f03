//! Constant effects take a shorter way through the runtime. It must not show.

use gas_core::prelude::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

tags! { mod tag { State.Fast, State.Slow } }

#[derive(AttributeSet)]
struct Body {
    #[gas(default = 50.0, min = 0.0, max = limit)]
    health: f32,
    #[gas(default = 100.0)]
    limit: f32,
    #[gas(default = 10.0, min = -20.0, history)]
    speed: f32,
}

const NAMES: [&str; 8] = ["A", "B", "C", "D", "E", "F", "G", "H"];

/// With `long_way`, each effect has a requirement that always passes, which rules the short way out.
fn world(long_way: bool) -> (World, [ActorId; 2]) {
    let effects = [
        Effect::instant().add(Body::HEALTH, -30.0),
        Effect::instant()
            .add(Body::HEALTH, 45.0)
            .multiply(Body::SPEED, -2.0),
        Effect::infinite().add(Body::SPEED, 5.0),
        Effect::timed(ticks(2.5))
            .multiply(Body::SPEED, 0.5)
            .grants([tag::STATE_SLOW]),
        Effect::timed(ticks(4.0))
            .add(Body::HEALTH, 80.0)
            .set(Body::SPEED, 7.0),
        Effect::timed(ticks(3.0)).grants([tag::STATE_FAST]),
        Effect::infinite().compound(Body::SPEED, 1e30),
        Effect::timed(ticks(5.0)).add(Body::LIMIT, -60.0),
    ];
    let always = || {
        if long_way {
            TagQuery::all([] as [Tag; 0])
        } else {
            TagQuery::default()
        }
    };
    let schema = Schema::builder().tags(tag::ALL).set::<Body>();
    let schema = NAMES
        .into_iter()
        .zip(effects)
        .fold(schema, |schema, (name, effect)| {
            schema.effect(name, effect.requires(always()))
        });
    let mut world = World::new(schema.build().unwrap());
    let actors = [
        world.spawn().with(Body::default()).id().unwrap(),
        world.spawn().id().unwrap(),
    ];
    (world, actors)
}

/// What one step gives the game: its result, its events and the state after it.
fn step(
    world: &mut World,
    actors: [ActorId; 2],
    (action, which): (usize, usize),
) -> (String, Vec<Event>, u64) {
    let actor = actors[usize::from(which == 0)];
    let oldest = world
        .actor(actor)
        .unwrap()
        .effects()
        .next()
        .map(|effect| effect.handle());
    let result = match (NAMES.get(action), oldest) {
        (Some(name), _) => {
            let applied = world.apply(
                Spec::new(EffectId::named(name)).with_source(actors[0]),
                actor,
            );
            format!(
                "{:?}",
                applied.map(|applied| (
                    applied.handle(),
                    applied.change(Body::HEALTH),
                    applied.change(Body::SPEED)
                ))
            )
        }
        (None, Some(handle)) if action == NAMES.len() => {
            format!("{:?}", world.remove_effect(handle))
        }
        _ => {
            world.tick();
            String::new()
        }
    };
    (result, world.drain_events().collect(), world.state_hash())
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn both_ways_give_the_same_results_events_and_state(history in prop::collection::vec((0..12_usize, 0..6_usize), 40)) {
        let ((mut short, a), (mut long, b)) = (world(false), world(true));
        for action in history {
            prop_assert_eq!(step(&mut short, a, action), step(&mut long, b, action));
        }
    }
}
