//! Waiting for an effect to be applied, blocked, stacked or removed.

use serde::{Deserialize, Serialize};

use crate::ability::{Ability, AbilityCx};
use crate::effect::{EffectQuery, RemovalReason};
use crate::error::{Error, Refusal};
use crate::event::{Event, EventKinds};
use crate::handle::{ActorId, EffectHandle};
use crate::id::EffectId;
use crate::task::{Poll, Task, TaskCx, Wait, Wake};

/// What happened to an effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EffectNews {
    /// Its definition.
    pub effect: EffectId,
    /// The lasting effect, if there is or was one.
    pub handle: Option<EffectHandle>,
    /// Its source when it is applied or blocked, and who removed it when it ends.
    pub by: Option<ActorId>,
    /// The size of its stack now.
    pub stacks: u32,
    /// Why it ended, if it did.
    pub reason: Option<RemovalReason>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum EffectCondition {
    Applied(EffectQuery),
    Blocked(EffectQuery),
    Removed(EffectHandle),
    Stacked(EffectHandle),
}

/// The task of [`AbilityCx::wait_effect_applied`] and its kin.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitEffect {
    pub(crate) actor: Option<ActorId>,
    pub(crate) condition: EffectCondition,
}

impl Task for WaitEffect {
    const NAME: &str = "gas.effect";
    type Output = EffectNews;

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (EventKinds::EFFECTS, self.actor)
    }

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<EffectNews>, Error> {
        use EffectCondition::{Applied, Blocked, Removed, Stacked};
        let event = match (&self.condition, wake) {
            (Applied(query) | Blocked(query), Wake::Start) => {
                return query.check(cx.schema()).map(|()| Poll::Pending);
            }
            (_, Wake::Event(event)) => event,
            _ => return Ok(Poll::Pending),
        };
        let (effect, handle, by, stacks, reason) = match *event {
            Event::EffectApplied {
                effect,
                handle,
                source,
                ..
            } if let Applied(query) = &self.condition => {
                let live = handle.and_then(|it| cx.actor(it.actor()).ok()?.effect(it).ok());
                let by_definition = || query.matches_definition(cx.schema(), effect, source);
                if !live.map_or_else(by_definition, |live| live.matches(query)) {
                    return Ok(Poll::Pending);
                }
                (
                    effect,
                    handle,
                    source,
                    live.map_or(0, |it| it.stacks()),
                    None,
                )
            }
            Event::EffectRefused {
                effect,
                source,
                reason: Refusal::Immune { .. },
                ..
            } if let Blocked(query) = &self.condition
                && query.matches_definition(cx.schema(), effect, source) =>
            {
                (effect, None, source, 0, None)
            }
            Event::EffectStacked {
                effect,
                handle,
                new,
                ..
            } if matches!(self.condition, Stacked(it) if it == handle) => {
                (effect, Some(handle), None, new, None)
            }
            Event::EffectRemoved {
                effect,
                handle,
                reason,
                by,
                ..
            } if matches!(self.condition, Removed(it) | Stacked(it) if it == handle) => {
                (effect, Some(handle), by, 0, Some(reason))
            }
            _ => return Ok(Poll::Pending),
        };
        let poll = if reason.is_some() {
            Poll::Last
        } else {
            Poll::Ready
        };
        Ok(poll(EffectNews {
            effect,
            handle,
            by,
            stacks,
            reason,
        }))
    }
}

/// Waiting for effects.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Waits for a matching effect to be applied. An instant one is matched by its definition and source.
    pub fn wait_effect_applied(
        &mut self,
        query: impl Into<EffectQuery>,
    ) -> Wait<'_, 'a, A, WaitEffect> {
        let (actor, condition) = (None, EffectCondition::Applied(query.into()));
        self.wait(WaitEffect { actor, condition })
    }

    /// Waits for immunity to block an effect, matched by its definition and source.
    pub fn wait_effect_blocked(
        &mut self,
        query: impl Into<EffectQuery>,
    ) -> Wait<'_, 'a, A, WaitEffect> {
        let (actor, condition) = (None, EffectCondition::Blocked(query.into()));
        self.wait(WaitEffect { actor, condition })
    }

    /// Waits for a lasting effect to end. One that already has is an error.
    pub fn wait_effect_removed(&mut self, handle: EffectHandle) -> Wait<'_, 'a, A, WaitEffect> {
        self.wait_on_effect(handle, EffectCondition::Removed(handle))
    }

    /// Waits for the size of a stack to change. Its end is a change to 0.
    pub fn wait_effect_stacked(&mut self, handle: EffectHandle) -> Wait<'_, 'a, A, WaitEffect> {
        self.wait_on_effect(handle, EffectCondition::Stacked(handle))
    }

    /// The handle is checked now, because the effect may end before the task starts.
    fn wait_on_effect(
        &mut self,
        handle: EffectHandle,
        condition: EffectCondition,
    ) -> Wait<'_, 'a, A, WaitEffect> {
        let found = self.actor(handle.actor()).and_then(|it| it.effect(handle));
        if let Err(error) = found {
            self.raw.fail(error);
        }
        let actor = Some(handle.actor());
        self.wait(WaitEffect { actor, condition })
    }
}
