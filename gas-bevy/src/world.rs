//! The resource that holds the gas world, in any role.

use std::ops::Deref;

use bevy_ecs::prelude::{DetectChangesMut, Mut, Res, Resource};
use gas_core::{Schema, World};
use gas_net::{Client, Server, Status};

/// The match that this app plays: alone, as its server, or as a client. It dereferences to the
/// gas [`World`].
///
/// Insert another to change match or role, or remove it to leave. Either despawns the entities of
/// the old one's actors, and each actor of the new one gets an entity.
///
/// Bevy sees it as changed after a tick, a call, a client's command, an update from the server or a
/// change of connection, and not after an idle frame.
#[derive(Resource, Debug)]
pub struct GasWorld {
    pub(crate) role: Role,
    /// Whether the app's `Actor`s are this world's yet.
    pub(crate) adopted: bool,
    pub(crate) paused: bool,
    /// Whether this only holds the place of the real one, during a gas call.
    pub(crate) is_stand_in: bool,
    /// Whether the present gas call may have changed it.
    pub(crate) touched: bool,
    /// Where it stood after the last fixed step. What packets bring takes effect in the next.
    pub(crate) stepped: Option<Progress>,
}

/// Tells whether ticks or packets have done anything, without comparing worlds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Progress {
    Local {
        tick: u64,
    },
    Server {
        tick: u64,
        commands: u64,
        players: usize,
    },
    Client {
        tick: u64,
        updates: u64,
        is_connected: bool,
        is_paused: bool,
    },
}

#[derive(Debug)]
pub(crate) enum Role {
    Local(Box<World>),
    Server(Box<Server>),
    Client {
        client: Box<Client>,
        announced: Status,
    },
}

impl GasWorld {
    /// An empty single-player world. For a seeded or loaded one, a server or a client, use `from`.
    pub fn new(schema: Schema) -> Self {
        World::new(schema).into()
    }

    fn of(role: Role) -> Self {
        Self {
            role,
            adopted: false,
            paused: false,
            is_stand_in: false,
            touched: false,
            stepped: None,
        }
    }

    pub(crate) fn stand_in(&self) -> Self {
        Self {
            adopted: true,
            is_stand_in: true,
            ..Self::new(self.schema().clone())
        }
    }

    pub(crate) fn progress(&self) -> Progress {
        let tick = self.now();
        match &self.role {
            Role::Local(_) => Progress::Local { tick },
            Role::Server(server) => Progress::Server {
                tick,
                commands: server.stats().commands,
                players: server.players().count(),
            },
            Role::Client { client, .. } => Progress::Client {
                tick,
                updates: client.stats().__updates_received,
                is_connected: client.is_connected(),
                is_paused: client.is_paused(),
            },
        }
    }

    /// The gas world, for settings and hot reload. Ability code run from here has nothing to answer
    /// its requests, and events wait for the next call or frame: prefer [`Gas`](crate::Gas).
    ///
    /// Do not assign another world to it, and keep [`EventKinds::ACTORS`](gas_core::EventKinds::ACTORS)
    /// on, since entities follow those events.
    pub fn world_mut(&mut self) -> &mut World {
        self.touched = true;
        match &mut self.role {
            Role::Local(world) => world,
            Role::Server(server) => server.world_mut(),
            Role::Client { client, .. } => client.world_mut(),
        }
    }

    /// The server, if this is one.
    pub fn server(&self) -> Option<&Server> {
        match &self.role {
            Role::Server(server) => Some(server),
            _ => None,
        }
    }

    /// The server, if this is one: to set relevancy or kick a player.
    pub fn server_mut(&mut self) -> Option<&mut Server> {
        match &mut self.role {
            Role::Server(server) => Some(server),
            _ => None,
        }
    }

    /// The client, if this is one.
    pub fn client(&self) -> Option<&Client> {
        match &self.role {
            Role::Client { client, .. } => Some(client),
            _ => None,
        }
    }

    /// The client, if this is one: to disconnect or reconnect.
    pub fn client_mut(&mut self) -> Option<&mut Client> {
        match &mut self.role {
            Role::Client { client, .. } => Some(client),
            _ => None,
        }
    }

    /// Stops or resumes the ticks of fixed steps, as a turn-based game needs. Calls still work, and
    /// a server still runs its clients' commands. A client ignores it and follows its server.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }
}

impl Deref for GasWorld {
    type Target = World;

    fn deref(&self) -> &World {
        match &self.role {
            Role::Local(world) => world,
            Role::Server(server) => server.world(),
            Role::Client { client, .. } => client.world(),
        }
    }
}

impl From<World> for GasWorld {
    fn from(world: World) -> Self {
        Self::of(Role::Local(Box::new(world)))
    }
}

impl From<Server> for GasWorld {
    fn from(server: Server) -> Self {
        Self::of(Role::Server(Box::new(server)))
    }
}

impl From<Client> for GasWorld {
    fn from(client: Client) -> Self {
        Self::of(Role::Client {
            client: Box::new(client),
            announced: Status::Connecting,
        })
    }
}

/// Runs `exchange`, which passes packets in or out. Most only keep the connection alive, so the
/// resource counts as changed only if these did more.
pub(crate) fn exchange<T>(mut gas: Mut<GasWorld>, exchange: impl FnOnce(&mut GasWorld) -> T) -> T {
    let before = gas.progress();
    let outcome = exchange(gas.bypass_change_detection());
    if gas.progress() != before {
        gas.set_changed();
    }
    outcome
}

/// A run condition: there is a [`GasWorld`], and it is not a client.
pub fn has_authority(gas: Option<Res<GasWorld>>) -> bool {
    gas.is_some_and(|gas| !gas.is_stand_in && gas.is_authority())
}
