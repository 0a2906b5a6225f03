//! A socket that never blocks, and the time between calls.

use super::{
    UdpError,
    datagram::{self, Phase},
};
use std::{
    io::{self, ErrorKind},
    net::{SocketAddr, UdpSocket},
    time::Duration,
};

/// Datagrams read in one call, so that a flood cannot keep it from returning.
const READS_PER_CALL: usize = 16_384;

/// A goodbye is not acknowledged, so it is sent this many times.
const GOODBYE_COPIES: usize = 3;

#[derive(Default)]
pub(super) struct Stopwatch(Option<Duration>);

impl Stopwatch {
    /// The time since the last call.
    pub(super) fn lap(&mut self, now: Duration) -> Duration {
        let before = self.0.unwrap_or(now);
        self.0 = Some(now.max(before));
        now.saturating_sub(before)
    }
}

pub(super) struct Socket(UdpSocket);

impl Socket {
    pub(super) fn bind(address: SocketAddr) -> Result<Self, UdpError> {
        let socket =
            UdpSocket::bind(address).map_err(|source| UdpError::Bind { address, source })?;
        socket.set_nonblocking(true)?;
        Ok(Self(socket))
    }

    pub(super) fn address(&self) -> Result<SocketAddr, UdpError> {
        Ok(self.0.local_addr()?)
    }

    /// Hands over the netcode datagrams that have arrived.
    pub(super) fn drain(
        &self,
        mut each: impl FnMut(SocketAddr, Phase, &mut [u8]),
    ) -> Result<(), UdpError> {
        // Larger than any datagram, since Windows reports one that does not fit as an error.
        let mut buffer = [0; 1 << 16];
        Ok(read_until_empty(|| {
            let (length, from) = self.0.recv_from(&mut buffer)?;
            match datagram::phase(&buffer[..length]) {
                Some(phase) => each(from, phase, &mut buffer[..length]),
                None => tracing::debug!(%from, length, "ignored a malformed datagram"),
            }
            Ok(())
        })?)
    }

    /// A datagram that cannot be sent is lost, like any other. One unreachable client must not
    /// stop a server.
    pub(super) fn send(&self, to: SocketAddr, datagram: &[u8]) {
        if let Err(error) = self.0.send_to(datagram, to) {
            tracing::debug!(%to, %error, "could not send a datagram");
        }
    }

    pub(super) fn send_goodbye(&self, to: SocketAddr, datagram: &[u8]) {
        (0..GOODBYE_COPIES).for_each(|_| self.send(to, datagram));
    }
}

/// A read also fails to report the fate of a datagram sent earlier, with codes that differ between
/// systems and that Rust does not all name. So the socket counts as broken only if every read fails.
fn read_until_empty(mut read: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    let mut failures = 0;
    for _ in 0..READS_PER_CALL {
        match read() {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => break,
            Err(error) if failures + 1 == READS_PER_CALL => return Err(error),
            Err(error) => {
                tracing::debug!(%error, "could not receive a datagram");
                failures += 1;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reading_goes_on_after_an_error_of_any_kind() {
        const WSAENETRESET: i32 = 10052;
        let mut reads = [
            Err(io::Error::from_raw_os_error(WSAENETRESET)),
            Ok(()),
            Err(ErrorKind::HostUnreachable.into()),
            Err(ErrorKind::ConnectionReset.into()),
            Ok(()),
            Err(ErrorKind::WouldBlock.into()),
        ]
        .into_iter();
        read_until_empty(|| reads.next().unwrap()).unwrap();
        assert_eq!(reads.len(), 0);
    }

    #[test]
    fn a_socket_that_only_fails_is_an_error() {
        let error = read_until_empty(|| Err(ErrorKind::NotConnected.into())).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotConnected);
    }
}
