//! A socket that never blocks, and the time between calls.

use super::UdpError;
use std::{
    io::ErrorKind,
    net::{SocketAddr, UdpSocket},
    time::Duration,
};

/// Datagrams read in one call, so that a flood cannot keep it from returning.
const READS_PER_CALL: usize = 16_384;

pub(super) struct Socket {
    socket: UdpSocket,
    polled_at: Option<Duration>,
}

impl Socket {
    pub(super) fn bind(address: SocketAddr) -> Result<Self, UdpError> {
        let socket =
            UdpSocket::bind(address).map_err(|source| UdpError::Bind { address, source })?;
        socket.set_nonblocking(true)?;
        Ok(Self {
            socket,
            polled_at: None,
        })
    }

    pub(super) fn address(&self) -> Result<SocketAddr, UdpError> {
        Ok(self.socket.local_addr()?)
    }

    /// The time since the last call.
    pub(super) fn elapsed(&mut self, now: Duration) -> Duration {
        let before = self.polled_at.unwrap_or(now);
        self.polled_at = Some(now.max(before));
        now.saturating_sub(before)
    }

    pub(super) fn drain(
        &self,
        mut each: impl FnMut(SocketAddr, &mut [u8]),
    ) -> Result<(), UdpError> {
        // Larger than any datagram, since Windows reports one that does not fit as an error.
        let mut buffer = [0; 1 << 16];
        for _ in 0..READS_PER_CALL {
            match self.socket.recv_from(&mut buffer) {
                Ok((length, _)) if length > renetcode2::NETCODE_MAX_PACKET_BYTES => {}
                Ok((length, from)) => each(from, &mut buffer[..length]),
                Err(error) => match error.kind() {
                    ErrorKind::WouldBlock => break,
                    // The echo of an earlier datagram to a port that has closed.
                    ErrorKind::ConnectionReset
                    | ErrorKind::ConnectionRefused
                    | ErrorKind::Interrupted => {}
                    _ => return Err(error.into()),
                },
            }
        }
        Ok(())
    }

    /// A datagram that cannot be sent is lost, like any other. One unreachable client must not
    /// stop a server.
    pub(super) fn send(&self, to: SocketAddr, datagram: &[u8]) {
        if let Err(error) = self.socket.send_to(datagram, to) {
            tracing::debug!(%to, %error, "could not send a datagram");
        }
    }
}
