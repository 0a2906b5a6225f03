//! What an `async` body is compiled against. `#[ability_steps]` turns each wait into a step, and the
//! locals that cross it into cells of the activation's [`Frame`].
#![allow(missing_docs, reason = "only generated code names these")]

mod flow;
mod frame;
mod inert;
mod sequence;

pub use flow::{Flow, Site, blank, paused, start, wait};
pub(crate) use flow::{Loading, load, resume};

pub(crate) use frame::{Frame, SavedFrame};
pub use inert::{probe, probe_slot};
pub use sequence::cursor;

/// The value that an earlier state left in a slot.
#[inline(always)]
pub fn take<T>(slot: &mut Option<T>) -> T {
    slot.take().expect("every way into a state fills its slots")
}

#[inline(always)]
pub fn result<T>(value: T) -> T {
    value
}

#[inline(always)]
pub fn same_type<T>(_: &Option<T>, _: &T) {}
