//! Waiting for a gameplay event.

use serde::{Deserialize, Serialize};

use crate::ability::{Ability, AbilityCx, GameplayEvent};
use crate::error::Error;
use crate::event::{Event, EventKinds};
use crate::handle::ActorId;
use crate::id::Tag;
use crate::task::{Poll, Task, TaskCx, Wait, Wake};

/// The task of [`AbilityCx::wait_event`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitEvent {
    pub(crate) actor: Option<ActorId>,
    pub(crate) tag: Tag,
}

impl Task for WaitEvent {
    const NAME: &str = "gas.event";
    type Output = GameplayEvent;

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (EventKinds::GAMEPLAY, self.actor)
    }

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<GameplayEvent>, Error> {
        let wanted = |tag| cx.schema().satisfies(tag, self.tag);
        Ok(match wake {
            Wake::Start => cx.schema().require(self.tag).map(|()| Poll::Pending)?,
            Wake::Event(Event::Gameplay { event, .. }) if event.tag.is_some_and(wanted) => {
                Poll::Ready(GameplayEvent::clone(event))
            }
            _ => Poll::Pending,
        })
    }
}

/// Waiting for a gameplay event.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Waits for a gameplay event with this tag, or a descendant of it.
    pub fn wait_event(&mut self, tag: Tag) -> Wait<'_, 'a, A, WaitEvent> {
        self.wait(WaitEvent { actor: None, tag })
    }
}
