//! The real transport, on loopback. Time is still virtual, so nothing here depends on speed.

use crate::{fight::*, game::*};
use gas_core::{ActorId, PlayerId, World};
use gas_net::{
    Client, ClientConfig, DisconnectReason, Server, ServerConfig, Status,
    sim::compare,
    udp::{ConnectToken, PrivateKey, UdpClient, UdpError, UdpServer},
};
use std::{net::UdpSocket, time::Duration};

struct Loopback {
    key: PrivateKey,
    server: Server,
    socket: UdpServer,
    clients: Vec<(Client, UdpClient)>,
    hero: ActorId,
    frame: u64,
}

impl Loopback {
    fn new() -> Self {
        let (key, mut world) = (PrivateKey::generate(), World::new(schema()));
        let hero = spawn_hero(&mut world, Some(ANN));
        let socket = UdpServer::loopback(0, &key).unwrap();
        Self {
            key,
            server: Server::new(world, ServerConfig::new()),
            socket,
            clients: Vec::new(),
            hero,
            frame: 0,
        }
    }

    fn token(&self, player: PlayerId) -> Vec<u8> {
        ConnectToken::new(&self.key, self.socket.address(), player)
            .unwrap()
            .to_bytes()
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
