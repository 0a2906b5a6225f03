//! The resource that holds the gas world, in any role.

use std::ops::Deref;

use bevy_ecs::prelude::{Res, Resource};
use gas_core::{Schema, World};
use gas_net::{Client, Server, Status};

/// The match that this app plays: alone, as its server, or as a client. It dereferences to the
/// gas [`World`].
///
/// Insert another to change match or role, or remove it to leave. Either despawns the entities of
/// the old one's actors, and each actor of the new one gets an entity.
#[derive(Resource, Debug)]
pub struct GasWorld {
    pub(crate) role: Role,
    /// Whether the app's `Actor`s are this world's yet.
    pub(crate) adopted: bool,
    pub(crate) paused: bool,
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
        }
    }

    /// The gas world, for settings and hot reload. Ability code run from here has nothing to answer
    /// its requests, and events wait for the next call or frame: prefer [`Gas`](crate::Gas).
    ///
    /// Do not assign another world to it, and keep [`EventKinds::ACTORS`](gas_core::EventKinds::ACTORS)
    /// on, since entities follow those events.
    pub fn world_mut(&mut self) -> &mut World {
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

/// A run condition: there is a [`GasWorld`], and it is not a client.
pub fn has_authority(gas: Option<Res<GasWorld>>) -> bool {
    gas.is_some_and(|gas| gas.is_authority())
}
