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
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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

impl WaitAbility {
    fn new(tags: TagQuery, commit: bool) -> Self {
        Self {
            actor: None,
            tags,
            commit,
        }
    }
}

impl Task for WaitAbility {
    const NAME: &str = "gas.ability";
    type Output = AbilityNews;

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (EventKinds::ABILITIES, self.actor)
    }

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<AbilityNews>, Error> {
        let (ability, activation, commit) = match wake {
            Wake::Start => return self.tags.check(cx.schema()).map(|()| Poll::Pending),
            Wake::Event(&Event::AbilityActivated {
                ability,
                activation,
                ..
            }) => (ability, activation, false),
            Wake::Event(&Event::AbilityCommitted {
                ability,
                activation,
                ..
            }) => (ability, activation, true),
            _ => return Ok(Poll::Pending),
        };
        let matches = || cx.schema().ability_matches(ability, &self.tags);
        let wanted = commit == self.commit && activation != cx.handle() && matches();
        let news = AbilityNews {
            ability,
            activation,
        };
        Ok(wanted.then_some(news).into())
    }
}

/// Waiting for other abilities.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Waits for another ability, whose tags pass the query, to activate.
    pub fn wait_ability_activated(
        &mut self,
        tags: impl Into<TagQuery>,
    ) -> Wait<'_, 'a, A, WaitAbility> {
        self.wait(WaitAbility::new(tags.into(), false))
    }

    /// Waits for another ability, whose tags pass the query, to commit.
    pub fn wait_ability_committed(
        &mut self,
        tags: impl Into<TagQuery>,
    ) -> Wait<'_, 'a, A, WaitAbility> {
        self.wait(WaitAbility::new(tags.into(), true))
    }
}
