//! The check that a client has converged on its server.

use crate::{Client, Server, Status};
use gas_core::{__private::core_net, ActorId, ActorRef, PlayerId};
use thiserror::Error;

/// The first thing found that keeps a client from matching its server.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum Divergence {
    /// One side or both do not hold the connection.
    #[error("{player} is not connected at both ends; the client is {status:?}")]
    #[non_exhaustive]
    NotConnected {
        /// Whose client it is.
        player: PlayerId,
        /// What the client believes.
        status: Status,
    },
    /// The client still waits for the server's answer.
    #[error("{player} has {count} predictions pending")]
    #[non_exhaustive]
    Pending {
        /// Whose client it is.
        player: PlayerId,
        /// What [`Client::pending`] says.
        count: usize,
    },
    /// Events or messages are still on their way.
    #[error("{player} has not yet received every event")]
    #[non_exhaustive]
    Undelivered {
        /// Whose client it is.
        player: PlayerId,
    },
    /// The client has an actor that is gone or that it may not see.
    #[error("{player} has {actor}, which it should not")]
    #[non_exhaustive]
    Surplus {
        /// Whose client it is.
        player: PlayerId,
        /// The actor.
        actor: ActorId,
    },
    /// The client lacks an actor, or has it wrong.
    #[error("{player} sees {actor} wrongly: {difference}")]
    #[non_exhaustive]
    Differs {
        /// Whose client it is.
        player: PlayerId,
        /// The actor.
        actor: ActorId,
        /// The first field that differs, with both values.
        difference: String,
    },
}

/// Checks that `client` sees all that `player` may see of the server's world and no other actor,
/// with nothing pending either way.
///
/// # Errors
/// The first thing that is not so.
pub fn compare(server: &Server, player: PlayerId, client: &Client) -> Result<(), Divergence> {
    if !server.is_connected(player) || *client.status() != Status::Connected {
        return Err(Divergence::NotConnected {
            player,
            status: client.status().clone(),
        });
    }
    if let count @ 1.. = client.pending() {
        return Err(Divergence::Pending { player, count });
    }
    if !server.has_delivered(player) || client.holds_events() {
        return Err(Divergence::Undelivered { player });
    }
    if let Some(actor) = client
        .world()
        .actors()
        .map(ActorRef::id)
        .find(|&actor| !server.is_relevant(player, actor))
    {
        return Err(Divergence::Surplus { player, actor });
    }
    let first_difference = server.world().actors().map(ActorRef::id).find_map(|actor| {
        let viewer = server.viewer(player, actor)?;
        let difference = core_net::difference(server.world(), client.world(), actor, viewer)?;
        Some(Divergence::Differs {
            player,
            actor,
            difference,
        })
    });
    first_difference.map_or(Ok(()), Err)
}
