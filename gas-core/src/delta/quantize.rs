//! What `#[gas(quantize(..))]` calls.

use super::containers::read_array;
use super::replicate::write_changed;
use super::stamps::mark;
use super::{DecodeError, Reader, Stamps, Writer};

/// `2^bits` evenly spaced values, the first at `min` and the last at `max`. A range that is
/// centred on 0 has one fewer, so that 0 is among them.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    min: f64,
    max: f64,
    bits: u32,
}

impl Grid {
    /// The derive has checked the arguments: `min < max`, a finite width and 1 to 32 bits.
    pub const fn new(min: f64, max: f64, bits: u32) -> Self {
        Self { min, max, bits }
    }

    /// Whether a range that the derive could not evaluate is usable.
    pub const fn is_valid(self) -> bool {
        self.min < self.max && (self.max - self.min).is_finite()
    }

    #[inline]
    fn last(self) -> u64 {
        let centred = self.bits > 1 && self.min == -self.max;
        (1 << self.bits) - 1 - u64::from(centred)
    }

    /// The nearest point. The cast saturates, which sends NaN and values below the range to `min`.
    #[inline]
    fn index(self, value: f64) -> u64 {
        let position = (value - self.min) / (self.max - self.min) * self.last() as f64;
        ((position + 0.5) as u64).min(self.last())
    }

    #[inline]
    fn value(self, index: u64) -> f64 {
        let share = index.min(self.last()) as f64 / self.last() as f64;
        // This form gives both ends exactly.
        self.min * (1.0 - share) + self.max * share
    }
}

/// The methods of `Replicate`, for a value that travels as points of a [`Grid`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be quantised",
    label = "`quantize` needs `f32`, `f64`, or an array or `Option` of them",
    note = "remove `quantize`: small integers already take few bits, and a struct quantises its own fields"
)]
#[expect(missing_docs, reason = "each mirrors the method of `Replicate`")]
pub trait Quantize: Copy {
    fn write(&self, w: &mut Writer<'_>, grid: Grid);

    fn read(r: &mut Reader<'_>, grid: Grid) -> Result<Self, DecodeError>;

    fn same(&self, other: &Self, grid: Grid) -> bool;

    fn track(&mut self, new: &Self, stamps: &mut Stamps, version: u32, grid: Grid) -> bool {
        let changed = !self.same(new, grid);
        *self = *new;
        mark(stamps, changed, version)
    }

    fn write_delta(&self, stamps: &Stamps, since: u32, w: &mut Writer<'_>, grid: Grid) {
        if write_changed(stamps, since, w) {
            self.write(w, grid);
        }
    }

    fn read_delta(&mut self, r: &mut Reader<'_>, grid: Grid) -> Result<(), DecodeError> {
        if r.bit()? {
            *self = Self::read(r, grid)?;
        }
        Ok(())
    }
}

macro_rules! float {
    ($($ty:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl Quantize for $ty {
            #[inline]
            fn write(&self, w: &mut Writer<'_>, grid: Grid) {
                w.bits(grid.index((*self).into()), grid.bits);
            }

            #[inline]
            fn read(r: &mut Reader<'_>, grid: Grid) -> Result<Self, DecodeError> {
                Ok(grid.value(r.bits(grid.bits)?) as $ty)
            }

            #[inline]
            fn same(&self, other: &Self, grid: Grid) -> bool {
                self == other || grid.index((*self).into()) == grid.index((*other).into())
            }
        }
    )*};
}

float!(f32, f64);

#[diagnostic::do_not_recommend]
impl<T: Quantize, const N: usize> Quantize for [T; N] {
    fn write(&self, w: &mut Writer<'_>, grid: Grid) {
        for item in self {
            item.write(w, grid);
        }
    }

    fn read(r: &mut Reader<'_>, grid: Grid) -> Result<Self, DecodeError> {
        read_array(|| T::read(r, grid))
    }

    fn same(&self, other: &Self, grid: Grid) -> bool {
        self.iter().zip(other).all(|(a, b)| a.same(b, grid))
    }
}

#[diagnostic::do_not_recommend]
impl<T: Quantize> Quantize for Option<T> {
    fn write(&self, w: &mut Writer<'_>, grid: Grid) {
        w.bit(self.is_some());
        if let Some(value) = self {
            value.write(w, grid);
        }
    }

    fn read(r: &mut Reader<'_>, grid: Grid) -> Result<Self, DecodeError> {
        r.bit()?.then(|| T::read(r, grid)).transpose()
    }

    fn same(&self, other: &Self, grid: Grid) -> bool {
        match (self, other) {
            (Some(a), Some(b)) => a.same(b, grid),
            (a, b) => a.is_none() && b.is_none(),
        }
    }
}
