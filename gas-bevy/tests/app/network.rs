use std::{collections::VecDeque, time::Duration};

use bevy_app::AppExit;
use bevy_time::TimeUpdateStrategy;
use gas_bevy::{ClientPackets, ServerPackets};
use gas_net::{Client, ClientConfig, DisconnectReason, Server, ServerConfig, Status};

use crate::game::*;

pub(crate) const ANN: PlayerId = PlayerId::new(1);

/// How many frames a packet takes.
const LAG: usize = 3;

/// Two apps, and the packets of the last frames between them.
pub(crate) struct Pair {
    pub(crate) server: App,
    pub(crate) client: App,
    up: VecDeque<Vec<Vec<u8>>>,
    down: VecDeque<Vec<Vec<u8>>>,
}

impl Pair {
    /// The server gives an actor to whoever connects, and the client gives each actor a body.
    pub(crate) fn new(config: ServerConfig) -> Self {
        let mut server = app_of(Server::new(gas_core::World::new(schema()), config));
        server.add_observer(|on: On<ConnectionEvent>, mut commands: Commands| {
            if let ConnectionEvent::PlayerConnected { player, .. } = *on {
                let actor = NewActor::new(move |actor| {
                    actor.with(Vitals::default()).grant::<Dash>().owner(player)
                });
                commands.spawn((Position(0.0), actor));
            }
        });
        let mut client = app_of(Client::new(schema(), ClientConfig::new()));
        client.add_observer(|on: On<Add, Actor>, mut commands: Commands| {
            commands.entity(on.entity).insert(Position(0.0));
        });
        let empty = VecDeque::from(vec![Vec::new(); LAG]);
        Self {
            server,
            client,
            up: empty.clone(),
            down: empty,
        }
    }

    pub(crate) fn connected() -> Self {
        let mut pair = Self::new(ServerConfig::new());
        pair.frames(60);
        pair
    }

    pub(crate) fn frames(&mut self, count: u32) {
        for _ in 0..count {
            let mut packets = self.client.world_mut().resource_mut::<ClientPackets>();
            self.up.push_back(packets.drain_outgoing().collect());
            self.down
                .pop_front()
                .into_iter()
                .flatten()
                .for_each(|packet| packets.receive(packet));
            let mut packets = self.server.world_mut().resource_mut::<ServerPackets>();
            self.down
                .push_back(packets.drain_outgoing().map(|(_, packet)| packet).collect());
            self.up
                .pop_front()
                .into_iter()
                .flatten()
                .for_each(|packet| packets.receive(ANN, packet));
            self.server.update();
            self.client.update();
        }
    }

    /// The entity of the first actor, on the server and on the client.
    pub(crate) fn hero(&self) -> (Entity, Entity) {
        let actor = self.server.gas().actors().next().unwrap().id();
        (
            self.server.entity(actor).unwrap(),
            self.client.entity(actor).unwrap(),
        )
    }

    pub(crate) fn set_frame_time(&mut self, frame: Duration) {
        for app in [&mut self.server, &mut self.client] {
            app.insert_resource(TimeUpdateStrategy::ManualDuration(frame));
        }
    }
}

#[test]
fn a_client_has_an_entity_for_as_long_as_it_sees_the_actor() {
    let mut pair = Pair::connected();
    let orc = pair.server.spawn(hero());
    let actor = pair.server.id(orc);
    pair.server.act(move |gas| gas.apply(HIT, orc));
    pair.frames(20);
    let replica = pair.client.entity(actor).unwrap();
    assert_eq!(pair.client.value(replica, Vitals::HEALTH), 90.0);

    pair.server.world_mut().despawn(orc);
    pair.frames(20);
    assert!(!pair.client.exists(replica));
    assert_eq!(pair.client.actor_entities(), 1);
}

#[test]
fn an_ability_is_predicted_at_once_and_reaches_both_apps_once() {
    let mut pair = Pair::connected();
    let (hero, replica) = pair.hero();
    pair.client.act(move |gas| gas.activate::<Dash>(replica));
    assert_eq!(
        (
            pair.client.value(replica, Vitals::MANA),
            pair.client.position(replica)
        ),
        (30.0, 1.0)
    );
    assert_eq!(pair.server.value(hero, Vitals::MANA), 50.0);

    pair.frames(30);
    for (app, entity) in [(&pair.server, hero), (&pair.client, replica)] {
        assert_eq!(
            (app.value(entity, Vitals::MANA), app.position(entity)),
            (30.0, 3.0)
        );
    }
    let confirmed = |heard: &GasEvent| {
        heard.entity == replica && matches!(heard.event, Happened::PredictionCaughtUp { .. })
    };
    assert!(pair.client.heard::<GasEvent>().iter().any(confirmed));
}

#[test]
fn a_rejected_prediction_is_rolled_back() {
    let mut pair = Pair::connected();
    let (hero, replica) = pair.hero();
    pair.server
        .act(move |gas| gas.queue(hero, |world, hero| world.set_base(hero, Vitals::MANA, 5.0)));
    pair.client.act(move |gas| gas.activate::<Dash>(replica));
    pair.frames(30);
    assert_eq!(
        (
            pair.client.value(replica, Vitals::MANA),
            pair.server.position(hero)
        ),
        (5.0, 0.0)
    );
    assert!(
        pair.client
            .heard::<GasEvent>()
            .iter()
            .any(|heard| matches!(heard.event, Happened::PredictionRejected { .. }))
    );
}

#[test]
fn a_client_neither_spawns_nor_despawns_actors() {
    let mut pair = Pair::connected();
    let (_, replica) = pair.hero();
    pair.client.world_mut().despawn(replica);
    pair.client.spawn(hero());
    pair.frames(20);
    assert_eq!(
        errors(&mut pair.client),
        [GasError::World(Error::NotAuthority)]
    );
    for (app, authority) in [(&mut pair.server, true), (&mut pair.client, false)] {
        assert_eq!(app.gas().actors().count(), 1);
        assert_eq!(
            app.world_mut()
                .run_system_once::<_, bool, _>(has_authority)
                .unwrap(),
            authority
        );
    }
}

#[test]
fn both_ends_hear_a_connection_begin_and_end() {
    let mut pair = Pair::connected();
    pair.client.gas_mut().client_mut().unwrap().disconnect();
    pair.frames(10);
    assert!(matches!(
        pair.server.heard()[..],
        [
            ConnectionEvent::PlayerConnected { player: ANN, .. },
            ConnectionEvent::PlayerDisconnected {
                player: ANN,
                reason: DisconnectReason::Left,
                ..
            }
        ]
    ));
    assert!(matches!(
        pair.client.heard()[..],
        [
            ConnectionEvent::StatusChanged {
                status: Status::Connected,
                ..
            },
            ConnectionEvent::StatusChanged {
                status: Status::Disconnected(DisconnectReason::Left),
                ..
            }
        ]
    ));
}

#[test]
fn reconnecting_leaves_one_entity_for_each_actor() {
    let mut pair = Pair::connected();
    let (old, replica) = pair.hero();
    pair.client.gas_mut().client_mut().unwrap().reconnect();
    pair.server.world_mut().despawn(old);
    pair.frames(60);
    assert!(!pair.client.exists(replica));
    assert!(pair.client.exists(pair.hero().1));
    assert_eq!(pair.client.actor_entities(), 1);
}

#[test]
fn a_steady_client_ticks_once_in_each_fixed_step_whatever_the_frame_rate() {
    #[derive(Resource, Default)]
    struct Ticks(Vec<u64>);
    for rate in [20, 60, 144] {
        let mut pair = Pair::new(ServerConfig::new());
        pair.set_frame_time(Duration::from_secs(1) / rate);
        pair.frames(5 * rate);
        let note = |gas: Gas, mut ticks: ResMut<Ticks>| ticks.0.push(gas.world().now());
        pair.client
            .init_resource::<Ticks>()
            .add_systems(FixedUpdate, note.after(GasSystems::Tick));
        pair.frames(rate);
        let ticks = &pair.client.world().resource::<Ticks>().0;
        assert!(
            ticks.len() >= 59 && ticks.windows(2).all(|two| two[1] == two[0] + 1),
            "{rate} frames a second: {ticks:?}"
        );
    }
}

#[test]
fn a_server_sends_by_the_tick_and_not_by_the_frame() {
    let mut pair = Pair::connected();
    pair.set_frame_time(Duration::from_millis(2));
    let sent = |pair: &Pair| pair.server.gas().server().unwrap().stats().packets_sent;
    let (packets, tick) = (sent(&pair), pair.server.gas().now());
    pair.frames(100);
    assert_eq!(sent(&pair) - packets, pair.server.gas().now() - tick);
}

#[test]
fn a_paused_server_runs_commands() {
    let mut pair = Pair::new(ServerConfig::new().turn_based());
    pair.server.gas_mut().set_paused(true);
    pair.frames(60);
    let (hero, replica) = pair.hero();
    pair.client.act(move |gas| gas.activate::<Dash>(replica));
    pair.frames(20);
    assert_eq!(
        (pair.server.gas().now(), pair.server.position(hero)),
        (0, 1.0)
    );
}

#[test]
fn packets_that_no_transport_takes_do_not_pile_up() {
    let mut pair = Pair::connected();
    pair.server.frames(20);
    assert_eq!(
        pair.server
            .world_mut()
            .resource_mut::<ServerPackets>()
            .drain_outgoing()
            .count(),
        1
    );
}

#[test]
fn a_malformed_packet_changes_nothing() {
    let mut pair = Pair::connected();
    pair.server
        .world_mut()
        .resource_mut::<ServerPackets>()
        .receive(ANN, [0xff; 9]);
    pair.client
        .world_mut()
        .resource_mut::<ClientPackets>()
        .receive([0xff; 9]);
    pair.frames(10);
    gas_net::sim::compare(
        pair.server.gas().server().unwrap(),
        ANN,
        pair.client.gas().client().unwrap(),
    )
    .unwrap();
}

#[test]
fn packets_change_the_world_only_if_they_bring_something() {
    let mut pair = Pair::new(ServerConfig::new().turn_based());
    pair.server.gas_mut().set_paused(true);
    // Changes must be seen without the help of events.
    for app in [&mut pair.server, &mut pair.client] {
        app.gas_mut()
            .world_mut()
            .keep_events(gas_core::EventKinds::ACTORS);
        count_changes(app);
    }
    let changed = |pair: &mut Pair| {
        pair.frames(60);
        [&mut pair.server, &mut pair.client].map(|app| changes(app) > 0)
    };
    assert_eq!(changed(&mut pair), [true, true]);
    assert_eq!(changed(&mut pair), [false, false]);

    let (hero, replica) = pair.hero();
    pair.server.act(move |gas| gas.apply(HIT, hero));
    assert_eq!(changed(&mut pair), [true, true]);
    pair.client.act(move |gas| gas.activate::<Dash>(replica));
    assert_eq!(changed(&mut pair), [true, true]);
    assert_eq!(changed(&mut pair), [false, false]);
    pair.client.gas_mut().client_mut().unwrap().disconnect();
    assert_eq!(changed(&mut pair), [true, true]);
    assert_eq!(changed(&mut pair), [false, false]);
}

fn exit(mut exits: MessageWriter<AppExit>) {
    exits.write(AppExit::Success);
}

fn has_ann(server: &App) -> bool {
    server.gas().server().unwrap().is_connected(ANN)
}

fn status(client: &App) -> &Status {
    client.gas().client().unwrap().status()
}

#[test]
fn an_app_that_exits_says_goodbye_in_its_last_frame() {
    let mut pair = Pair::connected();
    pair.client.add_systems(Update, exit).update();
    let mut sent = pair.client.world_mut().resource_mut::<ClientPackets>();
    let mut inbox = pair.server.world_mut().resource_mut::<ServerPackets>();
    sent.drain_outgoing()
        .for_each(|packet| inbox.receive(ANN, packet));
    pair.server.update();
    assert!(!has_ann(&pair.server));

    let mut pair = Pair::connected();
    // A frame in which the server would otherwise not send.
    pair.server
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
    pair.server.add_systems(Update, exit).update();
    let mut sent = pair.server.world_mut().resource_mut::<ServerPackets>();
    let mut inbox = pair.client.world_mut().resource_mut::<ClientPackets>();
    sent.drain_outgoing()
        .for_each(|(_, packet)| inbox.receive(packet));
    pair.client.update();
    assert_eq!(
        status(&pair.client),
        &Status::Disconnected(DisconnectReason::Kicked)
    );
}

#[cfg(feature = "udp")]
mod udp {
    use bevy_app::Last;
    use bevy_ecs::schedule::ScheduleLabel;
    use gas_bevy::{UdpClientTransport, UdpServerTransport};
    use gas_net::udp::{ConnectToken, PrivateKey, UdpClient, UdpServer};

    use super::*;

    fn play(pair: &mut Pair) {
        for _ in 0..90 {
            pair.server.update();
            pair.client.update();
        }
    }

    fn connected(config: ServerConfig) -> Pair {
        let key = PrivateKey::generate();
        let socket = UdpServer::loopback(0, &key).unwrap();
        let token = ConnectToken::new(&key, socket.address(), ANN).unwrap();
        let mut pair = Pair::new(config);
        pair.server.insert_resource(UdpServerTransport(socket));
        pair.client
            .insert_resource(UdpClientTransport(UdpClient::connect(token).unwrap()));
        play(&mut pair);
        assert!(has_ann(&pair.server));
        pair
    }

    #[test]
    fn two_apps_play() {
        let mut pair = connected(ServerConfig::new());
        let (hero, replica) = pair.hero();
        pair.client.act(move |gas| gas.activate::<Dash>(replica));
        play(&mut pair);
        assert_eq!(pair.server.position(hero), 3.0);
    }

    #[test]
    fn an_idle_connection_changes_neither_world() {
        let mut pair = connected(ServerConfig::new().turn_based());
        pair.server.gas_mut().set_paused(true);
        count_changes(&mut pair.server);
        count_changes(&mut pair.client);
        let mut count = || {
            play(&mut pair);
            [&mut pair.server, &mut pair.client].map(changes)
        };
        assert_ne!(count(), [0, 0]);
        assert_eq!(count(), [0, 0]);
    }

    #[test]
    fn an_exit_from_any_schedule_closes_the_connection() {
        for schedule in [Update.intern(), Last.intern()] {
            let mut pair = connected(ServerConfig::new());
            pair.client.add_systems(schedule, exit).update();
            pair.server.frames(30);
            assert!(matches!(
                pair.server.heard()[..],
                [
                    _,
                    ConnectionEvent::PlayerDisconnected {
                        reason: DisconnectReason::Left,
                        ..
                    }
                ]
            ));

            let mut pair = connected(ServerConfig::new());
            pair.server.add_systems(schedule, exit).update();
            pair.client.frames(30);
            assert_eq!(
                status(&pair.client),
                &Status::Disconnected(DisconnectReason::TransportClosed)
            );
        }
    }
}
