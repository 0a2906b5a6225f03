//! Drives a server or a client from Bevy's clocks.

use std::time::Duration;

use bevy_app::AppExit;
use bevy_ecs::{prelude::*, system::SystemParam};
use bevy_time::{Fixed, Real, Time, Virtual};
use gas_net::ServerEvent;

use crate::{
    ClientPackets, ConnectionEvent, GasWorld, ServerPackets, event,
    world::{Role, exchange},
};

/// How often a server sends while no fixed step runs, so that its clients do not time out.
const KEEP_ALIVE: Duration = Duration::from_millis(100);

/// When the present fixed step was due, in real time.
///
/// A client ticks by the time that it is given. The frame's time would give the first step of a
/// frame all of its ticks, where these times are evenly spaced and give each step one.
pub(crate) fn step_time(ecs: &World) -> Duration {
    ecs.resource::<Time<Real>>()
        .elapsed()
        .saturating_sub(ecs.resource::<Time<Fixed>>().overstep())
}

#[derive(SystemParam)]
pub(crate) struct Clock<'w> {
    real: Res<'w, Time<Real>>,
    frame: Res<'w, Time<Virtual>>,
    fixed: Res<'w, Time<Fixed>>,
}

impl Clock<'_> {
    /// When this frame's packets count as received. A client's time never runs backwards, so this
    /// must not pass the [`step_time`] of the frame's first step.
    pub(crate) fn arrival(&self) -> Duration {
        let after_first_step =
            (self.fixed.overstep() + self.frame.delta()).saturating_sub(self.fixed.timestep());
        self.real.elapsed().saturating_sub(after_first_step)
    }

    pub(crate) fn now(&self) -> Duration {
        self.real.elapsed()
    }
}

/// A run condition. A server sends every client a packet whenever asked, so it is asked once a
/// fixed step, however many frames there are, and once more to say goodbye.
pub(crate) fn server_send_is_due(
    clock: Clock,
    mut exits: MessageReader<AppExit>,
    mut last: Local<(Duration, Duration)>,
) -> bool {
    let (stepped, sent) = *last;
    let due = clock.fixed.elapsed() != stepped
        || clock.now().saturating_sub(sent) >= KEEP_ALIVE
        || exits.read().count() > 0;
    if due {
        *last = (clock.fixed.elapsed(), clock.now());
    }
    due
}

pub(crate) fn receive(
    gas: Option<ResMut<GasWorld>>,
    clock: Clock,
    mut at_server: ResMut<ServerPackets>,
    mut at_client: ResMut<ClientPackets>,
) {
    // Packets for a role that the app does not play are dropped. gas-net logs those that it refuses.
    let (from_clients, from_server) = (at_server.incoming.drain(..), at_client.incoming.drain(..));
    let now = clock.arrival();
    let Some(mut gas) = gas else { return };
    exchange(gas.reborrow(), |gas| match &mut gas.role {
        Role::Server(server) => {
            from_clients.for_each(|(player, packet)| _ = server.receive(now, player, &packet))
        }
        Role::Client { client, .. } => {
            from_server.for_each(|packet| _ = client.receive(now, &packet))
        }
        Role::Local(_) => {}
    });
}

pub(crate) fn drop_unsent(
    mut at_server: ResMut<ServerPackets>,
    mut at_client: ResMut<ClientPackets>,
) {
    at_server.outgoing.clear();
    at_client.outgoing.clear();
}

pub(crate) fn send_as_server(
    mut gas: If<ResMut<GasWorld>>,
    clock: Clock,
    mut packets: ResMut<ServerPackets>,
) {
    exchange(gas.reborrow(), |gas| {
        if let Some(server) = gas.server_mut() {
            server.send(clock.now(), |player, packet| {
                packets.outgoing.push((player, packet.to_vec()))
            });
        }
    });
}

pub(crate) fn send_as_client(
    mut gas: If<ResMut<GasWorld>>,
    clock: Clock,
    mut packets: ResMut<ClientPackets>,
) {
    exchange(gas.reborrow(), |gas| {
        if let Some(client) = gas.client_mut() {
            client.send(clock.now(), |packet| packets.outgoing.push(packet.to_vec()));
        }
    });
}

pub(crate) fn announce_connections(ecs: &mut World) {
    while let Some(change) = ecs.get_resource_mut::<GasWorld>().and_then(|mut gas| {
        let change = next_change(&mut gas.bypass_change_detection().role)?;
        // The next step ends what a lost connection was driving.
        gas.stepped = None;
        Some(change)
    }) {
        // A client has one status, and an observer may change it every time that it hears of it.
        let is_last = matches!(change, ConnectionEvent::StatusChanged { .. });
        event::announce(ecs, change);
        if is_last {
            return;
        }
    }
}

fn next_change(role: &mut Role) -> Option<ConnectionEvent> {
    match role {
        Role::Local(_) => None,
        Role::Server(server) => {
            std::iter::from_fn(|| server.next_event()).find_map(|event| match event {
                ServerEvent::Connected { player, .. } => {
                    Some(ConnectionEvent::PlayerConnected { player })
                }
                ServerEvent::Disconnected { player, reason, .. } => {
                    Some(ConnectionEvent::PlayerDisconnected { player, reason })
                }
                ServerEvent::Outdated { player, .. } => {
                    Some(ConnectionEvent::PlayerOutdated { player })
                }
                _ => None,
            })
        }
        Role::Client { client, announced } => (client.status() != announced).then(|| {
            announced.clone_from(client.status());
            ConnectionEvent::StatusChanged {
                status: announced.clone(),
            }
        }),
    }
}
