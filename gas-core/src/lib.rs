//! A deterministic, engine-independent Gameplay Ability System.

// The derives name this crate by its absolute path.
extern crate self as gas_core;

pub mod delta;

pub use delta::{FastArray, ItemId, Replicate};
