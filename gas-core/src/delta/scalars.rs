//! `Replicate` for the types that have no parts.

use std::marker::PhantomData;

use super::{DecodeError, Reader, Replicate, Writer};

/// Implements `Replicate` from a writing and a reading expression. `same by` names a method whose
/// results are compared instead of the values.
macro_rules! scalar {
    ($ty:ty, |$value:ident, $w:ident| $write:expr, |$r:ident| $read:expr $(, same by $key:ident)?) => {
        #[diagnostic::do_not_recommend]
        impl Replicate for $ty {
            #[inline]
            fn write(&self, $w: &mut Writer<'_>) {
                let $value = *self;
                $write;
            }

            #[inline]
            fn read($r: &mut Reader<'_>) -> Result<Self, DecodeError> {
                $read
            }

            $(#[inline]
            fn same(&self, other: &Self) -> bool {
                self.$key() == other.$key()
            })?
        }
    };
}

macro_rules! integers {
    ($($unsigned:ty, $signed:ty;)*) => {$(
        scalar!($unsigned, |value, w| w.varint(value as u64), |r| {
            Self::try_from(r.varint()?).map_err(|_| DecodeError::invalid(stringify!($unsigned)))
        });
        scalar!($signed, |value, w| w.varint(zigzag(value as i64)), |r| {
            Self::try_from(unzigzag(r.varint()?)).map_err(|_| DecodeError::invalid(stringify!($signed)))
        });
    )*};
}

/// Interleaves the signs, so that small negative numbers are short too.
fn zigzag(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

fn unzigzag(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

integers! { u16, i16; u32, i32; u64, i64; usize, isize; }

scalar!(bool, |value, w| w.bit(value), |r| r.bit());
scalar!(u8, |value, w| w.bits(value.into(), 8), |r| Ok(
    r.bits(8)? as u8
));
scalar!(i8, |value, w| w.bits(value as u64, 8), |r| Ok(
    r.bits(8)? as i8
));
scalar!(
    u128,
    |value, w| ((value >> 64) as u64, value as u64).write(w),
    |r| Ok(u128::from(r.varint()?) << 64 | u128::from(r.varint()?))
);
scalar!(
    i128,
    |value, w| (((value << 1) ^ (value >> 127)) as u128).write(w),
    |r| u128::read(r).map(|value| (value >> 1) as i128 ^ -((value & 1) as i128))
);
scalar!(char, |value, w| u32::from(value).write(w), |r| {
    char::from_u32(u32::read(r)?).ok_or(DecodeError::invalid("char"))
});
scalar!((), |_value, _w| {}, |_r| Ok(()));
scalar!(f32, |value, w| w.f32(value), |r| r.f32(), same by to_bits);
scalar!(f64, |value, w| write_f64(value, w), |r| read_f64(r), same by to_bits);

fn write_f64(value: f64, w: &mut Writer<'_>) {
    // False for a NaN, whose payload a conversion need not keep.
    let narrow = f64::from(value as f32) == value;
    w.bit(narrow);
    if narrow {
        w.f32(value as f32)
    } else {
        w.bits(value.to_bits(), 64)
    }
}

fn read_f64(r: &mut Reader<'_>) -> Result<f64, DecodeError> {
    if r.bit()? {
        r.f32().map(f64::from)
    } else {
        r.bits(64).map(f64::from_bits)
    }
}

#[diagnostic::do_not_recommend]
impl Replicate for String {
    fn write(&self, w: &mut Writer<'_>) {
        w.bytes(self.as_bytes());
    }

    fn read(r: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Self::from_utf8(r.bytes()?).map_err(|_| DecodeError::invalid("UTF-8 text"))
    }
}

#[diagnostic::do_not_recommend]
impl<T: ?Sized> Replicate for PhantomData<T> {
    fn write(&self, _: &mut Writer<'_>) {}

    fn read(_: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(Self)
    }
}
