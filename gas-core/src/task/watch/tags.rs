//! Waiting for an actor's tags to change.

use serde::{Deserialize, Serialize};

use super::{rising, watched};
use crate::ability::{Ability, AbilityCx};
use crate::error::Error;
use crate::event::{Event, EventKinds};
use crate::handle::ActorId;
use crate::id::Tag;
use crate::tag::TagQuery;
use crate::task::{Poll, Task, TaskCx, Wait, Wake};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum TagCondition {
    Added(Tag),
    Removed(Tag),
    Passes(TagQuery),
}

/// The task of [`AbilityCx::wait_tag_added`], [`wait_tag_removed`](AbilityCx::wait_tag_removed)
/// and [`wait_tags`](AbilityCx::wait_tags).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitTags {
    pub(crate) actor: Option<ActorId>,
    pub(crate) condition: TagCondition,
    pub(crate) passed: bool,
}

impl WaitTags {
    fn new(condition: TagCondition) -> Self {
        Self {
            actor: None,
            condition,
            passed: false,
        }
    }
}

impl Task for WaitTags {
    const NAME: &str = "gas.tags";
    type Output = ();

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        match self.condition {
            TagCondition::Passes(_) => (EventKinds::TAG_COUNTS, self.actor),
            _ => (EventKinds::TAGS, self.actor),
        }
    }

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<()>, Error> {
        use TagCondition::{Added, Passes, Removed};
        let (Some(actor), schema) = (watched(cx, self.actor), cx.schema()) else {
            return Ok(Poll::Pending);
        };
        let added = matches!(self.condition, Added(_));
        // Each satisfies the other if one is a redirected name of the other.
        let same = |a, b| schema.satisfies(a, b) && schema.satisfies(b, a);
        let holds = match (&self.condition, wake) {
            (&(Added(tag) | Removed(tag)), Wake::Start) => {
                schema.require(tag).map(|()| actor.has_tag(tag) == added)?
            }
            (&(Added(wanted) | Removed(wanted)), Wake::Event(event)) => match *event {
                Event::TagAdded { tag, .. } if same(tag, wanted) => added,
                Event::TagRemoved { tag, .. } if same(tag, wanted) => !added,
                _ => return Ok(Poll::Pending),
            },
            (Passes(query), Wake::Start) => query.check(schema).map(|()| actor.matches(query))?,
            (Passes(query), Wake::Event(_)) => actor.matches(query),
            _ => return Ok(Poll::Pending),
        };
        // A change in the step that made the task is seen at the start, and then again as an event.
        let fires = rising(&mut self.passed, holds);
        Ok(fires.then_some(()).into())
    }
}

/// Waiting for tags.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Waits until a tag is held, which may be at once.
    pub fn wait_tag_added(&mut self, tag: Tag) -> Wait<'_, 'a, A, WaitTags> {
        self.wait(WaitTags::new(TagCondition::Added(tag)))
    }

    /// Waits until a tag is not held, which may be at once.
    pub fn wait_tag_removed(&mut self, tag: Tag) -> Wait<'_, 'a, A, WaitTags> {
        self.wait(WaitTags::new(TagCondition::Removed(tag)))
    }

    /// Waits until a query passes, which may be at once.
    pub fn wait_tags(&mut self, query: impl Into<TagQuery>) -> Wait<'_, 'a, A, WaitTags> {
        self.wait(WaitTags::new(TagCondition::Passes(query.into())))
    }
}
