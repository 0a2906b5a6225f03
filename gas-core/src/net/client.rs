//! A client's world: what the server has confirmed, with this player's predictions on top.

pub(super) mod calls;
pub(super) mod inputs;
mod notices;
mod one_shots;
mod predict;
pub(super) mod reconcile;
mod replay;
pub(super) mod replica;
mod requests;
pub(super) mod screen;
pub(super) mod tuning;
