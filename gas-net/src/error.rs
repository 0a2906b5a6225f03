//! Why a packet was refused or a connection ended.

use crate::{SchemaDifference, limits};
use gas_core::{ActorId, Replicate, delta::DecodeError};
use thiserror::Error;

/// Why a packet was refused. The connection goes on, unless its status says otherwise.
///
/// Repeated, late and stale packets are ordinary, and are not errors.
#[derive(Clone, Debug, PartialEq, Error)]
#[non_exhaustive]
pub enum PacketError {
    /// It is longer than [`limits::PACKET_BYTES`].
    #[error(
        "a packet of {bytes} bytes is over the limit of {}",
        limits::PACKET_BYTES
    )]
    #[non_exhaustive]
    TooLong {
        /// Its length.
        bytes: usize,
    },
    /// Its bytes do not parse, or claim something impossible.
    #[error("malformed packet: {0}")]
    Malformed(#[from] DecodeError),
    /// Its sender went past a limit.
    #[error("too many {0}")]
    OverLimit(Limit),
}

/// One of the [`limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Replicate)]
#[non_exhaustive]
pub enum Limit {
    /// [`limits::PACKETS_PER_SEND`].
    Packets,
    /// [`limits::QUEUED_COMMANDS`].
    Commands,
    /// [`limits::MESSAGE_BYTES`].
    Message,
    /// [`limits::BACKLOG_BYTES`].
    Backlog,
    /// [`limits::CLIENT_MESSAGE_BYTES`].
    ClientMessage,
}

impl std::fmt::Display for Limit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (what, limit) = match self {
            Self::Packets => (
                "packets between two sends",
                limits::PACKETS_PER_SEND as usize,
            ),
            Self::Commands => ("commands waiting to run", limits::QUEUED_COMMANDS),
            Self::Message => ("bytes in one actor or event", limits::MESSAGE_BYTES),
            Self::ClientMessage => ("bytes in a client's message", limits::CLIENT_MESSAGE_BYTES),
            Self::Backlog => ("bytes waiting for delivery", limits::BACKLOG_BYTES),
        };
        write!(f, "{what} (the limit is {limit})")
    }
}

/// Why a connection ended, or never began.
#[derive(Clone, Debug, PartialEq, Eq, Error, Replicate)]
#[non_exhaustive]
pub enum DisconnectReason {
    /// The client chose to leave.
    #[error("the client left")]
    Left,
    /// The server's game code dropped the client.
    #[error("the server dropped the client")]
    Kicked,
    /// The other side was silent for longer than the timeout.
    #[error("the other side stopped answering")]
    TimedOut,
    /// The same player connected again.
    #[error("the same player connected again")]
    Replaced,
    /// The server has as many clients as it allows.
    #[error("the server is full")]
    ServerFull,
    /// The server has no record of this connection: it restarted, or dropped it long ago.
    #[error("the server does not know this connection")]
    Forgotten,
    /// The server's game put another world in place of its own. Reconnect to receive it.
    #[error("the server's world was replaced")]
    WorldReplaced,
    /// The transport under the connection closed, or refused to open.
    #[error("the transport closed")]
    TransportClosed,
    /// The two sides were built with different versions of the protocol.
    #[error("the server speaks protocol {server}, and the client {client}")]
    #[non_exhaustive]
    ProtocolMismatch {
        /// The server's version.
        server: u32,
        /// The client's version.
        client: u32,
    },
    /// The two sides have different schemas, from the start or after a reload.
    #[error("the schemas differ: {}", list(differences))]
    #[non_exhaustive]
    SchemaMismatch {
        /// The first [`limits::NAMED_DIFFERENCES`] differences, by name.
        differences: Vec<SchemaDifference>,
    },
    /// Data that cannot be sent again did not parse.
    #[error("reliable data from the server did not parse")]
    Corrupt,
    /// A limit was passed.
    #[error("too many {0}")]
    OverLimit(Limit),
}

fn list(differences: &[SchemaDifference]) -> String {
    differences
        .iter()
        .map(ToString::to_string)
        .collect::<Vec<_>>()
        .join("; ")
}

/// The actor has been despawned, or belongs to another world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("there is no {actor} on this server")]
#[non_exhaustive]
pub struct NoSuchActor {
    /// The handle that was passed.
    pub actor: ActorId,
}
