//! The real transport, on loopback. Time is still virtual, so nothing here depends on speed.

use crate::{fight::*, game::*};
use gas_core::{ActorId, PlayerId, World};
use gas_net::{
    Client, ClientConfig, DisconnectReason, Server, ServerConfig, ServerEvent, Status,
    sim::compare,
    udp::{ConnectToken, PrivateKey, UdpClient, UdpError, UdpServer},
};
use std::{
    net::{SocketAddr, UdpSocket},
    time::Duration,
};

struct Loopback {
    key: PrivateKey,
    server: Server,
    socket: UdpServer,
    clients: Vec<(Client, UdpClient)>,
    hero: ActorId,
    frame: u64,
    relay: Option<Relay>,
}

/// Stands between the server and one client after another, as a NAT does.
struct Relay {
    socket: UdpSocket,
    client: Option<SocketAddr>,
    is_cut: bool,
}

impl Relay {
    fn forward(&mut self, server: SocketAddr) {
        let mut buffer = [0; 2000];
        while let Ok((length, from)) = self.socket.recv_from(&mut buffer) {
            let to = if from == server {
                self.client
            } else {
                self.client = Some(from);
                Some(server)
            };
            if let Some(to) = to.filter(|_| !self.is_cut) {
                self.socket.send_to(&buffer[..length], to).unwrap();
            }
        }
    }
}

/// A socket that never answers.
fn mute() -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_nonblocking(true).unwrap();
    socket
}

impl Loopback {
    fn new() -> Self {
        Self::with(ServerConfig::new())
    }

    fn with(config: ServerConfig) -> Self {
        let (key, mut world) = (PrivateKey::generate(), World::new(schema()));
        let hero = spawn_hero(&mut world, Some(ANN));
        let socket = UdpServer::loopback(0, &key).unwrap();
        Self {
            key,
            server: Server::new(world, config),
            socket,
            clients: Vec::new(),
            hero,
            frame: 0,
            relay: None,
        }
    }

    fn token(&self, player: PlayerId) -> Vec<u8> {
        let mut addresses = vec![self.socket.address()];
        if let Some(relay) = &self.relay {
            addresses.insert(0, relay.socket.local_addr().unwrap());
        }
        ConnectToken::with_addresses(&self.key, addresses, player)
            .unwrap()
            .to_bytes()
    }

    fn behind_relay(self) -> Self {
        let relay = Relay {
            socket: mute(),
            client: None,
            is_cut: false,
        };
        Self {
            relay: Some(relay),
            ..self
        }
    }

    fn relay(&mut self) -> &mut Relay {
        self.relay.as_mut().unwrap()
    }

    /// Connects Ann with a fresh token.
    fn join(&mut self) {
        self.connect(&self.token(ANN));
        self.until(Self::agrees);
    }

    /// The first client stops without a word. Its port stays bound for as long as this is kept.
    fn crash(&mut self) -> UdpClient {
        self.clients.remove(0).1
    }

    /// How many seconds pass until `done`.
    fn time(&mut self, done: impl Fn(&Self) -> bool) -> f64 {
        let start = self.frame;
        self.until(done);
        (self.frame - start) as f64 / 60.0
    }

    fn wait(&mut self, seconds: u64) {
        let end = self.frame + seconds * 60;
        self.until(|net| net.frame == end);
    }

    fn last_reason(&mut self) -> Option<DisconnectReason> {
        match std::iter::from_fn(|| self.server.next_event()).last()? {
            ServerEvent::Disconnected { reason, .. } => Some(reason),
            _ => None,
        }
    }

    fn connect(&mut self, token: &[u8]) {
        let socket = UdpClient::connect(ConnectToken::from_bytes(token).unwrap()).unwrap();
        self.clients
            .push((Client::new(schema(), ClientConfig::new()), socket));
    }

    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        let deadline = self.frame + 3000;
        while !done(self) {
            self.frame += 1;
            assert!(self.frame < deadline, "it never happened");
            let now = Duration::from_secs(self.frame) / 60;
            self.socket.receive(now, &mut self.server).unwrap();
            self.server.tick();
            self.socket.send(now, &mut self.server).unwrap();
            for (client, socket) in &mut self.clients {
                socket.receive(now, client).unwrap();
                while client.tick(now) {}
                socket.send(now, client).unwrap();
            }
            if let Some(relay) = &mut self.relay {
                relay.forward(self.socket.address());
            }
            std::thread::sleep(Duration::from_micros(200));
        }
    }

    fn agrees(&self) -> bool {
        compare(&self.server, ANN, &self.clients[0].0).is_ok()
    }
}

#[test]
fn a_prediction_is_confirmed_over_udp_with_added_lag_and_loss() {
    let mut net = Loopback::new();
    assert!(net.socket.address().ip().is_loopback());
    net.connect(&net.token(ANN));
    net.clients[0].1.simulate(lag(200).loss(0.2), 1);
    net.server
        .world_mut()
        .insert_component(net.hero, hoard(500))
        .unwrap();
    net.until(Loopback::agrees);
    net.clients[0]
        .0
        .world_mut()
        .activate::<Gun>(net.hero)
        .unwrap();
    net.until(Loopback::agrees);
    assert_eq!(net.server.world().value(net.hero, Vitals::SHOTS), Ok(1.0));
    assert!(net.clients[0].0.round_trip().unwrap() >= ms(199));

    let (client, socket) = &mut net.clients[0];
    socket.close(client);
    net.until(|net| !net.server.is_connected(ANN));
}

#[test]
fn a_token_of_another_key_a_stolen_token_and_noise_admit_no_one() {
    let mut net = Loopback::new();
    let (token, address) = (net.token(ANN), net.socket.address());
    net.connect(&token);
    net.until(Loopback::agrees);
    net.connect(&token);
    net.connect(
        &ConnectToken::new(&PrivateKey::generate(), address, BOB)
            .unwrap()
            .to_bytes(),
    );
    let (noise, mut dice) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Dice(1));
    for length in [0, 1, 20, 1078, 1400, 5000] {
        noise
            .send_to(
                &(0..length)
                    .map(|_| dice.below(256) as u8)
                    .collect::<Vec<_>>(),
                address,
            )
            .unwrap();
    }
    net.until(|net| {
        net.clients[1..]
            .iter()
            .all(|(client, _)| matches!(client.status(), Status::Disconnected(_)))
    });
    assert_eq!(net.server.players().collect::<Vec<_>>(), [ANN]);
    assert!(net.agrees());
}

#[test]
fn closing_a_session_disconnects_its_client() {
    let mut net = Loopback::new();
    net.connect(&net.token(ANN));
    net.until(Loopback::agrees);
    net.socket.close(ANN, &mut net.server);
    net.until(|net| {
        net.clients[0].0.status() == &Status::Disconnected(DisconnectReason::TransportClosed)
    });
}

#[test]
fn a_broken_token_and_a_taken_port_are_errors() {
    let net = Loopback::new();
    let token = net.token(ANN);
    for length in 0..token.len() {
        assert!(matches!(
            ConnectToken::from_bytes(&token[..length]),
            Err(UdpError::Token(_))
        ));
    }
    for at in 0..token.len() {
        let mut damaged = token.clone();
        damaged[at] = 0;
        // Damage to the sealed part shows only at the server.
        _ = ConnectToken::from_bytes(&damaged);
    }
    assert!(matches!(
        UdpServer::loopback(net.socket.address().port(), &net.key),
        Err(UdpError::Bind { .. })
    ));
}

fn ended(reason: DisconnectReason) -> Status {
    Status::Disconnected(reason)
}

#[test]
fn a_fresh_token_gets_in_once_the_server_has_dropped_the_player() {
    for is_kicked in [false, true] {
        let mut net = Loopback::with(ServerConfig::new().timeout(ms(2000)));
        net.join();
        let _crashed = net.crash();
        if is_kicked {
            net.server.kick(ANN);
        }
        net.until(|net| !net.server.is_connected(ANN));
        net.connect(&net.token(ANN));
        assert!(net.time(Loopback::agrees) < 1.0);
        // The end of the old session is not taken for the end of the new one.
        net.wait(25);
        assert!(net.agrees() && net.last_reason().is_none());
    }
}

#[test]
fn a_fresh_token_waits_for_the_old_connection_and_does_not_end_it() {
    let mut net = Loopback::with(ServerConfig::new().timeout(ms(2000)));
    net.join();
    net.connect(&net.token(ANN));
    net.wait(3);
    assert!(net.agrees());
    assert_eq!(net.clients[1].0.status(), &Status::Connecting);
    let _crashed = net.crash();
    assert!((1.9..2.5).contains(&net.time(|net| net.clients[0].0.is_connected())));
    net.until(Loopback::agrees);
}

#[test]
fn a_fresh_token_gets_in_from_the_address_of_the_old_session() {
    let mut net = Loopback::new().behind_relay();
    net.join();
    let _crashed = net.crash();
    net.until(|net| !net.server.is_connected(ANN));
    net.connect(&net.token(ANN));
    // After a second it would try the token's next address, which is not the relay's.
    assert!(net.time(Loopback::agrees) < 1.0);
}

#[test]
fn a_token_is_used_once() {
    let mut net = Loopback::new();
    let token = net.token(ANN);
    net.connect(&token);
    net.until(Loopback::agrees);
    let (mut client, mut socket) = net.clients.remove(0);
    socket.close(&mut client);
    net.connect(&token);
    net.until(|net| net.clients[0].0.status() != &Status::Connecting);
    assert_eq!(
        net.clients[0].0.status(),
        &ended(DisconnectReason::TimedOut)
    );
}

#[test]
fn both_ends_keep_to_a_long_timeout() {
    let timeout = Duration::from_secs(40);
    let mut net = Loopback::with(ServerConfig::new().timeout(timeout)).behind_relay();
    net.connect(&net.token(ANN));
    net.clients[0].0 = Client::new(schema(), ClientConfig::new().timeout(timeout));
    net.until(Loopback::agrees);
    net.relay().is_cut = true;
    net.wait(39);
    assert!(net.server.is_connected(ANN) && net.clients[0].0.is_connected());
    net.wait(2);
    assert_eq!(net.last_reason(), Some(DisconnectReason::TimedOut));
    assert_eq!(
        net.clients[0].0.status(),
        &ended(DisconnectReason::TimedOut)
    );
}

#[test]
fn a_client_that_was_cut_off_needs_no_token_until_its_session_has_closed() {
    for (seconds, outcome) in [
        (28, Status::Connected),
        (32, ended(DisconnectReason::TransportClosed)),
    ] {
        let mut net = Loopback::new().behind_relay();
        net.join();
        net.relay().is_cut = true;
        net.wait(seconds);
        net.relay().is_cut = false;
        net.clients[0].0.reconnect();
        net.wait(1);
        assert_eq!(net.clients[0].0.status(), &outcome);
    }
}

#[test]
fn dropping_either_transport_tells_the_other_end() {
    let mut net = Loopback::new();
    net.join();
    net.clients.clear();
    assert!(net.time(|net| !net.server.is_connected(ANN)) < 1.0);
    assert_eq!(net.last_reason(), Some(DisconnectReason::TransportClosed));

    net.join();
    let (mut client, mut socket) = net.clients.remove(0);
    let now = Duration::from_secs(net.frame) / 60;
    drop(net);
    for _ in 0..1000 {
        socket.receive(now, &mut client).unwrap();
        if !client.is_connected() {
            break;
        }
        std::thread::sleep(ms(1));
    }
    assert_eq!(client.status(), &ended(DisconnectReason::TransportClosed));
}

#[test]
fn no_header_upsets_either_end_of_a_session() {
    let mut net = Loopback::new().behind_relay();
    net.join();
    let ends = [net.socket.address(), net.relay().client.unwrap()];
    for prefix in 0..=u8::MAX {
        for (fill, length) in [(0, 18), (0x7f, 24), (0xff, 40)] {
            let mut datagram = vec![fill; length];
            datagram[0] = prefix;
            for end in ends {
                net.relay().socket.send_to(&datagram, end).unwrap();
            }
        }
        let next = net.frame + 1;
        net.until(|net| net.frame == next);
    }
    assert!(net.agrees());
}

#[test]
fn a_client_tries_the_addresses_of_its_token_in_order() {
    for (before, within) in [(0, 0.5), (1, 1.5), (30, 5.5)] {
        let mut net = Loopback::new();
        let (silent, last): (Vec<_>, _) = ((0..before).map(|_| mute()).collect(), mute());
        let addresses = (silent.iter().map(|socket| socket.local_addr().unwrap()))
            .chain([net.socket.address(), last.local_addr().unwrap()]);
        net.connect(
            &ConnectToken::with_addresses(&net.key, addresses, ANN)
                .unwrap()
                .to_bytes(),
        );
        assert!(net.time(Loopback::agrees) < within);
        net.wait(3);
        let was_asked = |socket: &UdpSocket| socket.recv(&mut [0; 2000]).is_ok();
        assert!(net.agrees() && silent.iter().all(was_asked));
        // With many addresses, several have their turn at once.
        assert!(before == 30 || !was_asked(&last));
    }
}

#[test]
fn a_token_lists_from_one_to_32_addresses() {
    let net = Loopback::new();
    for count in [0, 33] {
        let token = ConnectToken::with_addresses(&net.key, vec![net.socket.address(); count], ANN);
        assert!(matches!(token, Err(UdpError::Token(_))));
    }
}

#[test]
fn closing_all_sessions_leaves_the_server_listening() {
    let mut net = Loopback::new();
    net.join();
    net.connect(&net.token(BOB));
    net.until(|net| net.server.is_connected(BOB));
    net.socket.close_all(&mut net.server);
    assert_eq!(net.server.players().count(), 0);
    net.wait(1);
    for (client, _) in net.clients.drain(..) {
        assert_eq!(client.status(), &ended(DisconnectReason::TransportClosed));
    }
    net.join();
}
