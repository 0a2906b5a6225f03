//! What a world keeps and does because it is a server's or a client's. The rules call it as they
//! run; `seam` drives it from outside.

mod backdating;
pub(crate) mod effect_image;
mod handover;
pub(crate) mod image;
pub(crate) mod message;
mod predict;
pub(crate) mod replica;
pub(crate) mod serving;

pub(crate) use backdating::Obstacle;
pub use message::Rejection;
pub(crate) use message::{News, Order, TaskName, Waking};
pub(crate) use replica::Replica;
pub(crate) use serving::Serving;

use crate::PlayerId;

/// Who is sent an actor's effects. Attributes follow their own audiences, and tags, cues and
/// montages go to everyone who sees the actor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, crate::Replicate)]
#[non_exhaustive]
pub enum ReplicationMode {
    /// Everyone.
    Full,
    /// Its owner alone.
    #[default]
    Mixed,
    /// No one. Nothing is predicted on it.
    Minimal,
}

/// A client's [`World::predict`](crate::World::predict), as the server hears of it in [`Event::WindowOpened`](crate::Event::WindowOpened).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PredictionWindow {
    pub(crate) origin: u64,
    pub(crate) player: PlayerId,
}
