//! How a game's own types become bytes.
//!
//! | Form | Codec | Used for | Cannot hold |
//! |---|---|---|---|
//! | By position | postcard | Packets and hashes, as it is small and quick | Serde's `tag`, `untagged`, `flatten` and `skip_serializing_if` |
//! | By name | MessagePack | Saves, as it survives a change of fields | The difference between `None` and `Some(None)` |
//!
//! A value that its usual form cannot hold is written in the other, and marked.

mod digest;
pub(crate) mod fixed;
mod merge;
mod translation;

use std::cell::Cell;
use std::thread::LocalKey;

use serde::Serialize;
use serde::de::DeserializeOwned;
use smallvec::SmallVec;

pub(crate) use digest::Digest;
pub(crate) use merge::merge;
pub(crate) use translation::{Handles, Translation, untranslated};

use crate::error::Error;
use crate::save::record;

/// How deep a value that is read by name may nest. rmpv counts two for each level.
const MAX_DEPTH: usize = 2 * 128;

#[derive(Clone, Copy, Default, PartialEq)]
enum Form {
    #[default]
    ByPosition,
    ByName,
    Hashed,
}

impl Form {
    fn of(by_name: bool) -> Self {
        if by_name {
            Self::ByName
        } else {
            Self::ByPosition
        }
    }
}

thread_local! {
    /// That of the innermost codec at work. Serde has no way to ask.
    static FORM: Cell<Form> = const { Cell::new(Form::ByPosition) };
}

/// Gives a thread's variable a value for as long as some work takes, even if that panics.
fn with_value<T: Default, R>(
    key: &'static LocalKey<Cell<T>>,
    value: T,
    work: impl FnOnce() -> R,
) -> R {
    struct Restore<T: Default + 'static>(&'static LocalKey<Cell<T>>, T);
    impl<T: Default> Drop for Restore<T> {
        fn drop(&mut self) {
            self.0.set(std::mem::take(&mut self.1));
        }
    }
    let _restore = Restore(key, key.replace(value));
    work()
}

pub(crate) type Bytes = SmallVec<[u8; 24]>;

record! {
    /// A game's value in a save.
    #[derive(Clone, Debug, Default, PartialEq, crate::delta::Replicate)]
    Encoded {
        by_name: bool,
        bytes: Bytes,
    }
}

/// What a value is encoded for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// It is never read back.
    Hash,
    /// It is read back by the same type, on any machine.
    Packet,
    /// It is read back by a type that may have changed.
    Save,
}

/// A game's value, with its type erased.
pub(crate) trait Encode {
    /// `name` is for the error.
    fn encode(&self, name: &str, purpose: Purpose) -> Result<Encoded, Error>;
}

impl<T: Serialize + DeserializeOwned> Encode for T {
    fn encode(&self, name: &str, purpose: Purpose) -> Result<Encoded, Error> {
        let write = |by_name| Encoded::new(self, by_name);
        let checked = |by_name| reads_back(self, by_name);
        let result = match purpose {
            Purpose::Hash => write(false).or_else(|_| write(true)),
            Purpose::Packet => checked(false).or_else(|_| checked(true)),
            Purpose::Save => {
                let form =
                    untranslated(|| checked(true).or_else(|cause| checked(false).or(Err(cause))));
                form.and_then(|form| write(form.by_name))
            }
        };
        result.map_err(|cause| Error::invalid(format!("`{name}` cannot be encoded: {cause}")))
    }
}

/// The value in one form, if reading that gives the same value again.
fn reads_back<T: Serialize + DeserializeOwned>(
    value: &T,
    by_name: bool,
) -> Result<Encoded, String> {
    let encoded = Encoded::new(value, by_name)?;
    let back: T = read(by_name, &encoded.bytes)
        .map_err(|cause| format!("it cannot be read back: {cause}"))?;
    // What one form loses, the other shows. A `HashMap` comes back in another order, so the bytes are sorted.
    let other_form = |value| {
        let mut bytes = SmallVec::<[u8; 256]>::new();
        write(value, !by_name, &mut bytes).ok()?;
        bytes.sort_unstable();
        Some(bytes)
    };
    let same = other_form(value) == other_form(&back);
    same.then_some(encoded)
        .ok_or_else(|| "it reads back as another value".into())
}

fn write(
    value: &impl Serialize,
    by_name: bool,
    out: &mut dyn std::io::Write,
) -> Result<(), String> {
    with_value(&FORM, Form::of(by_name), || match by_name {
        // Serde's `tag`, `untagged` and `flatten` always read as if from a format for humans.
        true => {
            let codec = rmp_serde::Serializer::new(out).with_struct_map();
            value
                .serialize(&mut codec.with_human_readable())
                .map_err(|error| error.to_string())
        }
        false => postcard::to_io(value, out)
            .map(drop)
            .map_err(|error| error.to_string()),
    })
}

fn read<T: DeserializeOwned>(by_name: bool, bytes: &[u8]) -> Result<T, String> {
    with_value(&FORM, Form::of(by_name), || match by_name {
        true => {
            // The decoder alone does not limit the depth of enums.
            tree(bytes)?;
            let codec = rmp_serde::Deserializer::from_read_ref(bytes);
            T::deserialize(&mut codec.with_human_readable()).map_err(|error| error.to_string())
        }
        false => match postcard::take_from_bytes(bytes) {
            Ok((value, [])) => Ok(value),
            Ok(_) => Err("it is longer than its type".into()),
            Err(error) => Err(error.to_string()),
        },
    })
}

fn tree(mut bytes: &[u8]) -> Result<rmpv::ValueRef<'_>, String> {
    match rmpv::decode::read_value_ref_with_max_depth(&mut bytes, MAX_DEPTH) {
        Ok(tree) if bytes.is_empty() => Ok(tree),
        Ok(_) => Err("it is longer than its type".into()),
        Err(error) => Err(error.to_string()),
    }
}

impl Encoded {
    fn new(value: &impl Serialize, by_name: bool) -> Result<Self, String> {
        let mut bytes = Bytes::new();
        write(value, by_name, &mut bytes)?;
        Ok(Self { by_name, bytes })
    }

    pub(crate) fn by_position(bytes: &[u8]) -> Self {
        Self {
            by_name: false,
            bytes: Bytes::from_slice(bytes),
        }
    }

    /// `name` is for the error.
    pub(crate) fn decode<T: DeserializeOwned>(&self, name: &str) -> Result<T, Error> {
        decode_as(name, self.by_name, &self.bytes)
    }
}

pub(crate) fn decode_as<T: DeserializeOwned>(
    name: &str,
    by_name: bool,
    bytes: &[u8],
) -> Result<T, Error> {
    // A struct that has lost all its fields is written otherwise than one that has lost some.
    let emptied = |cause| {
        if by_name && size_of::<T>() == 0 {
            read(false, &[]).or(Err(cause))
        } else {
            Err(cause)
        }
    };
    read(by_name, bytes).or_else(emptied).map_err(|cause| {
        Error::invalid(format!(
            "the data of `{name}` does not fit its type: {cause}"
        ))
    })
}

/// Encodes plain data of our own, by position. `name` is for the error.
pub(crate) fn encode(name: &str, value: &impl Serialize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    write(value, false, &mut bytes)
        .map_err(|cause| Error::invalid(format!("`{name}` cannot be encoded: {cause}")))?;
    Ok(bytes)
}

/// Decodes what [`encode`] gave, which must use all of the bytes.
pub(crate) fn decode<T: DeserializeOwned>(name: &str, bytes: &[u8]) -> Result<T, Error> {
    decode_as(name, false, bytes)
}

/// A value as text, for people.
pub(crate) fn show(name: &str, value: &dyn Encode) -> String {
    match value.encode(name, Purpose::Save) {
        Ok(encoded) if encoded.by_name => {
            tree(&encoded.bytes).map_or_else(|cause| cause, |tree| tree.to_string())
        }
        Ok(encoded) => format!("{:?}", encoded.bytes),
        Err(error) => error.to_string(),
    }
}

/// The fields of a struct that are numbers, and those that are spans, in seconds.
pub(crate) fn numbers(value: &dyn Encode, tick_rate: u32) -> Vec<(String, f32)> {
    let encoded = value
        .encode("", Purpose::Save)
        .ok()
        .filter(|encoded| encoded.by_name)
        .unwrap_or_default();
    let fields = tree(&encoded.bytes)
        .map(|tree| tree.to_owned())
        .unwrap_or(rmpv::Value::Nil);
    let number = |value: &rmpv::Value| match value["unit"].as_str() {
        Some("Seconds") => value["amount"].as_f64(),
        Some("Ticks") => Some(value["amount"].as_f64()? / f64::from(tick_rate)),
        _ => value.as_f64(),
    };
    let named = |(name, value): &(rmpv::Value, rmpv::Value)| {
        Some((name.as_str()?.to_owned(), number(value)? as f32))
    };
    fields
        .as_map()
        .into_iter()
        .flatten()
        .filter_map(named)
        .collect()
}
