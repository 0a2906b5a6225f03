//! Carries a client's packets.

use super::{ConnectToken, UdpError, socket::Socket};
use crate::{
    Client, DisconnectReason,
    sim::{Conditions, Link},
};
use renetcode2::{ClientAuthentication, NetcodeClient};
use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    time::Duration,
};

/// The socket of a [`Client`]. Use its `receive` and `send` in place of the client's own.
///
/// The session outlasts the client's connection, so [`Client::reconnect`] needs no new token
/// unless the reason was [`DisconnectReason::TransportClosed`].
pub struct UdpClient {
    socket: Socket,
    netcode: Box<NetcodeClient>,
    /// Added lag and loss: towards the server, and back.
    links: Option<[Link; 2]>,
}

impl UdpClient {
    /// Opens a socket towards the server that `token` names. For a server on this machine it
    /// listens on this machine only.
    ///
    /// # Errors
    /// No socket could be opened.
    pub fn connect(token: ConnectToken) -> Result<Self, UdpError> {
        let authentication = ClientAuthentication::Secure {
            connect_token: *token.0,
        };
        let netcode = NetcodeClient::new(Duration::ZERO, authentication)
            .map_err(|error| UdpError::Token(error.to_string()))?;
        let local: IpAddr = match netcode.server_addr().ip() {
            IpAddr::V4(server) if server.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(server) if server.is_loopback() => Ipv6Addr::LOCALHOST.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        Ok(Self {
            socket: Socket::bind((local, 0).into())?,
            netcode: Box::new(netcode),
            links: None,
        })
    }

    /// Adds lag, jitter and loss to the real network's, in both directions.
    pub fn simulate(&mut self, conditions: Conditions, seed: u64) {
        self.links = Some(Link::pair(conditions, seed));
    }

    /// Gives `client` every packet that has arrived, and disconnects it if the session closed.
    ///
    /// # Errors
    /// The socket failed. Nothing that arrives is an error.
    pub fn receive(&mut self, now: Duration, client: &mut Client) -> Result<(), UdpError> {
        self.netcode.update(self.socket.elapsed(now));
        // The client logs what it refuses.
        let mut deliver = |packet: &[u8]| drop(client.receive(now, packet));
        self.socket.drain(|from, datagram| {
            if from == self.netcode.server_addr()
                && let Some(packet) = self.netcode.process_packet(datagram)
            {
                match &mut self.links {
                    Some([_, down]) => down.send(now, packet),
                    None => deliver(packet),
                }
            }
        })?;
        if let Some([_, down]) = &mut self.links {
            std::iter::from_fn(|| down.receive(now)).for_each(|packet| deliver(&packet));
        }
        if self.netcode.is_disconnected() {
            client.end(DisconnectReason::TransportClosed);
        }
        Ok(())
    }

    /// Sends what `client` has for the server.
    ///
    /// # Errors
    /// None at present: a datagram that the system will not take counts as lost.
    pub fn send(&mut self, now: Duration, client: &mut Client) -> Result<(), UdpError> {
        let mut transmit = |packet: &[u8]| seal(&self.socket, &mut self.netcode, packet);
        match &mut self.links {
            Some([up, _]) => {
                client.send(now, |packet| up.send(now, packet));
                std::iter::from_fn(|| up.receive(now)).for_each(|packet| transmit(&packet));
            }
            None => client.send(now, transmit),
        }
        if let Some((datagram, to)) = self.netcode.generate_ping() {
            self.socket.send(to, datagram);
        }
        Ok(())
    }

    /// Disconnects `client`, tells the server at once, and closes the session.
    pub fn close(&mut self, client: &mut Client) {
        client.disconnect();
        client.send(Duration::ZERO, |packet| {
            seal(&self.socket, &mut self.netcode, packet)
        });
        if let Ok((to, datagram)) = self.netcode.disconnect() {
            self.socket.send(to, datagram);
        }
    }
}

/// Until the session is open, packets are lost.
fn seal(socket: &Socket, netcode: &mut NetcodeClient, packet: &[u8]) {
    if let Ok((to, datagram)) = netcode.generate_payload_packet(packet) {
        socket.send(to, datagram);
    }
}

impl fmt::Debug for UdpClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UdpClient")
            .field("server", &self.netcode.server_addr())
            .finish_non_exhaustive()
    }
}
