//! Bytes that lie side by side in either form, so that a migration can find the ids among them.
//! MessagePack would otherwise write each byte as a number of its own.

use std::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Bytes, FORM, Form};

/// Whether a save is being written or read by name.
#[inline]
pub(crate) fn in_named_save() -> bool {
    FORM.get() == Form::ByName
}

/// A hash as eight bytes, for `#[serde(with)]`.
#[inline]
pub(crate) fn serialize<S: Serializer>(hash: &u64, serializer: S) -> Result<S::Ok, S::Error> {
    match FORM.get() {
        Form::ByName => serializer.serialize_bytes(&hash.to_le_bytes()),
        Form::Hashed => serializer.serialize_u64(*hash),
        Form::ByPosition => hash.to_le_bytes().serialize(serializer),
    }
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    if !in_named_save() {
        return Deserialize::deserialize(deserializer).map(u64::from_le_bytes);
    }
    let bytes = deserializer.deserialize_bytes(Run)?;
    let bytes = bytes[..]
        .try_into()
        .map_err(|_| Error::custom("an id is not eight bytes long"))?;
    Ok(u64::from_le_bytes(bytes))
}

/// Any number of bytes, for `#[serde(with)]`.
pub(crate) mod list {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(
        bytes: &Bytes,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        match in_named_save() {
            true => serializer.serialize_bytes(bytes),
            false => bytes.serialize(serializer),
        }
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Bytes, D::Error> {
        match in_named_save() {
            true => deserializer.deserialize_bytes(Run),
            false => Bytes::deserialize(deserializer),
        }
    }
}

struct Run;

impl Visitor<'_> for Run {
    type Value = Bytes;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an id or a payload")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Bytes, E> {
        Ok(Bytes::from_slice(bytes))
    }
}
