//! The seam to gas-net: what changed, how to run a client's command, how to apply confirmed state,
//! and the log of predicted operations. Connections, packets and clocks are all on the other side.

mod audit;
mod client;
mod command;
mod compare;
mod effect_image;
mod flashes;
mod image;
mod message;
mod notices;
mod predict;
mod reconcile;
mod replay;
mod replica;
mod serving;
mod shadow;
mod window;

pub use message::Rejection;
pub(crate) use message::{News, Order};
pub(crate) use replica::Replica;
pub(crate) use serving::Serving;
pub use window::PredictionWindow;

/// Actor indexes are below this.
pub const MAX_ACTORS: u32 = 1 << 20;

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

/// What gas-net uses.
pub mod exports {
    pub use super::MAX_ACTORS;
    pub use super::audit::{describe_confirmed, difference};
    pub use super::client::{
        Confirmation, apply_update, confirm_unchanged, corrections, disconnected, flash, notice,
        pending, reject, remove_actor, replica, resync, set_paused, settle, take_commands, watched,
        welcome,
    };
    pub use super::command::{Envelope, Verdict, run_command};
    pub use super::image::measure_update;
    pub use super::message::{Command, Flash, MAX_COMMAND_BYTES, Notice, Rejection};
    pub use super::reconcile::reconcile;
    pub use super::replica::{MAX_WATCHED, Outgoing};
    pub use super::serving::{
        actor_at, cancel_abandoned, index_of, is_served, join, leave, manifest, owner_of, serve,
        take_dirty, take_flashes, take_notices,
    };
    pub use super::shadow::{Shadow, Viewer};
    pub use crate::world::Dirty;

    /// A world does not tick past this.
    pub const LAST_TICK: u64 = crate::time::LAST_TICK;
}
