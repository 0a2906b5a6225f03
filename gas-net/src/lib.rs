//! Replication and client prediction for gas.
//!
//! A [`Server`] and each [`Client`] own a [`World`](gas_core::World). They do no I/O and read no
//! clock: packets and the time go in, packets come out. Any transport will do that carries
//! datagrams of [`limits::PACKET_BYTES`], even if it loses, repeats and reorders them. Two are
//! included: [`sim`] for tests in virtual time, and `udp`, behind the feature of that name.
//!
//! Abilities need no network code. A client calls the same methods on its world as a
//! single-player game does, and sees the outcome at once.
//!
//! ```
//! use gas_core::{Schema, World};
//! use gas_net::{Client, ClientConfig, Server, ServerConfig};
//! use std::time::Duration;
//!
//! let schema = Schema::builder().build()?;
//! let mut server = Server::new(World::new(schema.clone()), ServerConfig::new());
//! let mut client = Client::new(schema, ClientConfig::new());
//! let player = gas_core::PlayerId::new(1);
//!
//! for frame in 0..3 {
//!     let now = Duration::from_secs(frame) / 60;
//!     while client.tick(now) { /* read this tick's input */ }
//!     client.send(now, |packet| server.receive(now, player, packet).unwrap());
//!     server.tick();
//!     server.send(now, |_, packet| client.receive(now, packet).unwrap());
//! }
//! assert!(server.is_connected(player));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod client;
mod config;
mod error;
pub mod limits;
mod manifest;
mod message;
mod pacer;
mod server;
pub mod sim;
mod stats;
mod stream;
mod table;
#[cfg(feature = "udp")]
pub mod udp;
mod wire;

pub use client::{Client, Status};
pub use config::{ClientConfig, Relevancy, ServerConfig};
pub use error::{DisconnectReason, Limit, NoSuchActor, PacketError};
pub use manifest::SchemaDifference;
pub use message::{Delivery, FromClient, FromServer, MessageError};
pub use pacer::Pacer;
pub use server::{Server, ServerEvent, Spectate};
pub use stats::{BandwidthReport, ClientStats, ServerStats};

/// The client's packet format, for tests that play a dishonest client. Not a stable interface.
#[doc(hidden)]
pub mod __private {
    pub use crate::wire::upstream::{Acks, Upstream, WireCommand};
}
