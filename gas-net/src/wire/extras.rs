//! What a client's packet can hold beside its commands. None of it waits for a command.

use super::{Cursor, Put, kind, upstream::Upstream};
use crate::stream::CHUNK_BYTES;
use gas_core::delta::DecodeError;
use smallvec::SmallVec;

/// The number that opens an item.
mod code {
    pub(super) const INPUTS: u64 = 0;
    pub(super) const SCHEMA: u64 = 1;
    pub(super) const CHUNK: u64 = 2;
    pub(super) const MESSAGE: u64 = 3;
}

#[derive(Default)]
pub(crate) struct Extras<'a> {
    /// Its actors' recent input, as gas-core wrote it, or nothing.
    pub(crate) inputs: &'a [u8],
    /// Once it has reloaded: the mark of its schema, and how often it has.
    pub(crate) schema: Option<(u32, u32)>,
    /// A piece of its reliable messages, and the number of that.
    pub(crate) chunks: SmallVec<[(u64, &'a [u8]); 2]>,
    /// Unreliable messages.
    pub(crate) messages: SmallVec<[&'a [u8]; 4]>,
}

impl<'a> Extras<'a> {
    /// Appends a packet that has these. `items` is a buffer.
    pub(crate) fn write(&self, packet: &Upstream<'_>, items: &mut Vec<u8>, out: &mut Vec<u8>) {
        items.clear();
        if !self.inputs.is_empty() {
            items.varint(code::INPUTS);
            items.slice(self.inputs);
        }
        if let Some((mark, reloads)) = self.schema {
            items.varint(code::SCHEMA);
            items.word(mark);
            items.varint(reloads.into());
        }
        for &(number, chunk) in &self.chunks {
            items.varint(code::CHUNK);
            items.varint(number);
            items.slice(chunk);
        }
        for message in &self.messages {
            items.varint(code::MESSAGE);
            items.slice(message);
        }
        if items.is_empty() {
            return packet.write(out);
        }
        out.push(kind::UPSTREAM_WITH_EXTRAS);
        out.slice(items);
        packet.write_body(out);
    }

    /// Reads them from the front of what follows a packet's kind.
    pub(crate) fn read(body: &mut Cursor<'a>) -> Result<Self, DecodeError> {
        let (mut extras, mut items) = (Self::default(), Cursor(body.slice()?));
        while !items.0.is_empty() {
            match items.varint()? {
                code::INPUTS => extras.inputs = items.slice()?,
                code::SCHEMA => extras.schema = Some((items.word()?, items.varint()? as u32)),
                code::CHUNK => match (items.counter()?, items.slice()?) {
                    (_, chunk) if chunk.len() > CHUNK_BYTES => {
                        return Err(DecodeError::invalid("length of a chunk"));
                    }
                    chunk => extras.chunks.push(chunk),
                },
                code::MESSAGE => extras.messages.push(items.slice()?),
                _ => return Err(DecodeError::invalid("extra")),
            }
        }
        Ok(extras)
    }
}
