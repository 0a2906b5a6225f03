//! What a client may not see is never in its packets.

use crate::{fight::*, game::*};
use gas_core::{__private::core_net, ActorId, ReplicationMode, Spec, World};
use gas_net::{Relevancy, Server, ServerConfig, sim::Route};

const TELLTALE: f32 = 4321.987;

/// Whether the bits of the telltale float are anywhere in the packets, at any alignment.
fn leaks(packets: &[Vec<u8>]) -> bool {
    packets
        .iter()
        .flat_map(|packet| packet.windows(5))
        .any(|window| {
            let bits = window
                .iter()
                .rev()
                .fold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
            (0..=8).any(|shift| (bits >> shift) as u32 == TELLTALE.to_bits())
        })
}

/// Bob's packets while the server does something to Ann's hero.
fn overheard(deed: impl FnOnce(&mut Server, ActorId)) -> (Fight, Vec<Vec<u8>>) {
    let mut fight = Fight::configured(ServerConfig::new(), lag(100), 1);
    let (hero, packets) = (fight.hero, fight.tap(Route::ToClient(BOB), true));
    deed(fight.server_mut(), hero);
    fight.run(30);
    fight.client_mut(BOB).reconnect();
    fight.run(60);
    fight.check().unwrap();
    (fight, packets.take())
}

fn keep_secrets(server: &mut Server, hero: ActorId) {
    let world = server.world_mut();
    world.set_base(hero, Vitals::MANA, TELLTALE).unwrap();
    world.set_base(hero, Vitals::SECRET, TELLTALE).unwrap();
    world
        .apply(Spec::new(MARK).with_level(TELLTALE), hero)
        .unwrap();
    world
        .grant_with(hero, gas_core::Grant::new::<Gift>().level(TELLTALE))
        .unwrap();
    world.insert_component(hero, hoard(3)).unwrap();
    world.add_local_tag(hero, tag::STATE_WARDED).unwrap();
    world
        .send_event(
            hero,
            gas_core::GameplayEvent::new(tag::EVENT_NEWS)
                .with_magnitude(TELLTALE)
                .replicated(),
        )
        .unwrap();
    let spy = world
        .spawn()
        .with(Vitals {
            speed: TELLTALE,
            ..Vitals::default()
        })
        .id()
        .unwrap();
    world
        .fire_cue(
            spy,
            gas_core::Cue::new(tag::CUE_SHOT).with_magnitude(TELLTALE),
        )
        .unwrap();
    server.set_relevancy(spy, Relevancy::OwnerOnly).unwrap();
}

#[test]
fn the_search_finds_a_value_that_is_sent() {
    assert!(leaks(
        &overheard(|server, hero| server
            .world_mut()
            .set_base(hero, Vitals::SPEED, TELLTALE)
            .unwrap())
        .1
    ));
}

#[test]
fn secrets_leave_no_trace_in_an_observers_packets() {
    let (_, quiet) = overheard(|_, _| {});
    let (_, secretive) = overheard(keep_secrets);
    assert!(!leaks(&secretive));
    let lengths = |packets: &[Vec<u8>]| -> Vec<usize> {
        // A welcome holds the world's random stamp, whose length varies.
        packets
            .iter()
            .filter(|packet| packet[0] != 3)
            .map(Vec::len)
            .collect()
    };
    assert_eq!(lengths(&secretive), lengths(&quiet));
}

#[test]
fn an_observer_decodes_nothing_that_it_may_not_see() {
    let (fight, _) = overheard(keep_secrets);
    let decoded = |player| core_net::describe_confirmed(fight.world(player), fight.hero);
    for private in ["Vitals.mana", "Mark", "Gift", "inventory"] {
        assert!(
            decoded(ANN).contains(private),
            "{private}: {}",
            decoded(ANN)
        );
        assert!(
            !decoded(BOB).contains(private),
            "{private}: {}",
            decoded(BOB)
        );
    }
    for hidden in ["Vitals.secret", "State.Warded"] {
        assert!(
            !decoded(ANN).contains(hidden) && !decoded(BOB).contains(hidden),
            "{hidden}"
        );
    }
    assert_eq!(fight.world(BOB).actors().count(), 2);
}

#[test]
fn an_effect_that_all_see_does_not_reveal_a_hidden_value() {
    let (_, packets) = overheard(|server, hero| {
        let world = server.world_mut();
        world.set_replication(hero, ReplicationMode::Full).unwrap();
        world.set_base(hero, Vitals::SECRET, TELLTALE).unwrap();
        world.set_base(hero, Vitals::MANA, TELLTALE).unwrap();
        world
            .apply(Spec::new(SCRY).with_source(hero), hero)
            .unwrap();
    });
    assert!(!leaks(&packets));
}

#[test]
fn the_seed_never_leaves_the_server() {
    let packets = |seed| {
        let mut net = gas_net::sim::Harness::new(World::with_seed(schema(), seed), lag(0), 1);
        let player = net.join();
        spawn_hero(net.world_mut(SERVER), Some(player));
        let (sender, packets) = std::sync::mpsc::channel();
        net.filter(move |route, packet| {
            route != Route::ToClient(player)
                || packet[0] == 3
                || sender.send(packet.to_vec()).is_ok()
        });
        net.run(20);
        assert!(net.world_mut(player).random().is_err());
        packets.try_iter().collect::<Vec<_>>()
    };
    assert_eq!(packets(1), packets(2));
}

#[test]
fn an_effects_cue_has_its_magnitude_only_for_those_who_see_the_attribute() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let mut server = fight.on(SERVER);
    server
        .apply(Spec::new(DRAIN).with_level(3.0), hero)
        .unwrap();
    server.apply(VEIL, hero).unwrap();
    fight.converge();
    for (side, drained, veiled) in [
        (SERVER, 3.0, 7.0),
        (ANN.into(), 3.0, 0.0),
        (BOB.into(), 0.0, 0.0),
    ] {
        let events = fight.events(side);
        let magnitude = |tag| {
            events.iter().find_map(|event| match event {
                gas_core::Event::Cue { cue, .. } if cue.tag() == tag => Some(cue.magnitude()),
                _ => None,
            })
        };
        assert_eq!(
            [tag::CUE_FIRE, tag::CUE_GLOW].map(magnitude),
            [Some(drained), Some(veiled)]
        );
    }
}

#[test]
fn a_cues_magnitude_stays_hidden_in_a_loaded_world() {
    let mut world = World::new(schema());
    let hero = spawn_hero(&mut world, None);
    world.apply(VEIL, hero).unwrap();
    let loaded = World::load(schema(), &world.save().unwrap()).unwrap();
    let mut net = gas_net::sim::Harness::new(loaded, lag(0), 1);
    let player = net.join();
    net.settle().unwrap();
    let cues = net.world(player).actor(hero).unwrap().cues();
    assert_eq!(Vec::from_iter(cues.map(|cue| cue.magnitude())), [0.0]);
}
