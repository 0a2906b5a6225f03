//! Montages across the network.

use crate::{fight::*, game::*};
use gas_core::{
    Event, MontageId,
    MontageSignal::{self, *},
    MontageState, Play,
};
use gas_net::sim::{Route, Side};

fn signals(fight: &mut Fight, side: impl Into<Side>, of: MontageId) -> Vec<MontageSignal> {
    let signal = |event| match event {
        Event::Montage {
            montage, signal, ..
        } if montage == of && signal != BlendingOut => Some(signal),
        _ => None,
    };
    fight.events(side).into_iter().filter_map(signal).collect()
}

fn pose(fight: &Fight, side: impl Into<Side>) -> MontageState<'_> {
    fight
        .world(side)
        .actor(fight.hero)
        .unwrap()
        .montage(0)
        .unwrap()
}

/// A client shows what the server will at the client's own tick.
#[track_caller]
fn assert_in_step(fight: &Fight, player: gas_core::PlayerId) {
    let mut server = fight.world(SERVER).clone();
    (server.now()..fight.world(player).now()).for_each(|_| server.tick());
    assert_eq!(
        Some(pose(fight, player)),
        server.actor(fight.hero).unwrap().montage(0)
    );
}

#[test]
fn the_owner_plays_at_once_and_never_restarts() {
    let mut fight = Fight::over(lag(200).loss(0.1).duplication(0.3), 1);
    let hero = fight.hero;
    fight.on(ANN).activate::<Swing>(hero).unwrap();
    for tick in 0..59 {
        assert_eq!(pose(&fight, ANN).position.ticks(), tick);
        fight.step();
    }
    fight.run(40);
    for side in [SERVER, ANN.into(), BOB.into()] {
        assert_eq!(
            signals(&mut fight, side, SLASH),
            [Started, Notify(tag::EVENT_IMPACT), Completed],
            "{side:?}"
        );
    }
    assert_eq!(
        (fight.value(ANN, Vitals::SHOTS), fight.corrections()),
        (1.0, 0)
    );
}

#[test]
fn observers_and_late_joiners_get_the_whole_pose() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let play = fight
        .on(SERVER)
        .play_montage(hero, Play::new(DANCE).rate(1.5))
        .unwrap()
        .handle();
    fight.run(200);
    let late = fight.join();
    fight.converge();
    assert_eq!(
        (
            pose(&fight, late).play,
            pose(&fight, late).rate,
            pose(&fight, late).section
        ),
        (play, 1.5, "Loop")
    );
    assert_eq!(signals(&mut fight, late, DANCE), [Started]);
    [ANN, BOB, late]
        .into_iter()
        .for_each(|player| assert_in_step(&fight, player));
    fight.on(SERVER).stop_montage(play).unwrap();
    fight.converge();
    assert_eq!(
        (pose(&fight, BOB).stopped, pose(&fight, BOB).blend.ticks()),
        (true, 9)
    );
}

#[test]
fn drift_is_corrected_when_a_lost_change_of_rate_arrives() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let play = fight.on(SERVER).play_montage(hero, DANCE).unwrap().handle();
    fight.run(20);
    fight.on(SERVER).set_montage_rate(play, 0.5).unwrap();
    fight.withhold(Route::ToClient(BOB), 30);
    fight.converge();
    assert_in_step(&fight, BOB);
    assert_eq!(signals(&mut fight, BOB, DANCE), [Started]);
}

#[test]
fn the_same_montage_played_again_restarts() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    for _ in 0..2 {
        fight.on(SERVER).play_montage(hero, DANCE).unwrap();
        fight.run(30);
    }
    assert_eq!(
        signals(&mut fight, BOB, DANCE),
        [Started, Interrupted, Started]
    );
    assert_in_step(&fight, BOB);
}

#[test]
fn the_owners_jumps_and_rate_changes_reach_everyone() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).activate::<Swing>(hero).unwrap();
    fight.run(4);
    let play = pose(&fight, ANN).play;
    fight.on(ANN).jump_to_section(play, "Recover").unwrap();
    fight.on(ANN).set_montage_rate(play, 0.25).unwrap();
    fight.run(20);
    assert_eq!(
        (
            pose(&fight, ANN).section,
            pose(&fight, ANN).position.ticks()
        ),
        ("Recover", 45)
    );
    [ANN, BOB]
        .into_iter()
        .for_each(|player| assert_in_step(&fight, player));
    assert_eq!(fight.corrections(), 0);
}

#[test]
fn a_rejected_key_stops_its_montage() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(SERVER).apply(STUN, hero).unwrap();
    fight.on(ANN).activate::<Swing>(hero).unwrap();
    fight.run(80);
    assert_eq!(signals(&mut fight, ANN, SLASH), [Started, Cancelled]);
    assert_eq!(signals(&mut fight, BOB, SLASH), []);
}

#[test]
fn a_rejected_key_leaves_the_montage_that_replaced_its_own() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(SERVER).apply(STUN, hero).unwrap();
    fight.on(ANN).activate::<Swing>(hero).unwrap();
    fight.run(3);
    fight.on(ANN).activate::<Sway>(hero).unwrap();
    fight.run(40);
    assert_eq!(signals(&mut fight, ANN, DANCE), [Started]);
    assert_in_step(&fight, ANN);
}

#[test]
fn a_skill_and_a_death_in_one_tick_end_on_death_for_everyone() {
    for seed in 0..6 {
        let mut fight = Fight::over(if seed == 0 { lag(200) } else { awful() }, seed);
        let hero = fight.hero;
        fight.on(ANN).activate::<Swing>(hero).unwrap();
        fight.until(|fight| fight.running(SERVER) == 1);
        fight.on(SERVER).play_montage(hero, DEATH).unwrap();
        fight.run(60);
        fight.converge();
        for player in [ANN, BOB] {
            assert_eq!(
                (pose(&fight, player).montage, pose(&fight, player).stopped),
                (DEATH, false)
            );
            assert_eq!(signals(&mut fight, player, DEATH), [Started]);
        }
    }
}
