//! What every concept's rules run on: the store, and a world borrowed for reading or changing.

mod actor;
mod actor_ref;

mod cascade;
mod events;
mod head;
mod life;
mod op;
mod pets;
mod prefetch;
mod reached;
mod reactions;
mod report;
mod run;
mod store;
mod team;
mod timers;
mod undo;
mod what_if;

pub(crate) use actor::Actor;
pub use actor_ref::ActorRef;
pub(crate) use actor_ref::View;
pub(crate) use head::{Head, SavedHead};

pub(crate) use cascade::{AbilityJob, EffectJob, Label};
pub use life::MAX_ACTORS;
pub(crate) use op::Op;
pub(crate) use pets::Family;
pub(crate) use run::{Mode, Run, Window};
pub(crate) use store::{Flag, Pools, Store};
pub use team::Team;
pub(crate) use timers::{Timer, TimerKind};
pub(crate) use undo::Checkpoint;
pub use what_if::WhatIf;
