//! The game's own messages, as types.

use std::any::{TypeId, type_name};

use bevy_ecs::prelude::*;
use gas_core::PlayerId;
use gas_net::Delivery;
use serde::{Serialize, de::DeserializeOwned};

use crate::{GasError, GasWorld, world::Role};

/// A message of the game's own from the other side. See [`add_net_message`](crate::GasSetupExt::add_net_message).
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Received<M: Send + Sync + 'static> {
    /// The player who sent it, or `None` for the server. What a player says may be a lie.
    pub from: Option<PlayerId>,
    /// What was sent.
    pub message: M,
}

#[derive(Clone, Copy)]
struct Kind {
    id: TypeId,
    delivery: Delivery,
    write: fn(&mut World, Option<PlayerId>, &[u8]) -> postcard::Result<()>,
}

/// A message begins with the place of its type in this list.
#[derive(Resource, Default)]
pub(crate) struct Kinds(Vec<Kind>);

impl Kinds {
    pub(crate) fn add<M: DeserializeOwned + Send + Sync + 'static>(&mut self, delivery: Delivery) {
        self.0.push(Kind {
            id: TypeId::of::<M>(),
            delivery,
            write: |ecs, from, bytes| {
                let message: M = postcard::from_bytes(bytes)?;
                ecs.write_message(Received { from, message });
                Ok(())
            },
        });
    }
}

/// Sends to a player, or with `None` to the server.
pub(crate) fn send<M: Serialize + 'static>(
    ecs: &mut World,
    to: Option<PlayerId>,
    message: &M,
) -> Result<(), GasError> {
    let unfit = |cause: &str| GasError::UnfitMessage {
        name: type_name::<M>(),
        cause: cause.to_owned(),
    };
    let kinds = ecs
        .get_resource::<Kinds>()
        .map_or(&[][..], |kinds| &kinds.0);
    let place = kinds.iter().rposition(|kind| kind.id == TypeId::of::<M>());
    let place = place.ok_or_else(|| unfit("give it to `add_net_message` first"))?;
    let delivery = kinds[place].delivery;
    let bytes =
        postcard::to_stdvec(&(place, message)).map_err(|error| unfit(&error.to_string()))?;
    let mut gas = ecs
        .get_resource_mut::<GasWorld>()
        .ok_or(GasError::NoWorld)?;
    Ok(match (&mut gas.bypass_change_detection().role, to) {
        (Role::Server(server), Some(player)) => server.send_message(player, delivery, &bytes),
        (Role::Client { client, .. }, None) => client.send_message(delivery, &bytes),
        _ => Err(gas_net::MessageError::NotConnected),
    }?)
}

/// A game with no types of message reads its bytes from the server or client itself.
pub(crate) fn deliver(ecs: &mut World) {
    while ecs.contains_resource::<Kinds>()
        && let Some((from, bytes)) = next(ecs)
    {
        let written = postcard::take_from_bytes(&bytes).and_then(|(place, rest): (usize, _)| {
            let kind = ecs.resource::<Kinds>().0.get(place).copied();
            (kind.ok_or(postcard::Error::DeserializeBadEnum)?.write)(ecs, from, rest)
        });
        if let Err(error) = written {
            tracing::warn!(?from, %error, "dropped a message: both sides must add the same types in the same order");
        }
    }
}

fn next(ecs: &mut World) -> Option<(Option<PlayerId>, Vec<u8>)> {
    match &mut ecs
        .get_resource_mut::<GasWorld>()?
        .bypass_change_detection()
        .role
    {
        Role::Server(server) => server
            .next_message()
            .map(|message| (Some(message.player), message.bytes)),
        Role::Client { client, .. } => client.next_message().map(|message| (None, message.bytes)),
        Role::Local(_) => None,
    }
}
