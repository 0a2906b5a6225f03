//! A server's world: running its clients' commands, and collecting what they must be told.

pub(super) mod audience;
pub(super) mod backdating;
pub(super) mod calls;
pub(super) mod command;
mod handover;
pub(super) mod inputs;
pub(super) mod rewind;
pub(super) mod serving;
