//! Random play ends with everyone agreeing, and the check that says so can fail.

use crate::{fight::*, game::*};
use gas_core::{ActorId, Event, ReplicationMode, World};
use gas_net::sim::{Conditions, Divergence, Route, Side};

#[test]
fn the_check_names_a_value_that_has_not_arrived() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.filter(|route, _| route != Route::ToClient(BOB));
    fight
        .on(SERVER)
        .set_base(hero, Vitals::HEALTH, 42.0)
        .unwrap();
    fight.run(30);
    let Err(Divergence::Differs {
        player,
        actor,
        difference,
        ..
    }) = fight.check()
    else {
        panic!()
    };
    assert_eq!((player, actor), (BOB, hero));
    assert!(
        ["Vitals.health", "42", "100"]
            .iter()
            .all(|part| difference.contains(part)),
        "{difference}"
    );
}

#[test]
fn the_check_notices_every_kind_of_state() {
    let changes: [fn(&mut World, ActorId); 8] = [
        |world, hero| world.add_tag(hero, tag::STATE_STUNNED).unwrap(),
        |world, hero| drop(world.apply(MARK, hero).unwrap()),
        |world, hero| _ = world.add_cue(hero, tag::CUE_GLOW).unwrap(),
        |world, hero| _ = world.play_montage(hero, DANCE).unwrap(),
        |world, hero| _ = world.grant::<Gift>(hero).unwrap(),
        |world, hero| world.insert_component(hero, hoard(1)).unwrap(),
        |world, hero| world.set_avatar(hero, Some(7)).unwrap(),
        |world, _| _ = world.spawn().id().unwrap(),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let mut fight = Fight::over(lag(0), 1);
        let hero = fight.hero;
        change(fight.world_mut(SERVER), hero);
        assert!(
            matches!(fight.check(), Err(Divergence::Differs { player: ANN, .. })),
            "change {number}"
        );
        fight.converge();
    }
}

#[test]
fn the_check_notices_surplus_actors_pending_keys_and_lost_connections() {
    let mut fight = Fight::new();
    let (hero, foe) = (fight.hero, fight.foe);
    fight.on(SERVER).despawn(foe).unwrap();
    assert!(matches!(fight.check(), Err(Divergence::Surplus { actor, .. }) if actor == foe));
    fight.on(ANN).activate::<Gun>(hero).unwrap();
    assert!(matches!(
        fight.check(),
        Err(Divergence::Pending { player: ANN, .. })
    ));
    fight.server_mut().kick(ANN);
    assert!(matches!(
        fight.settle(),
        Err(Divergence::NotConnected { player: ANN, .. })
    ));
}

/// A player who mashes every button.
fn mash(world: &mut World, engine: &mut Engine, dice: &mut Dice, me: ActorId, other: ActorId) {
    let mut world = world.with(engine);
    // Most of these are refused most of the time.
    _ = match dice.below(90) {
        0..=3 => world.press(me, TRIGGER),
        4..=6 => world.release(me, TRIGGER),
        7..=8 => world.activate::<Fireball>(me).map(drop),
        9..=14 => world.supply_target(me, other).map(drop),
        15 => world.activate::<Combo>(me).map(drop),
        16 => world.activate::<Swing>(me).map(drop),
        17 => world.activate::<Opener>(me).map(drop),
        18 => world.activate::<Dash>(me).map(drop),
        19 => world.activate::<Rally>(me).map(drop),
        20 => world.activate::<Crossbow>(me).map(drop),
        21 => world.cancel_all(me).map(drop),
        22..=24 => world
            .press(me, COMBO)
            .and_then(|()| world.release(me, COMBO)),
        25..=27 => world
            .activate_with::<Use>(me, using([HASTE, REGEN, RAGE, CLEANSE][dice.below(4)]))
            .map(drop),
        28 => world
            .activate_with::<Strike>(me, using(STUN).with_target(other))
            .map(drop),
        _ => Ok(()),
    };
}

pub(crate) fn brawl(fight: &mut Fight, dice: &mut Dice) {
    let (hero, foe) = (fight.hero, fight.foe);
    fight.step_with(|side, world, engine| match side {
        Side::Client(ANN) => mash(world, engine, dice, hero, foe),
        Side::Client(BOB) => mash(world, engine, dice, foe, hero),
        Side::Client(_) => {}
        Side::Server => {
            let actor = [hero, foe][dice.below(2)];
            _ = match dice.below(150) {
                0 => world.apply(STUN, actor).map(drop),
                1..=3 => world.set_base(actor, Vitals::MANA, dice.below(100) as f32),
                4 => world.set_replication(
                    actor,
                    [ReplicationMode::Full, ReplicationMode::Mixed][dice.below(2)],
                ),
                5 => world.insert_component(actor, hoard(dice.below(200))),
                _ => Ok(()),
            };
        }
    });
}

fn play(link: Conditions, seed: u64) -> Fight {
    let (mut fight, mut dice) = (Fight::over(link, seed), Dice(seed));
    (0..600).for_each(|_| brawl(&mut fight, &mut dice));
    for (player, actor) in [(ANN, fight.hero), (BOB, fight.foe)] {
        fight.on(player).release(actor, TRIGGER).unwrap();
        fight.on(SERVER).cancel_all(actor).unwrap();
    }
    fight.run(120);
    fight
        .settle()
        .unwrap_or_else(|divergence| panic!("seed {seed}: {divergence}"));
    fight
}

#[test]
fn a_brawl_converges_and_every_key_and_cue_ends_once() {
    for seed in 0..crate::fuzz::rounds(8) {
        let link = [lag(0), lag(200), awful(), awful().round_trip(ms(500))][seed as usize % 4];
        let mut fight = play(link, seed);
        assert!(fight.server().stats().activations > 20);
        for player in [ANN, BOB] {
            let events = fight.events(player);
            let mut open = Vec::new();
            for event in &events {
                match event {
                    Event::Predicted { key, .. } => open.push(key),
                    Event::PredictionCaughtUp { key, .. }
                    | Event::PredictionRejected { key, .. } => {
                        let at = open.iter().position(|open| *open == key);
                        open.remove(at.unwrap_or_else(|| panic!("seed {seed}: {key} ended twice")));
                    }
                    _ => {}
                }
            }
            assert!(open.is_empty(), "seed {seed}: {open:?} never ended");
            let shown = fight
                .world(player)
                .actors()
                .flat_map(|actor| actor.cues())
                .count();
            let began = count!(
                events,
                Event::Cue {
                    phase: gas_core::CuePhase::WhileActive,
                    ..
                }
            );
            let ended = count!(
                events,
                Event::Cue {
                    phase: gas_core::CuePhase::Removed,
                    ..
                }
            );
            assert_eq!(began, ended + shown, "seed {seed}");
        }
    }
}

#[test]
fn the_same_seed_plays_the_same_match() {
    let outcome = |seed| {
        let fight = play(awful(), seed);
        (
            fight.world(SERVER).state_hash(),
            fight.server().stats().commands,
        )
    };
    assert_eq!(outcome(3), outcome(3));
    assert_ne!(outcome(3), outcome(4));
}
