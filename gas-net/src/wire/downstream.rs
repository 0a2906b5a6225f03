//! What a server sends to a connected client: a header, then entries to the end of the packet.

use super::{Cursor, Put, checked_index, kind};
use crate::{limits, stream::Lane};
use gas_core::{
    __private::core_net::{self, OneShot, Rejection},
    Replicate, Schema,
    delta::{DecodeError, FastArray},
};
use std::ops::Range;

/// The most that an entry adds to its payload.
pub(crate) const ENTRY_OVERHEAD: usize = 12;

/// The number that opens an entry.
mod code {
    pub(super) const UNCHANGED: u64 = 0;
    pub(super) const REMOVED: u64 = 1;
    pub(super) const ONE_SHOT: u64 = 2;
    /// From this to the last: a chunk, with the number of its lane added.
    pub(super) const CHUNK: u64 = 3;
    pub(super) const LAST_CHUNK: u64 = 5;
    pub(super) const MESSAGE: u64 = 6;
    pub(super) const CHUNKS_RECEIVED: u64 = 7;
    pub(super) const SCHEMA: u64 = 8;
    /// This and above: an update, with the distance from the last updated index added.
    pub(super) const UPDATE: u64 = 9;
}

#[derive(Clone, Debug, Replicate)]
pub(crate) struct Rejected {
    pub(crate) key: u64,
    pub(crate) why: Rejection,
}

impl PartialEq for Rejected {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

/// How one of the client's packets arrived, from which the client sets its clock.
#[derive(Clone, Copy, Default)]
pub(crate) struct Arrival {
    pub(crate) seq: u64,
    /// The server's tick at the time. The packet was early by its own tick less this.
    pub(crate) tick: u64,
}

/// What every packet of one send says.
#[derive(Clone, Copy)]
pub(crate) struct Header<'a> {
    pub(crate) tick: u64,
    /// The newest key that has arrived, with all before it.
    pub(crate) received: u64,
    /// The newest key that was accepted or rejected, as of `tick`.
    pub(crate) last_run: u64,
    pub(crate) arrival: Arrival,
    /// The encoded rejections that are not acknowledged, or nothing. They are in every packet
    /// because a client takes any key up to `last_run` that is not among them as accepted.
    pub(crate) rejections: &'a [u8],
}

impl<'a> Header<'a> {
    /// `seq` is the packet's own number, which the client's is mostly near.
    fn write(&self, seq: u64, out: &mut Vec<u8>) {
        let rejects = !self.rejections.is_empty();
        out.varint(self.tick);
        out.varint(self.received);
        out.varint((self.received - self.last_run) << 1 | u64::from(rejects));
        out.near(seq, self.arrival.seq);
        out.near(self.tick, self.arrival.tick);
        if rejects {
            out.slice(self.rejections);
        }
    }

    pub(crate) fn read(seq: u64, body: &mut Cursor<'a>) -> Result<Self, DecodeError> {
        let (tick, received) = (body.at_most(core_net::LAST_TICK, "tick")?, body.counter()?);
        let unrun = body.at_most(received << 1 | 1, "last key run")?;
        Ok(Self {
            tick,
            received,
            last_run: received - (unrun >> 1),
            arrival: Arrival {
                seq: body.near(seq)?,
                tick: body.near(tick)?.min(tick),
            },
            rejections: if unrun & 1 == 1 { body.slice()? } else { &[] },
        })
    }

    pub(crate) fn decode_rejections(&self) -> Result<FastArray<Rejected>, DecodeError> {
        match self.rejections {
            [] => Ok(FastArray::new()),
            bytes => Cursor(bytes).value(),
        }
    }
}

/// Ranges are of the bytes after the header, so that a list of entries can outlive its packet.
pub(crate) enum Entry {
    Update {
        index: u32,
        bytes: Range<usize>,
    },
    Unchanged {
        index: u32,
    },
    Removed {
        index: u32,
    },
    OneShot(OneShot),
    Chunk {
        lane: Lane,
        number: u64,
        bytes: Range<usize>,
    },
    /// An unreliable message.
    Message(Range<usize>),
    /// The server has every chunk of the client's messages before this one.
    ChunksReceived(u64),
}

/// With live tuning, takes the mark of the server's schema from the front of the entries.
pub(crate) fn read_mark(body: &mut Cursor<'_>) -> Result<Option<u32>, DecodeError> {
    if body.0.first() != Some(&(code::SCHEMA as u8)) {
        return Ok(None);
    }
    body.take(1).and_then(|_| body.word()).map(Some)
}

/// Splits what follows the header, so that nothing is applied from a packet with a broken end.
/// With no `schema`, it says `false` if any entry needs one.
pub(crate) fn read_entries(
    schema: Option<&Schema>,
    all: &[u8],
    entries: &mut Vec<Entry>,
) -> Result<bool, DecodeError> {
    entries.clear();
    let (mut body, mut last_index) = (Cursor(all), 0);
    let just_taken = |taken: &[u8], rest: Cursor<'_>| {
        let end = all.len() - rest.0.len();
        end - taken.len()..end
    };
    while !body.0.is_empty() {
        entries.push(match body.counter()? {
            code::UNCHANGED => Entry::Unchanged {
                index: body.index()?,
            },
            code::REMOVED => Entry::Removed {
                index: body.index()?,
            },
            code::MESSAGE => Entry::Message(just_taken(body.slice()?, body)),
            code::CHUNKS_RECEIVED => Entry::ChunksReceived(body.counter()?),
            code::SCHEMA => return Err(DecodeError::invalid("second mark")),
            code::ONE_SHOT => {
                let Some(schema) = schema else {
                    return Ok(false);
                };
                let (one_shot, length) = OneShot::read(schema, body.0)?;
                body.take(length)?;
                Entry::OneShot(one_shot)
            }
            code @ (code::CHUNK..=code::LAST_CHUNK) => Entry::Chunk {
                lane: Lane::ALL[(code - code::CHUNK) as usize],
                number: body.counter()?,
                bytes: just_taken(body.slice()?, body),
            },
            code => {
                let Some(schema) = schema else {
                    return Ok(false);
                };
                last_index = checked_index(u64::from(last_index) + code - code::UPDATE)?;
                let bytes = just_taken(body.take(core_net::measure_update(schema, body.0)?)?, body);
                Entry::Update {
                    index: last_index,
                    bytes,
                }
            }
        });
    }
    Ok(true)
}

/// Builds one packet at a time in a reused buffer.
#[derive(Default)]
pub(crate) struct Builder {
    pub(crate) packet_bytes: usize,
    /// With live tuning, the mark of the schema, which opens every packet's entries.
    pub(crate) mark: Option<u32>,
    bytes: Vec<u8>,
    last_index: u32,
}

impl Builder {
    pub(crate) fn begin(&mut self, token: u32, seq: u64, header: &Header<'_>) {
        self.bytes.clear();
        self.bytes.reserve(limits::PACKET_BYTES);
        self.last_index = 0;
        self.bytes.push(kind::DOWNSTREAM);
        self.bytes.word(token);
        self.bytes.varint(seq);
        header.write(seq, &mut self.bytes);
        if let Some(mark) = self.mark {
            self.bytes.varint(code::SCHEMA);
            self.bytes.word(mark);
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The largest payload that one more entry can have.
    pub(crate) fn room(&self) -> usize {
        self.packet_bytes
            .saturating_sub(self.bytes.len() + ENTRY_OVERHEAD)
    }

    /// Updates must come in ascending order of index.
    #[inline]
    pub(crate) fn update(&mut self, index: u32, update: &[u8]) {
        self.bytes
            .varint(code::UPDATE + u64::from(index - self.last_index));
        self.bytes.extend_from_slice(update);
        self.last_index = index;
    }

    pub(crate) fn unchanged(&mut self, index: u32) {
        self.bytes.varint(code::UNCHANGED);
        self.bytes.varint(index.into());
    }

    pub(crate) fn removed(&mut self, index: u32) {
        self.bytes.varint(code::REMOVED);
        self.bytes.varint(index.into());
    }

    pub(crate) fn one_shot(&mut self, one_shot: &[u8]) {
        self.bytes.varint(code::ONE_SHOT);
        self.bytes.extend_from_slice(one_shot);
    }

    pub(crate) fn message(&mut self, message: &[u8]) {
        self.bytes.varint(code::MESSAGE);
        self.bytes.slice(message);
    }

    pub(crate) fn chunks_received(&mut self, count: u64) {
        self.bytes.varint(code::CHUNKS_RECEIVED);
        self.bytes.varint(count);
    }

    pub(crate) fn chunk(&mut self, lane: Lane, number: u64, chunk: &[u8]) {
        self.bytes.varint(code::CHUNK + lane as u64);
        self.bytes.varint(number);
        self.bytes.slice(chunk);
    }
}

/// What precedes a notice or a large update in its stream.
pub(crate) struct Preamble {
    pub(crate) index: u32,
    /// For an update, its place among packets. For a notice, the packet that its actor's state
    /// must have reached before the notice makes sense.
    pub(crate) seq: u64,
    /// With live tuning, the mark of the schema that an update was written under, or of the shape
    /// that a notice was. Otherwise 0.
    pub(crate) mark: u32,
}

impl Preamble {
    pub(crate) fn write(&self, out: &mut Vec<u8>) {
        out.varint(self.index.into());
        out.varint(self.seq);
        out.varint(self.mark.into());
    }

    pub(crate) fn read(message: &mut Cursor<'_>) -> Result<Self, DecodeError> {
        Ok(Self {
            index: message.index()?,
            seq: message.counter()?,
            mark: message.varint()? as u32,
        })
    }
}
