//! Settings of a server and of a client.

use crate::limits;
use std::time::Duration;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// Which clients receive an actor, before the exceptions made with
/// [`Server::set_relevant`](crate::Server::set_relevant). Its owner always does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relevancy {
    /// Every client.
    #[default]
    Everyone,
    /// No client but its owner.
    OwnerOnly,
}

/// Settings of a [`Server`](crate::Server).
#[derive(Clone, Debug)]
#[must_use]
pub struct ServerConfig {
    pub(crate) grace: Duration,
    pub(crate) timeout: Duration,
    pub(crate) client_wait: Duration,
    pub(crate) max_clients: usize,
    pub(crate) budget: usize,
    pub(crate) relevancy: Relevancy,
    pub(crate) turn_based: bool,
    pub(crate) first_key: u64,
    pub(crate) max_rewind: Duration,
    pub(crate) live_tuning: bool,
    pub(crate) packet_bytes: usize,
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            grace: Duration::from_millis(100),
            timeout: DEFAULT_TIMEOUT,
            client_wait: Duration::from_secs(60),
            max_clients: 256,
            budget: 4 * limits::PACKET_BYTES,
            relevancy: Relevancy::Everyone,
            turn_based: false,
            first_key: 1,
            max_rewind: Duration::from_secs(1),
            live_tuning: false,
            packet_bytes: limits::PACKET_BYTES,
        }
    }
}

impl ServerConfig {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// How late a command may arrive and still count from its own tick. The default is 100 ms.
    pub fn grace(self, grace: Duration) -> Self {
        Self { grace, ..self }
    }

    /// How long a client may be silent before it is dropped. The default is 10 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How long, in game time, an ability waits for its client's target, confirmation or sync
    /// point before it is cancelled. The default is 60 s. A key may be held, or left alone, for as
    /// long as the connection lasts.
    pub fn client_wait(self, wait: Duration) -> Self {
        Self {
            client_wait: wait,
            ..self
        }
    }

    /// How many clients may be connected, up to [`limits::CLIENTS`]. The default is 256.
    pub fn max_clients(self, count: usize) -> Self {
        Self {
            max_clients: count.min(limits::CLIENTS),
            ..self
        }
    }

    /// The mean number of bytes that one send gives one client, from [`limits::MIN_BUDGET`] to
    /// [`limits::MAX_BUDGET`]. The default is 4,800.
    pub fn budget(self, bytes: usize) -> Self {
        Self {
            budget: clamp_budget(bytes),
            ..self
        }
    }

    /// The relevancy that actors start with. The default is [`Relevancy::Everyone`].
    pub fn relevancy(self, relevancy: Relevancy) -> Self {
        Self { relevancy, ..self }
    }

    /// Makes a tick a turn, which the game advances when it likes.
    ///
    /// Clients then follow the server's tick instead of running ahead, and there is no grace.
    /// Between turns, call [`Server::run_commands`](crate::Server::run_commands). A command made
    /// for a turn that has ended is rejected, unless it only releases an input or ends an ability.
    ///
    /// [`Client::tick`](crate::Client::tick) says yes only when a turn ends, so take input outside
    /// its loop.
    pub fn turn_based(self) -> Self {
        Self {
            turn_based: true,
            ..self
        }
    }

    /// How far into the past a command may see other actors, up to 10 s. A player whose round trip
    /// and view delay come to more must lead their shots. The default is 1 s.
    pub fn max_rewind(self, limit: Duration) -> Self {
        Self {
            max_rewind: limit.min(Duration::from_secs(10)),
            ..self
        }
    }

    /// Keeps clients connected, and abilities running, when the schema is reloaded. A client whose
    /// schema is not the server's is [`Outdated`](crate::Status::Outdated) until it reloads the same.
    pub fn live_tuning(self) -> Self {
        Self {
            live_tuning: true,
            ..self
        }
    }

    /// The largest packet that the server and its clients send, from [`limits::MIN_PACKET_BYTES`] to
    /// [`limits::PACKET_BYTES`], which is the default. The largest command shrinks by as much.
    pub fn packet_bytes(self, bytes: usize) -> Self {
        Self {
            packet_bytes: bytes.clamp(limits::MIN_PACKET_BYTES, limits::PACKET_BYTES),
            ..self
        }
    }

    /// Starts each connection's prediction keys at `key`, for tests of long connections.
    #[doc(hidden)]
    pub fn __first_key(self, key: u64) -> Self {
        Self {
            first_key: key.clamp(1, crate::wire::MAX_COUNTER),
            ..self
        }
    }

    pub(crate) fn grace_ticks(&self, tick_rate: u32) -> u32 {
        if self.turn_based {
            0
        } else {
            whole_ticks(self.grace, tick_rate)
        }
    }
}

pub(crate) fn clamp_budget(bytes: usize) -> usize {
    bytes.clamp(limits::MIN_BUDGET, limits::MAX_BUDGET)
}

/// The ticks that cover `span`, with a thousandth of a tick forgiven as it is for effects.
pub(crate) fn whole_ticks(span: Duration, tick_rate: u32) -> u32 {
    (span.as_secs_f64() * f64::from(tick_rate) - 0.001).ceil() as u32
}

/// Settings of a [`Client`](crate::Client).
#[derive(Clone, Debug)]
#[must_use]
pub struct ClientConfig {
    pub(crate) timeout: Duration,
    pub(crate) margin: u8,
    pub(crate) view_delay: Option<Duration>,
}

impl Default for ClientConfig {
    fn default() -> Self {
        Self {
            timeout: DEFAULT_TIMEOUT,
            margin: 1,
            view_delay: None,
        }
    }
}

impl ClientConfig {
    /// The default settings.
    pub fn new() -> Self {
        Self::default()
    }

    /// How long the server may be silent before the client gives up. The default is 10 s.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Shows other actors this far behind the server's updates, up to [`limits::VIEW_DELAY`], so that
    /// they move smoothly through jitter and loss. That goes for [`as_seen`](gas_core::ActorRef::as_seen),
    /// cues, montages and shared spawns. By default each shows as it arrives.
    pub fn view_delay(self, delay: Duration) -> Self {
        Self {
            view_delay: Some(delay.min(limits::VIEW_DELAY)),
            ..self
        }
    }

    /// How many ticks early commands should arrive on a steady link. The client adds to this
    /// as it measures jitter, up to half a second in all. The default is 1.
    pub fn margin(self, ticks: u8) -> Self {
        Self {
            margin: ticks,
            ..self
        }
    }
}
