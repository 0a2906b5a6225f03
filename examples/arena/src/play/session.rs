//! The match that the window shows: on a server in this process, or on one elsewhere.

use std::time::Duration;

use gas_core::prelude::*;
use gas_net::sim::{Harness, Side};
use gas_net::{Client, Pacer, Server, ServerConfig};

use super::input::Input;
use crate::game::{self, Field, Kind, Referee, TICK_RATE, drive, own_hero};
use crate::online::{Guest, take_token};
use crate::{Outcome, cli};

/// How long the bots of a local match leave the player to find the keys.
const HEAD_START: Duration = Duration::from_secs(3);

pub(super) enum Session {
    Local(Box<Local>),
    Joined(Box<Guest>),
}

/// A server and one client on the in-memory link, stepped as real time passes.
pub(super) struct Local {
    net: Harness<Field>,
    player: PlayerId,
    referee: Referee,
    pacer: Pacer,
}

impl Session {
    pub(super) fn open(options: &cli::Play, schema: Schema) -> Outcome<Self> {
        let cli::Cast {
            bots,
            minions,
            seed,
        } = options.cast;
        if let Some(path) = &options.join {
            let guest = Guest::connect(schema, take_token(path)?, options.link, seed)?;
            return Ok(Self::Joined(Box::new(guest)));
        }
        let server = Server::new(
            World::with_seed(schema.clone(), seed),
            ServerConfig::new().live_tuning(),
        );
        let mut net = Harness::with_host(server, Field::default(), options.link.conditions(), seed);
        let player = net.join_with_host(game::client(schema), Field::default());
        let world = net.world_mut(Side::Server);
        Referee::spawn(world, Kind::Hero, Some(player))?;
        let referee = Referee::new(world, bots, minions, seed)?;
        Ok(Self::Local(Box::new(Local {
            net,
            player,
            referee,
            pacer: Pacer::new(TICK_RATE),
        })))
    }

    pub(super) fn client(&self) -> &Client {
        match self {
            Self::Local(local) => local.net.client(local.player),
            Self::Joined(guest) => &guest.client,
        }
    }

    pub(super) fn client_mut(&mut self) -> &mut Client {
        match self {
            Self::Local(local) => local.net.client_mut(local.player),
            Self::Joined(guest) => &mut guest.client,
        }
    }

    pub(super) fn reload(&mut self, schema: Schema) -> Result<(), gas_core::LoadError> {
        match self {
            Self::Joined(guest) => guest.reload(schema),
            Self::Local(local) => [Side::Server, local.player.into()]
                .into_iter()
                .try_for_each(|side| {
                    let (world, field) = local.net.parts(side);
                    world.with(field).reload(schema.clone())
                }),
        }
    }

    pub(super) fn set_link(&mut self, link: cli::Link) {
        match self {
            Self::Local(local) => local.net.set_conditions(local.player, link.conditions()),
            Self::Joined(guest) => guest.set_link(link),
        }
    }

    /// Runs the ticks that are due.
    pub(super) fn advance(&mut self, now: Duration, input: &mut Input) -> Outcome {
        let mut play = |world: &mut World, field: &mut Field| {
            own_hero(world).map_or(Ok(()), |hero| drive(world, field, hero, &input.take()))
        };
        let Local {
            net,
            player,
            referee,
            pacer,
        } = match self {
            Self::Joined(guest) => return guest.turn(now, play),
            Self::Local(local) => &mut **local,
        };
        let mut fault = None;
        while pacer.due(now) && fault.is_none() {
            let playing = now > HEAD_START && net.client(*player).is_connected();
            net.step_with(|side, world, field| {
                let result = if side == Side::Server {
                    referee.after_tick(world, field, playing)
                } else {
                    field.survey(world);
                    play(world, field)
                };
                fault = fault.take().or(result.err());
            });
        }
        // The player can make the link bad enough to time out, and then better again.
        if matches!(
            net.client(*player).status(),
            gas_net::Status::Disconnected(_)
        ) {
            net.client_mut(*player).reconnect();
        }
        fault.map_or(Ok(()), |fault| Err(fault.into()))
    }
}
