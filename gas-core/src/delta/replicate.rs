//! The trait, and the framing that its implementations share.

use super::stamps::mark;
use super::{DecodeError, Reader, Stamps, Writer};

/// A value that can travel whole, or as the fields that changed since some version.
///
/// Derive it for structs and enums. A type that always travels whole implements only
/// [`write`](Self::write) and [`read`](Self::read), and [`same`](Self::same) if `==` is not the
/// right test.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be replicated",
    label = "this type does not implement `Replicate`",
    note = "add `#[derive(Replicate, Clone, PartialEq)]` to `{Self}` if it is yours, or keep the field off the network with `#[gas(skip)]`"
)]
pub trait Replicate: Clone + PartialEq {
    /// Writes the whole value.
    fn write(&self, w: &mut Writer<'_>);

    /// Reads what [`write`](Self::write) wrote.
    fn read(r: &mut Reader<'_>) -> Result<Self, DecodeError>;

    /// Makes `self`, the sender's shadow copy, the [`same`](Self::same) as `new`, stamps what
    /// differed with `version`, and says whether anything did.
    ///
    /// A shadow starts as a clone with default stamps. Versions start at 1 and ascend.
    #[inline]
    fn track(&mut self, new: &Self, stamps: &mut Stamps, version: u32) -> bool {
        let changed = !self.same(new);
        if changed {
            self.clone_from(new);
        }
        mark(stamps, changed, version)
    }

    /// Writes every field of this shadow copy that was stamped after `since`.
    ///
    /// The result is right for a receiver that holds any version from `since` to the latest.
    #[inline]
    fn write_delta(&self, stamps: &Stamps, since: u32, w: &mut Writer<'_>) {
        if write_changed(stamps, since, w) {
            self.write(w);
        }
    }

    /// Applies what [`write_delta`](Self::write_delta) wrote.
    ///
    /// An error may leave `self` partly changed, so apply untrusted bytes to a copy.
    #[inline]
    fn read_delta(&mut self, r: &mut Reader<'_>) -> Result<(), DecodeError> {
        if r.bit()? {
            *self = Self::read(r)?;
        }
        Ok(())
    }

    /// Drops the records of items removed at or before `acked`, a version that every receiver has.
    #[inline]
    fn forget(stamps: &mut Stamps, acked: u32) {
        stamps.forget(acked);
    }

    /// Whether a receiver could not tell the two apart: quantised fields are compared after
    /// rounding, skipped fields are ignored, and floats are compared by their bits.
    #[inline]
    fn same(&self, other: &Self) -> bool {
        self == other
    }
}

/// Writes the bit that opens every delta, and says whether anything must follow it.
#[inline]
pub fn write_changed(stamps: &Stamps, since: u32, w: &mut Writer<'_>) -> bool {
    let changed = stamps.version > since;
    w.bit(changed);
    changed
}

/// Tracks a change of shape, such as to another variant.
pub fn track_replaced<T: Clone>(
    shadow: &mut T,
    new: &T,
    stamps: &mut Stamps,
    version: u32,
) -> bool {
    shadow.clone_from(new);
    stamps.replace(version);
    true
}

/// Writes `value` whole if the receiver may hold another shape, and says whether it did.
#[inline]
pub fn write_replaced<T: Replicate>(
    value: &T,
    stamps: &Stamps,
    since: u32,
    w: &mut Writer<'_>,
) -> bool {
    let replaced = stamps.replaced > since;
    w.bit(replaced);
    if replaced {
        value.write(w);
    }
    replaced
}

/// Reads what [`write_replaced`] wrote, and says whether that was the whole value.
#[inline]
pub fn read_replaced<T: Replicate>(value: &mut T, r: &mut Reader<'_>) -> Result<bool, DecodeError> {
    let replaced = r.bit()?;
    if replaced {
        *value = T::read(r)?;
    }
    Ok(replaced)
}

/// Reads the index of one of `count` variants.
#[inline]
pub fn read_variant(r: &mut Reader<'_>, bits: u32, count: u64) -> Result<u64, DecodeError> {
    let index = Some(r.bits(bits)?).filter(|&index| index < count);
    index.ok_or(DecodeError::invalid("enum variant"))
}
