//! Waiting for a target.

use serde::{Deserialize, Serialize};

use super::input::mind_timeout;
use super::{Poll, Task, TaskCx, Wait, Wake};
use crate::ability::{Ability, AbilityCx, TargetData};
use crate::error::Error;
use crate::handle::ActorId;
use crate::host::Request;
use crate::id::AbilityId;

/// Asks the engine, on the player's machine, for a target at once. With `None`, or no answer, the
/// ability waits for [`World::supply_target`](crate::World::supply_target).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PickTarget {
    /// Who is aiming.
    pub owner: ActorId,
    /// With what.
    pub ability: AbilityId,
}

impl Request for PickTarget {
    const NAME: &str = "PickTarget";
    type Answer = Option<TargetData>;
}

/// The task of [`AbilityCx::wait_target`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitTarget {
    pub(crate) confirmed: bool,
    pub(crate) aim: Option<TargetData>,
}

fn pick(cx: &mut TaskCx<'_>) -> Option<TargetData> {
    let (owner, ability) = (cx.owner_id(), cx.info().id.id);
    cx.ask(PickTarget { owner, ability }).ok()?
}

impl Task for WaitTarget {
    const NAME: &str = "gas.target";
    type Output = TargetData;

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<TargetData>, Error> {
        mind_timeout(cx, wake)?;
        let garbled = || Error::custom("the client's target does not parse");
        let target = match wake {
            Wake::Declined => return cx.cancel().map(|()| Poll::Pending),
            Wake::Message(message) => Some(message.get().ok_or_else(garbled)?),
            _ if cx.follows_client() => None,
            Wake::HandedOver if cx.has_requested_target() => None,
            Wake::Start | Wake::HandedOver => {
                // The server does not take over a player's aim.
                let players = matches!(wake, Wake::HandedOver) && cx.misses_client();
                let picked = (!self.confirmed && !players).then(|| pick(cx)).flatten();
                if picked.is_none() {
                    cx.request_target();
                }
                picked
            }
            Wake::Target(target) if self.confirmed => self.aim.replace(target.clone()).and(None),
            Wake::Target(target) => Some(target.clone()),
            Wake::Confirmed if self.confirmed => self.aim.take().or_else(|| pick(cx)),
            _ => None,
        };
        let Some(mut target) = target else {
            return Ok(Poll::Pending);
        };
        cx.validate_target(&mut target)?;
        cx.send_to_server(&target)?;
        Ok(Poll::Ready(target))
    }
}

impl<A> Wait<'_, '_, A, WaitTarget> {
    /// Holds the newest target until the player confirms.
    pub fn after_confirm(mut self) -> Self {
        self.task.confirmed = true;
        self
    }
}

/// Waiting for a target.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Waits for a target from the player's machine: from its host, as [`PickTarget`], or from
    /// [`World::supply_target`](crate::World::supply_target). The authority passes it through the
    /// ability's `validate_target`. If the player declines, the ability is cancelled.
    pub fn wait_target(&mut self) -> Wait<'_, 'a, A, WaitTarget> {
        self.wait(WaitTarget {
            confirmed: false,
            aim: None,
        })
    }
}
