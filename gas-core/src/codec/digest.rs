//! The form that a state hash is taken of: each number at its full width, with no names. It is
//! longer than postcard's and several times as quick to write, and it is never read back.

use serde::ser::{self, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64;

use super::{FORM, Form, with_value};

/// Hashes values one after another.
#[derive(Default)]
pub(crate) struct Digest(Vec<u8>);

type Outcome = Result<(), std::fmt::Error>;

impl Digest {
    /// Takes in a value of our own, and gives the hash of all so far.
    pub(crate) fn add(&mut self, value: &impl Serialize) -> u64 {
        // What has failed to encode fails alike in an equal world.
        _ = with_value(&FORM, Form::Hashed, || value.serialize(&mut *self));
        let hash = xxh3_64(&self.0);
        self.0.clear();
        self.0.extend(hash.to_le_bytes());
        hash
    }

    #[inline(always)]
    fn then(&mut self, number: usize) -> Result<&mut Self, std::fmt::Error> {
        self.serialize_u32(number as u32).map(|()| self)
    }
}

macro_rules! methods {
    ($self:ident; $(fn $name:ident($($arg:tt: $type:ty),*) -> $result:ty { $body:expr })*) => {$(
        #[inline(always)]
        fn $name($self, $($arg: $type),*) -> Result<$result, Self::Error> {
            $body
        }
    )*};
}

macro_rules! numbers {
    ($($name:ident($type:ty))*) => {$(
        #[inline(always)]
        fn $name(self, number: $type) -> Outcome {
            self.0.extend_from_slice(&number.to_le_bytes());
            Ok(())
        }
    )*};
}

type Name = &'static str;

impl Serializer for &mut Digest {
    type Ok = ();
    type Error = std::fmt::Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    numbers! {
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_f32(f32) serialize_f64(f64)
    }

    methods! { self;
        fn serialize_bool(value: bool) -> () { self.serialize_u8(value.into()) }
        fn serialize_char(value: char) -> () { self.serialize_u32(value.into()) }
        fn serialize_str(text: &str) -> () { self.serialize_bytes(text.as_bytes()) }
        fn serialize_bytes(bytes: &[u8]) -> () { self.then(bytes.len()).map(|it| it.0.extend(bytes)) }
        fn serialize_none() -> () { self.serialize_u8(0) }
        fn serialize_unit() -> () { Ok(()) }
        fn serialize_unit_struct(_: Name) -> () { Ok(()) }
        fn serialize_unit_variant(_: Name, variant: u32, _: Name) -> () { self.serialize_u32(variant) }
        fn serialize_seq(len: Option<usize>) -> Self { self.then(len.unwrap_or(0)) }
        fn serialize_map(len: Option<usize>) -> Self { self.then(len.unwrap_or(0)) }
        fn serialize_tuple(_: usize) -> Self { Ok(self) }
        fn serialize_tuple_struct(_: Name, _: usize) -> Self { Ok(self) }
        fn serialize_struct(_: Name, _: usize) -> Self { Ok(self) }
        fn serialize_tuple_variant(_: Name, variant: u32, _: Name, _: usize) -> Self { self.then(variant as usize) }
        fn serialize_struct_variant(_: Name, variant: u32, _: Name, _: usize) -> Self { self.then(variant as usize) }
    }

    #[inline(always)]
    fn serialize_some<T: ?Sized + Serialize>(self, value: &T) -> Outcome {
        self.serialize_u8(1).and_then(|()| value.serialize(self))
    }

    #[inline(always)]
    fn serialize_newtype_struct<T: ?Sized + Serialize>(self, _: Name, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: ?Sized + Serialize>(
        self,
        _: Name,
        variant: u32,
        _: Name,
        value: &T,
    ) -> Outcome {
        value.serialize(self.then(variant as usize)?)
    }

    fn is_human_readable(&self) -> bool {
        false
    }
}

macro_rules! compounds {
    ($($trait:ident { $($method:ident($($name:ty)?))* })*) => {$(
        impl ser::$trait for &mut Digest {
            type Ok = ();
            type Error = std::fmt::Error;

            $(#[inline(always)]
            fn $method<T: ?Sized + Serialize>(&mut self, $(_: $name,)? value: &T) -> Outcome {
                value.serialize(&mut **self)
            })*

            #[inline(always)]
            fn end(self) -> Outcome {
                Ok(())
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key() serialize_value() }
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hash(value: impl Serialize) -> u64 {
        Digest::default().add(&value)
    }

    #[test]
    fn values_that_hold_the_same_numbers_in_other_places_differ() {
        assert_ne!(
            hash((vec![1_u8], vec![0_u8; 0])),
            hash((vec![0_u8; 0], vec![1_u8]))
        );
        assert_ne!(
            hash((Some(0_u8), None::<u8>)),
            hash((None::<u8>, Some(0_u8)))
        );
        assert_ne!(hash(Ok::<u8, u8>(1)), hash(Err::<u8, u8>(1)));
        assert_ne!(hash(("ab", "c")), hash(("a", "bc")));
    }

    #[test]
    fn earlier_values_count() {
        let mut digest = Digest::default();
        digest.add(&1);
        assert_ne!(digest.add(&2), hash(2));
    }
}
