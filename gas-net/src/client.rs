//! The predicting end of a connection.

mod connection;
mod handshake;
mod inbox;
mod messages;
mod outbox;
mod timeline;

use crate::{
    ClientConfig, ClientStats, DisconnectReason, Limit, PacketError,
    manifest::{self, Manifest},
    wire::{
        self, PROTOCOL,
        control::{Control, Welcome},
        kind,
    },
};
use connection::Connection;
use gas_core::{__private::core_net, Host, PlayerId, Schema, World, delta::DecodeError};
use handshake::Handshake;
use std::{fmt, time::Duration};

/// A bye is not acknowledged, so it is sent this many times.
const BYE_COPIES: usize = 3;

/// Where a [`Client`] stands with its server.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It is waiting to be welcomed.
    Connecting,
    /// It receives state and may predict.
    Connected,
    /// The connection ended or was refused. The world keeps what it last knew.
    Disconnected(DisconnectReason),
    /// With [live tuning](crate::ServerConfig::live_tuning), it is connected but its schema is not the
    /// server's. It predicts nothing and is sent no state until it reloads the same. Messages still travel.
    Outdated,
}

/// Owns a replica of the server's [`World`], and predicts the player's actions in it.
///
/// Each frame, in this order:
///
/// 1. [`receive`](Self::receive) every packet that has arrived;
/// 2. call [`tick`](Self::tick) until it says no, and after each yes act on the player's input
///    through [`world_mut`](Self::world_mut);
/// 3. drain the world's events;
/// 4. [`send`](Self::send).
///
/// Times are measured from any fixed moment, which need not be the server's.
pub struct Client {
    world: World,
    config: ClientConfig,
    manifest: Manifest,
    status: Status,
    handshake: Handshake,
    connection: Option<Connection>,
    /// A welcome and when it came. Taking it up ends the last connection's abilities, so it waits
    /// for the engine.
    welcome: Option<(Duration, Welcome)>,
    /// With the size that its packet may have.
    bye: Option<(Control, usize)>,
    unread: messages::Unread,
    stats: ClientStats,
    buffer: Vec<u8>,
    /// The latest time that the game has passed in.
    now: Duration,
    /// The tick of a clock that it follows in place of its own.
    outside: Option<u64>,
}

impl Client {
    /// A client with an empty world, which starts connecting at its first send.
    pub fn new(schema: Schema, config: ClientConfig) -> Self {
        Self {
            manifest: Manifest::of(&schema),
            world: core_net::replica(schema),
            config,
            status: Status::Connecting,
            handshake: Handshake::default(),
            connection: None,
            welcome: None,
            bye: None,
            unread: Default::default(),
            stats: ClientStats::default(),
            buffer: Vec::new(),
            now: Duration::ZERO,
            outside: None,
        }
    }

    /// The confirmed state with this client's predictions on top.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world to act in. Activations, input and targets given to it go to the server.
    ///
    /// Do not tick it directly. Reloading its schema ends the connection, naming what changed,
    /// unless the server has [live tuning](crate::ServerConfig::live_tuning).
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Takes in one packet from the server. The world shows it from the next call of `tick`.
    ///
    /// # Errors
    /// The packet is too long or malformed. It counts as lost, and no actor is half updated.
    pub fn receive(&mut self, now: Duration, packet: &[u8]) -> Result<(), PacketError> {
        self.observe(now);
        self.stats.bytes_received += packet.len() as u64;
        self.dispatch(packet)
            .inspect_err(|error| tracing::debug!(%error, "refused a packet"))
    }

    fn dispatch(&mut self, packet: &[u8]) -> Result<(), PacketError> {
        match wire::open(packet)? {
            (kind::WRONG_PROTOCOL, mut body) => {
                let server = body.word()?;
                if self.status == Status::Connecting {
                    self.end(DisconnectReason::ProtocolMismatch {
                        server,
                        client: PROTOCOL,
                    });
                }
            }
            (kind::CONTROL, body) => self.control(body.value()?)?,
            (kind::DOWNSTREAM, body) => {
                let Some(connection) = &mut self.connection else {
                    return Ok(());
                };
                let to = &mut inbox::Recipient {
                    world: &mut self.world,
                    marks: connection.marks,
                    unread: &mut self.unread,
                };
                connection.receive(self.now, to, body, &mut self.stats)?;
                if let Err(error) = connection.inbox.deliver(to) {
                    self.leave(DisconnectReason::Corrupt);
                    return Err(error.into());
                }
                if self.unread.is_over_limit() {
                    self.leave(DisconnectReason::OverLimit(Limit::Backlog));
                }
            }
            _ => return Err(DecodeError::invalid("packet kind").into()),
        }
        Ok(())
    }

    fn control(&mut self, control: Control) -> Result<(), DecodeError> {
        let answers = |attempt| self.status == Status::Connecting && self.handshake.is(attempt);
        match control {
            Control::Welcome { attempt, welcome } if answers(attempt) => {
                Connection::check(&welcome)?;
                self.welcome = Some((self.now, welcome));
                if self.world.actors().next().is_none() {
                    self.take_welcome(&mut ());
                }
            }
            Control::Mismatch { attempt, page } if answers(attempt) => {
                if let Some(reason) = self.handshake.add_page(&self.manifest, page) {
                    self.end(reason);
                }
            }
            Control::Full { attempt } if answers(attempt) => self.end(DisconnectReason::ServerFull),
            Control::Bye { token, reason } if self.token() == Some(token) => self.end(reason),
            _ => {}
        }
        Ok(())
    }

    fn take_welcome(&mut self, host: &mut dyn Host) {
        if let Some((at, welcome)) = self.welcome.take() {
            let connection = Connection::open(
                at,
                &mut self.world,
                host,
                &welcome,
                &self.config,
                self.manifest.marks,
            );
            tracing::info!(player = welcome.player, "connected");
            (self.status, self.connection) = (Status::Connected, Some(connection));
        }
    }

    /// Shows what has arrived, then runs one tick if one is due and says whether it did.
    ///
    /// Call it until it says no. The client keeps its tick just far enough ahead of the server's
    /// that commands arrive in time, so now and then a frame has one tick more or fewer.
    ///
    /// With a [turn-based](crate::ServerConfig::turn_based) server it says yes only when a turn
    /// ends. Still call it every frame, and take input outside its loop.
    pub fn tick(&mut self, now: Duration) -> bool {
        self.tick_with_host(now, &mut ())
    }

    /// [`tick`](Self::tick), with the engine lent to ability code.
    pub fn tick_with_host(&mut self, now: Duration, host: &mut dyn Host) -> bool {
        self.observe(now);
        self.take_welcome(host);
        self.collect_commands();
        let due = (self.connection.as_mut()).is_some_and(|connection| {
            connection.timeline.outside = self.outside;
            connection.is_due(self.now, &mut self.world, &mut self.stats)
        });
        if let Some(connection) = &mut self.connection {
            self.status = if connection.is_outdated(self.now) {
                Status::Outdated
            } else {
                Status::Connected
            };
            // The view moves once a frame, so that input is taken against what was last drawn.
            if !due {
                connection.move_view(self.now, &mut self.world);
            }
        }
        // At the end of a turn, what has arrived comes from after this tick.
        let behind = self.server_tick() > Some(self.world.now());
        if due && behind {
            self.world.with(host).tick();
        }
        core_net::reconcile(&mut self.world, host);
        if due && !behind {
            self.world.with(host).tick();
        }
        due
    }

    /// Has [`tick`](Self::tick) run up to the tick of another crate's clock, which must count as the
    /// server's world does and run ahead of it. With `None` the client steers its own clock again.
    pub fn follow_tick(&mut self, tick: Option<u64>) {
        self.outside = tick;
    }

    /// Moves the view of other actors on to a frame that has no tick, and says whether there is such a view.
    #[doc(hidden)]
    pub fn __move_view(&mut self, now: Duration) -> bool {
        let connection = self.connection.as_mut();
        connection
            .is_some_and(|connection| connection.move_view(now.max(self.now), &mut self.world))
    }

    /// Hands `transmit` the packets for the server.
    ///
    /// It may be called every frame: with nothing new to say it sends once a tick.
    pub fn send(&mut self, now: Duration, mut transmit: impl FnMut(&[u8])) {
        self.observe(now);
        self.collect_commands();
        let mut transmit = |packet: &[u8]| {
            self.stats.bytes_sent += packet.len() as u64;
            transmit(packet);
        };
        if let Some((bye, packet_bytes)) = self.bye.take() {
            let packet = bye.packet(packet_bytes);
            (0..BYE_COPIES).for_each(|_| transmit(&packet));
        }
        if let Some(connection) = &mut self.connection {
            connection.send(self.now, &self.world, &mut self.buffer, &mut transmit);
        } else if self.status == Status::Connecting
            && let Some(hello) = self.handshake.hello(self.now, &self.manifest)
        {
            self.buffer.clear();
            hello.write(&mut self.buffer);
            transmit(&self.buffer);
        }
    }

    /// Leaves. Pending predictions are rejected, and the next send tells the server.
    pub fn disconnect(&mut self) {
        self.leave(DisconnectReason::Left);
    }

    /// Starts a new connection, leaving the present one if there is one. Once welcomed, the
    /// client forgets its actors and receives the server's anew.
    pub fn reconnect(&mut self) {
        self.follow_reload();
        self.disconnect();
        self.handshake.restart();
        self.status = Status::Connecting;
    }

    /// Whether it is connecting, connected or disconnected, and if so why.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// Whether the status is [`Status::Connected`] or [`Status::Outdated`].
    pub fn is_connected(&self) -> bool {
        self.connection.is_some()
    }

    /// Who the server knows this client as, while connected.
    pub fn player(&self) -> Option<PlayerId> {
        self.connection.as_ref().map(|connection| connection.player)
    }

    /// The newest server tick heard of, while connected. The world's own tick is ahead of it.
    pub fn server_tick(&self) -> Option<u64> {
        self.connection
            .as_ref()
            .map(|connection| connection.timeline.server_tick)
    }

    /// The smoothed round trip to the server, while connected.
    pub fn round_trip(&self) -> Option<Duration> {
        self.connection
            .as_ref()
            .map(|connection| connection.timeline.round_trip)
    }

    /// Whether prediction is paused, because the server has not answered for
    /// [`limits::PAUSE_AFTER`](crate::limits::PAUSE_AFTER), or because this client is [`Status::Outdated`].
    pub fn is_paused(&self) -> bool {
        self.connection
            .as_ref()
            .is_some_and(|connection| connection.paused)
    }

    /// How many commands and predicted operations await the server's answer.
    pub fn pending(&self) -> usize {
        let commands = self
            .connection
            .as_ref()
            .map_or(0, |connection| connection.outbox.unanswered());
        commands.max(core_net::pending(&self.world))
    }

    /// The counters since this client was made.
    pub fn stats(&self) -> ClientStats {
        ClientStats {
            corrections: core_net::corrections(&self.world),
            ..self.stats
        }
    }

    /// Whether events have arrived that wait for their actor's state, or messages are yet to be delivered.
    pub(crate) fn holds_events(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| {
            connection.inbox.holds_notices() || !connection.post.is_idle()
        })
    }

    #[cfg(feature = "udp")]
    pub(crate) fn timeout(&self) -> Duration {
        self.config.timeout
    }

    fn token(&self) -> Option<u32> {
        self.connection.as_ref().map(|connection| connection.token)
    }

    /// Notes the time, and whatever it or the game has done to the connection.
    pub(crate) fn observe(&mut self, now: Duration) {
        self.now = self.now.max(now);
        self.follow_reload();
        let heard_at = match &self.connection {
            Some(connection) => connection.heard_at,
            None => self.handshake.started_at.unwrap_or(self.now),
        };
        if self.now - heard_at > self.config.timeout {
            self.leave(DisconnectReason::TimedOut);
        }
    }

    fn collect_commands(&mut self) {
        if let Some(connection) = &mut self.connection
            && let Err(limit) = connection
                .outbox
                .collect(&mut self.world, connection.timeline.server_tick)
        {
            self.leave(DisconnectReason::OverLimit(limit));
        }
    }

    fn follow_reload(&mut self) {
        if self.world.schema().hash() == self.manifest.hash {
            return;
        }
        let before = std::mem::replace(&mut self.manifest, Manifest::of(self.world.schema()));
        self.handshake.restart();
        self.welcome = None;
        if let Some(connection) = &mut self.connection
            && core_net::reloads(&self.world).is_some()
        {
            connection.follow_reload(self.now, self.manifest.marks);
        } else if self.is_connected() {
            self.leave(manifest::mismatch(
                before.entries(),
                self.manifest.entries(),
            ));
        }
    }

    /// Ends the connection from this side.
    fn leave(&mut self, reason: DisconnectReason) {
        if let Some(connection) = &self.connection {
            let (token, reason) = (connection.token, reason.clone());
            self.bye = Some((Control::Bye { token, reason }, connection.packet_bytes));
        }
        self.end(reason);
    }

    /// The first reason stands.
    pub(crate) fn end(&mut self, reason: DisconnectReason) {
        if matches!(self.status, Status::Disconnected(_)) {
            return;
        }
        tracing::info!(%reason, "disconnected");
        self.welcome = None;
        if self.connection.take().is_some() {
            core_net::disconnected(&mut self.world);
        }
        self.status = Status::Disconnected(reason);
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("tick", &self.world.now())
            .field("status", &self.status)
            .finish_non_exhaustive()
    }
}
