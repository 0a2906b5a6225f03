//! Where abilities run, and what a client may ask for.

use crate::{fight::*, game::*};
use gas_core::{Ability, Error, Event, Grant, Refusal};
use gas_net::{ServerConfig, sim::Side};

/// How often the ability started on the server, on its owner's client and on an observer's.
fn starts<A: Ability>(by: impl Into<Side>) -> [usize; 3] {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(by).activate::<A>(hero).unwrap();
    fight.run(60);
    fight.converge();
    assert_eq!([fight.running(SERVER), fight.running(ANN)], [0, 0]);
    assert_eq!(fight.corrections(), 0);
    [SERVER, ANN.into(), BOB.into()]
        .map(|side| count!(fight.events(side), Event::AbilityActivated { .. }))
}

#[test]
fn each_policy_runs_where_it_says_whichever_side_asks() {
    for by in [SERVER, ANN.into()] {
        assert_eq!(starts::<Gun>(by), [1, 1, 0], "predicted, by {by:?}");
        assert_eq!(starts::<Emote>(by), [0, 1, 0], "local only, by {by:?}");
        assert_eq!(
            starts::<Rally>(by),
            [1, 1, 0],
            "server initiated, by {by:?}"
        );
        assert_eq!(starts::<Audit>(by), [1, 0, 0], "server only, by {by:?}");
    }
}

#[test]
fn a_server_initiated_ability_waits_for_the_server_and_counts_once() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).activate::<Rally>(hero).unwrap();
    assert_eq!(fight.until(|fight| fight.running(ANN) == 1), 13);
    fight.run(60);
    let events = fight.events(ANN);
    assert_eq!(values(&events, Vitals::SHOTS), [1.0, 2.0]);
    assert_eq!(phases(&events, tag::CUE_SHOT).len(), 2);
}

#[test]
fn on_a_listen_server_the_hosts_own_actor_runs_every_policy() {
    let mut fight = Fight::new();
    let host = spawn_hero(fight.world_mut(SERVER), None);
    let mut world = fight.on(SERVER);
    world.activate::<Gun>(host).unwrap();
    world.activate::<Emote>(host).unwrap();
    world.activate::<Rally>(host).unwrap();
    world.activate::<Audit>(host).unwrap();
    fight.run(60);
    assert_eq!(
        count!(
            fight.events(SERVER),
            Event::AbilityEnded {
                cancelled: false,
                ..
            }
        ),
        4
    );
    assert_eq!(fight.world(BOB).value(host, Vitals::SHOTS), Ok(4.0));
}

#[test]
fn another_players_actor_never_activates_on_a_client() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    assert!(fight.on(BOB).activate::<Gun>(hero).is_err());
    assert_eq!(
        fight.on(BOB).press(hero, TRIGGER),
        Err(Refusal::NotOwner.into())
    );
    fight.run(30);
    assert_eq!(fight.server().stats().commands, 0);
}

#[test]
fn security_keeps_a_client_from_starting_or_ending() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    assert_eq!(
        fight.on(ANN).activate::<Curse>(hero),
        Err(Refusal::Policy.into())
    );
    let curse = fight.on(SERVER).activate::<Curse>(hero).unwrap();
    fight.until(|fight| fight.running(ANN) == 1);
    assert_eq!(fight.on(ANN).cancel(curse), Err(Refusal::Policy.into()));
    fight.on(SERVER).cancel(curse).unwrap();
    fight.converge();
    assert_eq!(fight.running(ANN), 0);
}

#[test]
fn the_server_honours_a_cancel_unless_the_ability_says_not_to() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let started = [
        fight.on(ANN).activate::<Fireball>(hero),
        fight.on(ANN).activate::<Stubborn>(hero),
    ];
    fight.run(3);
    for activation in started {
        fight.on(ANN).cancel(activation.unwrap()).unwrap();
    }
    fight.run(20);
    let running: Vec<_> = fight
        .world(SERVER)
        .actor(hero)
        .unwrap()
        .running()
        .map(|running| running.id().name().to_owned())
        .collect();
    assert_eq!(running, ["Stubborn"]);
    fight.run(60);
    fight.converge();
    assert_eq!(fight.value(ANN, Vitals::SHOTS), 1.0);
}

#[test]
fn input_is_forwarded_as_it_is() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).press(hero, 9).unwrap();
    fight.run(20);
    fight.on(ANN).release(hero, 9).unwrap();
    assert!(fight.world(SERVER).actor(hero).unwrap().is_held(9));
    assert_eq!(
        fight.until(|fight| !fight.world(SERVER).actor(hero).unwrap().is_held(9)),
        7
    );
}

#[test]
fn an_ability_granted_and_started_in_one_tick_reaches_the_client() {
    for seed in 0..8 {
        let mut fight = Fight::over(awful(), seed);
        let hero = fight.hero;
        fight
            .on(SERVER)
            .grant_with(hero, Grant::new::<Gift>().activate())
            .unwrap();
        fight.converge();
        assert_eq!([fight.running(SERVER), fight.running(ANN)], [1, 1]);
    }
}

#[test]
fn the_server_stops_waiting_for_a_target_that_never_comes() {
    let mut fight = Fight::configured(ServerConfig::new().client_wait(ms(1000)), lag(200), 1);
    let hero = fight.hero;
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.until(|fight| fight.running(SERVER) == 1);
    assert_eq!(fight.until(|fight| fight.running(SERVER) == 0), 60);
    let events: Vec<_> = fight.world_mut(SERVER).drain_events().collect();
    assert_eq!(
        count!(events, Event::Failed { error, .. } if **error == Error::TimedOut),
        1
    );
    fight.converge();
    assert_eq!(fight.running(ANN), 0);
}
