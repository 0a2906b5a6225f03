//! A server and its clients in virtual time, with each one's share of a tick as a separate call.

use std::ops::Range;
use std::time::Duration;

use gas_core::prelude::*;
use gas_net::{Client, ClientConfig, Server, ServerConfig};
use harness::replication::Session;

use super::stats::{Stats, drain, stats};

/// Packets in one buffer, each with the client that it is from or for.
#[derive(Default)]
pub(crate) struct Packets {
    bytes: Vec<u8>,
    index: Vec<(PlayerId, Range<usize>)>,
}

impl Packets {
    fn push(&mut self, player: PlayerId, packet: &[u8]) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(packet);
        self.index.push((player, start..self.bytes.len()));
    }

    fn iter(&self) -> impl Iterator<Item = (PlayerId, &[u8])> {
        self.index
            .iter()
            .map(|(player, range)| (*player, &self.bytes[range.clone()]))
    }
}

pub(crate) struct Network {
    pub(crate) server: Server,
    /// Client `n` is player `n`.
    pub(crate) clients: Vec<Client>,
    now: Duration,
    sent: Packets,
}

impl Network {
    pub(crate) fn new(world: World, config: ServerConfig, clients: usize) -> Self {
        let client = |_| Client::new(world.schema().clone(), ClientConfig::new());
        Self {
            clients: (0..clients).map(client).collect(),
            server: Server::new(world, config.max_clients(clients)),
            now: Duration::ZERO,
            sent: Packets::default(),
        }
    }

    /// The server's tick, with the game's own changes in it.
    pub(crate) fn serve(&mut self, received: Option<Packets>, game: impl FnOnce(&mut World)) {
        self.now += Duration::from_secs(1) / self.server.world().schema().tick_rate();
        for (player, packet) in received.iter().flat_map(Packets::iter) {
            self.server.receive(self.now, player, packet).unwrap();
        }
        while self.server.next_event().is_some() {}
        self.server.tick();
        game(self.server.world_mut());
        drain(self.server.world_mut());
        self.sent.bytes.clear();
        self.sent.index.clear();
        self.server
            .send(self.now, |player, packet| self.sent.push(player, packet));
    }

    /// The clients' ticks, with `input` after each. Returns the bytes sent, and the answers.
    pub(crate) fn deliver(&mut self, mut input: impl FnMut(usize, &mut World)) -> (usize, Packets) {
        for (player, packet) in self.sent.iter() {
            self.clients[player.get() as usize]
                .receive(self.now, packet)
                .unwrap();
        }
        let mut answers = Packets::default();
        for (index, client) in self.clients.iter_mut().enumerate() {
            while client.tick(self.now) {
                input(index, client.world_mut());
            }
            drain(client.world_mut());
            client.send(self.now, |packet| {
                answers.push(PlayerId::new(index as u64), packet)
            });
        }
        (self.sent.bytes.len(), answers)
    }
}

/// Actors that nobody owns and everyone sees.
pub(crate) struct Replicated {
    network: Network,
    actors: Vec<ActorId>,
}

impl Session for Replicated {
    type Acks = Packets;

    fn new(actors: usize, clients: usize) -> Self {
        let mut world = World::new(Schema::builder().set::<Stats>().build().unwrap());
        let spawn = |index| world.spawn().with(stats(index)).id().unwrap();
        Self {
            actors: (0..actors).map(spawn).collect(),
            network: Network::new(world, ServerConfig::new(), clients),
        }
    }

    fn serve(&mut self, acks: Option<Packets>, changes: &[(usize, f32)]) {
        self.network.serve(acks, |world| {
            for &(actor, health) in changes {
                world
                    .set_base(self.actors[actor], Stats::HEALTH, health)
                    .unwrap();
            }
        });
    }

    fn deliver(&mut self, lost: &[bool]) -> (usize, Packets) {
        let packets = &mut self.network.sent.index;
        packets.retain(|(player, _)| !lost[player.get() as usize]);
        self.network.deliver(|_, _| {})
    }

    fn health(&self, client: usize, actor: usize) -> f32 {
        let world = self.network.clients[client].world();
        world.value(self.actors[actor], Stats::HEALTH).unwrap()
    }
}
