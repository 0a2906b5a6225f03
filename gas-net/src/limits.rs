//! The fixed limits of the protocol. Adjustable ones are in [`ServerConfig`](crate::ServerConfig).

use std::time::Duration;

/// The largest packet that either side sends or accepts.
pub const PACKET_BYTES: usize = 1200;

/// The least that [`ServerConfig::packet_bytes`](crate::ServerConfig::packet_bytes) can be.
pub const MIN_PACKET_BYTES: usize = 900;

/// The longest reliable message from a client. The server's may have [`MESSAGE_BYTES`].
pub const CLIENT_MESSAGE_BYTES: usize = 64 << 10;

/// By how much an unreliable message must be shorter than a packet.
pub const MESSAGE_OVERHEAD: usize = 100;

/// One client's messages that the server's game has not taken. Past it, reliable ones wait at the
/// client and the rest are dropped.
pub const UNREAD_MESSAGE_BYTES: usize = 1 << 20;

/// The longest [view delay](crate::ClientConfig::view_delay).
pub const VIEW_DELAY: Duration = Duration::from_secs(1);

/// The smallest byte budget. A smaller one is raised to this.
pub const MIN_BUDGET: usize = 100;

/// The largest byte budget. A larger one is lowered to this.
pub const MAX_BUDGET: usize = 72_000;

/// The most clients of one server.
pub const CLIENTS: usize = 1024;

/// Packets taken from one client between two sends. Further ones are refused.
pub const PACKETS_PER_SEND: u32 = 256;

/// Commands of one client that are made but not yet run. One more ends the connection.
pub const QUEUED_COMMANDS: usize = 1024;

/// Commands of one client that run in one tick. The rest wait their turn.
pub const COMMANDS_PER_TICK: usize = 64;

/// The encoded size of one actor's update or of one event: a larger one ends the connection. It is
/// also the longest reliable message from the server.
pub const MESSAGE_BYTES: usize = 4 << 20;

/// Reliable data waiting for one client. More ends the connection.
pub const BACKLOG_BYTES: usize = 8 << 20;

/// Connection events that a server keeps. Older ones are dropped.
pub const SERVER_EVENTS: usize = 4096;

/// The differences that a schema mismatch names.
pub const NAMED_DIFFERENCES: usize = 8;

/// How long a client goes on predicting with no answer from the server.
pub const PAUSE_AFTER: Duration = Duration::from_secs(1);
