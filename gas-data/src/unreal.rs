//! Readers for the files that Unreal projects keep.

mod cells;
pub(crate) mod csv;
pub(crate) mod ini;
pub(crate) mod json;
mod number;
