//! Carries a server's packets.

use super::{
    LINGER, PrivateKey, UdpError,
    datagram::Phase,
    sessions::{Session, Sessions},
    socket::{Socket, Stopwatch},
    token::{LIFETIME_SECONDS, PROTOCOL_ID, player_of, wall_clock},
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

/// A client that is running sends four times a second, so one that is silent for this long has gone.
const GONE_AFTER: Duration = Duration::from_secs(1);

/// The socket of a [`Server`]. Use its `receive` and `send` in place of the server's own.
///
/// A player who comes with a new token gets in as soon as the server has no connection for that
/// player. Dropping it tells every client.
pub struct UdpServer {
    socket: Socket,
    address: SocketAddr,
    stopwatch: Stopwatch,
    endpoint: Endpoint,
}

/// netcode's sessions and our table of them, kept in step.
struct Endpoint {
    netcode: Box<NetcodeServer>,
    sessions: Sessions,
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
            stopwatch: Stopwatch::default(),
            endpoint: Endpoint {
                netcode: Box::new(netcode),
                sessions: Sessions::default(),
            },
        })
    }

    /// The public address, to put in tokens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Gives `server` every packet that has arrived, and disconnects players whose session closed.
    ///
    /// # Errors
    /// The socket can no longer be read at all. No datagram is an error, whatever it holds and
    /// whatever the system reports of it.
    pub fn receive(&mut self, now: Duration, server: &mut Server) -> Result<(), UdpError> {
        let (socket, endpoint) = (&self.socket, &mut self.endpoint);
        endpoint.netcode.update(self.stopwatch.lap(now));
        let outcome = socket.drain(|from, phase, datagram| {
            if endpoint.admits(socket, server, from, phase) {
                endpoint.receive(socket, now, server, from, datagram);
            }
        });
        endpoint.close_silent(socket, server);
        outcome
    }

    /// Sends what `server` has for its clients.
    ///
    /// # Errors
    /// None at present: a datagram that the system will not take counts as lost.
    pub fn send(&mut self, now: Duration, server: &mut Server) -> Result<(), UdpError> {
        let Endpoint { netcode, sessions } = &mut self.endpoint;
        server.send(now, |player, packet| {
            if let Some(Session { slot, id, .. }) = sessions.current(player)
                && let Ok((_, to, datagram)) = netcode.generate_payload_packet(slot, id, packet)
            {
                self.socket.send(to, datagram);
            }
        });
        for session in sessions.iter() {
            if let ServerResult::PacketToSend { addr, payload, .. } =
                netcode.generate_client_ping(session.slot, session.id)
            {
                self.socket.send(addr, payload);
            }
        }
        Ok(())
    }

    /// Kicks `player` and closes its session.
    pub fn close(&mut self, player: PlayerId, server: &mut Server) {
        server.kick(player);
        for id in self.endpoint.sessions.ids(|open| open.player == player) {
            self.endpoint.close(&self.socket, id);
        }
    }

    /// Does what [`close`](Self::close) does, for everyone who has a session. It goes on listening.
    pub fn close_all(&mut self, server: &mut Server) {
        for id in self.endpoint.sessions.ids(|_| true) {
            if let Some(player) = self.endpoint.close(&self.socket, id) {
                server.kick(player);
            }
        }
    }
}

impl Drop for UdpServer {
    fn drop(&mut self) {
        for id in self.endpoint.sessions.ids(|_| true) {
            self.endpoint.close(&self.socket, id);
        }
    }
}

impl Endpoint {
    /// Whether netcode should see this datagram.
    fn admits(&mut self, socket: &Socket, server: &Server, from: SocketAddr, phase: Phase) -> bool {
        match (self.sessions.at(from), phase) {
            // Behind a NAT, a restarted game can have its old address. netcode would ignore the new
            // token, and take it for a sign of life from the old session.
            (Some(old), Phase::Request) => {
                let has_gone = self.is_abandoned(&old, server, GONE_AFTER);
                if has_gone {
                    self.close(socket, old.id);
                }
                has_gone
            }
            // netcode would log an error for each straggler of a session that has closed.
            (None, Phase::Session) => false,
            _ => true,
        }
    }

    fn receive(
        &mut self,
        socket: &Socket,
        now: Duration,
        server: &mut Server,
        from: SocketAddr,
        datagram: &mut [u8],
    ) {
        match self.netcode.process_packet(0, from, datagram) {
            ServerResult::Payload { client_id, payload } => {
                if let Some(player) = self.speaker(socket, server, client_id) {
                    // The server logs what it refuses.
                    drop(server.receive(now, player, payload));
                }
            }
            ServerResult::ClientConnected {
                client_id,
                user_data,
                payload,
                ..
            } => {
                socket.send(from, payload);
                match player_of(client_id, &user_data) {
                    Some(player) => self.open(socket, client_id, from, player),
                    None => _ = self.close(socket, client_id),
                }
            }
            ServerResult::ClientDisconnected { client_id, .. } => {
                if let Some(player) = self.sessions.remove(client_id) {
                    server.disconnect(player, DisconnectReason::TransportClosed);
                }
            }
            ServerResult::ConnectionAccepted { payload, .. }
            | ServerResult::PacketToSend { payload, .. }
            | ServerResult::ConnectionDenied {
                payload: Some(payload),
                ..
            } => socket.send(from, payload),
            ServerResult::ConnectionDenied { .. }
            | ServerResult::Error { .. }
            | ServerResult::None => {}
        }
    }

    fn open(&mut self, socket: &Socket, id: u64, address: SocketAddr, player: PlayerId) {
        let found = (self.netcode.clients_id_iter_with_slots()).find(|&(_, other)| other == id);
        let Some((slot, _)) = found else { return };
        let session = Session {
            id,
            slot,
            address,
            player,
        };
        if let Some(older) = self.sessions.add(session) {
            self.close(socket, older);
        }
    }

    /// The player whose packets this session carries. A waiting one carries none while the player
    /// is connected, and after that takes over.
    fn speaker(&mut self, socket: &Socket, server: &Server, id: u64) -> Option<PlayerId> {
        let session = self.sessions.get(id)?;
        let player = session.player;
        if self.sessions.is_current(&session) {
            return Some(player);
        }
        if self.sessions.current(player).is_some() && server.is_connected(player) {
            return None;
        }
        if let Some(older) = self.sessions.promote(player) {
            self.close(socket, older);
        }
        Some(player)
    }

    fn close_silent(&mut self, socket: &Socket, server: &Server) {
        // With no slot free, a session that lingers would keep a returning player out.
        let is_full = self.sessions.iter().len() == limits::CLIENTS;
        let linger = if is_full { Duration::ZERO } else { LINGER };
        let limit = server.timeout().saturating_add(linger);
        for id in self
            .sessions
            .ids(|session| self.is_abandoned(session, server, limit))
        {
            self.close(socket, id);
        }
    }

    /// Whether it has been silent for longer than `limit`. One that carries a connection is left
    /// until the server has timed that out.
    fn is_abandoned(&self, session: &Session, server: &Server, limit: Duration) -> bool {
        let is_in_use = server.is_connected(session.player) && self.sessions.is_current(session);
        !is_in_use && self.netcode.time_since_last_received_packet(session.id) > Some(limit)
    }

    /// Says goodbye, and gives the player if it was that player's current session.
    fn close(&mut self, socket: &Socket, id: u64) -> Option<PlayerId> {
        if let ServerResult::ClientDisconnected {
            addr,
            payload: Some(payload),
            ..
        } = self.netcode.disconnect(id)
        {
            socket.send_goodbye(addr, payload);
        }
        self.sessions.remove(id)
    }
}

impl fmt::Debug for UdpServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UdpServer")
            .field("address", &self.address)
            .finish_non_exhaustive()
    }
}
