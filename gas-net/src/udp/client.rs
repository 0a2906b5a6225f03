//! Carries a client's packets.

use super::{
    ConnectToken, LINGER, UdpError,
    socket::{Socket, Stopwatch},
    token::NO_TIMEOUT,
};
use crate::{
    Client, DisconnectReason,
    sim::{Conditions, Link},
};
use renetcode2::{ClientAuthentication, NetcodeClient};
use std::{
    fmt,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr},
    time::Duration,
};

/// The longest head start that one of a token's addresses has on the next.
const HEAD_START: Duration = Duration::from_secs(1);

/// The socket of a [`Client`]. Use its `receive` and `send` in place of the client's own.
///
/// The session outlasts the client's connection, so [`Client::reconnect`] needs no new token
/// unless the reason was [`DisconnectReason::TransportClosed`].
///
/// Dropping it tells the server.
pub struct UdpClient {
    session: Session,
    stopwatch: Stopwatch,
    /// Added lag and loss: towards the server, and back.
    links: Option<[Link; 2]>,
}

/// netcode moves to a token's next address only on its own timeout, which is off. So the addresses
/// are kept here, and the one that netcode names is ignored.
struct Session {
    netcode: Box<NetcodeClient>,
    /// In the token's order, and never empty. Once a server has answered, only its own is left.
    routes: Vec<Route>,
}

struct Route {
    socket: Socket,
    server: SocketAddr,
}

impl UdpClient {
    /// Opens a socket towards the server that `token` names. For a server on this machine it
    /// listens on this machine only.
    ///
    /// Of several addresses it asks the first, then also the next, and so on until one answers. Each
    /// has a head start of a second, or less if need be to reach all in half the client's timeout.
    ///
    /// # Errors
    /// No socket could be opened, for any of the addresses.
    pub fn connect(token: ConnectToken) -> Result<Self, UdpError> {
        let mut connect_token = *token.0;
        connect_token.timeout_seconds = NO_TIMEOUT;
        let routes = Route::open_all(connect_token.server_addresses.into_iter().flatten())?;
        let authentication = ClientAuthentication::Secure { connect_token };
        let mut netcode = NetcodeClient::new(Duration::ZERO, authentication)
            .map_err(|error| UdpError::Token(error.to_string()))?;
        // From here on, a silence of zero means that a server has just been heard.
        netcode.update(Duration::from_nanos(1));
        Ok(Self {
            session: Session {
                netcode: Box::new(netcode),
                routes,
            },
            stopwatch: Stopwatch::default(),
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
    /// The socket can no longer be read at all. Nothing that arrives is an error.
    pub fn receive(&mut self, now: Duration, client: &mut Client) -> Result<(), UdpError> {
        // The client logs what it refuses.
        let mut deliver = |packet: &[u8]| drop(client.receive(now, packet));
        let elapsed = self.stopwatch.lap(now);
        self.session
            .receive(elapsed, |packet| match &mut self.links {
                Some([_, down]) => down.send(now, packet),
                None => deliver(packet),
            })?;
        if let Some([_, down]) = &mut self.links {
            std::iter::from_fn(|| down.receive(now)).for_each(|packet| deliver(&packet));
        }
        let silence = self.session.netcode.time_since_last_received_packet();
        if silence > client.timeout().saturating_add(LINGER) {
            // After a long stall the client has yet to notice its own timeout, the better reason.
            client.observe(now);
            self.session.close();
        }
        if self.session.netcode.is_disconnected() {
            client.end(DisconnectReason::TransportClosed);
        }
        Ok(())
    }

    /// Sends what `client` has for the server.
    ///
    /// # Errors
    /// None at present: a datagram that the system will not take counts as lost.
    pub fn send(&mut self, now: Duration, client: &mut Client) -> Result<(), UdpError> {
        let mut transmit = |packet: &[u8]| self.session.send(packet);
        match &mut self.links {
            Some([up, _]) => {
                client.send(now, |packet| up.send(now, packet));
                std::iter::from_fn(|| up.receive(now)).for_each(|packet| transmit(&packet));
            }
            None => client.send(now, transmit),
        }
        self.session.ping(client.timeout());
        Ok(())
    }

    /// Disconnects `client`, tells the server at once, and closes the session.
    pub fn close(&mut self, client: &mut Client) {
        client.disconnect();
        client.send(Duration::ZERO, |packet| self.session.send(packet));
        self.session.close();
    }
}

impl Session {
    fn receive(&mut self, elapsed: Duration, mut each: impl FnMut(&[u8])) -> Result<(), UdpError> {
        // A closed session logs an error whenever it is updated.
        if self.netcode.is_disconnected() {
            return Ok(());
        }
        self.netcode.update(elapsed);
        for (at, route) in self.routes.iter().enumerate() {
            route.socket.drain(|from, _, datagram| {
                if from == route.server
                    && !self.netcode.is_disconnected()
                    && let Some(packet) = self.netcode.process_packet(datagram)
                {
                    each(packet);
                }
            })?;
            if self.netcode.time_since_last_received_packet().is_zero() {
                self.routes.swap(0, at);
                self.routes.truncate(1);
                break;
            }
        }
        Ok(())
    }

    /// Until the session is open, packets are lost.
    fn send(&mut self, packet: &[u8]) {
        if let Ok((_, datagram)) = self.netcode.generate_payload_packet(packet) {
            let route = &self.routes[0];
            route.socket.send(route.server, datagram);
        }
    }

    /// Sends a handshake or keep-alive datagram, if one is due, to each address whose turn has come.
    fn ping(&mut self, timeout: Duration) {
        let head_start = HEAD_START.min(timeout / 2 / self.routes.len() as u32);
        let age = self.netcode.current_time();
        if let Some((datagram, _)) = self.netcode.generate_ping() {
            for (place, route) in (0..).zip(&self.routes) {
                if head_start * place <= age {
                    route.socket.send(route.server, datagram);
                }
            }
        }
    }

    fn close(&mut self) {
        if !self.netcode.is_disconnected()
            && let Ok((_, datagram)) = self.netcode.disconnect()
        {
            let route = &self.routes[0];
            route.socket.send_goodbye(route.server, datagram);
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.close();
    }
}

impl Route {
    /// Leaves out those that cannot be opened, as on a machine without IPv6, unless that is all.
    fn open_all(servers: impl Iterator<Item = SocketAddr>) -> Result<Vec<Self>, UdpError> {
        let mut failure = UdpError::Token("it names no server".into());
        let opened = servers.filter_map(|server| {
            Self::open(server)
                .inspect_err(|error| tracing::debug!(%server, %error, "skipped an address"))
                .map_err(|error| failure = error)
                .ok()
        });
        let routes: Vec<_> = opened.collect();
        if routes.is_empty() {
            return Err(failure);
        }
        Ok(routes)
    }

    fn open(server: SocketAddr) -> Result<Self, UdpError> {
        let local: IpAddr = match server.ip() {
            IpAddr::V4(ip) if ip.is_loopback() => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(ip) if ip.is_loopback() => Ipv6Addr::LOCALHOST.into(),
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = Socket::bind((local, 0).into())?;
        Ok(Self { socket, server })
    }
}

impl fmt::Debug for UdpClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UdpClient")
            .field("server", &self.session.routes[0].server)
            .finish_non_exhaustive()
    }
}
