//! The UDP transport of gas-net, as resources.

use bevy_app::{App, PostUpdate, PreUpdate};
use bevy_ecs::prelude::*;
use gas_net::udp::{UdpClient, UdpError, UdpServer};

use crate::{
    GasSystems, GasWorld,
    net::{self, Clock},
    plugin::Queues,
};

/// While it exists, a server's packets go over UDP, not to [`ServerPackets`](crate::ServerPackets).
#[derive(Resource)]
pub struct UdpServerTransport(pub UdpServer);

/// While it exists, a client's packets go over UDP, not to [`ClientPackets`](crate::ClientPackets).
#[derive(Resource)]
pub struct UdpClientTransport(pub UdpClient);

pub(crate) fn plugin(app: &mut App) {
    let has_none = not(resource_exists::<UdpServerTransport>);
    app.configure_sets(
        PostUpdate,
        (
            Queues::Server.run_if(has_none),
            Queues::Client.run_if(not(resource_exists::<UdpClientTransport>)),
        ),
    )
    .add_systems(
        PreUpdate,
        (receive_as_server, receive_as_client)
            .chain()
            .in_set(GasSystems::ReceivePackets),
    )
    .add_systems(
        PostUpdate,
        (
            send_as_server.run_if(net::server_send_is_due),
            send_as_client,
        )
            .chain()
            .in_set(GasSystems::SendPackets),
    );
}

fn receive_as_server(
    mut udp: If<ResMut<UdpServerTransport>>,
    mut gas: If<ResMut<GasWorld>>,
    clock: Clock,
) {
    log(gas
        .server_mut()
        .map(|server| udp.0.0.receive(clock.arrival(), server)));
}

fn receive_as_client(
    mut udp: If<ResMut<UdpClientTransport>>,
    mut gas: If<ResMut<GasWorld>>,
    clock: Clock,
) {
    log(gas
        .client_mut()
        .map(|client| udp.0.0.receive(clock.arrival(), client)));
}

fn send_as_server(
    mut udp: If<ResMut<UdpServerTransport>>,
    mut gas: If<ResMut<GasWorld>>,
    clock: Clock,
) {
    log(gas
        .server_mut()
        .map(|server| udp.0.0.send(clock.now(), server)));
}

fn send_as_client(
    mut udp: If<ResMut<UdpClientTransport>>,
    mut gas: If<ResMut<GasWorld>>,
    clock: Clock,
) {
    log(gas
        .client_mut()
        .map(|client| udp.0.0.send(clock.now(), client)));
}

/// A socket that keeps failing ends in a timeout, which the game hears of.
fn log(outcome: Option<Result<(), UdpError>>) {
    if let Some(Err(error)) = outcome {
        tracing::warn!(%error, "the UDP transport failed");
    }
}
