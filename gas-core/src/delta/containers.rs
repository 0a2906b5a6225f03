//! `Replicate` for the standard containers.
//!
//! Options, boxes, arrays and tuples travel field by field. A list travels whole, because its
//! items have no identity; [`FastArray`](super::FastArray) gives them one.

use smallvec::{Array, SmallVec};

use super::replicate::{read_replaced, track_replaced, write_changed, write_replaced};
use super::stamps::{field, fields, mark};
use super::{DecodeError, Reader, Replicate, Stamps, Writer};

impl<T: Replicate> Replicate for Option<T> {
    fn write(&self, w: &mut Writer<'_>) {
        w.bit(self.is_some());
        if let Some(value) = self {
            value.write(w);
        }
    }

    fn read(r: &mut Reader<'_>) -> Result<Self, DecodeError> {
        r.bit()?.then(|| T::read(r)).transpose()
    }

    fn track(&mut self, new: &Self, stamps: &mut Stamps, version: u32) -> bool {
        match (&mut *self, new) {
            (None, None) => false,
            (Some(shadow), Some(new)) => {
                let changed = shadow.track(new, &mut fields(stamps, 1)[0], version);
                mark(stamps, changed, version)
            }
            _ => track_replaced(self, new, stamps, version),
        }
    }

    fn write_delta(&self, stamps: &Stamps, since: u32, w: &mut Writer<'_>) {
        if write_changed(stamps, since, w)
            && !write_replaced(self, stamps, since, w)
            && let Some(value) = self
        {
            value.write_delta(field(stamps, 0), since, w);
        }
    }

    fn read_delta(&mut self, r: &mut Reader<'_>) -> Result<(), DecodeError> {
        if !r.bit()? || read_replaced(self, r)? {
            return Ok(());
        }
        let absent = DecodeError::invalid("change to an absent value");
        self.as_mut().ok_or(absent)?.read_delta(r)
    }

    fn same(&self, other: &Self) -> bool {
        match (self, other) {
            (Some(a), Some(b)) => a.same(b),
            (a, b) => a.is_none() && b.is_none(),
        }
    }
}

impl<T: Replicate> Replicate for Box<T> {
    fn write(&self, w: &mut Writer<'_>) {
        T::write(self, w);
    }

    fn read(r: &mut Reader<'_>) -> Result<Self, DecodeError> {
        r.nested(T::read).map(Box::new)
    }

    fn track(&mut self, new: &Self, stamps: &mut Stamps, version: u32) -> bool {
        T::track(self, new, stamps, version)
    }

    fn write_delta(&self, stamps: &Stamps, since: u32, w: &mut Writer<'_>) {
        T::write_delta(self, stamps, since, w);
    }

    fn read_delta(&mut self, r: &mut Reader<'_>) -> Result<(), DecodeError> {
        r.nested(|r| T::read_delta(self, r))
    }

    fn same(&self, other: &Self) -> bool {
        T::same(self, other)
    }
}

fn write_list<T: Replicate>(items: &[T], w: &mut Writer<'_>) {
    w.varint(items.len() as u64);
    for item in items {
        let start = w.bit_len();
        item.write(w);
        // Every item takes a bit, so that the reader can bound a length by its input.
        if w.bit_len() == start {
            w.bit(false);
        }
    }
}

fn read_list<T: Replicate, L: FromIterator<T>>(r: &mut Reader<'_>) -> Result<L, DecodeError> {
    let read_item = |r: &mut Reader<'_>| {
        let start = r.bit_len();
        let item = T::read(r)?;
        if r.bit_len() == start {
            r.bit()?;
        }
        Ok(item)
    };
    r.nested(|r| (0..r.count(1)?).map(|_| read_item(r)).collect())
}

fn same_list<T: Replicate>(a: &[T], b: &[T]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same(b))
}

/// Reads `N` values, stopping at the first error.
pub(super) fn read_array<T, const N: usize>(
    mut read: impl FnMut() -> Result<T, DecodeError>,
) -> Result<[T; N], DecodeError> {
    let items: SmallVec<[T; N]> = (0..N).map(|_| read()).collect::<Result<_, _>>()?;
    items.into_inner().map_err(|_| DecodeError::UnexpectedEnd)
}

impl<T: Replicate> Replicate for Vec<T> {
    fn write(&self, w: &mut Writer<'_>) {
        write_list(self, w);
    }

    fn read(r: &mut Reader<'_>) -> Result<Self, DecodeError> {
        read_list(r)
    }

    fn same(&self, other: &Self) -> bool {
        same_list(self, other)
    }
}

impl<A: Array<Item: Replicate>> Replicate for SmallVec<A> {
    fn write(&self, w: &mut Writer<'_>) {
        write_list(self, w);
    }

    fn read(r: &mut Reader<'_>) -> Result<Self, DecodeError> {
        read_list(r)
    }

    fn same(&self, other: &Self) -> bool {
        same_list(self, other)
    }
}

impl<T: Replicate, const N: usize> Replicate for [T; N] {
    fn write(&self, w: &mut Writer<'_>) {
        for item in self {
            item.write(w);
        }
    }

    fn read(r: &mut Reader<'_>) -> Result<Self, DecodeError> {
        read_array(|| T::read(r))
    }

    fn track(&mut self, new: &Self, stamps: &mut Stamps, version: u32) -> bool {
        let mut changed = false;
        for ((shadow, new), stamps) in self.iter_mut().zip(new).zip(fields(stamps, N)) {
            changed |= shadow.track(new, stamps, version);
        }
        mark(stamps, changed, version)
    }

    fn write_delta(&self, stamps: &Stamps, since: u32, w: &mut Writer<'_>) {
        if write_changed(stamps, since, w) {
            for (index, item) in self.iter().enumerate() {
                item.write_delta(field(stamps, index), since, w);
            }
        }
    }

    fn read_delta(&mut self, r: &mut Reader<'_>) -> Result<(), DecodeError> {
        if r.bit()? {
            self.iter_mut().try_for_each(|item| item.read_delta(r))?;
        }
        Ok(())
    }

    fn same(&self, other: &Self) -> bool {
        same_list(self, other)
    }
}

macro_rules! tuple {
    ($len:literal: $($name:ident $index:tt),+) => {
        impl<$($name: Replicate),+> Replicate for ($($name,)+) {
            fn write(&self, w: &mut Writer<'_>) {
                $(self.$index.write(w);)+
            }

            fn read(r: &mut Reader<'_>) -> Result<Self, DecodeError> {
                Ok(($($name::read(r)?,)+))
            }

            fn track(&mut self, new: &Self, stamps: &mut Stamps, version: u32) -> bool {
                let parts = fields(stamps, $len);
                let changed = $(self.$index.track(&new.$index, &mut parts[$index], version))|+;
                mark(stamps, changed, version)
            }

            fn write_delta(&self, stamps: &Stamps, since: u32, w: &mut Writer<'_>) {
                if write_changed(stamps, since, w) {
                    $(self.$index.write_delta(field(stamps, $index), since, w);)+
                }
            }

            fn read_delta(&mut self, r: &mut Reader<'_>) -> Result<(), DecodeError> {
                if r.bit()? {
                    $(self.$index.read_delta(r)?;)+
                }
                Ok(())
            }

            fn same(&self, other: &Self) -> bool {
                $(self.$index.same(&other.$index))&&+
            }
        }
    };
}

tuple!(1: A 0);
tuple!(2: A 0, B 1);
tuple!(3: A 0, B 1, C 2);
tuple!(4: A 0, B 1, C 2, D 3);
