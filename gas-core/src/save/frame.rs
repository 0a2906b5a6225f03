//! What is around the body of a save or an export: a header, and a checksum of both.
//!
//! | Bytes | Holds |
//! |---|---|
//! | 8 | `GAS-SAVE`, or an export's own mark |
//! | 4 | the format's version |
//! | 8 | the length of the body |
//! | 8 | the schema's hash |
//! | 4 | the world's stamp |
//! | | the body: see [`format2`](super::format2) |
//! | 8 | XXH3 of all before it |
//!
//! Numbers are little-endian.

use xxhash_rust::xxh3::xxh3_64;

use super::{Body, LoadError};
use crate::world::World;

pub(super) const VERSION: u32 = 2;
const HEADER: usize = 32;

impl World {
    /// A body between its header and its checksum.
    pub(super) fn frame(&self, magic: &[u8; 8], stamp: u32, body: &[u8]) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(HEADER + body.len() + 8);
        bytes.extend(magic);
        bytes.extend(VERSION.to_le_bytes());
        bytes.extend((body.len() as u64).to_le_bytes());
        bytes.extend(self.schema.hash().to_le_bytes());
        bytes.extend(stamp.to_le_bytes());
        bytes.extend(body);
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        bytes
    }
}

/// Checks a save's frame, and gives its body and its world's stamp.
pub(super) fn open<'b>(
    magic: &[u8; 8],
    bytes: &'b [u8],
    otherwise: LoadError,
) -> Result<(Body<'b>, u32), LoadError> {
    if bytes.is_empty() || !magic.starts_with(&bytes[..bytes.len().min(magic.len())]) {
        return Err(otherwise);
    }
    let actual = bytes.len() as u64;
    let number = |offset: usize, size: usize| {
        let expected = HEADER as u64 + 8;
        let field = bytes.get(offset..offset + size);
        let mut word = [0; 8];
        word[..size].copy_from_slice(field.ok_or(LoadError::Truncated { expected, actual })?);
        Ok(u64::from_le_bytes(word))
    };
    let format = number(8, 4)? as u32;
    match format {
        0 => return Err(LoadError::damaged("its format is 0")),
        1..=VERSION => {}
        version => return Err(LoadError::Newer { version }),
    }
    let expected = number(12, 8)?.saturating_add(HEADER as u64 + 8);
    if actual < expected {
        return Err(LoadError::Truncated { expected, actual });
    }
    if actual > expected {
        let what = format!("it has {actual} bytes where its header says {expected}");
        return Err(LoadError::damaged(what));
    }
    let end = bytes.len() - 8;
    if number(end, 8)? != xxh3_64(&bytes[..end]) {
        return Err(LoadError::damaged("its checksum does not match"));
    }
    let body = Body {
        format,
        schema_hash: number(20, 8)?,
        bytes: &bytes[HEADER..end],
    };
    Ok((body, number(28, 4)? as u32))
}
