//! Steps a server and its clients over simulated links.

use super::{Conditions, Divergence, Link, compare};
use crate::{Client, ClientConfig, Server, ServerConfig, pacer::span_of};
use gas_core::{Host, PlayerId, World};
use std::{fmt, time::Duration};

/// How long `settle` tries, in virtual time.
const PATIENCE: Duration = Duration::from_secs(30);

/// One machine of a [`Harness`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// The server.
    Server,
    /// This player's client.
    Client(PlayerId),
}

impl From<PlayerId> for Side {
    fn from(player: PlayerId) -> Self {
        Self::Client(player)
    }
}

/// Where a packet is going.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// From this player's client to the server.
    ToServer(PlayerId),
    /// From the server to this player's client.
    ToClient(PlayerId),
}

struct Remote<H> {
    player: PlayerId,
    client: Client,
    host: H,
    up: Link,
    down: Link,
}

type Filter = Box<dyn FnMut(Route, &[u8]) -> bool>;

/// A server and any number of clients, each with its own [`Host`], joined by simulated links.
///
/// Code that runs between two steps runs, on every side, after a tick and before its send.
/// The harness drains no events.
///
/// # Panics
/// A method that is given a player who has not joined, or has left, panics.
pub struct Harness<H = ()> {
    server: Server,
    host: H,
    remotes: Vec<Remote<H>>,
    joined: u64,
    conditions: Conditions,
    seed: u64,
    filter: Filter,
    held: bool,
    tick_rate: u32,
    steps: u64,
}

impl Harness {
    /// Serves `world` with the default settings and no engine. `seed` decides the links' luck.
    pub fn new(world: World, conditions: Conditions, seed: u64) -> Self {
        Self::with_host(
            Server::new(world, ServerConfig::new()),
            (),
            conditions,
            seed,
        )
    }
}

impl<H: Host> Harness<H> {
    /// Runs `server`, whose abilities ask `host`. With `()` for the host, this is how to choose a
    /// [`ServerConfig`].
    ///
    /// A turn-based server starts [held](Self::hold_server): end a turn with `server_mut().tick()`.
    pub fn with_host(server: Server, host: H, conditions: Conditions, seed: u64) -> Self {
        Self {
            tick_rate: server.world().schema().tick_rate(),
            held: server.is_turn_based(),
            server,
            host,
            remotes: Vec::new(),
            joined: 0,
            conditions,
            seed,
            filter: Box::new(|_, _| true),
            steps: 0,
        }
    }

    /// Adds a client with the server's schema, which connects over the next steps.
    /// Players are numbered from 1.
    pub fn join(&mut self) -> PlayerId
    where
        H: Default,
    {
        let schema = self.server.world().schema().clone();
        self.join_with_host(Client::new(schema, ClientConfig::new()), H::default())
    }

    /// Adds this client, whose abilities ask `host`.
    pub fn join_with_host(&mut self, client: Client, host: H) -> PlayerId {
        self.joined += 1;
        let player = PlayerId::new(self.joined);
        let [up, down] = Link::pair(self.conditions, self.seed ^ self.joined.rotate_right(16));
        self.remotes.push(Remote {
            player,
            client,
            host,
            up,
            down,
        });
        player
    }

    /// Disconnects a client and takes it out. The server hears of it at once.
    pub fn leave(&mut self, player: PlayerId) {
        let (now, mut remote) = (self.now(), self.remotes.remove(self.place(player)));
        remote.client.disconnect();
        remote
            .client
            .send(now, |packet| drop(self.server.receive(now, player, packet)));
    }

    /// Everyone who has joined and not left.
    pub fn players(&self) -> Vec<PlayerId> {
        self.remotes.iter().map(|remote| remote.player).collect()
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        span_of(self.steps, self.tick_rate)
    }

    /// Every side sends, one tick of time passes, packets arrive, and every side ticks.
    pub fn step(&mut self) {
        self.step_with(|_, _, _| {});
    }

    /// [`step`](Self::step), calling `each_tick` after every tick of every side. This is the place
    /// for bots, since a client that is adjusting its clock may tick twice in a step, or not at all.
    pub fn step_with(&mut self, mut each_tick: impl FnMut(Side, &mut World, &mut H)) {
        self.send();
        self.steps += 1;
        let now = self.now();
        // A refused packet is as good as lost, and both ends log it.
        for remote in &mut self.remotes {
            while let Some(packet) = remote.up.receive(now) {
                let _ = self.server.receive(now, remote.player, &packet);
            }
        }
        if self.held {
            self.server.run_commands_with_host(&mut self.host);
        } else {
            self.server.tick_with_host(&mut self.host);
            each_tick(Side::Server, self.server.world_mut(), &mut self.host);
        }
        for Remote {
            player,
            client,
            host,
            down,
            ..
        } in &mut self.remotes
        {
            while let Some(packet) = down.receive(now) {
                let _ = client.receive(now, &packet);
            }
            while client.tick_with_host(now, host) {
                each_tick(Side::Client(*player), client.world_mut(), host);
            }
        }
    }

    fn send(&mut self) {
        let now = self.now();
        self.server.send(now, |player, packet| {
            if let Some(remote) = self
                .remotes
                .iter_mut()
                .find(|remote| remote.player == player)
                && (self.filter)(Route::ToClient(player), packet)
            {
                remote.down.send(now, packet);
            }
        });
        for Remote {
            player, client, up, ..
        } in &mut self.remotes
        {
            client.send(now, |packet| {
                if (self.filter)(Route::ToServer(*player), packet) {
                    up.send(now, packet);
                }
            });
        }
    }

    /// Takes this many steps.
    pub fn run(&mut self, ticks: u64) {
        (0..ticks).for_each(|_| self.step());
    }

    /// Steps, at least once, until [`check`](Self::check) passes.
    ///
    /// Clients always lag a world that changes every tick: use [`hold_server`](Self::hold_server).
    ///
    /// # Errors
    /// What still differs after 30 s of virtual time.
    pub fn settle(&mut self) -> Result<(), Divergence> {
        self.settle_with(|_, _, _| {})
    }

    /// [`settle`](Self::settle), with the callback of [`step_with`](Self::step_with).
    ///
    /// # Errors
    /// What still differs after 30 s of virtual time.
    pub fn settle_with(
        &mut self,
        mut each_tick: impl FnMut(Side, &mut World, &mut H),
    ) -> Result<(), Divergence> {
        let deadline = self.now() + PATIENCE;
        loop {
            self.step_with(&mut each_tick);
            let outcome = self.check();
            if outcome.is_ok() || self.now() >= deadline {
                return outcome;
            }
        }
    }

    /// Runs [`compare`] on every client.
    ///
    /// # Errors
    /// The first difference.
    pub fn check(&self) -> Result<(), Divergence> {
        self.remotes
            .iter()
            .try_for_each(|remote| compare(&self.server, remote.player, &remote.client))
    }

    /// While held, steps do not tick the server. It still runs the commands that are due, and
    /// sends. This stands for a stall, or for the time between turns.
    pub fn hold_server(&mut self, held: bool) {
        self.held = held;
    }

    /// Changes one client's link, in both directions.
    pub fn set_conditions(&mut self, player: PlayerId, conditions: Conditions) {
        self.links(player)
            .into_iter()
            .for_each(|link| link.set_conditions(conditions));
    }

    /// Cuts one client's link, in both directions, from now for `length`.
    pub fn outage(&mut self, player: PlayerId, length: Duration) {
        let end = self.now().saturating_add(length);
        self.links(player)
            .into_iter()
            .for_each(|link| link.fail_until(end));
    }

    /// Shows `keep` every packet as it is sent, and loses those for which it says no.
    /// It replaces the last filter.
    pub fn filter(&mut self, keep: impl FnMut(Route, &[u8]) -> bool + 'static) {
        self.filter = Box::new(keep);
    }

    /// The server.
    pub fn server(&self) -> &Server {
        &self.server
    }

    /// The server, to change its relevancy or to poll it.
    pub fn server_mut(&mut self) -> &mut Server {
        &mut self.server
    }

    /// A player's client.
    pub fn client(&self, player: PlayerId) -> &Client {
        &self.remotes[self.place(player)].client
    }

    /// A player's client, to reconnect or replace it.
    pub fn client_mut(&mut self, player: PlayerId) -> &mut Client {
        &mut self.remote(player).client
    }

    /// The world of the server or of a player.
    pub fn world(&self, side: impl Into<Side>) -> &World {
        match side.into() {
            Side::Server => self.server.world(),
            Side::Client(player) => self.client(player).world(),
        }
    }

    /// The world of the server or of a player, to act in.
    pub fn world_mut(&mut self, side: impl Into<Side>) -> &mut World {
        self.parts(side).0
    }

    /// The host of the server or of a player.
    pub fn host(&self, side: impl Into<Side>) -> &H {
        match side.into() {
            Side::Server => &self.host,
            Side::Client(player) => &self.remotes[self.place(player)].host,
        }
    }

    /// The host of the server or of a player, to change.
    pub fn host_mut(&mut self, side: impl Into<Side>) -> &mut H {
        self.parts(side).1
    }

    /// A side's world and host together, for `world.with(host)`.
    pub fn parts(&mut self, side: impl Into<Side>) -> (&mut World, &mut H) {
        match side.into() {
            Side::Server => (self.server.world_mut(), &mut self.host),
            Side::Client(player) => {
                let remote = self.remote(player);
                (remote.client.world_mut(), &mut remote.host)
            }
        }
    }

    fn place(&self, player: PlayerId) -> usize {
        let place = self
            .remotes
            .iter()
            .position(|remote| remote.player == player);
        place.unwrap_or_else(|| panic!("{player} is not in this harness"))
    }

    fn remote(&mut self, player: PlayerId) -> &mut Remote<H> {
        let place = self.place(player);
        &mut self.remotes[place]
    }

    fn links(&mut self, player: PlayerId) -> [&mut Link; 2] {
        let remote = self.remote(player);
        [&mut remote.up, &mut remote.down]
    }
}

impl<H> fmt::Debug for Harness<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Harness")
            .field("steps", &self.steps)
            .field("server", &self.server)
            .finish_non_exhaustive()
    }
}
