//! Waiting for something to happen to an actor: the owner, or another given with `on`.

mod ability;
mod attribute;
mod effect;
mod event;
mod tags;

pub use ability::{AbilityNews, WaitAbility};
pub use attribute::{AttributeChange, WaitAttribute, WaitThreshold};
pub(crate) use effect::EffectCondition;
pub use effect::{EffectNews, WaitEffect};
pub use event::WaitEvent;
pub(crate) use tags::TagCondition;
pub use tags::WaitTags;

use super::{TaskCx, Wait};
use crate::handle::ActorId;
use crate::runtime::ActorRef;

fn watched<'c>(cx: &'c TaskCx<'_>, actor: Option<ActorId>) -> Option<ActorRef<'c>> {
    cx.actor(actor.unwrap_or(cx.owner_id())).ok()
}

/// Whether a condition has just come to hold.
fn rising(held: &mut bool, holds: bool) -> bool {
    !std::mem::replace(held, holds) && holds
}

macro_rules! on_other_actors {
    ($($task:ty),*) => {$(
        impl<A> Wait<'_, '_, A, $task> {
            /// Watches another actor instead of the owner. If that one despawns, the task is dropped.
            pub fn on(mut self, actor: ActorId) -> Self {
                self.task.actor = Some(actor);
                self
            }
        }
    )*};
}
on_other_actors!(
    WaitEvent,
    WaitTags,
    WaitAttribute,
    WaitThreshold,
    WaitEffect,
    WaitAbility
);
