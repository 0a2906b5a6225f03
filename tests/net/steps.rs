//! The later steps of an ability that runs on both sides, and what becomes of it when one side stops.

use crate::{fight::*, game::*};
use gas_core::Event;
use gas_net::{ServerConfig, sim::Route};

#[test]
fn the_server_follows_a_sync_point_and_a_confirmation() {
    for link in [lag(200), awful()] {
        let mut fight = Fight::over(link, 2);
        let hero = fight.hero;
        fight.on(ANN).activate::<Handshake>(hero).unwrap();
        fight.run(120);
        assert_eq!(fight.value(SERVER, Vitals::SHOTS), 1.0);
        fight.on(ANN).confirm(hero).unwrap();
        fight.converge();
        assert_eq!(fight.value(SERVER, Vitals::SHOTS), 2.0);
        assert_eq!(phases(&fight.events(ANN), tag::CUE_SHOT).len(), 2);
    }
}

#[test]
fn the_engines_part_in_a_step_stands_only_if_the_server_got_that_far() {
    for (cancelled, lost) in [false, true]
        .into_iter()
        .flat_map(|c| [0, 1, 9].map(|l| (c, l)))
    {
        let mut fight = Fight::new();
        let hero = fight.hero;
        fight.on(ANN).activate::<Lob>(hero).unwrap();
        fight.until(|fight| fight.running(SERVER) == 1);
        fight.run(3);
        if cancelled {
            fight.on(SERVER).cancel_all(hero).unwrap();
        }
        fight.withhold(Route::ToClient(ANN), lost);
        fight.run(60);
        fight.check().unwrap();
        let undone = count!(fight.events(ANN), Event::SpawnCancelled { .. });
        let engine = fight.host(ANN);
        assert_eq!(
            (engine.spawns.len(), undone, engine.fuel_spent),
            (1, usize::from(cancelled), i32::from(!cancelled)),
            "with {lost} packets lost"
        );
    }
}

#[test]
fn the_clients_copy_ends_when_ownership_goes_and_returns_between_two_sends() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(SERVER).activate::<Curse>(hero).unwrap();
    fight.run(30);
    fight.on(SERVER).set_owner(hero, None).unwrap();
    fight.on(SERVER).set_owner(hero, Some(ANN)).unwrap();
    fight.run(30);
    fight.on(SERVER).cancel_all(hero).unwrap();
    fight.converge();
    assert_eq!(count!(fight.events(ANN), Event::AbilityEnded { .. }), 1);
}

#[test]
fn an_end_hook_has_its_engine_at_a_reconnect() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).activate::<Sway>(hero).unwrap();
    fight.converge();
    fight.client_mut(ANN).reconnect();
    fight.converge();
    assert_eq!(fight.host(ANN).steps, ["sway ends"]);
}

#[test]
fn a_wait_for_a_player_who_is_away_times_out() {
    let mut fight = Fight::configured(ServerConfig::new().client_wait(ms(1000)), lag(50), 1);
    let hero = fight.hero;
    fight.client_mut(ANN).disconnect();
    fight.until(|fight| !fight.server().is_connected(ANN));
    fight.on(SERVER).activate::<Fireball>(hero).unwrap();
    assert_eq!(fight.until(|fight| fight.running(SERVER) == 0), 60);
}

#[test]
fn copies_that_start_late_together_miss_no_motion_and_no_effect() {
    for seed in 0..12 {
        let mut fight = Fight::over(awful(), seed);
        let hero = fight.hero;
        fight.on(SERVER).activate::<Knocked>(hero).unwrap();
        fight.on(SERVER).activate::<Guard>(hero).unwrap();
        fight.run(3);
        fight.on(SERVER).apply(HARDEN, hero).unwrap();
        fight.run(1);
        fight.on(SERVER).activate::<Curse>(hero).unwrap();
        fight.run(180);
        let moved = fight.host(ANN).moved;
        assert!((moved - 30.0).abs() < 1e-3, "{moved} with seed {seed}");
        assert!(fight.host(ANN).steps.contains(&"struck"), "seed {seed}");
    }
}
