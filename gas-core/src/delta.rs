//! Sends only what changed: the [`Replicate`] trait, its bit codec and [`FastArray`].
//!
//! A game derives `Replicate` and leaves the rest to the world. The calls below are what the
//! world makes: the sender keeps a shadow copy and its [`Stamps`], and writes for each receiver
//! the fields that changed after the version which that receiver acknowledged.
//!
//! ```
//! use gas_core::delta::{Reader, Replicate, Stamps, Writer};
//!
//! #[derive(Replicate, Clone, PartialEq, Debug)]
//! struct Weapon {
//!     name: String,
//!     ammo: u32,
//! }
//!
//! let mut weapon = Weapon { name: "Crossbow".into(), ammo: 3 };
//! let (mut shadow, mut stamps) = (weapon.clone(), Stamps::default());
//! let mut received = weapon.clone();
//!
//! weapon.ammo -= 1;
//! shadow.track(&weapon, &mut stamps, 1);
//! let mut bytes = Vec::new();
//! let mut writer = Writer::new(&mut bytes);
//! shadow.write_delta(&stamps, 0, &mut writer);
//! writer.finish();
//!
//! received.read_delta(&mut Reader::new(&bytes))?;
//! assert_eq!((bytes.len(), received), (1, weapon));
//! # Ok::<(), gas_core::delta::DecodeError>(())
//! ```

mod array_delta;
mod bits;
mod containers;
mod fast_array;
mod quantize;
mod replicate;
mod scalars;
mod stamps;
#[cfg(test)]
mod tests;

pub use bits::{DecodeError, Reader, Writer};
pub use fast_array::{Change, FastArray, ItemId};
pub use gas_macros::Replicate;
pub use replicate::Replicate;
pub use stamps::Stamps;

/// Support for generated code. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use super::quantize::{Grid, Quantize};
    pub use super::replicate::{
        read_replaced, read_variant, track_replaced, write_changed, write_replaced,
    };
    pub use super::stamps::{field, fields, mark};
}
