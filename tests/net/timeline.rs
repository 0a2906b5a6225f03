//! The client's clock against the server's.

use crate::{fight::*, game::*};
use gas_core::{Refusal, World};
use gas_net::{
    __private::Upstream,
    ServerConfig,
    sim::{Harness, Route},
};

fn lead(fight: &Fight) -> i64 {
    fight.world(ANN).now() as i64 - fight.world(SERVER).now() as i64
}

/// How many ticks Ann's world moved in each step.
fn strides(fight: &mut Fight, steps: usize) -> Vec<i64> {
    let stride = |_| {
        let before = fight.world(ANN).now();
        fight.step();
        fight.world(ANN).now() as i64 - before as i64
    };
    (0..steps).map(stride).collect()
}

#[test]
fn a_client_leads_by_half_the_round_trip_and_a_margin() {
    for (round_trip, half) in [(100, 3), (200, 6), (500, 15)] {
        let mut fight = Fight::over(lag(round_trip), 1);
        assert_eq!(strides(&mut fight, 600), [1; 600]);
        assert_eq!(lead(&fight), half + 1);
        for measured in [
            fight.client(ANN).round_trip(),
            fight.server().round_trip(ANN),
        ] {
            assert!(
                measured.unwrap().abs_diff(ms(round_trip)) < ms(2),
                "{measured:?}"
            );
        }
    }
}

#[test]
fn jitter_widens_the_margin() {
    let mut fight = Fight::over(lag(200).jitter(ms(60)), 1);
    fight.run(300);
    assert!((9..=14).contains(&lead(&fight)), "{}", lead(&fight));
}

#[test]
fn an_idle_client_still_sends_its_tick() {
    let mut fight = Fight::new();
    let (tick, packets) = (
        fight.world(ANN).now(),
        fight.withhold(Route::ToServer(ANN), 3),
    );
    let ticks: Vec<_> = packets
        .iter()
        .map(|packet| Upstream::parse(packet).unwrap().tick)
        .collect();
    assert_eq!(ticks, [tick, tick + 1, tick + 2]);
}

#[test]
fn a_client_slews_to_a_shorter_lag_and_never_steps_back() {
    let mut fight = Fight::over(lag(400), 1);
    fight.set_conditions(ANN, lag(100));
    let strides = strides(&mut fight, 400);
    assert!(strides.iter().all(|stride| (0..=1).contains(stride)));
    assert!(
        strides.windows(5).all(|run| run.iter().sum::<i64>() >= 4),
        "at most a tenth slower"
    );
    assert_eq!((lead(&fight), fight.client(ANN).stats().resyncs), (4, 0));
}

#[test]
fn a_client_slews_when_a_little_behind_and_jumps_when_more() {
    for (round_trip, jumps) in [(233, 0), (600, 1)] {
        let mut fight = Fight::new();
        fight.set_conditions(ANN, lag(round_trip));
        let longest = strides(&mut fight, 300).into_iter().max().unwrap();
        assert_eq!(
            (fight.client(ANN).stats().jumps, longest > 2),
            (jumps, jumps > 0)
        );
        assert_eq!(lead(&fight), (round_trip as i64 * 30 + 500) / 1000 + 1);
    }
}

#[test]
fn a_client_resynchronises_after_the_server_stalls() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).press(hero, TRIGGER).unwrap();
    fight.hold_server(true);
    fight.run(180);
    fight.hold_server(false);
    fight.run(400);
    assert!(fight.client(ANN).stats().resyncs > 0);
    assert_eq!(lead(&fight), 7);
    let before = fight.value(SERVER, Vitals::SHOTS);
    fight.run(10 * GUN_COOLDOWN);
    assert_eq!(fight.value(SERVER, Vitals::SHOTS), before + 10.0);
    fight.on(ANN).release(hero, TRIGGER).unwrap();
    fight.converge();
}

#[test]
fn a_client_far_behind_sets_its_clock_without_running_the_ticks() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(SERVER).apply(REGEN, hero).unwrap();
    fight.run(20);
    (0..100_000).for_each(|_| fight.server_mut().tick());
    let mut ticks = 0;
    (0..200).for_each(|_| fight.step_with(|side, _, _| ticks += u32::from(side == ANN.into())));
    assert!(ticks < 300, "{ticks}");
    assert_eq!(lead(&fight), 7);
    fight.converge();
}

#[test]
fn prediction_pauses_after_a_second_without_an_answer_either_way() {
    for route in [Route::ToClient(ANN), Route::ToServer(ANN)] {
        let mut fight = Fight::new();
        let hero = fight.hero;
        fight.withhold(route, 60);
        assert!(!fight.client(ANN).is_paused());
        fight.withhold(route, 15);
        assert!(fight.client(ANN).is_paused());
        assert_eq!(
            fight.on(ANN).activate::<Gun>(hero),
            Err(Refusal::Paused.into())
        );
        fight.run(14);
        fight.on(ANN).activate::<Gun>(hero).unwrap();
    }
}

#[test]
fn a_five_second_outage_in_mid_fight_heals() {
    let mut fight = Fight::over(lag(150).loss(0.05), 1);
    let (hero, foe) = (fight.hero, fight.foe);
    fight.on(ANN).press(hero, TRIGGER).unwrap();
    fight.run(30);
    fight.outage(ANN, ms(5000));
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.on(SERVER).apply(BURNING, hero).unwrap();
    fight.on(SERVER).despawn(foe).unwrap();
    fight.run(360);
    let before = fight.value(SERVER, Vitals::SHOTS);
    fight.run(10 * GUN_COOLDOWN);
    assert!((fight.value(SERVER, Vitals::SHOTS) - before - 10.0).abs() <= 1.0);
    fight.on(ANN).release(hero, TRIGGER).unwrap();
    fight.converge();
    assert_eq!(fight.client(ANN).stats().resyncs, 0);
}

#[test]
fn in_turns_commands_run_between_ticks_and_clients_follow() {
    let mut world = World::new(schema());
    let hero = spawn_hero(&mut world, Some(ANN));
    let server = gas_net::Server::new(world, ServerConfig::new().turn_based());
    let mut net = Harness::with_host(server, Engine::default(), awful(), 1);
    net.join();
    net.settle().unwrap();
    assert_eq!(net.world(SERVER).now(), 0, "steps spend no turns");
    for shots in [1.0, 2.0] {
        net.world_mut(ANN).activate::<Gun>(hero).unwrap();
        net.run(300);
        net.check().unwrap();
        assert_eq!(net.world(SERVER).value(hero, Vitals::SHOTS), Ok(shots));
        for _ in 0..GUN_COOLDOWN {
            assert!(net.world(ANN).can_activate::<Gun>(hero).is_err());
            net.server_mut().tick();
            net.run(40);
            assert_eq!(net.world(ANN).now(), net.world(SERVER).now());
        }
    }
    assert_eq!(
        (
            net.client(ANN).stats().corrections,
            net.server().stats().rejected
        ),
        (0, 0)
    );
}

#[test]
fn in_turns_a_periodic_effect_is_seen_once_a_period() {
    let mut fight = Fight::configured(ServerConfig::new().turn_based(), lag(100), 1);
    let hero = fight.hero;
    fight.on(SERVER).apply(BURNING, hero).unwrap();
    for _ in 0..130 {
        fight.run(2);
        fight.server_mut().tick();
    }
    fight.converge();
    assert_eq!(
        values(&fight.events(ANN), Vitals::HEALTH),
        [95.0, 90.0, 85.0, 80.0]
    );
}

#[test]
fn in_turns_a_command_for_a_past_turn_is_rejected_and_leaves_nothing_stuck() {
    let mut fight = Fight::configured(ServerConfig::new().turn_based(), lag(100), 1);
    let (hero, foe) = (fight.hero, fight.foe);
    fight.on(ANN).press(hero, 9).unwrap();
    fight.on(ANN).activate::<Combo>(hero).unwrap();
    fight.converge();
    fight.on(ANN).activate::<Gun>(hero).unwrap();
    fight.on(ANN).supply_target(hero, foe).unwrap();
    fight.on(ANN).release(hero, 9).unwrap();
    fight.server_mut().tick();
    fight.converge();
    let reasons: Vec<_> = rejections(&fight.events(ANN))
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!(reasons, ["its turn was over"; 2]);
    assert_eq!(
        fight.value(ANN, Vitals::SHOTS),
        1.0,
        "the combo's first step"
    );
    assert_eq!([fight.running(SERVER), fight.running(ANN)], [0, 0]);
    assert!(!fight.world(SERVER).actor(hero).unwrap().is_held(9));
}
