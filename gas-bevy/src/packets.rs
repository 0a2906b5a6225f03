//! The resources through which any transport carries packets.

use bevy_ecs::prelude::*;
use gas_core::PlayerId;

/// A server's packets, for a transport to fill and drain.
///
/// A packet is a datagram of at most [`PACKET_BYTES`](gas_net::limits::PACKET_BYTES), which may be
/// lost, repeated or reordered. Those not drained by the next frame are dropped.
#[derive(Resource, Default, Debug)]
pub struct ServerPackets {
    pub(crate) incoming: Vec<(PlayerId, Vec<u8>)>,
    pub(crate) outgoing: Vec<(PlayerId, Vec<u8>)>,
}

impl ServerPackets {
    /// Hands over a packet that the transport vouches is from `player`. Call it in
    /// [`GasSystems::ReceivePackets`](crate::GasSystems::ReceivePackets).
    pub fn receive(&mut self, player: PlayerId, packet: impl Into<Vec<u8>>) {
        self.incoming.push((player, packet.into()));
    }

    /// Takes the packets to send, each with its player. Call it in
    /// [`GasSystems::SendPackets`](crate::GasSystems::SendPackets).
    pub fn drain_outgoing(&mut self) -> impl Iterator<Item = (PlayerId, Vec<u8>)> {
        self.outgoing.drain(..)
    }
}

/// A client's packets, for a transport to fill and drain as it does [`ServerPackets`].
#[derive(Resource, Default, Debug)]
pub struct ClientPackets {
    pub(crate) incoming: Vec<Vec<u8>>,
    pub(crate) outgoing: Vec<Vec<u8>>,
}

impl ClientPackets {
    /// Hands over a packet from the server.
    pub fn receive(&mut self, packet: impl Into<Vec<u8>>) {
        self.incoming.push(packet.into());
    }

    /// Takes the packets to send to the server.
    pub fn drain_outgoing(&mut self) -> impl Iterator<Item = Vec<u8>> {
        self.outgoing.drain(..)
    }
}
