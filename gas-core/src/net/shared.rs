//! What both sides use. Each thing that travels has its encoder and its decoder in one file.

pub(super) mod inputs;
pub(super) mod message;
pub(super) mod route;
mod steering;
pub(super) mod tracked;
pub(super) mod trail;
pub(super) mod update;
pub(super) mod viewer;
