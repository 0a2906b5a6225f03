//! A game's own data on events, effect contexts, cues, targets and spawns.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use smallvec::SmallVec;

use crate::codec::{Bytes, Encode, Encoded, Purpose, Translation, decode_as, fixed, untranslated};
use crate::delta::Replicate;
use crate::error::{Error, InvalidKind};
use crate::name::hash_name;

/// The most bytes that a payload, or the configured values of a grant, may encode to.
pub(crate) const MAX_PAYLOAD: usize = 4096;

/// A game's own data, carried by an event, effect, cue, target or spawn.
///
/// It is held encoded, at most 4,096 bytes, so it saves and replicates without being registered.
/// [Register it](crate::SchemaBuilder::payload) if its fields may change or it holds handles.
/// What a client sends must fit in a packet with its command: about 900 bytes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a payload",
    note = "derive `Serialize` and `Deserialize`, and write `impl Payload for {Self} {{ const NAME: &str = \"..\"; }}`"
)]
pub trait Payload: Serialize + DeserializeOwned {
    /// The name that tells it from other payloads, in saves and on the network.
    const NAME: &'static str;
}

/// A [`Payload`] of any type, or none.
#[derive(Debug, Default, PartialEq, Replicate)]
pub struct AnyPayload {
    /// The hash of its name, with every bit flipped if it is encoded by name.
    pub(crate) kind: u64,
    pub(crate) bytes: Bytes,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "AnyPayload")]
struct Stored {
    kind: u64,
    #[serde(with = "fixed::list")]
    bytes: Bytes,
}

impl Serialize for AnyPayload {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { kind, bytes } =
            Translation::payload_to_write(self).unwrap_or_else(|| self.clone());
        Stored { kind, bytes }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for AnyPayload {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { kind, bytes } = Stored::deserialize(deserializer)?;
        Ok(Translation::payload_read(Self { kind, bytes }))
    }
}

/// Nearly all are empty, and those are copied with every grant and cue.
impl Clone for AnyPayload {
    #[inline]
    fn clone(&self) -> Self {
        let bytes = if self.bytes.is_empty() {
            SmallVec::new()
        } else {
            SmallVec::from_slice(&self.bytes)
        };
        Self {
            kind: self.kind,
            bytes,
        }
    }
}

/// The kind of a value that failed to encode. Its bytes are the reason, reported when it is used.
const BROKEN: u64 = u64::MAX;
/// The same, for one that is too large.
const OVERSIZED: u64 = hash_name("gas.oversized", false);

impl AnyPayload {
    pub(crate) const NONE: Self = Self {
        kind: 0,
        bytes: SmallVec::new_const(),
    };

    /// Encodes a payload. One that cannot be encoded is an error of the call that is given it.
    pub fn new<T: Payload>(value: &T) -> Self {
        Self::of(
            const { hash_name(T::NAME, false) },
            T::NAME,
            value.encode(T::NAME, Purpose::Packet),
        )
    }

    pub(crate) fn of(hash: u64, name: &str, encoded: Result<Encoded, Error>) -> Self {
        let (kind, reason) = match encoded {
            Ok(encoded) if encoded.bytes.len() <= MAX_PAYLOAD => return Self::join(hash, encoded),
            Ok(Encoded { bytes, .. }) => (
                OVERSIZED,
                format!(
                    "`{name}` takes {} bytes, and the limit is {MAX_PAYLOAD}",
                    bytes.len()
                ),
            ),
            Err(error) => (BROKEN, error.to_string()),
        };
        Self {
            kind,
            bytes: reason.into_bytes().into(),
        }
    }

    pub(crate) fn join(hash: u64, Encoded { by_name, bytes }: Encoded) -> Self {
        Self {
            kind: if by_name { !hash } else { hash },
            bytes,
        }
    }

    /// The hash of its name, and its value. Unless that hash `is_known`, it counts as encoded by position.
    pub(crate) fn split(self, is_known: impl FnOnce(u64) -> bool) -> (u64, Encoded) {
        let (by_name, Self { kind, bytes }) = (is_known(!self.kind), self);
        (
            if by_name { !kind } else { kind },
            Encoded { by_name, bytes },
        )
    }

    /// The payload, if it is a `T`.
    pub fn get<T: Payload>(&self) -> Option<T> {
        let hash = const { hash_name(T::NAME, false) };
        [hash, !hash]
            .contains(&self.kind)
            .then(|| decode_as(T::NAME, self.kind != hash, &self.bytes).ok())?
    }

    /// Whether there is no payload.
    pub fn is_none(&self) -> bool {
        self.kind == 0
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.kind {
            BROKEN => Err(Error::invalid(String::from_utf8_lossy(&self.bytes))),
            OVERSIZED => {
                Err(InvalidKind::OverLimit.because(String::from_utf8_lossy(&self.bytes).into()))
            }
            _ if self.bytes.len() > MAX_PAYLOAD => {
                Err(InvalidKind::OverLimit
                    .because(format!("a payload is over {MAX_PAYLOAD} bytes")))
            }
            _ => Ok(()),
        }
    }
}

/// What the schema keeps of a registered payload's type.
#[derive(Clone)]
pub(crate) struct PayloadInfo {
    pub(crate) name: &'static str,
    /// From the form that it is held in to the form that is saved, and back.
    pub(crate) save: fn(&Encoded) -> Result<Encoded, Error>,
    pub(crate) load: fn(&Encoded) -> Result<AnyPayload, Error>,
}

impl PayloadInfo {
    pub(crate) fn of<T: Payload>() -> Self {
        Self {
            name: T::NAME,
            save: |held| untranslated(|| held.decode::<T>(T::NAME))?.encode(T::NAME, Purpose::Save),
            load: |saved| {
                let value: T = saved.decode(T::NAME)?;
                let payload = untranslated(|| AnyPayload::new(&value));
                payload.check().map(|()| payload)
            },
        }
    }
}
