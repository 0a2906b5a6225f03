//! Random and mutated packets. Set `GAS_FUZZ` to a number to run that many times longer.

use crate::{convergence::brawl, fight::*, game::*};
use gas_core::__private::core_net;
use gas_net::{
    Client, ClientConfig, PacketError, limits,
    sim::{Route, compare},
};

pub(crate) use crate::damage::{mutate, rounds};

/// Takes in one packet, and checks the most that doing so had allocated at any moment.
fn within<R>(limit: u64, receive: impl FnOnce() -> R) -> R {
    let mut outcome = None;
    let peak = allocation_counter::measure(|| outcome = Some(receive())).bytes_max;
    assert!(peak <= limit, "one packet took {peak} bytes");
    outcome.unwrap()
}

/// A full queue of commands.
const SERVER_BYTES: u64 = 1 << 20;
/// Two words for each actor index that there can be, with room for the tables to double.
const CLIENT_BYTES: u64 = 4 * 16 * core_net::MAX_ACTORS as u64;

#[test]
fn noise_disturbs_nothing() {
    let (mut fight, mut dice) = (Fight::new(), Dice(1));
    let mut fresh = Client::new(schema(), ClientConfig::new());
    for _ in 0..rounds(5000) {
        let longest = [8, 60, 1300][dice.below(3)];
        let mut noise: Vec<_> = (0..=dice.below(longest))
            .map(|_| dice.below(256) as u8)
            .collect();
        noise[0] %= 7;
        let now = fight.now();
        let outcomes = [
            fight.server_mut().receive(now, ANN, &noise),
            fight.client_mut(ANN).receive(now, &noise),
            fresh.receive(now, &noise),
        ];
        let too_long = |outcome: &Result<_, _>| matches!(outcome, Err(PacketError::TooLong { .. }));
        assert!(
            outcomes
                .iter()
                .all(|outcome| too_long(outcome) == (noise.len() > limits::PACKET_BYTES))
        );
    }
    fight.run(20);
    fight.check().unwrap();
    assert_eq!(fight.events(ANN), []);
}

#[test]
fn mutated_commands_harm_neither_the_server_nor_another_client() {
    for seed in 0..rounds(6) {
        let (mut fight, mut dice) = (Fight::over(lag(100), seed), Dice(seed));
        let packets = fight.tap(Route::ToServer(ANN), true);
        for _ in 0..400 {
            brawl(&mut fight, &mut dice);
            let now = fight.now();
            for packet in packets.take() {
                for _ in 0..4 {
                    let spared = [0, 5, 13.min(packet.len())][dice.below(3)];
                    let packet = mutate(&packet, spared, &mut dice);
                    _ = within(SERVER_BYTES, || {
                        fight.server_mut().receive(now, ANN, &packet)
                    });
                }
            }
            if matches!(fight.client(ANN).status(), gas_net::Status::Disconnected(_))
                || dice.below(100) == 0
            {
                fight.client_mut(ANN).reconnect();
            }
        }
        fight.leave(ANN);
        let foe = fight.foe;
        fight.on(BOB).release(foe, TRIGGER).unwrap();
        fight.run(200);
        fight.hold_server(true);
        fight.run(30);
        compare(fight.server(), BOB, fight.client(BOB))
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

#[test]
fn mutated_state_never_breaks_a_client_past_reconnecting() {
    for seed in 0..rounds(6) {
        let (mut fight, mut dice) = (Fight::over(lag(100), seed), Dice(seed));
        let (hero, foe, packets) = (fight.hero, fight.foe, fight.tap(Route::ToClient(ANN), true));
        for _ in 0..400 {
            brawl(&mut fight, &mut dice);
            let now = fight.now();
            for packet in packets.take() {
                let spared = [0, 7, 16, 16, 16][dice.below(5)];
                // Only the first copy that parses is used.
                _ = (0..8).find(|_| {
                    let packet = mutate(&packet, spared, &mut dice);
                    within(CLIENT_BYTES, || fight.client_mut(ANN).receive(now, &packet)).is_ok()
                });
            }
            fight
                .world(ANN)
                .actors()
                .for_each(|actor| drop(actor.to_string()));
            if matches!(fight.client(ANN).status(), gas_net::Status::Disconnected(_))
                || dice.below(60) == 0
            {
                fight.client_mut(ANN).reconnect();
            }
        }
        fight.client_mut(ANN).reconnect();
        fight.on(BOB).release(foe, TRIGGER).unwrap();
        fight.run(200);
        fight.on(SERVER).cancel_all(hero).unwrap();
        fight
            .settle()
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

#[test]
fn a_mutated_update_applies_whole_or_not_at_all() {
    let (mut fight, mut dice) = (Fight::over(lag(0), 1), Dice(1));
    let (hero, mut baseline) = (fight.hero, core_net::Baseline::default());
    let (index, mut replica) = (core_net::index_of(hero), fight.world(ANN).clone());
    let mut refused = 0;
    for _ in 0..rounds(150) {
        (0..4).for_each(|_| brawl(&mut fight, &mut dice));
        let (server, since) = (fight.world(SERVER), baseline.version());
        let confirmation = core_net::Confirmation {
            tick: server.now(),
            last_run: 0,
        };
        let mut update = Vec::new();
        baseline.refresh(
            server,
            hero,
            core_net::Viewer::Owner,
            core_net::Dirty::all(),
        );
        baseline.write(server.schema(), since * dice.below(2) as u32, &mut update);
        core_net::resync(&mut replica, server.now() + 3);
        let before = core_net::describe_confirmed(&replica, hero);
        for _ in 0..12 {
            let mut victim = replica.clone();
            if core_net::apply_update(
                &mut victim,
                index,
                &mutate(&update, 0, &mut dice),
                confirmation,
            )
            .is_err()
            {
                refused += 1;
                assert_eq!(core_net::describe_confirmed(&victim, hero), before);
            }
            core_net::reconcile(&mut victim, &mut Engine::default());
            (0..3).for_each(|_| victim.tick());
            victim.actors().for_each(|actor| drop(actor.to_string()));
        }
        core_net::apply_update(&mut replica, index, &update, confirmation).unwrap();
        core_net::reconcile(&mut replica, &mut Engine::default());
        // Otherwise each round would clone all the events so far.
        replica.drain_events().for_each(drop);
    }
    assert!(refused > 100);
}

#[test]
fn a_grant_that_turns_into_another_ability_does_not_keep_its_state() {
    let mut fight = Fight::over(lag(0), 1);
    let pet = fight
        .on(SERVER)
        .spawn()
        .with(Vitals::default())
        .id()
        .unwrap();
    fight.on(SERVER).set_owner(pet, Some(ANN)).unwrap();
    let mut twin = fight.world(SERVER).clone();
    let grant = twin.grant::<Echo>(pet).unwrap();
    assert_eq!(fight.on(SERVER).grant::<Rally>(pet), Ok(grant));
    fight.converge();
    fight.on(ANN).activate::<Rally>(pet).unwrap();
    fight.on(ANN).cancel_all(pet).unwrap();
    fight.converge();

    let (mut client, mut baseline) = (fight.world(ANN).clone(), core_net::Baseline::default());
    let mut update = Vec::new();
    baseline.refresh(&twin, pet, core_net::Viewer::Owner, core_net::Dirty::all());
    baseline.write(twin.schema(), 0, &mut update);
    let confirmation = core_net::Confirmation {
        tick: client.now(),
        last_run: 2,
    };
    core_net::apply_update(&mut client, core_net::index_of(pet), &update, confirmation).unwrap();
    core_net::reconcile(&mut client, &mut Engine::default());
    client.activate::<Echo>(pet).unwrap();
    // Echo rolls after 2 ticks, and Rally would still be waiting.
    (0..2).for_each(|_| client.tick());
    let mut running = client.actor(pet).unwrap().running();
    assert!(running.all(|echo| echo.step() != "activate"));
}
