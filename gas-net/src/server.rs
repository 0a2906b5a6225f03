//! The authority's end of every connection.

mod actors;
mod commands;
mod flight;
mod handshakes;
mod messages;
mod mirror;
mod one_shots;
mod peer;
mod relevancy;
mod send;
mod tuning;

use crate::{
    BandwidthReport, DisconnectReason, Limit, PacketError, ServerConfig, ServerStats,
    config::{clamp_budget, whole_ticks},
    limits,
    manifest::{self, Manifest},
    wire::{self, control::Control, extras::Extras, kind, upstream::Upstream},
};
use actors::Actors;
use gas_core::{
    __private::core_net::{self, Notice},
    Host, PlayerId, World,
    delta::DecodeError,
};
use handshakes::Handshakes;
use one_shots::OneShots;
use peer::{Peer, Peers};
pub use relevancy::Spectate;
use send::{Scratch, Sending};
use std::{collections::VecDeque, fmt, time::Duration};

/// A client came or went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ServerEvent {
    /// A client finished its handshake.
    #[non_exhaustive]
    Connected {
        /// Who it is.
        player: PlayerId,
    },
    /// A connection ended. The player's actors stay, and the next tick cancels what the
    /// player was driving.
    #[non_exhaustive]
    Disconnected {
        /// Who it was.
        player: PlayerId,
        /// Why it ended.
        reason: DisconnectReason,
    },
    /// With [live tuning](ServerConfig::live_tuning), a client is not known to have the server's
    /// schema any more. It is sent no state until it has, but messages still reach it.
    #[non_exhaustive]
    Outdated {
        /// Who it is.
        player: PlayerId,
    },
}

/// Owns the authoritative [`World`], runs the commands of clients in it, and replicates it.
///
/// Each tick, in this order:
///
/// 1. [`receive`](Self::receive) every packet that has arrived;
/// 2. [`tick`](Self::tick);
/// 3. run the game's own code on [`world_mut`](Self::world_mut), and drain its events;
/// 4. [`send`](Self::send), which may be done less often than ticking.
///
/// Times are measured from any fixed moment. Actors with no owner are driven by the server's own
/// code, which is how bots and the player of a listen server act.
pub struct Server {
    world: World,
    config: ServerConfig,
    handshakes: Handshakes,
    peers: Peers,
    actors: Actors,
    one_shots: OneShots,
    notices: Vec<(PlayerId, Notice)>,
    scratch: Scratch,
    events: VecDeque<ServerEvent>,
    messages: VecDeque<(PlayerId, Vec<u8>)>,
    /// The counters of connections that have ended.
    past: ServerStats,
    report: Option<BandwidthReport>,
    /// The latest time that the game has passed in.
    now: Duration,
}

impl Server {
    /// Serves `world`, which may already hold actors.
    pub fn new(mut world: World, config: ServerConfig) -> Self {
        Self {
            handshakes: start_serving(&mut world, &config),
            actors: Actors::new(config.relevancy),
            messages: VecDeque::new(),
            world,
            config,
            peers: Peers::default(),
            one_shots: OneShots::default(),
            notices: Vec::new(),
            scratch: Scratch::default(),
            events: VecDeque::new(),
            past: ServerStats::default(),
            report: None,
            now: Duration::ZERO,
        }
    }

    /// The authoritative world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The authoritative world. What changes in it goes out with the next send.
    ///
    /// Reloading its schema disconnects every client, naming what changed, unless there is
    /// [live tuning](ServerConfig::live_tuning). So does putting another
    /// world in its place, such as a loaded save or an earlier clone, with
    /// [`DisconnectReason::WorldReplaced`]. Clients that reconnect get the new state.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Takes in one packet. The transport vouches that it comes from `player`.
    ///
    /// # Errors
    /// The packet is too long, malformed or one too many. Nothing of it has been used.
    pub fn receive(
        &mut self,
        now: Duration,
        player: PlayerId,
        packet: &[u8],
    ) -> Result<(), PacketError> {
        self.now = self.now.max(now);
        self.follow_world();
        self.dispatch(player, packet)
            .inspect_err(|error| tracing::debug!(?player, %error, "refused a packet"))
    }

    fn dispatch(&mut self, player: PlayerId, packet: &[u8]) -> Result<(), PacketError> {
        match wire::open(packet)? {
            (kind::HELLO, body) => {
                let has_room = self.has_room_for(player);
                self.handshakes
                    .hello(self.now, player, body, self.world.now(), has_room)?;
            }
            (kind::CONTROL, body) => {
                let Control::Bye { token, reason } = body.value()? else {
                    return Err(DecodeError::invalid("control packet from a client").into());
                };
                if self
                    .peers
                    .get(player)
                    .is_some_and(|peer| peer.token() == token)
                {
                    let reloaded = matches!(reason, DisconnectReason::SchemaMismatch { .. });
                    self.disconnect(
                        player,
                        if reloaded {
                            reason
                        } else {
                            DisconnectReason::Left
                        },
                    );
                }
            }
            (kind::UPSTREAM, body) => self.upstream(
                player,
                &Upstream::read(body)?,
                &Extras::default(),
                packet.len(),
            )?,
            (kind::UPSTREAM_WITH_EXTRAS, mut body) => {
                let extras = Extras::read(&mut body)?;
                self.upstream(player, &Upstream::read(body)?, &extras, packet.len())?
            }
            _ => return Err(DecodeError::invalid("packet kind").into()),
        }
        Ok(())
    }

    fn upstream(
        &mut self,
        player: PlayerId,
        packet: &Upstream<'_>,
        extras: &Extras<'_>,
        length: usize,
    ) -> Result<(), PacketError> {
        if self
            .peers
            .get(player)
            .is_none_or(|peer| peer.token() != packet.token)
        {
            match self.handshakes.redeem(player, packet.token) {
                Some(offer) if self.has_room_for(player) => self.connect(player, offer),
                Some(_) => self.handshakes.close(
                    self.now,
                    player,
                    packet.token,
                    DisconnectReason::ServerFull,
                ),
                None => self.handshakes.turn_away(player, packet.token),
            }
        }
        let Some(peer) = self
            .peers
            .get_mut(player)
            .filter(|peer| peer.token() == packet.token)
        else {
            return Ok(());
        };
        let schema = peer.schema;
        let outcome = peer.receive(
            self.now,
            &mut self.world,
            (packet, extras),
            &mut self.messages,
            length,
        );
        if !self.config.live_tuning {
            peer.schema = schema;
        } else if peer.schema != schema {
            peer.mirror.restart_all();
            self.compare_schemas(player);
        }
        if let Err(PacketError::OverLimit(limit @ (Limit::Commands | Limit::ClientMessage))) =
            outcome
        {
            self.disconnect(player, DisconnectReason::OverLimit(limit));
        }
        outcome
    }

    /// Advances the world one tick, then runs the commands that are due, by ascending player id.
    pub fn tick(&mut self) {
        self.tick_with_host(&mut ());
    }

    /// [`tick`](Self::tick), with the engine lent to ability code.
    pub fn tick_with_host(&mut self, host: &mut dyn Host) {
        // A command that came just too late for the last tick can still run in it.
        self.run_commands_with_host(host);
        self.world.with(host).tick();
        self.run_due(host);
    }

    /// Runs the commands that are due without advancing the world, as a turn-based game does
    /// between turns.
    pub fn run_commands(&mut self) {
        self.run_commands_with_host(&mut ());
    }

    /// [`run_commands`](Self::run_commands), with the engine lent to ability code.
    pub fn run_commands_with_host(&mut self, host: &mut dyn Host) {
        self.follow_world();
        core_net::hand_over(&mut self.world, host);
        self.peers
            .iter_mut()
            .for_each(|peer| peer.commands.renew_allowance());
        self.run_due(host);
    }

    fn run_due(&mut self, host: &mut dyn Host) {
        for peer in self.peers.iter_mut() {
            peer.commands.run(&mut self.world, host, &mut peer.stats);
        }
    }

    /// Hands `transmit` the packets for each client, and drops clients that have timed out.
    ///
    /// Every client gets at least one. Call it several times a second even if nothing changes.
    pub fn send(&mut self, now: Duration, mut transmit: impl FnMut(PlayerId, &[u8])) {
        self.now = self.now.max(now);
        self.follow_world();
        self.collect_changes();
        let mut ended = Vec::new();
        for peer in self.peers.iter_mut() {
            if self.now - peer.heard_at > self.config.timeout {
                ended.push((peer.player, DisconnectReason::TimedOut));
                continue;
            }
            let sending = Sending {
                now: self.now,
                world: &self.world,
                actors: &mut self.actors,
                one_shots: &self.one_shots,
                scratch: &mut self.scratch,
                report: self.report.as_mut(),
                packet_bytes: self.config.packet_bytes,
                marks: self
                    .config
                    .live_tuning
                    .then_some(self.handshakes.manifest.marks),
            };
            if let Err(limit) = sending.to(peer, &mut transmit) {
                ended.push((peer.player, DisconnectReason::OverLimit(limit)));
            }
        }
        for (player, reason) in ended {
            self.disconnect(player, reason);
        }
        self.handshakes.flush(self.now, &mut transmit);
    }

    fn collect_changes(&mut self) {
        self.one_shots.take(&mut self.world);
        // A cue on an actor that has just died goes to those who saw the actor.
        self.one_shots
            .route(&self.world, &self.actors, &mut self.peers, false);
        core_net::take_notices(&mut self.world, &mut self.notices);
        self.notices.retain(|(player, notice)| {
            let (actors, actor) = (&self.actors, notice.actor());
            let saw = |peer: &Peer| actors.viewers(actor).contains(&peer.seat);
            match notice.is_overheard() {
                false => true,
                true if self.world.contains(actor) => {
                    actors.viewer(&self.world, *player, actor).is_some()
                }
                true => self.peers.get(*player).is_some_and(saw),
            }
        });
        self.actors.sync(&mut self.world, &mut self.peers);
        self.one_shots
            .route(&self.world, &self.actors, &mut self.peers, true);
        for (player, notice) in self.notices.drain(..) {
            if let Some(peer) = self.peers.get_mut(player) {
                let mark = peer
                    .mirror
                    .mark(&mut self.actors, core_net::index_of(notice.actor()));
                peer.notices.push_back((mark, notice));
            }
        }
    }

    /// The oldest connection event not yet taken.
    pub fn next_event(&mut self) -> Option<ServerEvent> {
        self.events.pop_front()
    }

    /// The connected players, by ascending id.
    pub fn players(&self) -> impl Iterator<Item = PlayerId> {
        self.peers.iter().map(|peer| peer.player)
    }

    /// Whether `player` is connected.
    pub fn is_connected(&self, player: PlayerId) -> bool {
        self.peers.get(player).is_some()
    }

    /// Ends the connection of `player`, and says whether there was one. To keep the player
    /// out, stop passing on its packets.
    pub fn kick(&mut self, player: PlayerId) -> bool {
        self.disconnect(player, DisconnectReason::Kicked)
    }

    /// The smoothed round trip to `player`, once it has been measured.
    pub fn round_trip(&self, player: PlayerId) -> Option<Duration> {
        self.peers.get(player)?.flight.round_trip()
    }

    /// Replaces [`ServerConfig::budget`] for this connection, and says whether there is one.
    pub fn set_budget(&mut self, player: PlayerId, bytes: usize) -> bool {
        self.peers
            .get_mut(player)
            .map(|peer| peer.budget = clamp_budget(bytes))
            .is_some()
    }

    /// The counters of all connections, past and present.
    pub fn stats(&self) -> ServerStats {
        self.peers
            .iter()
            .fold(self.past, |sum, peer| sum.plus(&peer.stats))
    }

    /// The counters of this player's present connection.
    pub fn client_stats(&self, player: PlayerId) -> Option<ServerStats> {
        self.peers.get(player).map(|peer| peer.stats)
    }

    /// Starts an empty [`BandwidthReport`], or discards it. Recording makes sending slower.
    pub fn record_bandwidth(&mut self, on: bool) {
        self.report = on.then(BandwidthReport::default);
    }

    /// What has been sent since recording began. It is empty if recording is off.
    pub fn bandwidth(&self) -> BandwidthReport {
        self.report.clone().unwrap_or_default()
    }

    #[cfg(feature = "udp")]
    pub(crate) fn timeout(&self) -> Duration {
        self.config.timeout
    }

    pub(crate) fn is_turn_based(&self) -> bool {
        self.config.turn_based
    }

    /// Whether the client has acknowledged every event meant for it.
    pub(crate) fn has_delivered(&self, player: PlayerId) -> bool {
        self.peers.get(player).is_none_or(Peer::has_delivered)
    }

    fn has_room_for(&self, player: PlayerId) -> bool {
        self.peers.len() < self.config.max_clients || self.is_connected(player)
    }

    fn connect(&mut self, player: PlayerId, offer: (u64, u32)) {
        self.disconnect(player, DisconnectReason::Replaced);
        tracing::info!(?player, "client connected");
        core_net::join(&mut self.world, player);
        let peer = self
            .peers
            .insert(|seat| Peer::new(seat, player, offer, self.now, &self.config));
        self.actors.review_all(&self.world, peer);
        self.carry_unread(player);
        self.announce(ServerEvent::Connected { player });
        self.compare_schemas(player);
    }

    pub(crate) fn disconnect(&mut self, player: PlayerId, reason: DisconnectReason) -> bool {
        let Some(peer) = self.peers.remove(player) else {
            return false;
        };
        tracing::info!(?player, %reason, "client disconnected");
        core_net::leave(&mut self.world, player);
        self.actors.dismiss(peer.seat);
        self.past = self.past.plus(&peer.stats);
        self.handshakes
            .close(self.now, player, peer.token(), reason.clone());
        self.announce(ServerEvent::Disconnected { player, reason });
        true
    }

    fn announce(&mut self, event: ServerEvent) {
        if self.events.len() == limits::SERVER_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }

    /// After a reload, or with another world in its place, nothing encoded so far can be used.
    fn follow_world(&mut self) {
        let same_schema = self.world.schema().hash() == self.handshakes.manifest.hash;
        let same_world = core_net::is_served(&self.world, self.handshakes.world_stamp());
        if same_schema && same_world {
            return;
        }
        if same_world && self.config.live_tuning {
            return self.retune();
        }
        let handshakes = start_serving(&mut self.world, &self.config);
        core_net::set_spectators(&mut self.world, &self.actors.spectators);

        let reason = if same_schema {
            DisconnectReason::WorldReplaced
        } else {
            manifest::mismatch(
                handshakes.manifest.entries(),
                self.handshakes.manifest.entries(),
            )
        };
        self.handshakes.reopen(handshakes);
        for player in self.players().collect::<Vec<_>>() {
            self.disconnect(player, reason.clone());
        }
        self.actors.forget_baselines();
    }
}

fn start_serving(world: &mut World, config: &ServerConfig) -> Handshakes {
    let rate = world.schema().tick_rate();
    let grace = config.grace_ticks(rate);
    let stamp = core_net::serve(world, grace, whole_ticks(config.client_wait, rate));
    core_net::limit_rewind(world, whole_ticks(config.max_rewind, rate));
    Handshakes::new(Manifest::of(world.schema()), config, stamp, grace)
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("tick", &self.world.now())
            .field("clients", &self.peers.len())
            .finish_non_exhaustive()
    }
}
