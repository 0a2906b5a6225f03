//! What the game hears.

use bevy_ecs::prelude::*;
use gas_core::PlayerId;
use gas_net::{DisconnectReason, Status};

use crate::GasError;

/// Something that happened to an actor. Each is triggered for observers, global or on the entity,
/// and written as a message, once the call or tick that caused it has returned.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct GasEvent {
    /// The actor's entity, which may have been despawned since. It is [`Entity::PLACEHOLDER`] for
    /// an event with no actor.
    pub entity: Entity,
    /// What happened.
    pub event: gas_core::Event,
}

/// A [`NewActor`](crate::NewActor), or a call queued through [`Gas`](crate::Gas), returned an
/// error. It is triggered for observers and written as a message. Unless the rules of the game
/// refused the call, it is also logged as a warning.
#[derive(EntityEvent, Message, Clone, Debug)]
#[non_exhaustive]
pub struct CallFailed {
    /// The entity that the call was for, or [`Entity::PLACEHOLDER`] if it was for none.
    pub entity: Entity,
    /// What it returned.
    pub error: GasError,
}

/// A connection began or ended. It is triggered for observers and written as a message.
#[derive(Event, Message, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConnectionEvent {
    /// On a server: a client finished its handshake.
    #[non_exhaustive]
    PlayerConnected {
        /// Who it is.
        player: PlayerId,
    },
    /// On a server: a connection ended. The player's actors stay.
    #[non_exhaustive]
    PlayerDisconnected {
        /// Who it was.
        player: PlayerId,
        /// Why it ended.
        reason: DisconnectReason,
    },
    /// On a client: it has connected, disconnected, or begun to reconnect.
    #[non_exhaustive]
    StatusChanged {
        /// Where it stands now.
        status: Status,
    },
    /// On a server with live tuning: a client is not known to have its schema any more.
    #[non_exhaustive]
    PlayerOutdated {
        /// Who it is.
        player: PlayerId,
    },
}

/// Gives an event to both kinds of listener, and runs the commands of its observers.
pub(crate) fn announce<'a, E>(ecs: &mut World, event: E)
where
    E: Event<Trigger<'a>: Default> + Message + Clone,
{
    ecs.write_message(event.clone());
    ecs.trigger(event);
    ecs.flush();
}

pub(crate) fn report(ecs: &mut World, entity: Entity, error: GasError) {
    if !matches!(error, GasError::World(gas_core::Error::Refused(_))) {
        tracing::warn!(%entity, %error, "a gas call failed");
    }
    announce(ecs, CallFailed { entity, error });
}
