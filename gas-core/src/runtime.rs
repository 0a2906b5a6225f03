//! What every concept's rules run on: the store, and a world borrowed for reading or changing.

mod actor;
mod actor_ref;

mod cascade;
mod events;
mod life;
mod op;
mod reached;
mod reactions;
mod report;
mod run;
mod snapshot;
mod store;
mod timers;

pub use actor::Dirty;
pub(crate) use actor::{Actor, ActorState, Local, More, reusing_clone};
pub use actor_ref::ActorRef;
pub(crate) use actor_ref::View;

pub(crate) use cascade::{AbilityJob, EffectJob, Label};
pub use life::MAX_ACTORS;
pub(crate) use op::Op;
pub(crate) use run::{Checkpoint, Mode, Run, Window};
pub(crate) use store::{Role, Store};
pub(crate) use timers::{Timer, TimerKind};
