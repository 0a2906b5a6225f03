//! gas's packets on a bevy_replicon connection. A game can take this file as it is.

use bevy::prelude::*;
use bevy_replicon::prelude::*;
use gas_bevy::{ClientPackets, ServerPackets, SharedActor, prelude::*};
use serde::{Deserialize, Serialize};

/// Who is on a connection. The game puts it on replicon's entity for the client.
#[derive(Component)]
pub(crate) struct Player(pub(crate) PlayerId);

#[derive(Message, Serialize, Deserialize)]
struct Up(Vec<u8>);

#[derive(Message, Serialize, Deserialize)]
struct Down(Vec<u8>);

/// Add it on both sides, after `RepliconPlugins`.
pub(crate) fn plugin(app: &mut App) {
    let receive = GasSystems::ReceivePackets
        .after(ServerSystems::Receive)
        .after(ClientSystems::Receive);
    let send = GasSystems::SendPackets
        .before(ServerSystems::Send)
        .before(ClientSystems::Send);
    app.replicate::<SharedActor>()
        // gas repeats what is lost itself, and its packets name no entity that they should wait for.
        .add_client_message::<Up>(Channel::Unreliable)
        .add_server_message::<Down>(Channel::Unreliable)
        .make_message_independent::<Down>()
        .configure_sets(PreUpdate, receive)
        .configure_sets(PostUpdate, send)
        .add_systems(
            PreUpdate,
            (from_clients, from_server).in_set(GasSystems::ReceivePackets),
        )
        .add_systems(
            PostUpdate,
            (to_clients, to_server).in_set(GasSystems::SendPackets),
        );
}

fn from_clients(
    mut arrived: MessageReader<FromClient<Up>>,
    players: Query<&Player>,
    mut packets: ResMut<ServerPackets>,
) {
    for packet in arrived.read() {
        if let Some(player) = packet
            .client_id
            .entity()
            .and_then(|client| players.get(client).ok())
        {
            packets.receive(player.0, &packet.message.0[..]);
        }
    }
}

fn from_server(mut arrived: MessageReader<Down>, mut packets: ResMut<ClientPackets>) {
    arrived
        .read()
        .for_each(|packet| packets.receive(&packet.0[..]));
}

fn to_clients(
    mut packets: ResMut<ServerPackets>,
    players: Query<(Entity, &Player)>,
    mut send: MessageWriter<ToClients<Down>>,
) {
    for (to, packet) in packets.drain_outgoing() {
        if let Some((client, _)) = players.iter().find(|(_, player)| player.0 == to) {
            send.write(ToClients {
                targets: SendTargets::Single(client.into()),
                message: Down(packet),
            });
        }
    }
}

fn to_server(mut packets: ResMut<ClientPackets>, mut send: MessageWriter<Up>) {
    send.write_batch(packets.drain_outgoing().map(Up));
}
