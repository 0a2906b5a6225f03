//! Actors coming into and going out of a client's view.

use crate::{fight::*, game::*};
use gas_core::{CuePhase::*, Error, Event, Refusal};
use gas_net::{Relevancy, ServerConfig};

fn warded() -> Fight {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(SERVER).apply(WARD, hero).unwrap();
    fight.run(60);
    fight.forget_events();
    fight
}

#[test]
fn leaving_removes_the_actor_and_its_cues_and_entering_brings_all_back() {
    let mut fight = warded();
    let hero = fight.hero;
    fight.server_mut().set_relevant(BOB, hero, false).unwrap();
    fight.converge();
    let events = fight.events(BOB);
    assert_eq!(phases(&events, tag::CUE_GLOW), [Removed]);
    assert!(matches!(events.last(), Some(Event::Despawned { .. })));

    fight
        .on(SERVER)
        .set_base(hero, Vitals::HEALTH, 30.0)
        .unwrap();
    fight.on(SERVER).fire_cue(hero, tag::CUE_SHOT).unwrap();
    fight.run(30);
    assert_eq!(fight.events(BOB), []);

    fight.server_mut().set_relevant(BOB, hero, true).unwrap();
    fight.converge();
    assert_eq!(phases(&fight.events(BOB), tag::CUE_GLOW), [WhileActive]);
    assert_eq!(fight.value(BOB, Vitals::HEALTH), 30.0);
}

#[test]
fn a_late_joiner_and_a_reconnecting_client_get_while_active_alone() {
    let mut fight = warded();
    let late = fight.join();
    fight.client_mut(BOB).reconnect();
    fight.converge();
    assert_eq!(phases(&fight.events(late), tag::CUE_GLOW), [WhileActive]);
    assert_eq!(
        phases(&fight.events(BOB), tag::CUE_GLOW),
        [Removed, WhileActive]
    );
}

#[test]
fn an_owner_always_sees_its_actor_and_others_only_by_exception() {
    let mut fight = Fight::configured(
        ServerConfig::new().relevancy(Relevancy::OwnerOnly),
        lag(50),
        1,
    );
    let (hero, foe) = (fight.hero, fight.foe);
    let seen = |fight: &Fight, player| [hero, foe].map(|actor| fight.world(player).contains(actor));
    fight.server_mut().set_relevant(ANN, hero, false).unwrap();
    fight.server_mut().set_relevant(ANN, foe, true).unwrap();
    fight.client_mut(ANN).reconnect();
    fight.converge();
    assert_eq!(
        [seen(&fight, ANN), seen(&fight, BOB)],
        [[true, true], [false, true]]
    );
    fight
        .server_mut()
        .set_relevancy(hero, Relevancy::Everyone)
        .unwrap();
    fight
        .server_mut()
        .set_relevancy(foe, Relevancy::OwnerOnly)
        .unwrap();
    fight.converge();
    assert_eq!(
        [seen(&fight, ANN), seen(&fight, BOB)],
        [[true, false], [true, true]]
    );
}

#[test]
fn a_rule_dies_with_its_actor() {
    let mut fight = Fight::new();
    let spy = fight.world_mut(SERVER).spawn().id().unwrap();
    fight
        .server_mut()
        .set_relevancy(spy, Relevancy::OwnerOnly)
        .unwrap();
    fight.run(20);
    fight.on(SERVER).despawn(spy).unwrap();
    let heir = fight.world_mut(SERVER).spawn().id().unwrap();
    assert_eq!(
        fight.server_mut().set_priority(spy, 2).unwrap_err().actor,
        spy
    );
    fight.converge();
    let events = fight.events(BOB);
    assert!(
        matches!(events[..], [Event::Spawned { actor, .. }] if actor == heir),
        "{events:?}"
    );
}

#[test]
fn flickering_relevancy_and_ownership_end_right_over_a_bad_link() {
    for seed in 0..8 {
        let (mut fight, mut dice) = (Fight::over(awful(), seed), Dice(seed));
        let hero = fight.hero;
        for _ in 0..300 {
            match dice.below(16) {
                0..=2 => fight
                    .server_mut()
                    .set_relevant([ANN, BOB][dice.below(2)], hero, dice.below(2) == 0)
                    .unwrap(),
                3 => fight
                    .on(SERVER)
                    .set_owner(hero, [Some(ANN), Some(BOB), None][dice.below(3)])
                    .unwrap(),
                4 => fight
                    .on(SERVER)
                    .insert_component(hero, hoard(dice.below(300)))
                    .unwrap(),
                5..=7 => _ = fight.on([ANN, BOB][dice.below(2)]).activate::<Gun>(hero),
                _ => fight.on(SERVER).add_base(hero, Vitals::SPEED, 1.0).unwrap(),
            }
            fight.step();
        }
        fight.converge();
    }
}

#[test]
fn a_new_owner_gets_the_private_state_and_the_old_one_loses_it() {
    let mut fight = warded();
    let hero = fight.hero;
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.converge();
    fight.on(SERVER).set_owner(hero, Some(BOB)).unwrap();
    fight.converge();
    assert_eq!([fight.running(SERVER), fight.running(ANN)], [0, 0]);
    assert!(matches!(
        fight.world(ANN).value(hero, Vitals::MANA),
        Err(Error::Hidden { .. })
    ));
    assert_eq!(fight.value(BOB, Vitals::MANA), 80.0);
    assert_eq!(
        fight.on(ANN).press(hero, TRIGGER),
        Err(Refusal::NotOwner.into())
    );
    for player in [ANN, BOB] {
        let glow = phases(&fight.events(player), tag::CUE_GLOW);
        assert!(
            glow.is_empty() || glow == [Removed, WhileActive],
            "{glow:?}"
        );
    }
    fight.on(BOB).activate::<Gun>(hero).unwrap();
    fight.converge();
    assert_eq!(fight.value(SERVER, Vitals::SHOTS), 1.0);
}
