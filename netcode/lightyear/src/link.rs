//! gas's packets on a lightyear connection, and gas on lightyear's clock. A game can take this file as it is.

use bevy::prelude::*;
use gas_bevy::{ClientPackets, GasSetupExt, OutsideTick, ServerPackets, SharedActor, prelude::*};
use lightyear::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
struct Packet(Vec<u8>);

struct Packets;

/// Add it on both sides, after lightyear's plugins.
pub(crate) fn plugin(app: &mut App) {
    app.component::<SharedActor>().replicate();
    app.register_message::<Packet>()
        .add_direction(NetworkDirection::Bidirectional);
    // gas repeats what is lost itself.
    let settings = ChannelSettings {
        mode: ChannelMode::UnorderedUnreliable,
        ..default()
    };
    app.add_channel::<Packets>(settings)
        .add_direction(NetworkDirection::Bidirectional);
    app.configure_sets(
        PreUpdate,
        GasSystems::ReceivePackets.after(MessageSystems::Receive),
    )
    .configure_sets(
        PostUpdate,
        GasSystems::SendPackets.before(MessageSystems::Send),
    )
    .add_systems(PreUpdate, receive.in_set(GasSystems::ReceivePackets))
    .add_systems(PostUpdate, send.in_set(GasSystems::SendPackets))
    .follow_clock(clock);
}

/// The player at the other end of one of the server's links.
pub(crate) fn player(remote: &RemoteId) -> PlayerId {
    PlayerId::new(remote.0.to_bits())
}

/// The match begins with the server's app, so the two count alike. If yours begins later, subtract its first tick.
fn clock(
    timeline: Res<LocalTimeline>,
    sync: Option<Res<LocalTimelineSync>>,
    rollback: Option<Res<Rollback>>,
) -> OutsideTick {
    if rollback.is_some() {
        OutsideTick::Replaying
    } else if sync.is_none_or(|sync| sync.is_synced()) {
        OutsideTick::At(timeline.tick().0.into())
    } else {
        OutsideTick::Unknown
    }
}

fn receive(
    mut links: Query<(&mut MessageReceiver<Packet>, &RemoteId, Has<LinkOf>)>,
    (mut at_server, mut at_client): (ResMut<ServerPackets>, ResMut<ClientPackets>),
) {
    for (mut link, remote, is_servers) in &mut links {
        for Packet(packet) in link.receive() {
            match is_servers {
                true => at_server.receive(player(remote), packet),
                false => at_client.receive(packet),
            }
        }
    }
}

fn send(
    mut links: Query<(&mut MessageSender<Packet>, &RemoteId, Has<LinkOf>), With<Connected>>,
    (mut at_server, mut at_client): (ResMut<ServerPackets>, ResMut<ClientPackets>),
) {
    let down = at_server
        .drain_outgoing()
        .map(|(to, packet)| (Some(to), packet));
    for (to, packet) in down.chain(at_client.drain_outgoing().map(|packet| (None, packet))) {
        let found = links
            .iter_mut()
            .find(|(_, remote, is_servers)| is_servers.then(|| player(remote)) == to);
        if let Some((mut link, ..)) = found {
            link.send::<Packets>(Packet(packet));
        }
    }
}
