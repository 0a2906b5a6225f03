//! A server with its socket. Each player has a hero for as long as they are connected.

use std::time::Duration;

use gas_core::prelude::*;
use gas_net::udp::UdpServer;
use gas_net::{Pacer, Server, ServerConfig, ServerEvent};

use crate::game::{Field, Kind, Referee, TICK_RATE};
use crate::{Outcome, cli};

pub(crate) struct Hosting {
    server: Server,
    udp: UdpServer,
    pacer: Pacer,
    referee: Referee,
    field: Field,
    heroes: Vec<(PlayerId, ActorId)>,
}

impl Hosting {
    pub(crate) fn new(udp: UdpServer, schema: Schema, cast: cli::Cast) -> Outcome<Self> {
        let mut world = World::with_seed(schema, cast.seed);
        Ok(Self {
            referee: Referee::new(&mut world, cast.bots, cast.minions, cast.seed)?,
            server: Server::new(world, ServerConfig::new().live_tuning()),
            udp,
            pacer: Pacer::new(TICK_RATE),
            field: Field::default(),
            heroes: Vec::new(),
        })
    }

    pub(crate) fn server(&self) -> &Server {
        &self.server
    }

    /// Receives, runs and sends the ticks that are due, and tells who came and went.
    pub(crate) fn turn(&mut self, now: Duration) -> Outcome<Vec<ServerEvent>> {
        self.udp.receive(now, &mut self.server)?;
        let events: Vec<_> = std::iter::from_fn(|| self.server.next_event()).collect();
        events.iter().try_for_each(|event| self.seat(event))?;
        while self.pacer.due(now) {
            self.server.tick_with_host(&mut self.field);
            self.referee
                .after_tick(self.server.world_mut(), &mut self.field, true)?;
            self.udp.send(now, &mut self.server)?;
        }
        Ok(events)
    }

    fn seat(&mut self, event: &ServerEvent) -> Result<(), Error> {
        let world = self.server.world_mut();
        match *event {
            ServerEvent::Connected { player, .. } => {
                self.heroes
                    .push((player, Referee::spawn(world, Kind::Hero, Some(player))?));
            }
            ServerEvent::Disconnected { player, .. } => {
                for (_, hero) in self.heroes.extract_if(.., |(owner, _)| *owner == player) {
                    world.with(&mut self.field).despawn(hero)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Tells every client that the match is over.
    pub(crate) fn reload(&mut self, schema: Schema) -> Result<(), gas_core::LoadError> {
        self.server.world_mut().with(&mut self.field).reload(schema)
    }

    pub(crate) fn close(&mut self) {
        self.udp.close_all(&mut self.server);
    }
}
