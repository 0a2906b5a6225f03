//! Why a call through the plugin failed.

use bevy_ecs::entity::Entity;

/// Why a call through the plugin failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GasError {
    /// The entity is gone, is not spawned yet, or has no [`Actor`](crate::Actor).
    #[error("entity {entity} has no actor: it is gone, not spawned yet, or was never given one")]
    #[non_exhaustive]
    NoActor {
        /// The entity.
        entity: Entity,
    },
    /// There is no [`GasWorld`](crate::GasWorld) to call.
    #[error(
        "there is no `GasWorld`: insert one, and make no call from a system that answers a request"
    )]
    NoWorld,
    /// The app lacks [`GasPlugin`](crate::GasPlugin).
    #[error("the app lacks `GasPlugin`")]
    NoPlugin,
    /// The gas world refused the call, or failed in it.
    #[error(transparent)]
    World(#[from] gas_core::Error),
    /// An export could not be imported, or a schema reloaded.
    #[error(transparent)]
    Load(#[from] gas_core::LoadError),
    /// The connection did not take a message.
    #[error(transparent)]
    Message(#[from] gas_net::MessageError),
    /// A message is of a type that was not added, or does not encode.
    #[error("a `{name}` cannot be sent: {cause}")]
    #[non_exhaustive]
    UnfitMessage {
        /// Its type.
        name: &'static str,
        /// What is wrong.
        cause: String,
    },
}
