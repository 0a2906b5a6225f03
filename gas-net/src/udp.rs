//! Encrypted UDP with connect tokens, by the netcode protocol as renet2 implements it.
//!
//! The server and whoever admits players (a lobby, or the server itself) share a [`PrivateKey`].
//! Each player is handed a [`ConnectToken`] over some secure channel. It fixes the player's id,
//! so no client can act as another.
//!
//! Nothing here blocks. The system clock is read only to date tokens and to judge their age.

mod client;
mod datagram;
mod server;
mod sessions;
mod socket;
mod token;

pub use client::UdpClient;
pub use server::UdpServer;
pub use token::{ConnectToken, PrivateKey};

use std::{io, net::SocketAddr, time::Duration};
use thiserror::Error;

/// How long a silent session outlasts the timeout of its connection. So that timeout is always the
/// one to decide, and a client that was cut off can still reconnect without a new token.
const LINGER: Duration = Duration::from_secs(20);

/// Why the transport could not be opened or used.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum UdpError {
    /// The socket could not be opened.
    #[error("cannot listen on {address}: {source}")]
    #[non_exhaustive]
    Bind {
        /// Where it was to listen.
        address: SocketAddr,
        /// What the system said.
        source: io::Error,
    },
    /// The socket failed.
    #[error("the socket failed: {0}")]
    Socket(#[from] io::Error),
    /// The bytes are not a connect token, or one could not be made.
    #[error("bad connect token: {0}")]
    Token(String),
}
