//! Packets that open and close a connection.
//!
//! A client repeats its hello until it is welcomed. The connection exists once the server sees
//! the welcome's token come back, so a hello that the network delayed cannot displace a live one.

use super::{Cursor, PROTOCOL, Put, kind};
use crate::{
    DisconnectReason,
    manifest::{BUCKETS, Buckets, Entry},
};
use gas_core::{Replicate, delta::DecodeError};

pub(crate) struct Hello {
    /// Tells this attempt to connect from the client's earlier ones.
    pub(crate) attempt: u32,
    /// The client's time in microseconds, echoed so that it learns the round trip.
    pub(crate) sent_at: u64,
    pub(crate) schema: u64,
    /// How many entries of a mismatch the client already has.
    pub(crate) skip: u32,
    pub(crate) digests: [u32; BUCKETS],
}

impl Hello {
    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        out.push(kind::HELLO);
        out.word(PROTOCOL);
        out.word(self.attempt);
        out.varint(self.sent_at);
        out.varint(self.schema);
        out.word(self.skip);
        self.digests
            .iter()
            .for_each(|digest| out.extend(&digest.to_le_bytes()[..3]));
    }

    /// Reads what follows the protocol version.
    pub(crate) fn read(mut body: Cursor<'_>) -> Result<Self, DecodeError> {
        let mut hello = Self {
            attempt: body.word()?,
            sent_at: body.varint()?,
            schema: body.varint()?,
            skip: body.word()?,
            digests: [0; BUCKETS],
        };
        for digest in &mut hello.digests {
            *digest = body
                .take(3)?
                .iter()
                .rfold(0, |digest, &byte| digest << 8 | u32::from(byte));
        }
        Ok(hello)
    }
}

#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) struct Welcome {
    pub(crate) sent_at: u64,
    pub(crate) player: u64,
    pub(crate) salt: u64,
    pub(crate) world_stamp: u32,
    pub(crate) first_key: u64,
    pub(crate) grace_ticks: u32,
    pub(crate) tick: u64,
    pub(crate) turn_based: bool,
    pub(crate) live_tuning: bool,
    pub(crate) packet_bytes: u16,
}

/// Some of the server's schema entries, from the buckets whose digests differ.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) struct Page {
    pub(crate) buckets: Buckets,
    pub(crate) skip: u32,
    pub(crate) entries: Vec<Entry>,
    pub(crate) last: bool,
}

#[derive(Clone, Debug, PartialEq, Replicate)]
pub(crate) enum Control {
    Welcome {
        attempt: u32,
        welcome: Welcome,
    },
    Mismatch {
        attempt: u32,
        page: Page,
    },
    Full {
        attempt: u32,
    },
    Bye {
        token: u32,
        reason: DisconnectReason,
    },
}

impl Control {
    /// A bye names as many differences as fit `limit`.
    pub(crate) fn packet(mut self, limit: usize) -> Vec<u8> {
        loop {
            let mut packet = vec![kind::CONTROL];
            packet.value(&self);
            match &mut self {
                Self::Bye {
                    reason: DisconnectReason::SchemaMismatch { differences },
                    ..
                } if packet.len() > limit && !differences.is_empty() => drop(differences.pop()),
                _ => return packet,
            }
        }
    }
}

/// What marks the packets of the connection that has this salt.
pub(crate) fn token_of(salt: u64) -> u32 {
    salt as u32
}
