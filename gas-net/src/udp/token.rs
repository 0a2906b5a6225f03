//! The secret of a server, and the tickets made with it.

use super::UdpError;
use gas_core::PlayerId;
use renetcode2::NETCODE_USER_DATA_BYTES;
use std::{
    fmt,
    net::SocketAddr,
    time::{Duration, SystemTime},
};

/// Names the layout of a token's sealed part, on which a lobby and its servers must agree. A client
/// only repeats it from its token, so gas's own handshake can name a mismatch of versions.
pub(super) const PROTOCOL_ID: u64 = u64::from_le_bytes(*b"gas-net2");

pub(super) const LIFETIME_SECONDS: u16 = 300;

/// Turns off netcode's own timeout. A lobby does not know the ones that the two ends have set.
pub(super) const NO_TIMEOUT: i32 = -1;

/// netcode refuses an id that has a session, and does not say which. So its id is a random one for
/// each token, and the player's travels beside a copy of it in the sealed user data.
fn user_data(id: u64, player: PlayerId) -> [u8; NETCODE_USER_DATA_BYTES] {
    let mut data = [0; NETCODE_USER_DATA_BYTES];
    data[..16].copy_from_slice([id, player.get()].map(u64::to_le_bytes).as_flattened());
    data
}

/// The player of the session with this id. netcode takes the user data from the challenge that the
/// client sends back, so it is `None` if that was another token's.
pub(super) fn player_of(id: u64, data: &[u8; NETCODE_USER_DATA_BYTES]) -> Option<PlayerId> {
    let word = |start: usize| u64::from_le_bytes(std::array::from_fn(|at| data[start + at]));
    (word(0) == id).then(|| PlayerId::new(word(8)))
}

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

/// Admits one player to a server, once. Every [`UdpClient`](super::UdpClient) needs a new one.
///
/// It is dated by the clock of the machine that makes it, and judged by the server's. It is good
/// for five minutes, and only if it was made no earlier than the server started.
pub struct ConnectToken(pub(super) Box<renetcode2::ConnectToken>);

impl ConnectToken {
    /// A token for `player` at the server whose public address is `server`.
    ///
    /// # Errors
    /// The token could not be sealed.
    pub fn new(key: &PrivateKey, server: SocketAddr, player: PlayerId) -> Result<Self, UdpError> {
        Self::with_addresses(key, [server], player)
    }

    /// A token for `player` at the first of `servers` that answers, tried in order. They may be
    /// addresses of one server, such as IPv6 and IPv4, or of several that share the key.
    ///
    /// # Errors
    /// There is no address or there are more than 32, or the token could not be sealed.
    pub fn with_addresses(
        key: &PrivateKey,
        servers: impl IntoIterator<Item = SocketAddr>,
        player: PlayerId,
    ) -> Result<Self, UdpError> {
        let id = u64::from_le_bytes(renetcode2::generate_random_bytes());
        let mut token = renetcode2::ConnectToken::generate(
            wall_clock(),
            PROTOCOL_ID,
            LIFETIME_SECONDS.into(),
            id,
            NO_TIMEOUT,
            0,
            servers.into_iter().collect(),
            Some(&user_data(id, player)),
            &key.0,
        )
        .map_err(|error| UdpError::Token(error.to_string()))?;
        // This copy is outside the sealed part, and serves only to tell whose token it is.
        token.client_id = player.get();
        Ok(Self(Box::new(token)))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn user_data_names_a_player_only_for_its_own_token() {
        let player = PlayerId::new(u64::MAX - 1);
        assert_eq!(player_of(7, &user_data(7, player)), Some(player));
        assert_eq!(player_of(8, &user_data(7, player)), None);
    }
}
