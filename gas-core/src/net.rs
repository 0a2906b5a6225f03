//! The world's half of replication and prediction. Connections, packets and clocks are in gas-net,
//! which calls what is listed in [`exports`].

mod audit;
mod client;
mod role;
mod server;
mod shared;

pub(crate) use role::Role;
pub(crate) use server::backdating::Obstacles;
pub use shared::message::Rejection;
pub(crate) use shared::message::{News, Order, Resumed, TaskName, Waking};
pub(crate) use shared::route::Route;
pub(crate) use shared::tracked::{Meter, Tracked, TrackedList, Tracker, expect};
pub(crate) use shared::viewer::Viewer;

/// What gas-net uses.
pub mod exports {
    pub use super::audit::{describe_confirmed, difference, fix_stamp, lose_part};
    pub use super::client::calls::*;
    pub use super::client::inputs::write_inputs;
    pub use super::client::reconcile::reconcile;
    pub use super::client::replica::{Confirmation, MAX_WATCHED, Outgoing};
    pub use super::client::screen::set_view_time;
    pub use super::client::tuning::{allow_tuning, reloads};
    pub use super::server::audience::{set_spectators, viewer};
    pub use super::server::calls::*;
    pub use super::server::command::{Envelope, Verdict, run_command};
    pub use super::server::inputs::feed_inputs;
    pub use super::server::rewind::limit_rewind;
    pub use super::shared::inputs::read_inputs;
    pub use super::shared::message::{Command, MAX_COMMAND_BYTES, Notice, OneShot, Rejection};
    pub use super::shared::update::{Baseline, measure_update};
    pub use super::shared::viewer::Viewer;
    pub use crate::runtime::MAX_ACTORS;
    pub use crate::state::{Dirty, PARTS};

    /// A world does not tick past this.
    pub const LAST_TICK: u64 = crate::time::LAST_TICK;
}

use crate::delta::Replicate;
use crate::handle::PlayerId;

/// Who is sent an actor's effects. Attributes follow their own audiences, and tags, cues and
/// montages go to everyone who sees the actor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Replicate)]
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
