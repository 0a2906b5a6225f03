//! Carries a server's packets.

use super::{
    PrivateKey, UdpError,
    socket::Socket,
    token::{LIFETIME_SECONDS, PROTOCOL_ID, wall_clock},
};
use crate::{DisconnectReason, Server, limits};
use gas_core::PlayerId;
use renetcode2::{
    NetcodeServer, ServerAuthentication, ServerConfig, ServerResult, ServerSocketConfig,
};
use std::{
    fmt,
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

/// Tokens may be dated by a clock this many seconds behind the server's.
const CLOCK_SKEW_SECONDS: u16 = 5;

/// The socket of a [`Server`]. Use its `receive` and `send` in place of the server's own.
pub struct UdpServer {
    socket: Socket,
    address: SocketAddr,
    netcode: Box<NetcodeServer>,
    /// The id and slot of each open session, by id.
    sessions: Vec<(u64, usize)>,
}

impl UdpServer {
    /// Listens on this machine only. With port 0 the system chooses one.
    ///
    /// # Errors
    /// The port is taken or forbidden.
    pub fn loopback(port: u16, key: &PrivateKey) -> Result<Self, UdpError> {
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        Self::bind(address, address, key)
    }

    /// Listens on `local`, and admits tokens that name `public`: the address that clients reach.
    /// A public port of 0 stands for the local one.
    ///
    /// # Errors
    /// The local address is taken or forbidden.
    pub fn bind(
        local: SocketAddr,
        mut public: SocketAddr,
        key: &PrivateKey,
    ) -> Result<Self, UdpError> {
        let socket = Socket::bind(local)?;
        if public.port() == 0 {
            public.set_port(socket.address()?.port());
        }
        let netcode = NetcodeServer::new(ServerConfig {
            current_time: wall_clock(),
            max_token_lifetime: LIFETIME_SECONDS - CLOCK_SKEW_SECONDS,
            max_clients: limits::CLIENTS,
            protocol_id: PROTOCOL_ID,
            sockets: vec![ServerSocketConfig::new(vec![public])],
            authentication: ServerAuthentication::Secure {
                private_key: key.to_bytes(),
            },
        });
        Ok(Self {
            socket,
            address: public,
            netcode: Box::new(netcode),
            sessions: Vec::new(),
        })
    }

    /// The public address, to put in tokens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Gives `server` every packet that has arrived, and disconnects players whose session closed.
    ///
    /// # Errors
    /// The socket failed. Nothing that a client sends is an error.
    pub fn receive(&mut self, now: Duration, server: &mut Server) -> Result<(), UdpError> {
        self.netcode.update(self.socket.elapsed(now));
        self.socket.drain(|from, datagram| {
            match self.netcode.process_packet(0, from, datagram) {
                // The server logs what it refuses.
                ServerResult::Payload { client_id, payload } => {
                    drop(server.receive(now, PlayerId::new(client_id), payload));
                }
                result => act(&self.socket, server, result),
            }
        })?;
        self.list_sessions();
        for &(id, slot) in &self.sessions {
            act(&self.socket, server, self.netcode.update_client(slot, id));
        }
        Ok(())
    }

    /// Sends what `server` has for its clients.
    ///
    /// # Errors
    /// None at present: a datagram that the system will not take counts as lost.
    pub fn send(&mut self, now: Duration, server: &mut Server) -> Result<(), UdpError> {
        server.send(now, |player, packet| {
            if let Ok(at) = self
                .sessions
                .binary_search_by_key(&player.get(), |&(id, _)| id)
                && let (id, slot) = self.sessions[at]
                && let Ok((_, to, datagram)) =
                    self.netcode.generate_payload_packet(slot, id, packet)
            {
                self.socket.send(to, datagram);
            }
        });
        for &(id, slot) in &self.sessions {
            act(
                &self.socket,
                server,
                self.netcode.generate_client_ping(slot, id),
            );
        }
        Ok(())
    }

    /// Kicks `player` and closes its session.
    pub fn close(&mut self, player: PlayerId, server: &mut Server) {
        server.kick(player);
        act(&self.socket, server, self.netcode.disconnect(player.get()));
    }

    fn list_sessions(&mut self) {
        self.sessions.clear();
        self.sessions.extend(
            self.netcode
                .clients_id_iter_with_slots()
                .map(|(slot, id)| (id, slot)),
        );
        self.sessions.sort_unstable();
    }
}

fn act(socket: &Socket, server: &mut Server, result: ServerResult<'_, '_>) {
    if let ServerResult::ClientDisconnected { client_id, .. } = result {
        server.disconnect(PlayerId::new(client_id), DisconnectReason::TransportClosed);
    }
    if let ServerResult::ConnectionAccepted { addr, payload, .. }
    | ServerResult::PacketToSend { addr, payload, .. }
    | ServerResult::ClientConnected { addr, payload, .. }
    | ServerResult::ConnectionDenied {
        addr,
        payload: Some(payload),
        ..
    }
    | ServerResult::ClientDisconnected {
        addr,
        payload: Some(payload),
        ..
    } = result
    {
        socket.send(addr, payload);
    }
}

impl fmt::Debug for UdpServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UdpServer")
            .field("address", &self.address)
            .finish_non_exhaustive()
    }
}
