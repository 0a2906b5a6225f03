//! Serde forms that can gain fields, and still read what games stored before.
//!
//! Postcard is positional, and a value may lie in the middle of a game's struct, so a reader cannot
//! find out by trying whether more fields follow. The value has to say so:
//!
//! - One whose added fields all have their defaults is written as it was first released.
//! - Any other has a [`Mark`] in place of one of its first fields, and one more field at the end,
//!   `gas_newer`. That is a list of what the mark displaced, and then of each added field in use.
//!
//! Every value in the list keeps its own serde form, so an id there is still eight fixed bytes that
//! a migration can find. `forms.rs` lists the types that are stored in this way.

mod forms;
#[cfg(test)]
mod tests;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::id::{Attribute, EffectId, Tag};

/// A type with a value to spare, which stored data never held.
trait Mark: PartialEq + Sized {
    fn mark() -> Self;

    fn is_mark(&self) -> bool {
        *self == Self::mark()
    }
}

macro_rules! marked_ids {
    ($($id:ty),*) => {$(
        impl Mark for $id {
            /// No name hashes to 0.
            fn mark() -> Self {
                Self::from_hash(0)
            }
        }
    )*};
}
marked_ids!(Tag, Attribute, EffectId);

impl<T: Mark> Mark for Option<T> {
    fn mark() -> Self {
        Some(T::mark())
    }
}

impl<T: Mark> Mark for Vec<T> {
    fn mark() -> Self {
        vec![T::mark()]
    }

    fn is_mark(&self) -> bool {
        matches!(&self[..], [only] if only.is_mark())
    }
}

/// The list in `gas_newer`, as it is read.
struct Newer<Field>(Vec<Field>);

impl<Field> Default for Newer<Field> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, Field: Deserialize<'de>> Deserialize<'de> for Newer<Field> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self).map_err(unreadable)
    }
}

fn unreadable<E: Error>(cause: impl std::fmt::Display) -> E {
    let message = format!("this was stored by a newer release of gas, or is damaged: {cause}");
    // Postcard's errors cannot carry text.
    tracing::warn!("{message}");
    E::custom(message)
}

/// Implements `Serialize` and `Deserialize` for a struct. Each of its fields must be in one list:
///
/// - `released` is the first form, which never changes. `field as Wrapper` stores `Wrapper(field)`.
/// - `mark` names the one of those that gives way to the [`Mark`]. It never changes either.
/// - `added` has the fields that came later. Only ever append to it. They are `Default` and
///   `PartialEq`, and older data gives them their defaults.
/// - `skipped` has those that are not stored, and are read as their defaults.
macro_rules! stored {
    ($name:ident {
        released: [$($field:ident $(as $wrapper:ident)?),* $(,)?],
        mark: $marked:ident,
        added: [$($added:ident),* $(,)?],
        skipped: [$($skipped:ident),* $(,)?],
    }) => {
        #[allow(non_camel_case_types, reason = "each field's name also stands for its type")]
        const _: () = {
            use serde::de::value::MapAccessDeserializer;
            use serde::de::{Error, MapAccess, SeqAccess, Visitor};
            use serde::ser::SerializeStruct;
            use serde::{Deserialize, Deserializer, Serialize, Serializer};
            use $crate::stored::{Mark, Newer};

            const NAME: &str = stringify!($name);
            const FIELDS: &[&str] = &[$(stringify!($field),)* "gas_newer"];

            /// One entry of `gas_newer`.
            #[derive(Serialize, Deserialize)]
            enum Entry<$marked, $($added),*> {
                $marked($marked),
                $($added($added),)*
            }

            /// The form in a format that names its fields.
            #[derive(Deserialize)]
            struct ByName<$($field,)* List> {
                $($field: $field,)*
                #[serde(default)]
                gas_newer: List,
            }

            impl Serialize for $name {
                fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    let Self { $($field,)* $($added,)* $($skipped: _,)* } = self;
                    let mut newer = Vec::new();
                    $({
                        fn is_default<T: Default + PartialEq>(value: &T) -> bool {
                            *value == T::default()
                        }
                        newer.extend((!is_default($added)).then_some(Entry::$added($added)));
                    })*
                    let mut mark = None;
                    if !newer.is_empty() || $marked.is_mark() {
                        newer.insert(0, Entry::$marked($marked));
                        mark = Some(Mark::mark());
                    }
                    let $marked = mark.as_ref().unwrap_or($marked);
                    let length = FIELDS.len() - usize::from(newer.is_empty());
                    let mut form = serializer.serialize_struct(NAME, length)?;
                    $(
                        $(let $field = &$wrapper(*$field);)?
                        form.serialize_field(stringify!($field), $field)?;
                    )*
                    if !newer.is_empty() {
                        form.serialize_field("gas_newer", &newer)?;
                    }
                    form.end()
                }
            }

            struct Reader;

            impl<'de> Visitor<'de> for Reader {
                type Value = $name;

                fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    write!(f, "struct {NAME}")
                }

                fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<$name, A::Error> {
                    $(let $field = seq
                        .next_element()?
                        .ok_or_else(|| Error::missing_field(stringify!($field)))?;)*
                    let newer = if Mark::is_mark(&$marked) {
                        seq.next_element()?.unwrap_or_default()
                    } else {
                        Newer::default()
                    };
                    $($(let $wrapper($field) = $field;)?)*
                    stored!(@assemble $name [$($field)*] $marked [$($added)*] [$($skipped)*] newer)
                }

                fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<$name, A::Error> {
                    let ByName { $($field,)* gas_newer } =
                        ByName::deserialize(MapAccessDeserializer::new(map))?;
                    $($(let $wrapper($field) = $field;)?)*
                    stored!(@assemble $name [$($field)*] $marked [$($added)*] [$($skipped)*] gas_newer)
                }
            }

            impl<'de> Deserialize<'de> for $name {
                fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    deserializer.deserialize_struct(NAME, FIELDS, Reader)
                }
            }
        };
    };

    // Makes the value from the local variables that hold what was read.
    (@assemble $name:ident [$($field:ident)*] $marked:ident [$($added:ident)*] [$($skipped:ident)*] $newer:ident) => {{
        let Newer(entries) = $newer;
        let mut value = $name {
            $($field,)*
            $($added: Default::default(),)*
            $($skipped: Default::default(),)*
        };
        if value.$marked.is_mark() && !matches!(entries.first(), Some(Entry::$marked(_))) {
            return Err($crate::stored::unreadable("`gas_newer` is incomplete"));
        }
        for entry in entries {
            match entry {
                Entry::$marked(field) => value.$marked = field,
                $(Entry::$added(field) => value.$added = field,)*
            }
        }
        Ok(value)
    }};
}
use stored;
