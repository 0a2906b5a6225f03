//! A server's world: running its clients' commands, and collecting what they must be told.

pub(super) mod backdating;
pub(super) mod calls;
pub(super) mod command;
mod handover;
pub(super) mod serving;
