//! Cues across the network.

use crate::{fight::*, game::*};
use gas_core::{Cue, CuePhase::*, Event, ReplicationMode, Spec, ticks};
use gas_net::sim::Route;

#[test]
fn a_predicted_cue_plays_at_once_and_only_once() {
    let mut fight = Fight::over(lag(200).duplication(0.5), 1);
    let hero = fight.hero;
    fight.on(ANN).activate::<Gun>(hero).unwrap();
    assert_eq!(phases(&fight.events(ANN), tag::CUE_SHOT), [Executed]);
    fight.run(60);
    assert_eq!(phases(&fight.events(ANN), tag::CUE_SHOT), []);
    assert_eq!(phases(&fight.events(BOB), tag::CUE_SHOT), [Executed]);
}

#[test]
fn a_lasting_cue_has_each_phase_once_on_every_side() {
    for mode in [
        ReplicationMode::Full,
        ReplicationMode::Mixed,
        ReplicationMode::Minimal,
    ] {
        for seed in 0..3 {
            let mut fight = Fight::over(lag(200).jitter(ms(20)).loss(0.1).duplication(0.3), seed);
            let hero = fight.hero;
            fight.on(SERVER).set_replication(hero, mode).unwrap();
            fight.converge();
            fight
                .on(ANN)
                .activate_with::<Use>(hero, using(HASTE))
                .unwrap();
            fight.run(200);
            for side in [SERVER, ANN.into(), BOB.into()] {
                let seen = phases(&fight.events(side), tag::CUE_GLOW);
                assert_eq!(
                    seen,
                    [OnActive, WhileActive, Removed],
                    "{mode:?} on {side:?}"
                );
            }
        }
    }
}

#[test]
fn each_period_shows_once_whether_or_not_it_was_predicted() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(SERVER).apply(BURNING, hero).unwrap();
    fight.run(200);
    for player in [ANN, BOB] {
        let seen = phases(&fight.events(player), tag::CUE_FIRE);
        assert_eq!(
            seen,
            [
                OnActive,
                WhileActive,
                Executed,
                Executed,
                Executed,
                Executed,
                Removed
            ],
            "{player}"
        );
    }
}

#[test]
fn a_period_that_the_client_ran_past_before_hearing_of_it_still_shows() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let quick = Spec::new(BURNING)
        .with_duration(ticks(20.0))
        .with_period(ticks(4.0));
    fight.on(SERVER).apply(quick, hero).unwrap();
    fight.run(100);
    let events = fight.events(ANN);
    assert_eq!(count!(phases(&events, tag::CUE_FIRE), Executed), 5);
    assert_eq!(fight.value(ANN, Vitals::HEALTH), 75.0);
}

#[test]
fn one_shot_cues_may_be_lost_but_are_never_doubled() {
    let mut fight = Fight::over(awful().duplication(0.8), 1);
    let hero = fight.hero;
    for number in 0..200 {
        fight
            .on(SERVER)
            .fire_cue(hero, Cue::new(tag::CUE_SHOT).with_magnitude(number as f32))
            .unwrap();
        fight.step();
    }
    fight.run(60);
    let magnitude = |event| {
        if let Event::Cue { cue, .. } = event {
            Some(cue.magnitude() as u32)
        } else {
            None
        }
    };
    let mut seen: Vec<_> = fight
        .events(BOB)
        .into_iter()
        .filter_map(magnitude)
        .collect();
    seen.sort_unstable();
    assert!(
        (110..170).contains(&seen.len()) && seen.is_sorted_by(|a, b| a < b),
        "{seen:?}"
    );
}

#[test]
fn a_cue_carries_all_its_data() {
    let mut fight = Fight::new();
    let (hero, foe) = (fight.hero, fight.foe);
    let sent = Cue::new(tag::CUE_SHOT)
        .with_instigator(foe)
        .with_magnitude(2.5)
        .with_level(3.0)
        .with_location([1.0, 2.0, 3.5])
        .with_payload(&Note("crit".into()));
    fight.on(SERVER).fire_cue(hero, sent.clone()).unwrap();
    fight.on(SERVER).add_cue(hero, sent.clone()).unwrap();
    fight.run(10);
    let events = fight.events(BOB);
    assert_eq!(
        count!(events, Event::Cue { actor, cue, .. } if *actor == hero && *cue == sent),
        3,
        "{events:?}"
    );
}

#[test]
fn a_cue_that_starts_and_ends_between_two_sends_shows_once() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let glow = fight.on(SERVER).add_cue(hero, tag::CUE_GLOW).unwrap();
    fight.on(SERVER).remove_cue(glow).unwrap();
    fight.run(30);
    for player in [ANN, BOB] {
        assert_eq!(
            phases(&fight.events(player), tag::CUE_GLOW),
            [OnActive, WhileActive, Removed]
        );
    }
}

#[test]
fn a_brief_cue_shows_once_whether_or_not_its_start_arrived() {
    for start_arrives in [true, false] {
        let mut fight = Fight::new();
        let hero = fight.hero;
        let glow = fight.on(SERVER).add_cue(hero, tag::CUE_GLOW).unwrap();
        fight.withhold(Route::ToClient(if start_arrives { ANN } else { BOB }), 2);
        fight.on(SERVER).remove_cue(glow).unwrap();
        fight.run(60);
        assert_eq!(
            phases(&fight.events(BOB), tag::CUE_GLOW),
            [OnActive, WhileActive, Removed]
        );
    }
}

#[test]
fn a_cue_on_an_actor_that_dies_in_the_same_tick_still_shows() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(SERVER).fire_cue(hero, tag::CUE_SHOT).unwrap();
    fight.on(SERVER).despawn(hero).unwrap();
    fight.run(10);
    assert_eq!(phases(&fight.events(BOB), tag::CUE_SHOT), [Executed]);
}

#[test]
fn a_local_cue_stays_on_its_machine_through_updates() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight
        .on(SERVER)
        .add_cue(hero, Cue::new(tag::CUE_FIRE).local())
        .unwrap();
    fight
        .on(SERVER)
        .fire_cue(hero, Cue::new(tag::CUE_FIRE).local())
        .unwrap();
    fight
        .on(ANN)
        .add_cue(hero, Cue::new(tag::CUE_GLOW).local())
        .unwrap();
    fight.on(ANN).activate::<Gun>(hero).unwrap();
    fight.converge();
    let (ann, bob) = (fight.events(ANN), fight.events(BOB));
    assert_eq!(phases(&ann, tag::CUE_GLOW), [OnActive, WhileActive]);
    assert!(
        [
            phases(&ann, tag::CUE_FIRE),
            phases(&bob, tag::CUE_FIRE),
            phases(&bob, tag::CUE_GLOW)
        ]
        .concat()
        .is_empty()
    );
}

#[test]
fn an_abilitys_lasting_cue_ends_with_it_everywhere() {
    let mut fight = Fight::new();
    let (hero, foe) = (fight.hero, fight.foe);
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.run(5);
    fight.on(ANN).supply_target(hero, foe).unwrap();
    fight.run(60);
    for player in [ANN, BOB] {
        assert_eq!(
            phases(&fight.events(player), tag::CUE_CHARGE),
            [OnActive, WhileActive, Removed]
        );
    }
}

#[test]
fn a_cue_starts_again_each_time_its_effect_resumes() {
    // With no wait, its first showing falls between two sends.
    for wait in [0, 30] {
        let mut fight = Fight::new();
        let hero = fight.hero;
        fight.on(SERVER).apply(AURA, hero).unwrap();
        fight.run(wait);
        fight.on(SERVER).apply(STUN, hero).unwrap();
        fight.run(120);
        fight.converge();
        for side in [SERVER, ANN.into(), BOB.into()] {
            assert_eq!(
                phases(&fight.events(side), tag::CUE_GLOW),
                [OnActive, WhileActive, Removed, OnActive, WhileActive],
                "on {side:?}"
            );
        }
    }
}

#[test]
fn a_brief_cue_shows_in_a_turn_that_has_already_had_an_update() {
    let mut fight = Fight::configured(gas_net::ServerConfig::new().turn_based(), lag(50), 1);
    let hero = fight.hero;
    fight.server_mut().tick();
    fight.on(SERVER).apply(HARDEN, hero).unwrap();
    fight.run(30);
    let glow = fight.on(SERVER).add_cue(hero, tag::CUE_GLOW).unwrap();
    fight.on(SERVER).remove_cue(glow).unwrap();
    fight.run(30);
    assert_eq!(
        phases(&fight.events(BOB), tag::CUE_GLOW),
        [OnActive, WhileActive, Removed]
    );
}
