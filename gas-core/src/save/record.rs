//! The records that format 2 is made of.

/// Declares a struct that saves hold. It is written with the number of its fields, so a later
/// release can add more at the end without a new format. Such a field says what it is in older
/// saves, as in `charges: u32 = 0`. Never reorder, retype or remove one.
macro_rules! record {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $type:ty $(= $default:expr)?,)* }) => {
        $(#[$meta])*
        pub(crate) struct $name {
            $($(#[$doc])* pub(crate) $field: $type,)*
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeSeq;
                let mut fields = serializer.serialize_seq(Some([$(stringify!($field)),*].len()))?;
                $(fields.serialize_element(&self.$field)?;)*
                fields.end()
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                use serde::de::{Error, SeqAccess, Visitor};
                struct Fields;
                impl<'de> Visitor<'de> for Fields {
                    type Value = $name;

                    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                        f.write_str(stringify!($name))
                    }

                    fn visit_seq<A: SeqAccess<'de>>(self, mut fields: A) -> Result<$name, A::Error> {
                        let record = $name {$(
                            $field: fields.next_element()?$(.or(Some($default)))?
                                .ok_or_else(|| Error::missing_field(stringify!($field)))?,
                        )*};
                        match fields.next_element::<()>()? {
                            None => Ok(record),
                            Some(()) => Err(Error::custom("it has a field from a later release")),
                        }
                    }
                }
                deserializer.deserialize_seq(Fields)
            }
        }
    };
}
pub(crate) use record;

#[cfg(test)]
mod tests {
    record! { Old { a: u8, } }
    record! { New { a: u8, b: u32 = 7, } }

    #[test]
    fn a_record_opens_with_a_field_added_and_refuses_one_that_it_does_not_know() {
        let old = postcard::to_allocvec(&(Old { a: 1 }, 9_u8)).unwrap();
        let (new, after): (New, u8) = postcard::from_bytes(&old).unwrap();
        assert_eq!((new.a, new.b, after), (1, 7, 9));
        assert!(postcard::from_bytes::<Old>(&postcard::to_allocvec(&new).unwrap()).is_err());
    }
}
