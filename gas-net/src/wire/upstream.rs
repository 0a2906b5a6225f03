//! What a connected client sends.

use super::{Cursor, Put, kind};
use crate::PacketError;
use gas_core::{__private::core_net, delta::DecodeError};
use smallvec::SmallVec;

/// Which of the server's latest packets have arrived.
#[derive(Clone, Copy, Debug, Default)]
pub struct Acks {
    /// The highest sequence number, or 0 for none.
    pub newest: u64,
    /// Bit `n` is set if packet `newest - 1 - n` has not arrived.
    pub missing: u64,
}

impl Acks {
    /// How many packets before the newest are described.
    pub(crate) const WINDOW: u64 = 64;

    /// Whether the packet has not arrived before, and is recent enough to be sure of that.
    pub(crate) fn is_new(&self, seq: u64) -> bool {
        match self.newest.checked_sub(seq) {
            None => true,
            Some(age) => (1..=Self::WINDOW).contains(&age) && self.missing >> (age - 1) & 1 == 1,
        }
    }

    /// Records a packet that [`Self::is_new`].
    pub(crate) fn insert(&mut self, seq: u64) {
        if seq < self.newest {
            self.missing &= !(1 << (self.newest - seq - 1));
            return;
        }
        let step = (seq - self.newest).min(Self::WINDOW + 1) as u32;
        let skipped = !u64::MAX.unbounded_shl(step - 1);
        self.missing = self.missing.unbounded_shl(step) | skipped;
        self.newest = seq;
    }
}

/// A command, still encoded.
#[derive(Clone, Copy, Debug)]
pub struct WireCommand<'a> {
    /// The client's tick when it was made.
    pub stamp: u64,
    /// The newest server tick that the client had seen then.
    pub view_tick: u64,
    /// What gas-core wrote.
    pub bytes: &'a [u8],
}

impl WireCommand<'_> {
    /// Appends the command to a packet whose header names `tick`.
    pub(crate) fn write(&self, tick: u64, out: &mut Vec<u8>) {
        out.near(tick, self.stamp);
        out.near(self.stamp, self.view_tick);
        out.slice(self.bytes);
    }
}

/// One packet from a client.
#[derive(Clone, Debug)]
pub struct Upstream<'a> {
    /// Names the connection.
    pub token: u32,
    /// Counts the client's packets from 1.
    pub seq: u64,
    /// The client's tick.
    pub tick: u64,
    /// What the client has received.
    pub acks: Acks,
    /// The actors that the client is predicting on. `None` leaves the list as it was.
    pub watched: Option<SmallVec<[u32; core_net::MAX_WATCHED]>>,
    /// The key of the first command. The others follow on from it.
    pub first_key: u64,
    /// Commands that the server is not known to have, oldest first.
    pub commands: SmallVec<[WireCommand<'a>; 32]>,
}

impl<'a> Upstream<'a> {
    /// Appends the packet to `out`.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.push(kind::UPSTREAM);
        self.write_body(out);
    }

    pub(super) fn write_body(&self, out: &mut Vec<u8>) {
        out.word(self.token);
        for value in [
            self.seq,
            self.tick,
            self.acks.newest,
            self.acks.missing,
            self.first_key,
        ] {
            out.varint(value);
        }
        out.varint(
            self.watched
                .as_ref()
                .map_or(0, |watched| watched.len() as u64 + 1),
        );
        self.watched
            .iter()
            .flatten()
            .for_each(|&index| out.varint(index.into()));
        self.commands
            .iter()
            .for_each(|command| command.write(self.tick, out));
    }

    /// Parses a whole packet.
    pub fn parse(packet: &'a [u8]) -> Result<Self, PacketError> {
        match super::open(packet)? {
            (kind::UPSTREAM, body) => Ok(Self::read(body)?),
            (kind::UPSTREAM_WITH_EXTRAS, mut body) => {
                Ok(body.slice().and_then(|_| Self::read(body))?)
            }
            _ => Err(DecodeError::invalid("packet kind").into()),
        }
    }

    pub(crate) fn read(mut body: Cursor<'a>) -> Result<Self, DecodeError> {
        let mut packet = Self {
            token: body.word()?,
            seq: body.counter()?,
            tick: body.counter()?,
            acks: Acks {
                newest: body.counter()?,
                missing: body.varint()?,
            },
            first_key: body.counter()?,
            watched: None,
            commands: SmallVec::new(),
        };
        let watched = body.at_most(core_net::MAX_WATCHED as u64 + 1, "count of watched actors")?;
        if watched > 0 {
            packet.watched = Some(
                (1..watched)
                    .map(|_| body.index())
                    .collect::<Result<_, _>>()?,
            );
        }
        while !body.0.is_empty() {
            let stamp = body.near(packet.tick)?;
            let (view_tick, bytes) = (body.near(stamp)?, body.slice()?);
            packet.commands.push(WireCommand {
                stamp,
                view_tick,
                bytes,
            });
        }
        Ok(packet)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packet_is_new_once_and_only_inside_the_window() {
        let mut acks = Acks::default();
        let mut seen = vec![0];
        for seq in [2, 1, 5, 3, 69, 6, 134, 70, 400, 399] {
            assert!(acks.is_new(seq), "{seq}");
            acks.insert(seq);
            seen.push(seq);
            for probe in 0..500 {
                let expected = !seen.contains(&probe) && probe + Acks::WINDOW >= acks.newest;
                assert_eq!(acks.is_new(probe), expected, "{probe} after {seq}");
            }
        }
    }
}
