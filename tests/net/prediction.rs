//! What a client predicts, what it leaves to the server, and what the game sees of either.

use crate::{fight::*, game::*};
use gas_core::{Attribute, Cause, EffectId, Error, Event, ReplicationMode};
use gas_net::{ServerConfig, sim::Route};

/// Each value that an attribute took on Ann's client, and the tick of it, counted from her first use.
fn history(fight: &mut Fight, uses: &[(u64, EffectId)], attribute: Attribute) -> Vec<(u64, f32)> {
    let (hero, mut seen) = (fight.hero, Vec::new());
    for tick in 0..200 {
        for (_, effect) in uses.iter().filter(|(at, _)| *at == tick) {
            fight
                .on(ANN)
                .activate_with::<Use>(hero, using(*effect))
                .unwrap();
        }
        seen.extend(
            values(&fight.events(ANN), attribute)
                .into_iter()
                .map(|value| (tick, value)),
        );
        fight.step();
    }
    fight.check().unwrap();
    assert_eq!(fight.corrections(), 0);
    seen
}

#[test]
fn a_timed_percentage_starts_and_ends_on_the_clients_own_ticks() {
    for mode in [ReplicationMode::Mixed, ReplicationMode::Full] {
        let mut fight = Fight::new();
        let hero = fight.hero;
        fight.on(SERVER).set_replication(hero, mode).unwrap();
        fight.converge();
        let seen = history(&mut fight, &[(0, HASTE), (5, HASTE)], Vitals::SPEED);
        assert_eq!(seen, [(0, 150.0), (5, 200.0), (60, 150.0), (65, 100.0)]);
    }
}

#[test]
fn periods_are_predicted() {
    let seen = history(&mut Fight::new(), &[(0, REGEN)], Vitals::MANA);
    assert_eq!(seen, [(10, 101.0), (20, 102.0), (30, 103.0), (40, 104.0)]);
}

#[test]
fn stacks_and_their_limit_are_predicted() {
    let seen = history(
        &mut Fight::new(),
        &[(0, RAGE), (2, RAGE), (20, RAGE), (22, RAGE)],
        Vitals::ARMOUR,
    );
    assert_eq!(seen, [(0, 1.0), (2, 2.0), (20, 3.0), (82, 0.0)]);
}

#[test]
fn removal_is_predicted_of_confirmed_and_of_predicted_effects() {
    for at in [3, 30] {
        let seen = history(
            &mut Fight::new(),
            &[(0, HASTE), (at, CLEANSE)],
            Vitals::SPEED,
        );
        assert_eq!(seen, [(0, 150.0), (at, 100.0)]);
    }
}

#[test]
fn executions_are_predicted() {
    assert_eq!(
        history(&mut Fight::new(), &[(0, HALVE), (4, HALVE)], Vitals::HEALTH),
        [(0, 50.0), (4, 25.0)]
    );
}

#[test]
fn a_roll_and_a_hidden_value_are_left_to_the_server() {
    assert_eq!(
        history(&mut Fight::new(), &[(0, LUCK)], Vitals::SHOTS),
        [(13, 1.0)]
    );
    assert_eq!(
        history(&mut Fight::new(), &[(0, OMEN)], Vitals::SHOTS),
        [(13, 7.0)]
    );
}

#[test]
fn in_minimal_mode_nothing_is_predicted() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight
        .on(SERVER)
        .set_replication(hero, ReplicationMode::Minimal)
        .unwrap();
    fight.converge();
    assert_eq!(
        history(&mut fight, &[(0, HASTE)], Vitals::SPEED),
        [(13, 150.0), (73, 100.0)]
    );
}

#[test]
fn a_right_prediction_gives_no_event_but_its_confirmation() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    assert!(
        fight.has(ANN, tag::STATE_CASTING)
            && fight.world(ANN).can_activate::<Fireball>(hero).is_err()
    );
    fight.forget_events();
    fight.run(40);
    let events = fight.events(ANN);
    assert!(
        matches!(events[..], [Event::PredictionCaughtUp { .. }]),
        "{events:#?}"
    );
}

#[test]
fn news_from_the_server_under_a_prediction_is_no_correction() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight
        .on(SERVER)
        .set_base(hero, Vitals::HEALTH, 10.0)
        .unwrap();
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.converge();
    assert_eq!(
        count!(
            fight.events(ANN),
            Event::AttributeChanged {
                cause: Cause::Replicated,
                ..
            }
        ),
        1
    );
    assert_eq!(fight.corrections(), 0);
}

#[test]
fn a_prediction_is_replayed_on_newer_state() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(SERVER).set_base(hero, Vitals::MANA, 50.0).unwrap();
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.converge();
    assert_eq!(values(&fight.events(ANN), Vitals::MANA), [80.0, 30.0]);
}

#[test]
fn a_replay_runs_no_ability_code() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).activate::<Combo>(hero).unwrap();
    for _ in 0..30 {
        fight.on(SERVER).add_base(hero, Vitals::SPEED, 1.0).unwrap();
        fight.step();
    }
    assert_eq!(fight.host(ANN).steps, COMBO_STEPS[..1]);
}

#[test]
fn a_tag_from_the_server_cancels_a_predicted_ability() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.converge();
    fight.on(SERVER).apply(STUN, hero).unwrap();
    assert_eq!(fight.until(|fight| fight.running(ANN) == 0), 6);
    fight.converge();
    assert_eq!(
        count!(
            fight.events(ANN),
            Event::AbilityEnded {
                cancelled: true,
                ..
            }
        ),
        1
    );
}

#[test]
fn a_prediction_stays_until_its_own_actor_is_confirmed() {
    // With so small a budget, the acknowledgement of a key often comes without the actor.
    let mut fight = Fight::configured(
        ServerConfig::new().budget(100),
        lag(100).loss(0.2).jitter(ms(20)),
        1,
    );
    let hero = fight.hero;
    fight.on(ANN).press(hero, TRIGGER).unwrap();
    for tick in 0..300 {
        if tick % 100 == 0 {
            fight
                .on(SERVER)
                .insert_component(hero, hoard(150 + tick))
                .unwrap();
        }
        fight.step();
    }
    fight.on(ANN).release(hero, TRIGGER).unwrap();
    fight.converge();
    let shots = values(&fight.events(ANN), Vitals::SHOTS);
    assert_eq!(
        shots,
        (1..=fight.server().stats().activations)
            .map(|shot| shot as f32)
            .collect::<Vec<_>>()
    );
}

#[test]
fn a_cost_on_a_component_is_replayed_and_taken_back() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let bolts = |fight: &Fight| fight.world(ANN).component::<Quiver>(hero).unwrap().bolts;
    fight
        .on(SERVER)
        .insert_component(hero, Quiver { bolts: 20 })
        .unwrap();
    fight.on(ANN).activate::<Crossbow>(hero).unwrap();
    assert_eq!(bolts(&fight), 4);
    fight.run(8);
    assert_eq!(bolts(&fight), 19);
    fight.on(SERVER).apply(STUN, hero).unwrap();
    fight.on(ANN).activate::<Crossbow>(hero).unwrap();
    assert_eq!(bolts(&fight), 18);
    fight.converge();
    assert_eq!(bolts(&fight), 19);
}

#[test]
fn a_cost_on_the_engine_is_paid_once_and_refunded_once() {
    let mut fight = Fight::over(lag(200).duplication(0.5), 1);
    let hero = fight.hero;
    let spent = |fight: &Fight| [fight.host(SERVER).fuel_spent, fight.host(ANN).fuel_spent];
    fight.on(ANN).activate::<Flare>(hero).unwrap();
    fight.converge();
    assert_eq!(spent(&fight), [1, 1]);
    fight.on(SERVER).apply(STUN, hero).unwrap();
    fight.on(ANN).activate::<Flare>(hero).unwrap();
    assert_eq!(spent(&fight), [1, 2]);
    fight.run(60);
    assert_eq!(spent(&fight), [1, 1]);
}

#[test]
fn a_spawn_has_one_id_on_both_sides_and_is_cancelled_if_rejected() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).activate::<Flare>(hero).unwrap();
    fight.converge();
    assert_eq!(fight.host(ANN).spawns.len(), 1);
    assert_eq!(fight.host(ANN).spawns, fight.host(SERVER).spawns);
    fight.on(SERVER).apply(STUN, hero).unwrap();
    fight.on(ANN).activate::<Flare>(hero).unwrap();
    fight.converge();
    let (doomed, events) = (fight.host(ANN).spawns[1], fight.events(ANN));
    assert_eq!(
        (
            count!(events, Event::SpawnCancelled { .. }),
            count!(events, Event::SpawnCancelled { spawn, .. } if *spawn == doomed)
        ),
        (1, 1)
    );
}

#[test]
fn motion_is_predicted_and_goes_as_far_on_both_sides() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).activate::<Dash>(hero).unwrap();
    fight.run(3);
    assert!(fight.host(ANN).moved > 0.0 && fight.host(SERVER).moved == 0.0);
    fight.run(60);
    assert!((fight.host(ANN).moved - 3.0).abs() < 1e-4);
    assert_eq!(fight.host(ANN).moved, fight.host(SERVER).moved);
}

#[test]
fn a_handle_to_a_predicted_effect_names_the_servers_copy() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight
        .on(ANN)
        .activate_with::<Use>(hero, using(HASTE))
        .unwrap();
    let handle = fight
        .world(ANN)
        .actor(hero)
        .unwrap()
        .effects()
        .next()
        .unwrap()
        .handle();
    fight.converge();
    assert!(fight.world(ANN).effect(handle).is_ok() && fight.world(SERVER).effect(handle).is_ok());
}

#[test]
fn another_actor_is_predicted_on_only_where_the_ability_asks() {
    let mut fight = Fight::new();
    let (hero, foe) = (fight.hero, fight.foe);
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.on(ANN).supply_target(hero, foe).unwrap();
    assert_eq!(fight.world(ANN).value(foe, Vitals::HEALTH), Ok(100.0));
    fight
        .on(ANN)
        .activate_with::<Strike>(hero, using(HALVE).with_target(foe))
        .unwrap();
    assert_eq!(fight.world(ANN).value(foe, Vitals::HEALTH), Ok(50.0));
    fight.run(20);
    assert_eq!(
        (
            values(&fight.events(ANN), Vitals::HEALTH),
            fight.corrections()
        ),
        (vec![50.0], 0)
    );
}

#[test]
fn a_timed_effect_on_another_is_predicted_only_if_its_effects_are_received() {
    for (mode, at_once) in [
        (ReplicationMode::Full, 150.0),
        (ReplicationMode::Mixed, 100.0),
    ] {
        let mut fight = Fight::new();
        let (hero, foe) = (fight.hero, fight.foe);
        fight.on(SERVER).set_replication(foe, mode).unwrap();
        fight.converge();
        fight
            .on(ANN)
            .activate_with::<Strike>(hero, using(HASTE).with_target(foe))
            .unwrap();
        assert_eq!(fight.world(ANN).value(foe, Vitals::SPEED), Ok(at_once));
        fight.run(100);
        assert_eq!(
            (
                values(&fight.events(ANN), Vitals::SPEED),
                fight.corrections()
            ),
            (vec![150.0, 100.0], 0),
            "{mode:?}"
        );
    }
}

#[test]
fn a_wrong_guess_about_an_actor_that_never_changes_is_still_corrected() {
    let mut fight = Fight::new();
    let (hero, foe) = (fight.hero, fight.foe);
    fight
        .on(SERVER)
        .add_local_tag(foe, tag::STATE_WARDED)
        .unwrap();
    fight
        .on(ANN)
        .activate_with::<Strike>(hero, using(HALVE).with_target(foe))
        .unwrap();
    fight.converge();
    let events = fight.events(ANN);
    assert_eq!(
        (values(&events, Vitals::HEALTH), rejections(&events)),
        (vec![50.0, 100.0], vec![])
    );
    assert_eq!(
        count!(
            events,
            Event::AttributeChanged {
                cause: Cause::Correction,
                ..
            }
        ),
        1
    );
    assert_eq!(
        count!(events, Event::Corrected { actor, .. } if *actor == foe),
        1
    );
}

#[test]
fn predictions_leave_with_their_actor() {
    let mut fight = Fight::new();
    let (hero, foe) = (fight.hero, fight.foe);
    fight
        .on(ANN)
        .activate_with::<Strike>(hero, using(HALVE).with_target(foe))
        .unwrap();
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.on(SERVER).despawn(hero).unwrap();
    fight.server_mut().set_relevant(ANN, foe, false).unwrap();
    fight.withhold(Route::ToServer(ANN), 8);
    assert_eq!(fight.world(ANN).actors().count(), 0);
    fight.converge();
    assert_eq!(rejections(&fight.events(ANN)).len(), 2);
}

#[test]
fn a_client_changes_nothing_outside_a_window() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    assert_eq!(
        fight.on(ANN).apply(HASTE, hero).unwrap_err(),
        Error::NotAuthority
    );
    assert_eq!(fight.on(ANN).despawn(hero), Err(Error::NotAuthority));
    assert!(fight.world_mut(ANN).spawn().id().is_err());
    fight.check().unwrap();
}

#[test]
fn the_game_can_open_a_window_which_the_server_follows_or_not() {
    for follows in [true, false] {
        let mut fight = Fight::new();
        let hero = fight.hero;
        fight
            .world_mut(ANN)
            .predict(hero, tag::EVENT_TAUNT, |world| {
                world.apply(WARD, hero).unwrap()
            })
            .unwrap();
        for _ in 0..40 {
            fight.step();
            for event in fight.events(SERVER) {
                if let (Event::WindowOpened { actor, window, .. }, true) = (event, follows) {
                    fight
                        .world_mut(SERVER)
                        .in_window(window, |world| world.apply(WARD, actor).unwrap());
                }
            }
        }
        let expected: &[f32] = if follows { &[25.0] } else { &[25.0, 0.0] };
        assert_eq!(values(&fight.events(ANN), Vitals::ARMOUR), expected);
        assert_eq!(fight.corrections(), u64::from(!follows));
    }
}

#[test]
fn a_discard_scope_changes_and_sends_nothing() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight
        .world_mut(ANN)
        .unpredicted(|world| world.apply(WARD, hero))
        .unwrap();
    assert_eq!(fight.events(ANN), []);
    fight.check().unwrap();
}

#[test]
fn actors_past_the_limit_are_left_to_the_server() {
    let mut fight = Fight::new();
    let spawn = |_| {
        fight
            .world_mut(SERVER)
            .spawn()
            .with(Vitals::default())
            .id()
            .unwrap()
    };
    let crowd: gas_core::TargetData = (0..100).map(spawn).collect();
    fight.converge();
    let hero = fight.hero;
    fight
        .on(ANN)
        .activate_with::<Strike>(hero, using(HALVE).with_target(crowd))
        .unwrap();
    assert_eq!(
        values(&fight.events(ANN), Vitals::HEALTH),
        [50.0; 63],
        "the hero is the 64th"
    );
    fight.converge();
    assert_eq!(
        (
            values(&fight.events(ANN), Vitals::HEALTH),
            fight.corrections()
        ),
        (vec![50.0; 37], 0)
    );
}

#[test]
fn a_spawn_and_an_engine_cost_are_undone_only_if_their_actor_dies_first() {
    for (dies_after, undone) in [(0, 1), (7, 0)] {
        let mut fight = Fight::new();
        let hero = fight.hero;
        fight.on(ANN).activate::<Flare>(hero).unwrap();
        fight.run(dies_after);
        fight.on(SERVER).despawn(hero).unwrap();
        fight.converge();
        assert_eq!(
            count!(fight.events(ANN), Event::SpawnCancelled { .. }),
            undone
        );
        assert_eq!(fight.host(ANN).fuel_spent, fight.host(SERVER).fuel_spent);
    }
}
