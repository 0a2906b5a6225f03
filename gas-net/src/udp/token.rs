//! The secret of a server, and the tickets made with it.

use super::UdpError;
use gas_core::PlayerId;
use std::{
    fmt,
    net::SocketAddr,
    time::{Duration, SystemTime},
};

/// The same for every version of gas, whose own handshake can then name a mismatch.
pub(super) const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"gas-net\0");

pub(super) const LIFETIME_SECONDS: u16 = 300;

/// Longer than the default timeout of a connection, which should be the one to decide.
const TIMEOUT_SECONDS: i32 = 30;

pub(super) fn wall_clock() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

/// The secret that tokens are made with. Clients must never have it.
#[derive(Clone)]
pub struct PrivateKey([u8; 32]);

impl PrivateKey {
    /// A new key from the system's random source.
    pub fn generate() -> Self {
        Self(renetcode2::generate_random_bytes())
    }

    /// The key with these bytes.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// The bytes, to store or to give to a lobby.
    pub fn to_bytes(&self) -> [u8; 32] {
        self.0
    }
}

impl fmt::Debug for PrivateKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PrivateKey").finish_non_exhaustive()
    }
}

/// Admits one player to one server, from one address.
///
/// It is good for five minutes, and only if it was made no earlier than the server started.
pub struct ConnectToken(pub(super) Box<renetcode2::ConnectToken>);

impl ConnectToken {
    /// A token for `player` at the server whose public address is `server`.
    ///
    /// # Errors
    /// The token could not be sealed.
    pub fn new(key: &PrivateKey, server: SocketAddr, player: PlayerId) -> Result<Self, UdpError> {
        let (now, lifetime) = (wall_clock(), LIFETIME_SECONDS.into());
        let (id, servers) = (player.get(), vec![server]);
        renetcode2::ConnectToken::generate(
            now,
            PROTOCOL_ID,
            lifetime,
            id,
            TIMEOUT_SECONDS,
            0,
            servers,
            None,
            &key.0,
        )
        .map(|token| Self(Box::new(token)))
        .map_err(|error| UdpError::Token(error.to_string()))
    }

    /// The bytes to hand to the player. They hold that player's encryption keys.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.0
            .write(&mut bytes)
            .expect("writing to memory cannot fail");
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    ///
    /// # Errors
    /// The bytes are cut short or are not a token.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, UdpError> {
        let token = renetcode2::ConnectToken::read(&mut bytes)
            .map_err(|error| UdpError::Token(error.to_string()))?;
        if token.server_addresses[0].is_none() {
            return Err(UdpError::Token("it names no server".into()));
        }
        if token.expire_timestamp < token.create_timestamp {
            return Err(UdpError::Token("it expires before it was made".into()));
        }
        Ok(Self(Box::new(token)))
    }
}

impl fmt::Debug for ConnectToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ConnectToken")
            .field("player", &self.0.client_id)
            .finish_non_exhaustive()
    }
}
