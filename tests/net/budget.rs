//! Byte budgets, large actors, and what a send costs.

use crate::{fight::*, game::*};
use gas_core::{ActorId, Event};
use gas_net::{
    DisconnectReason, Limit, ServerConfig, Status, limits,
    sim::{Conditions, Route},
};

fn minions(fight: &mut Fight, count: usize) -> Vec<ActorId> {
    let spawn = |_| {
        fight
            .world_mut(SERVER)
            .spawn()
            .with(Vitals::default())
            .id()
            .unwrap()
    };
    let minions = (0..count).map(spawn).collect();
    fight.converge();
    fight.run(30);
    fight.forget_events();
    minions
}

fn bytes_to_bob(fight: &Fight) -> u64 {
    fight.server().client_stats(BOB).unwrap().bytes_sent
}

fn stir(fight: &mut Fight, actors: impl IntoIterator<Item = ActorId>) {
    for actor in actors {
        fight
            .on(SERVER)
            .add_base(actor, Vitals::SPEED, 1.37)
            .unwrap();
    }
    fight.step();
}

fn updates_of(events: &[Event], of: ActorId) -> usize {
    count!(events, Event::AttributeChanged { actor, .. } if *actor == of)
}

#[test]
fn a_budget_is_kept_and_starves_no_one() {
    let mut fight = Fight::configured(ServerConfig::new().budget(200), lag(100), 1);
    let minions = minions(&mut fight, 300);
    let before = bytes_to_bob(&fight);
    (0..60).for_each(|_| stir(&mut fight, minions.iter().copied()));
    assert!(bytes_to_bob(&fight) - before <= 60 * 200);
    let events = fight.events(BOB);
    assert!(
        minions
            .iter()
            .all(|&minion| updates_of(&events, minion) >= 2)
    );
    fight.converge();
}

#[test]
fn one_connection_can_have_a_budget_of_its_own() {
    let mut fight = Fight::over(lag(0), 1);
    let minions = minions(&mut fight, 300);
    assert!(fight.server_mut().set_budget(BOB, 200));
    assert!(
        !fight
            .server_mut()
            .set_budget(gas_core::PlayerId::new(99), 200)
    );
    let before = bytes_to_bob(&fight);
    (0..60).for_each(|_| stir(&mut fight, minions.iter().copied()));
    assert!(bytes_to_bob(&fight) - before <= 60 * 200);
    assert_eq!(updates_of(&fight.events(ANN), minions[0]), 60);
}

#[test]
fn priority_decides_how_often_an_actor_is_sent() {
    let mut fight = Fight::configured(ServerConfig::new().budget(100), lag(0), 1);
    let minions = minions(&mut fight, 200);
    let boss = minions[77];
    fight.server_mut().set_priority(boss, 8).unwrap();
    (0..200).for_each(|_| stir(&mut fight, minions.iter().copied()));
    let events = fight.events(BOB);
    let (often, seldom) = (updates_of(&events, boss), updates_of(&events, minions[78]));
    assert!(
        seldom > 0 && often >= 5 * seldom,
        "{often} against {seldom}"
    );
}

#[test]
fn a_hundred_changed_values_cost_little_however_late_the_acks() {
    for (round_trip, limit) in [(0, 640), (100, 1000)] {
        let mut fight = Fight::over(lag(round_trip), 1);
        let minions = minions(&mut fight, 1000);
        let before = bytes_to_bob(&fight);
        (0..30).for_each(|tick| {
            stir(
                &mut fight,
                minions.iter().copied().skip(tick % 10).step_by(10),
            )
        });
        let per_tick = (bytes_to_bob(&fight) - before) / 30;
        assert!(
            per_tick < limit,
            "{per_tick} bytes a tick at {round_trip} ms"
        );
    }
}

#[test]
fn a_change_is_encoded_once_for_each_audience() {
    let mut fight = Fight::over(lag(0), 1);
    (0..6).for_each(|_| _ = fight.join());
    fight.converge();
    fight.run(5);
    let (hero, before) = (fight.hero, fight.server().stats());
    stir(&mut fight, [hero]);
    let after = fight.server().stats();
    assert_eq!(after.updates_sent - before.updates_sent, 8);
    assert_eq!(after.updates_encoded - before.updates_encoded, 2);
}

#[test]
fn an_actor_larger_than_a_packet_applies_only_when_complete() {
    for seed in 0..3 {
        let mut fight = Fight::over(awful(), seed);
        let hero = fight.hero;
        let packets = fight.tap(Route::ToClient(ANN), true);
        fight
            .on(SERVER)
            .insert_component(hero, hoard(2000))
            .unwrap();
        fight
            .on(SERVER)
            .set_base(hero, Vitals::HEALTH, 1.0)
            .unwrap();
        let items = |fight: &Fight| fight.world(ANN).component::<Inventory>(hero).unwrap().len();
        fight.until(|fight| {
            assert!(
                [(0, 100.0), (2000, 1.0)]
                    .contains(&(items(fight), fight.value(ANN, Vitals::HEALTH)))
            );
            items(fight) > 0
        });
        fight.converge();
        assert!(
            packets
                .borrow()
                .iter()
                .all(|packet| packet.len() <= limits::PACKET_BYTES)
        );
    }
}

#[test]
fn only_the_lost_parts_of_a_large_actor_are_resent() {
    let cost = |link: Conditions| {
        let mut fight = Fight::over(link, 1);
        let (hero, before) = (
            fight.hero,
            fight.server().client_stats(ANN).unwrap().bytes_sent,
        );
        fight
            .on(SERVER)
            .insert_component(hero, hoard(10_000))
            .unwrap();
        fight.converge();
        fight.server().client_stats(ANN).unwrap().bytes_sent - before
    };
    let (clean, lossy) = (cost(lag(100)), cost(lag(100).loss(0.2)));
    assert!(
        clean < lossy && lossy < clean * 3 / 2,
        "{clean} against {lossy}"
    );
}

#[test]
fn a_large_actor_does_not_hold_up_the_small_ones() {
    let mut fight = Fight::configured(ServerConfig::new().budget(600), lag(0), 1);
    let (hero, foe) = (fight.hero, fight.foe);
    fight
        .on(SERVER)
        .insert_component(hero, hoard(5000))
        .unwrap();
    fight.run(5);
    fight.on(SERVER).set_base(foe, Vitals::HEALTH, 3.0).unwrap();
    fight.run(3);
    assert_eq!(fight.world(ANN).value(foe, Vitals::HEALTH), Ok(3.0));
    assert!(
        fight
            .world(ANN)
            .component::<Inventory>(hero)
            .unwrap()
            .is_empty()
    );
    fight.converge();
}

#[test]
fn an_actor_over_the_limit_disconnects_only_who_must_receive_it() {
    let mut fight = Fight::new();
    let (hero, name) = (fight.hero, "x".repeat(limits::MESSAGE_BYTES));
    fight
        .on(SERVER)
        .insert_component(hero, Inventory::from_iter([Item { name, count: 1 }]))
        .unwrap();
    fight.run(20);
    let reason = DisconnectReason::OverLimit(Limit::Message);
    assert_eq!(fight.client(ANN).status(), &Status::Disconnected(reason));
    assert!(fight.client(BOB).is_connected());
}

#[test]
fn the_report_names_what_costs_the_most() {
    let mut fight = Fight::over(lag(0), 1);
    let minions = minions(&mut fight, 50);
    let (hero, before) = (fight.hero, fight.server().stats().bytes_sent);
    fight.server_mut().record_bandwidth(true);
    fight.on(SERVER).add_tag(hero, tag::STATE_STUNNED).unwrap();
    fight.on(SERVER).fire_cue(hero, tag::CUE_SHOT).unwrap();
    (0..10).for_each(|_| stir(&mut fight, minions.iter().copied()));
    let report = fight.server().bandwidth();
    assert!(report.rows()[0].0.contains("Vitals.speed"), "{report}");
    assert!(
        ["State.Stunned", "Cue.Shot"]
            .iter()
            .all(|name| report.to_string().contains(name)),
        "{report}"
    );
    assert_eq!(
        report.total_bytes(),
        fight.server().stats().bytes_sent - before
    );
}

#[test]
fn a_common_tag_has_a_short_code() {
    let cost = |common: bool| {
        let wanted = gas_core::Tag::new("Zone.Z999");
        let mut builder =
            (0..1000).fold(builder(), |builder, n| builder.tag(&format!("Zone.Z{n}")));
        if common {
            builder = builder.common_tags(&[wanted]);
        }
        let mut net =
            gas_net::sim::Harness::new(gas_core::World::new(builder.build().unwrap()), lag(0), 1);
        net.join();
        for _ in 0..100 {
            net.world_mut(SERVER).spawn().tag(wanted).id().unwrap();
        }
        net.settle().unwrap();
        net.server().stats().bytes_sent
    };
    assert!(cost(true) + 50 < cost(false));
}

#[test]
fn events_keep_up_though_their_actors_are_always_behind() {
    let mut fight = Fight::configured(ServerConfig::new().budget(300), lag(50), 1);
    let units = minions(&mut fight, 200);
    for &unit in &units {
        fight.on(SERVER).set_owner(unit, Some(ANN)).unwrap();
    }
    fight.converge();
    let (mut dice, mut heard) = (Dice(1), 0);
    for _ in 0..300 {
        let mut server = fight.on(SERVER);
        for &unit in &units {
            server.add_base(unit, Vitals::SPEED, 1.0).unwrap();
        }
        let news = gas_core::GameplayEvent::new(tag::EVENT_NEWS).replicated();
        server.send_event(units[dice.below(200)], news).unwrap();
        fight.step();
        heard += count!(fight.events(ANN), Event::Gameplay { .. });
        fight.forget_events();
    }
    assert!(
        heard >= 300 - 60,
        "only {heard} came, so some are over a second late"
    );
}

#[test]
fn rejections_do_not_starve_updates() {
    let mut fight = Fight::configured(ServerConfig::new().budget(100), lag(300), 1);
    let hero = fight.hero;
    fight.on(SERVER).despawn(hero).unwrap();
    fight.filter(|route, _| route != Route::ToClient(ANN));
    for step in 0..180 {
        if step == 30 {
            fight.filter(|_, _| true);
        }
        _ = fight.on(ANN).activate::<Boast>(hero);
        fight.step();
    }
    assert!(!fight.world(ANN).contains(hero));
}
