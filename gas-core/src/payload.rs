//! A game's own data on events, effect contexts, cues, targets and spawns.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::delta::Replicate;
use crate::error::Error;
use crate::name::hash_name;

/// The most bytes that a payload, or the configured values of a grant, may encode to.
pub(crate) const MAX_PAYLOAD: usize = 4096;

/// A game's own data, carried by an event, effect, cue, target or spawn.
///
/// It is held encoded, at most 4,096 bytes, so it saves and replicates without being registered.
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
#[derive(Debug, Default, PartialEq, Serialize, Deserialize, Replicate)]
pub struct AnyPayload {
    pub(crate) kind: u64,
    pub(crate) bytes: SmallVec<[u8; 24]>,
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

impl AnyPayload {
    pub(crate) const NONE: Self = Self {
        kind: 0,
        bytes: SmallVec::new_const(),
    };

    /// Encodes a payload. One that cannot be encoded is an error of the call that is given it.
    pub fn new<T: Payload>(value: &T) -> Self {
        Self::encode(const { hash_name(T::NAME, false) }, T::NAME, value)
    }

    pub(crate) fn encode(kind: u64, name: &str, value: &impl Serialize) -> Self {
        let reason = match postcard::to_extend(value, SmallVec::new()) {
            Ok(bytes) if bytes.len() <= MAX_PAYLOAD => return Self { kind, bytes },
            Ok(bytes) => format!(
                "`{name}` takes {} bytes, and the limit is {MAX_PAYLOAD}",
                bytes.len()
            ),
            Err(error) => format!("`{name}` cannot be encoded: {error}"),
        };
        Self {
            kind: BROKEN,
            bytes: reason.into_bytes().into(),
        }
    }

    /// The payload, if it is a `T`.
    pub fn get<T: Payload>(&self) -> Option<T> {
        (self.kind == const { hash_name(T::NAME, false) })
            .then(|| decode(T::NAME, &self.bytes).ok())?
    }

    /// Whether there is no payload.
    pub fn is_none(&self) -> bool {
        self.kind == 0
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.kind {
            BROKEN => Err(Error::invalid(String::from_utf8_lossy(&self.bytes))),
            _ if self.bytes.len() > MAX_PAYLOAD => Err(Error::invalid(format!(
                "a payload is over {MAX_PAYLOAD} bytes"
            ))),
            _ => Ok(()),
        }
    }
}

/// Encodes a game's value. `name` is for the error.
pub(crate) fn encode(name: &str, value: &impl Serialize) -> Result<Vec<u8>, Error> {
    postcard::to_allocvec(value)
        .map_err(|error| Error::invalid(format!("`{name}` cannot be encoded: {error}")))
}

/// Decodes a game's value, which must use all of the bytes. `name` is for the error.
pub(crate) fn decode<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T, Error> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        Ok(_) => Err(Error::invalid(format!(
            "the data of `{name}` is longer than its type"
        ))),
        Err(error) => Err(Error::invalid(format!(
            "the data of `{name}` does not fit its type: {error}"
        ))),
    }
}
