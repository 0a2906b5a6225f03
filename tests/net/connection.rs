//! Handshakes, mismatches, timeouts and reconnecting.

use crate::{fight::*, game::*};
use gas_core::{Effect, Event, PlayerId, Schema, World};
use gas_net::{
    Client, ClientConfig, DisconnectReason, SchemaDifference, Server, ServerConfig, ServerEvent,
    Status,
    sim::{Harness, Route},
};

fn reason(client: &Client) -> DisconnectReason {
    match client.status() {
        Status::Disconnected(reason) => reason.clone(),
        status => panic!("the client is {status:?}"),
    }
}

fn differences(reason: DisconnectReason) -> Vec<SchemaDifference> {
    match reason {
        DisconnectReason::SchemaMismatch { differences, .. } => differences,
        other => panic!("{other}"),
    }
}

fn departures(fight: &mut Fight) -> Vec<(PlayerId, DisconnectReason)> {
    let departure = |event| match event {
        ServerEvent::Disconnected { player, reason, .. } => Some((player, reason)),
        _ => None,
    };
    std::iter::from_fn(|| fight.server_mut().next_event())
        .filter_map(departure)
        .collect()
}

fn refusal_between(server: Schema, client: Schema) -> DisconnectReason {
    let mut net = Harness::new(World::new(server), lag(100).loss(0.3), 1);
    let player = net.join_with_host(Client::new(client, ClientConfig::new()), ());
    net.run(500);
    assert_eq!(net.server_mut().next_event(), None);
    reason(net.client(player))
}

#[test]
fn each_connection_is_announced_once_however_bad_the_link() {
    for seed in 0..10 {
        let mut fight = Fight::over(awful().duplication(0.9), seed);
        let events: Vec<_> = std::iter::from_fn(|| fight.server_mut().next_event()).collect();
        assert_eq!(
            (events.len(), count!(events, ServerEvent::Connected { .. })),
            (2, 2)
        );
        assert_eq!(fight.client(BOB).player(), Some(BOB));
    }
}

#[test]
fn a_schema_mismatch_names_what_differs() {
    let nova = |damage: f32| Effect::instant().add(Vitals::HEALTH, -damage);
    let server = builder()
        .effect("Nova", nova(10.0))
        .tag("Newer")
        .build()
        .unwrap();
    let client = builder()
        .effect("Nova", nova(11.0))
        .tag("Older")
        .build()
        .unwrap();
    assert_eq!(
        refusal_between(server, client).to_string(),
        "the schemas differ: effect Nova is defined differently; \
         tag newer is only on the server; tag older is only on the client"
    );
}

#[test]
fn one_difference_is_found_among_thousands_of_tags() {
    let big = || {
        (0..2000).fold(builder(), |builder, n| {
            builder.tag(&format!("Item.Number{n}"))
        })
    };
    let reason = refusal_between(big().build().unwrap(), big().tag("Odd").build().unwrap());
    assert_eq!(
        differences(reason),
        [SchemaDifference::OnlyOnClient("tag odd".into())]
    );
}

#[test]
fn unrelated_schemas_name_their_first_differences() {
    let big = (0..2000).fold(builder(), |builder, n| {
        builder.tag(&format!("Item.Number{n}"))
    });
    let named = differences(refusal_between(big.build().unwrap(), schema()));
    assert_eq!(
        count!(named, SchemaDifference::OnlyOnServer(_)),
        gas_net::limits::NAMED_DIFFERENCES
    );
}

#[test]
fn a_protocol_mismatch_names_both_versions() {
    let mut server = Server::new(World::new(schema()), ServerConfig::new());
    let mut client = Client::new(schema(), ClientConfig::new());
    // The version is the little-endian word after the first byte, in both directions.
    let bump = |packet: &[u8]| [&[packet[0], packet[1] + 1], &packet[2..]].concat();
    client.send(ms(0), |hello| {
        server.receive(ms(0), ANN, &bump(hello)).unwrap()
    });
    server.send(ms(0), |_, answer| {
        client.receive(ms(0), &bump(answer)).unwrap()
    });
    assert_eq!(
        reason(&client).to_string(),
        "the server speaks protocol 3, and the client 2"
    );
}

#[test]
fn a_full_server_says_so() {
    let mut fight = Fight::configured(ServerConfig::new().max_clients(2), lag(50), 1);
    let late = fight.join();
    fight.run(20);
    assert_eq!(reason(fight.client(late)), DisconnectReason::ServerFull);
    fight.leave(BOB);
    fight.client_mut(late).reconnect();
    fight.converge();
}

#[test]
fn silence_ends_the_connection_at_both_ends() {
    let mut fight = Fight::new();
    fight.outage(ANN, ms(60_000));
    fight.run(590);
    assert!(fight.client(ANN).is_connected() && fight.server().is_connected(ANN));
    fight.run(30);
    assert_eq!(reason(fight.client(ANN)), DisconnectReason::TimedOut);
    assert_eq!(departures(&mut fight), [(ANN, DisconnectReason::TimedOut)]);
}

#[test]
fn a_client_with_no_server_gives_up() {
    let mut client = Client::new(schema(), ClientConfig::new().timeout(ms(1000)));
    (0..=11).for_each(|tenth| client.send(ms(5000 + tenth * 100), |_| {}));
    assert_eq!(reason(&client), DisconnectReason::TimedOut);
}

#[test]
fn a_kicked_client_learns_why_even_if_the_first_bye_is_lost() {
    let mut fight = Fight::new();
    assert!(fight.server_mut().kick(ANN));
    fight.withhold(Route::ToClient(ANN), 10);
    fight.run(10);
    assert_eq!(reason(fight.client(ANN)), DisconnectReason::Kicked);
    assert!(!fight.server_mut().kick(ANN));
}

#[test]
fn leaving_cancels_what_the_player_was_driving_and_keeps_the_actor() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.on(ANN).activate::<Sway>(hero).unwrap();
    fight.until(|fight| fight.has(SERVER, tag::STATE_CASTING));
    fight.leave(ANN);
    fight.step();
    assert_eq!(
        fight.host(SERVER).steps,
        ["sway ends"],
        "an end hook has the engine"
    );
    assert_eq!(departures(&mut fight), [(ANN, DisconnectReason::Left)]);
    assert!(!fight.has(SERVER, tag::STATE_CASTING));
    fight.converge();
}

#[test]
fn disconnecting_rejects_pending_predictions_and_stops_new_ones() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).activate::<Fireball>(hero).unwrap();
    fight.client_mut(ANN).disconnect();
    fight.step();
    assert_eq!(rejections(&fight.events(ANN)).len(), 1);
    assert_eq!(
        (fight.value(ANN, Vitals::MANA), fight.client(ANN).pending()),
        (100.0, 0)
    );
    assert!(fight.on(ANN).activate::<Gun>(hero).is_err());
}

#[test]
fn reconnecting_gives_the_full_state_and_prediction_works_again() {
    for seed in 0..5 {
        let mut fight = Fight::over(awful(), seed);
        let (hero, foe) = (fight.hero, fight.foe);
        fight.on(ANN).activate::<Gun>(hero).unwrap();
        fight.converge();
        fight.client_mut(ANN).reconnect();
        fight.on(SERVER).despawn(foe).unwrap();
        fight.on(SERVER).apply(WARD, hero).unwrap();
        fight.converge();
        fight.on(ANN).activate::<Gun>(hero).unwrap();
        fight.converge();
        assert_eq!(fight.value(SERVER, Vitals::SHOTS), 2.0);
    }
}

#[test]
fn a_restarted_client_replaces_its_old_connection() {
    let mut fight = Fight::new();
    *fight.client_mut(ANN) = Client::new(schema(), ClientConfig::new());
    fight.converge();
    assert_eq!(departures(&mut fight), [(ANN, DisconnectReason::Replaced)]);
}

#[test]
fn a_client_of_a_restarted_server_is_told_at_once() {
    let mut fight = Fight::new();
    *fight.server_mut() = Server::new(World::new(schema()), ServerConfig::new());
    fight.run(20);
    assert_eq!(reason(fight.client(ANN)), DisconnectReason::Forgotten);
}

#[test]
fn replaying_an_old_connection_does_nothing_to_the_new_one() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    let old = fight.tap(Route::ToServer(ANN), true);
    fight.client_mut(ANN).reconnect();
    fight.converge();
    fight.on(ANN).activate::<Gun>(hero).unwrap();
    fight.converge();
    let old = old.take();
    fight.client_mut(ANN).reconnect();
    fight.converge();
    departures(&mut fight);
    let now = fight.now();
    for packet in old {
        fight.server_mut().receive(now, ANN, &packet).unwrap();
    }
    fight.run(30);
    fight.converge();
    assert_eq!(
        (departures(&mut fight), fight.value(SERVER, Vitals::SHOTS)),
        (vec![], 1.0)
    );
}

#[test]
fn a_reload_disconnects_by_name_and_reloaded_clients_come_back() {
    let mut fight = Fight::new();
    let (hero, newer) = (fight.hero, builder().tag("Added").build().unwrap());
    fight.on(SERVER).apply(WARD, hero).unwrap();
    fight.server_mut().set_relevant(BOB, hero, false).unwrap();
    fight.converge();
    fight.world_mut(SERVER).reload(newer.clone()).unwrap();
    fight.run(10);
    for player in [ANN, BOB] {
        let named = differences(reason(fight.client(player)));
        assert_eq!(named, [SchemaDifference::OnlyOnServer("tag added".into())]);
    }
    fight.world_mut(ANN).reload(newer.clone()).unwrap();
    fight.client_mut(ANN).reconnect();
    *fight.client_mut(BOB) = Client::new(newer, ClientConfig::new());
    fight.converge();
    assert!(!fight.world(BOB).contains(hero));
    assert_eq!(count!(fight.events(BOB), Event::Spawned { .. }), 1);
}

#[test]
fn a_client_that_reloads_first_tells_the_server_what_changed() {
    let mut fight = Fight::new();
    fight
        .world_mut(ANN)
        .reload(builder().tag("Added").build().unwrap())
        .unwrap();
    fight.run(10);
    let [(ANN, told)] = &departures(&mut fight)[..] else {
        panic!()
    };
    assert_eq!(
        differences(told.clone()),
        [SchemaDifference::OnlyOnClient("tag added".into())]
    );
    assert_eq!(told, &reason(fight.client(ANN)));
}

#[test]
fn predictions_pending_at_a_reconnect_are_refunded() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight.on(ANN).activate::<Flare>(hero).unwrap();
    fight.client_mut(ANN).reconnect();
    fight.converge();
    assert_eq!(
        (
            rejections(&fight.events(ANN)).len(),
            fight.host(ANN).fuel_spent
        ),
        (1, 0)
    );
}

#[test]
fn replacing_the_servers_world_has_clients_connect_again() {
    let copies: [fn(&World) -> World; 2] = [World::clone, |world| {
        World::load(schema(), &world.save().unwrap()).unwrap()
    }];
    // A save does not say who drove an ability, so there it goes on without its client.
    for (copy, running) in copies.into_iter().zip([0, 1]) {
        let mut fight = Fight::new();
        let hero = fight.hero;
        fight.on(ANN).activate::<Fireball>(hero).unwrap();
        fight.converge();
        let earlier = copy(fight.world(SERVER));
        fight
            .on(SERVER)
            .set_base(hero, Vitals::HEALTH, 1.0)
            .unwrap();
        fight.run(100);
        fight.check().unwrap();
        *fight.world_mut(SERVER) = earlier;
        fight.run(10);
        for player in [ANN, BOB] {
            assert_eq!(
                reason(fight.client(player)),
                DisconnectReason::WorldReplaced
            );
            fight.client_mut(player).reconnect();
        }
        fight.converge();
        assert_eq!(
            (fight.value(BOB, Vitals::HEALTH), fight.running(SERVER)),
            (100.0, running)
        );
        fight.on(ANN).activate::<Gun>(hero).unwrap();
        fight.converge();
        assert_eq!(fight.value(BOB, Vitals::SHOTS), 1.0);
    }
}

#[test]
fn a_reload_that_changes_nothing_leaves_clients_connected() {
    let mut fight = Fight::new();
    let hero = fight.hero;
    fight
        .on(SERVER)
        .set_base(hero, Vitals::HEALTH, 1.0)
        .unwrap();
    fight.world_mut(SERVER).reload(schema()).unwrap();
    fight.converge();
}
