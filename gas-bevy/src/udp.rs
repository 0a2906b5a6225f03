//! The UDP transport of gas-net, as resources.

use bevy_app::{App, AppExit, Last, MainScheduleOrder, PostUpdate, PreUpdate};
use bevy_ecs::{prelude::*, schedule::ScheduleLabel};
use gas_net::udp::{UdpClient, UdpError, UdpServer};

use crate::{
    GasSystems, GasWorld,
    net::{self, Clock},
    plugin::Queues,
    world::exchange,
};

/// While it exists, a server's packets go over UDP, not to [`ServerPackets`](crate::ServerPackets).
#[derive(Resource)]
pub struct UdpServerTransport(pub UdpServer);

/// While it exists, a client's packets go over UDP, not to [`ClientPackets`](crate::ClientPackets).
#[derive(Resource)]
pub struct UdpClientTransport(pub UdpClient);

/// Runs after `Last`, since an app stops at the end of the frame whichever schedule asked it to.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct AfterLast;

pub(crate) fn plugin(app: &mut App) {
    app.world_mut()
        .get_resource_or_init::<MainScheduleOrder>()
        .insert_after(Last, AfterLast);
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
    )
    .add_systems(
        AfterLast,
        (close_as_server, close_as_client)
            .chain()
            .run_if(on_message::<AppExit>),
    );
}

fn receive_as_server(
    mut udp: If<ResMut<UdpServerTransport>>,
    mut gas: If<ResMut<GasWorld>>,
    clock: Clock,
) {
    log(exchange(gas.reborrow(), |gas| {
        gas.server_mut()
            .map(|server| udp.0.0.receive(clock.arrival(), server))
    }));
}

fn receive_as_client(
    mut udp: If<ResMut<UdpClientTransport>>,
    mut gas: If<ResMut<GasWorld>>,
    clock: Clock,
) {
    log(exchange(gas.reborrow(), |gas| {
        gas.client_mut()
            .map(|client| udp.0.0.receive(clock.arrival(), client))
    }));
}

fn send_as_server(
    mut udp: If<ResMut<UdpServerTransport>>,
    mut gas: If<ResMut<GasWorld>>,
    clock: Clock,
) {
    log(exchange(gas.reborrow(), |gas| {
        gas.server_mut()
            .map(|server| udp.0.0.send(clock.now(), server))
    }));
}

fn send_as_client(
    mut udp: If<ResMut<UdpClientTransport>>,
    mut gas: If<ResMut<GasWorld>>,
    clock: Clock,
) {
    log(exchange(gas.reborrow(), |gas| {
        gas.client_mut()
            .map(|client| udp.0.0.send(clock.now(), client))
    }));
}

fn close_as_server(mut udp: If<ResMut<UdpServerTransport>>, mut gas: If<ResMut<GasWorld>>) {
    if let Some(server) = gas.server_mut() {
        udp.0.0.close_all(server);
    }
}

fn close_as_client(mut udp: If<ResMut<UdpClientTransport>>, mut gas: If<ResMut<GasWorld>>) {
    if let Some(client) = gas.client_mut() {
        udp.0.0.close(client);
    }
}

/// A socket that keeps failing ends in a timeout, which the game hears of.
fn log(outcome: Option<Result<(), UdpError>>) {
    if let Some(Err(error)) = outcome {
        tracing::warn!(%error, "the UDP transport failed");
    }
}
