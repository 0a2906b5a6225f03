//! The seam to gas-net: what changed, how to run a client's command, how to apply confirmed state,
//! and the log of predicted operations. Connections, packets and clocks are all on the other side.

mod audit;
mod client;
mod command;
mod compare;
mod flashes;
mod notices;
mod reconcile;
mod replay;
mod server;
mod shadow;

/// What gas-net uses.
pub mod exports {
    pub use super::audit::{describe_confirmed, difference, fix_stamp};
    pub use super::client::{
        apply_update, confirm_unchanged, corrections, disconnected, flash, notice, pending, reject,
        remove_actor, replica, resync, set_paused, settle, take_commands, watched, welcome,
    };
    pub use super::command::{Envelope, Verdict, run_command};
    pub use super::reconcile::reconcile;
    pub use super::server::{
        actor_at, hand_over, index_of, is_served, join, leave, manifest, owner_of, serve,
        take_dirty, take_flashes, take_notices,
    };
    pub use super::shadow::{Shadow, Viewer};
    pub use crate::role::image::measure_update;
    pub use crate::role::message::{Command, Flash, MAX_COMMAND_BYTES, Notice, Rejection};
    pub use crate::role::replica::{Confirmation, MAX_WATCHED, Outgoing};
    pub use crate::runtime::Dirty;
    pub use crate::runtime::MAX_ACTORS;

    /// A world does not tick past this.
    pub const LAST_TICK: u64 = crate::time::LAST_TICK;
}
