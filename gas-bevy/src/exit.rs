//! Ends connections when the app exits, so that the other side need not wait for a timeout.

use bevy_ecs::prelude::*;
use gas_net::Client;

use crate::{GasWorld, world::exchange};

pub(crate) fn kick_all(mut gas: If<ResMut<GasWorld>>) {
    exchange(gas.reborrow(), |gas| {
        if let Some(server) = gas.server_mut() {
            for player in server.players().collect::<Vec<_>>() {
                server.kick(player);
            }
        }
    });
}

pub(crate) fn leave(mut gas: If<ResMut<GasWorld>>) {
    exchange(gas.reborrow(), |gas| {
        gas.client_mut().map(Client::disconnect)
    });
}
