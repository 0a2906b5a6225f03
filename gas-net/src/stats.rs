//! Counters, and the report of what costs bandwidth.

use std::{cmp::Reverse, collections::BTreeMap, fmt};

/// What a server has done for one connection, or for all of them since it began.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ServerStats {
    /// Client activations that were accepted.
    pub activations: u64,
    /// Commands of any kind that were rejected.
    pub rejected: u64,
    /// Commands of any kind that were accepted or rejected.
    pub commands: u64,
    /// Payload sent after the handshake, without the transport's own headers.
    pub bytes_sent: u64,
    /// Payload received after the handshake.
    pub bytes_received: u64,
    /// Packets sent after the handshake.
    pub packets_sent: u64,
    /// Packets taken for lost.
    pub packets_lost: u64,
    /// Actor updates sent, repeats included.
    pub updates_sent: u64,
    /// Actor updates encoded. Clients that need the same bytes share one encoding.
    pub updates_encoded: u64,
    /// One-shot cues left out for want of budget.
    pub cues_dropped: u64,
}

impl ServerStats {
    pub(crate) fn plus(self, other: &Self) -> Self {
        Self {
            activations: self.activations + other.activations,
            rejected: self.rejected + other.rejected,
            commands: self.commands + other.commands,
            bytes_sent: self.bytes_sent + other.bytes_sent,
            bytes_received: self.bytes_received + other.bytes_received,
            packets_sent: self.packets_sent + other.packets_sent,
            packets_lost: self.packets_lost + other.packets_lost,
            updates_sent: self.updates_sent + other.updates_sent,
            updates_encoded: self.updates_encoded + other.updates_encoded,
            cues_dropped: self.cues_dropped + other.cues_dropped,
        }
    }
}

/// What a client has seen, over all its connections.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClientStats {
    /// Times that the server's state visibly overrode a prediction.
    pub corrections: u64,
    /// Commands that the server rejected.
    pub rejected: u64,
    /// Payload sent, without the transport's own headers.
    pub bytes_sent: u64,
    /// Payload received.
    pub bytes_received: u64,
    /// Packets that brought state, events or the answer to a command, and not only the time.
    #[doc(hidden)]
    pub __updates_received: u64,
    /// Times that the clock was more than two ticks behind, and ran the missing ticks at once.
    pub jumps: u64,
    /// Times that the clock was so far off that it was set without ticking.
    pub resyncs: u64,
}

/// Which attributes, tags, effects, components and cues cost the most bytes.
///
/// It prints as a table. See [`Server::record_bandwidth`](crate::Server::record_bandwidth).
#[derive(Clone, Debug, Default)]
pub struct BandwidthReport {
    bits: BTreeMap<String, u64>,
    total_bytes: u64,
}

impl BandwidthReport {
    /// The bytes spent on each thing, summed over clients, the dearest first.
    ///
    /// The row `framing` holds the rest: packet headers, actor ids and change masks.
    pub fn rows(&self) -> Vec<(&str, u64)> {
        let mut rows: Vec<_> = self
            .bits
            .iter()
            .map(|(name, bits)| (name.as_str(), bits.div_ceil(8)))
            .collect();
        let named: u64 = rows.iter().map(|(_, bytes)| bytes).sum();
        rows.push(("framing", self.total_bytes.saturating_sub(named)));
        rows.sort_by_key(|&(_, bytes)| Reverse(bytes));
        rows
    }

    /// All bytes sent while recording.
    pub fn total_bytes(&self) -> u64 {
        self.total_bytes
    }

    pub(crate) fn charge(&mut self, name: &str, bits: usize) {
        match self.bits.get_mut(name) {
            Some(sum) => *sum += bits as u64,
            None => drop(self.bits.insert(name.to_owned(), bits as u64)),
        }
    }

    pub(crate) fn count_sent(&mut self, bytes: usize) {
        self.total_bytes += bytes as u64;
    }
}

impl fmt::Display for BandwidthReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.rows().into_iter().try_for_each(|(name, bytes)| {
            let share = 100.0 * bytes as f64 / self.total_bytes.max(1) as f64;
            writeln!(f, "{bytes:>10} B {share:>5.1}%  {name}")
        })
    }
}
