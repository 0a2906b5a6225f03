//! What is sent, when it is sent again, and how it is applied.

use crate::{fight::*, game::*};
use gas_core::{Error, Event, ReplicationMode, Spec, secs};
use gas_net::sim::Route;

fn updates_to(fight: &Fight, player: gas_core::PlayerId) -> u64 {
    fight.server().client_stats(player).unwrap().updates_sent
}

#[test]
fn a_change_is_repeated_to_the_owner_and_sent_once_to_others() {
    let mut fight = Fight::new();
    let (hero, before) = (
        fight.hero,
        [ANN, BOB].map(|player| updates_to(&fight, player)),
    );
    fight
        .on(SERVER)
        .set_base(hero, Vitals::HEALTH, 50.0)
        .unwrap();
    fight.run(100);
    assert_eq!(
        updates_to(&fight, ANN) - before[0],
        12,
        "once a tick for a round trip"
    );
    assert_eq!(updates_to(&fight, BOB) - before[1], 1);
}

#[test]
fn a_lost_update_is_sent_again() {
    let mut fight = Fight::new();
    let (hero, before) = (fight.hero, updates_to(&fight, BOB));
    fight
        .on(SERVER)
        .set_base(hero, Vitals::HEALTH, 50.0)
        .unwrap();
    fight.withhold(Route::ToClient(BOB), 1);
    fight.run(30);
    assert_eq!(fight.value(BOB, Vitals::HEALTH), 50.0);
    assert_eq!(updates_to(&fight, BOB) - before, 2);
    assert_eq!(fight.server().stats().packets_lost, 1);
}

#[test]
fn an_update_stands_alone() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight
        .on(SERVER)
        .set_base(hero, Vitals::HEALTH, 50.0)
        .unwrap();
    fight.withhold(Route::ToClient(BOB), 1);
    fight.on(SERVER).set_base(hero, Vitals::SPEED, 7.0).unwrap();
    assert_eq!(
        fight.until(|fight| fight.value(BOB, Vitals::SPEED) == 7.0),
        6
    );
    assert_eq!(fight.value(BOB, Vitals::HEALTH), 50.0);
}

#[test]
fn a_value_that_changes_back_ends_right_whichever_packet_is_lost() {
    for lost in 0..2 {
        let mut fight = Fight::new();
        let hero = fight.hero;
        for (number, health) in [50.0, 100.0].into_iter().enumerate() {
            fight
                .on(SERVER)
                .set_base(hero, Vitals::HEALTH, health)
                .unwrap();
            fight.withhold(Route::ToClient(if number == lost { BOB } else { ANN }), 1);
        }
        fight.run(40);
        assert_eq!(
            [ANN, BOB].map(|player| fight.value(player, Vitals::HEALTH)),
            [100.0; 2]
        );
    }
}

#[test]
fn an_old_update_never_replaces_a_newer_one() {
    let mut fight = Fight::over(lag(100).jitter(ms(45)).duplication(0.5).reordering(0.5), 1);
    let hero = fight.hero;
    for _ in 0..200 {
        fight.on(SERVER).add_base(hero, Vitals::SPEED, 1.0).unwrap();
        fight.step();
    }
    fight.converge();
    for player in [ANN, BOB] {
        let seen = values(&fight.events(player), Vitals::SPEED);
        assert!(
            seen.len() > 40 && seen.is_sorted_by(|a, b| a < b),
            "{seen:?}"
        );
    }
}

#[test]
fn a_late_update_does_not_bring_back_a_despawned_actor() {
    let mut fight = Fight::new();
    let minion = fight
        .world_mut(SERVER)
        .spawn()
        .with(Vitals::default())
        .id()
        .unwrap();
    let late = fight.withhold(Route::ToClient(BOB), 1);
    fight.on(SERVER).despawn(minion).unwrap();
    fight.run(8);
    let now = fight.now();
    fight.client_mut(BOB).receive(now, &late[0]).unwrap();
    fight.step();
    assert!(!fight.world(BOB).contains(minion));
}

#[test]
fn a_reused_index_is_a_new_actor() {
    for seed in 0..5 {
        let mut fight = Fight::over(awful(), seed);
        let mut minion = fight.world_mut(SERVER).spawn().id().unwrap();
        for round in 0..40 {
            fight.on(SERVER).despawn(minion).unwrap();
            fight.run(round % 3);
            minion = fight
                .world_mut(SERVER)
                .spawn()
                .with(Vitals {
                    speed: round as f32,
                    ..Vitals::default()
                })
                .id()
                .unwrap();
            fight.run(round % 4);
        }
        fight.converge();
        let events = fight.events(BOB);
        assert_eq!(
            count!(events, Event::Spawned { .. }),
            count!(events, Event::Despawned { .. }) + 1
        );
        assert_eq!(values(&events, Vitals::SPEED), [0f32; 0]);
    }
}

#[test]
fn the_mode_decides_who_gets_effects_and_all_get_tags_and_cues() {
    use ReplicationMode::*;
    for (mode, effects) in [(Full, [1, 1]), (Mixed, [1, 0]), (Minimal, [0, 0])] {
        let mut fight = Fight::new();
        let hero = fight.hero;
        fight.on(SERVER).set_replication(hero, mode).unwrap();
        fight.on(SERVER).apply(WARD, hero).unwrap();
        fight.converge();
        for (player, effects) in [ANN, BOB].into_iter().zip(effects) {
            let actor = fight.world(player).actor(hero).unwrap();
            assert_eq!(
                (actor.effects().count(), actor.cues().count()),
                (effects, 1),
                "{mode:?}"
            );
            assert!(actor.has_tag(tag::STATE_WARDED));
            assert_eq!(actor.value(Vitals::ARMOUR), Ok(25.0));
            assert_eq!(actor.grants().count() > 0, player == ANN);
        }
    }
}

#[test]
fn each_attribute_goes_to_its_audience() {
    let fight = Fight::new();
    let audiences = [
        (Vitals::HEALTH, [true, true]),
        (Vitals::MANA, [true, false]),
        (Vitals::THREAT, [false, true]),
        (Vitals::SECRET, [false, false]),
    ];
    for (attribute, expected) in audiences {
        let hidden = |player| {
            matches!(
                fight.world(player).value(fight.hero, attribute),
                Err(Error::Hidden { .. })
            )
        };
        assert_eq!([!hidden(ANN), !hidden(BOB)], expected);
        let listed = |player| {
            let values = fight.world(player).values(attribute).unwrap();
            values.iter().any(|(actor, _)| actor == fight.hero)
        };
        assert_eq!([ANN, BOB].map(listed), expected);
    }
}

#[test]
fn rep_notify_gets_the_old_value_after_the_whole_update() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.host_mut(BOB).notified.clear();
    fight
        .on(SERVER)
        .set_base(hero, Vitals::HEALTH, 60.0)
        .unwrap();
    fight.on(SERVER).add_tag(hero, tag::STATE_STUNNED).unwrap();
    fight.run(60);
    assert_eq!(
        fight.host(BOB).notified,
        [Notified::Health {
            old: 100.0,
            new: 60.0,
            stunned: true
        }]
    );
    assert_eq!(fight.host(SERVER).notified, []);
}

#[test]
fn rep_notify_always_also_hears_the_server_confirm_a_prediction() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.host_mut(ANN).notified.clear();
    fight
        .on(ANN)
        .activate_with::<Use>(hero, using(HARDEN))
        .unwrap();
    fight.run(60);
    let notified = &fight.host(ANN).notified;
    assert_eq!(count!(notified, Notified::Health { .. }), 0, "{notified:?}");
    assert_eq!(
        count!(notified, Notified::Armour { old: 5.0, new: 5.0 }),
        1,
        "{notified:?}"
    );
}

#[test]
fn a_running_timer_costs_nothing_and_a_late_joiner_reads_it_right() {
    let mut fight = Fight::new();
    let (hero, start) = (fight.hero, fight.world(SERVER).now());
    fight
        .on(SERVER)
        .set_replication(hero, ReplicationMode::Full)
        .unwrap();
    let haste = fight
        .on(SERVER)
        .apply(Spec::new(HASTE).with_duration(secs(10.0)), hero)
        .unwrap()
        .handle()
        .unwrap();
    fight.run(30);
    let before = fight.server().stats().updates_sent;
    fight.run(200);
    assert_eq!(fight.server().stats().updates_sent, before);
    let late = fight.join();
    fight.converge();
    for player in [ANN, BOB, late] {
        let world = fight.world(player);
        assert_eq!(
            world.now() + world.effect(haste).unwrap().remaining().unwrap().ticks(),
            start + 600
        );
    }
}

#[test]
fn loose_tags_are_replicated_or_local() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(SERVER).add_tag(hero, tag::STATE_STUNNED).unwrap();
    fight
        .on(SERVER)
        .add_local_tag(hero, tag::STATE_WARDED)
        .unwrap();
    fight
        .on(ANN)
        .add_local_tag(hero, tag::STATE_CASTING)
        .unwrap();
    assert_eq!(
        fight.on(ANN).add_tag(hero, tag::STATE_WARDED),
        Err(Error::NotAuthority)
    );
    fight.converge();
    let held = |fight: &Fight, tag| {
        [
            fight.has(SERVER, tag),
            fight.has(ANN, tag),
            fight.has(BOB, tag),
        ]
    };
    assert_eq!(held(&fight, tag::STATE_STUNNED), [true, true, true]);
    assert_eq!(held(&fight, tag::STATE_WARDED), [true, false, false]);
    assert_eq!(held(&fight, tag::STATE_CASTING), [false, true, false]);
    fight
        .on(SERVER)
        .remove_tag(hero, tag::STATE_STUNNED)
        .unwrap();
    fight.converge();
    assert_eq!(held(&fight, tag::STATE_STUNNED), [false; 3]);
    assert!(fight.has(ANN, tag::STATE_CASTING));
}
