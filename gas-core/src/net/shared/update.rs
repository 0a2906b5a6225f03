//! An update of one actor for one viewer: writing it on the server, and reading it on a client.
//!
//! One that changes only attribute values starts with a 1 bit and lists them. Any other starts with
//! a 0 bit and its length, so that either can be skipped without knowing the actor.

use super::tracked::{Meter, expect};
use crate::attribute::{AttributeStore, skip_values};
use crate::delta::{DecodeError, Reader, Replicate, Writer};
use crate::handle::ActorId;
use crate::net::Viewer;
use crate::schema::{Schema, SchemaData};
use crate::state::{Dirty, Placed, ReceivedParts, SentParts, reusing_clone};
use crate::world::World;

/// What one viewer has been told of one actor, with the version at which each piece last changed.
#[derive(Default)]
pub struct Baseline {
    version: u32,
    /// When a part other than the attributes last changed.
    rest_version: u32,
    forgotten: u32,
    generation: u32,
    parts: SentParts,
}

impl Baseline {
    /// Counts the changes so far. It is 0 before the first refresh.
    #[inline]
    pub fn version(&self) -> u32 {
        self.version
    }

    /// Takes in the `dirty` parts of an actor, and says whether the viewer can see a change.
    pub fn refresh(&mut self, world: &World, actor: ActorId, viewer: Viewer, dirty: Dirty) -> bool {
        let Ok(actor) = world.actor(actor) else {
            return false;
        };
        let (first, version) = (self.version == 0, self.version + 1);
        let dirty = if first { Dirty::all() } else { dirty };
        let changed = self.parts.send(actor, viewer, dirty, version);
        if !first && changed.is_empty() {
            return false;
        }
        if first || changed != AttributeStore::DIRTY {
            self.rest_version = version;
        }
        (self.version, self.generation) = (version, actor.id().generation.get());
        true
    }

    /// Appends, in whole bytes, all that changed after version `since`: with 0, everything.
    pub fn write(&self, schema: &Schema, since: u32, out: &mut Vec<u8>) {
        if since >= self.rest_version.max(1) && self.parts.attributes.has_only_values(since) {
            let mut w = Writer::new(out);
            self.parts.attributes.write_values(&schema.0, since, &mut w);
            return w.finish();
        }
        let start = out.len();
        out.push(0);
        let mut w = Writer::new(out);
        (since == 0).then_some(self.generation).write(&mut w);
        self.parts.write(&schema.0, since, &mut w);
        w.finish();
        write_length(out, start);
    }

    /// Drops the records of removals that every receiver has acknowledged.
    #[inline]
    pub fn forget(&mut self, acked_by_all: u32) {
        if self.forgotten < self.rest_version.min(acked_by_all) {
            self.forgotten = acked_by_all;
            self.parts.forget(acked_by_all);
        }
    }

    /// Reports the bits that each attribute, tag, effect and component takes in an update.
    pub fn costs(&self, schema: &Schema, since: u32, each: &mut dyn FnMut(&str, usize)) {
        self.parts.measure(&mut Meter {
            schema: &schema.0,
            since,
            each,
        });
    }
}

/// Puts the length before an update that was written from `start`, after a byte left for it.
/// The low bits of that byte say whether the length takes one, two or four.
fn write_length(out: &mut Vec<u8>, start: usize) {
    let length = (out.len() - start - 1) as u32;
    let (header, size) = match length {
        0..64 => return out[start] = (length << 2) as u8,
        64..8192 => (length << 3 | 0b010, 2),
        _ => (length << 3 | 0b110, 4),
    };
    out.splice(start..=start, header.to_le_bytes().into_iter().take(size));
}

/// The body of an update that has a length, and the whole update's size; `None` if it is attributes alone.
fn framed(bytes: &[u8]) -> Result<Option<(&[u8], usize)>, DecodeError> {
    let (header, length) = match *bytes {
        [first, ..] if first & 1 == 1 => return Ok(None),
        [a, ..] if a & 0b010 == 0 => (1, usize::from(a >> 2)),
        [a, b, ..] if a & 0b100 == 0 => (2, usize::from(u16::from_le_bytes([a, b]) >> 3)),
        [a, b, c, d, ..] => (4, (u32::from_le_bytes([a, b, c, d]) >> 3) as usize),
        _ => (4, 0),
    };
    let body = bytes.get(header..header + length);
    let body = body.ok_or(DecodeError::invalid("length of an update"))?;
    Ok(Some((body, header + length)))
}

/// The length of the update at the front of some bytes.
pub fn measure_update(schema: &Schema, bytes: &[u8]) -> Result<usize, DecodeError> {
    if let Some((_, length)) = framed(bytes)? {
        return Ok(length);
    }
    let mut r = Reader::new(bytes);
    skip_values(&schema.0, &mut r)?;
    Ok(r.finish())
}

/// A client's copy of what the server has confirmed.
#[derive(Default)]
pub(crate) struct Image {
    /// 0 until the first whole update.
    pub(in crate::net) generation: u32,
    pub(in crate::net) parts: ReceivedParts,
}

reusing_clone!(Image { generation, parts });

impl Image {
    /// Applies an update whole or not at all.
    pub(in crate::net) fn apply(
        &mut self,
        schema: &SchemaData,
        bytes: &[u8],
        scratch: &mut Self,
    ) -> Result<(), DecodeError> {
        let Some((body, _)) = framed(bytes)? else {
            return self.parts.attributes.read_only_values(schema, bytes);
        };
        let r = &mut Reader::new(body);
        let generation = Option::<u32>::read(r)?;
        scratch.clone_from(self);
        scratch.generation = generation.unwrap_or(self.generation);
        expect(scratch.generation != 0, "change to an absent actor")?;
        scratch.parts.read(schema, generation.is_some(), r)?;
        std::mem::swap(self, scratch);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_comes_back_on_both_sides_of_each_size() {
        for (length, header) in [(0, 1), (63, 1), (64, 2), (8191, 2), (8192, 4), (100_000, 4)] {
            let body = vec![0xff; length];
            let mut bytes = [&[7, 0], &body[..]].concat();
            write_length(&mut bytes, 1);
            assert_eq!(framed(&bytes[1..]), Ok(Some((&body[..], header + length))));
            assert!(framed(&bytes[1..bytes.len() - 1]).is_err());
        }
    }
}
