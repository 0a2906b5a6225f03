//! Waiting for another ability to activate or commit.

use serde::{Deserialize, Serialize};

use crate::ability::{Ability, AbilityCx};
use crate::error::Error;
use crate::event::{Event, EventKinds};
use crate::handle::{ActivationHandle, ActorId};
use crate::id::AbilityId;
use crate::tag::TagQuery;
use crate::task::{Poll, Task, TaskCx, Wait, Wake};

/// An ability that activated or committed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AbilityNews {
    /// Which ability.
    pub ability: AbilityId,
    /// That run of it.
    pub activation: ActivationHandle,
}

/// The task of [`AbilityCx::wait_ability_activated`] and [`wait_ability_committed`](AbilityCx::wait_ability_committed).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitAbility {
    pub(crate) actor: Option<ActorId>,
    pub(crate) tags: TagQuery,
    pub(crate) commit: bool,
}

impl Task for WaitAbility {
    const NAME: &str = "gas.ability";
    type Output = AbilityNews;

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (EventKinds::ABILITIES, self.actor)
    }

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<AbilityNews>, Error> {
        Ok(match (self.commit, wake) {
            (_, Wake::Start) => self.tags.check(cx.schema()).map(|()| Poll::Pending)?,
            (
                false,
                Wake::Event(&Event::AbilityActivated {
                    ability,
                    activation,
                    ..
                }),
            )
            | (
                true,
                Wake::Event(&Event::AbilityCommitted {
                    ability,
                    activation,
                    ..
                }),
            ) if activation != cx.handle() && cx.schema().ability_matches(ability, &self.tags) => {
                Poll::Ready(AbilityNews {
                    ability,
                    activation,
                })
            }
            _ => Poll::Pending,
        })
    }
}

/// Waiting for other abilities.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Waits for another ability, whose tags pass the query, to activate.
    pub fn wait_ability_activated(
        &mut self,
        tags: impl Into<TagQuery>,
    ) -> Wait<'_, 'a, A, WaitAbility> {
        self.wait(WaitAbility {
            actor: None,
            tags: tags.into(),
            commit: false,
        })
    }

    /// Waits for another ability, whose tags pass the query, to commit.
    pub fn wait_ability_committed(
        &mut self,
        tags: impl Into<TagQuery>,
    ) -> Wait<'_, 'a, A, WaitAbility> {
        self.wait(WaitAbility {
            actor: None,
            tags: tags.into(),
            commit: true,
        })
    }
}
