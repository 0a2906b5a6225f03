//! Waiting for an attribute to change, or to cross a threshold.

use serde::{Deserialize, Serialize};

use super::{rising, watched};
use crate::ability::{Ability, AbilityCx};
use crate::error::Error;
use crate::event::{Event, EventKinds};
use crate::handle::ActorId;
use crate::id::Attribute;
use crate::task::{Poll, Task, TaskCx, Wait, Wake};

/// A change of a current value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AttributeChange {
    /// The value before.
    pub old: f32,
    /// The value after.
    pub new: f32,
}

/// The task of [`AbilityCx::wait_attribute`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitAttribute {
    pub(crate) actor: Option<ActorId>,
    pub(crate) attribute: Attribute,
    pub(crate) only_falls: bool,
}

impl<A> Wait<'_, '_, A, WaitAttribute> {
    /// Fires only when the value falls.
    pub fn falling(mut self) -> Self {
        self.task.only_falls = true;
        self
    }
}

impl Task for WaitAttribute {
    const NAME: &str = "gas.attribute";
    type Output = AttributeChange;

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (EventKinds::ATTRIBUTES, self.actor)
    }

    fn poll(
        &mut self,
        cx: &mut TaskCx<'_>,
        wake: Wake<'_>,
    ) -> Result<Poll<AttributeChange>, Error> {
        Ok(match wake {
            Wake::Start => (cx.schema().require(self.attribute)).map(|()| Poll::Pending)?,
            Wake::Event(&Event::AttributeChanged {
                attribute,
                old,
                new,
                ..
            }) if attribute == self.attribute && (new < old || !self.only_falls) => {
                Poll::Ready(AttributeChange { old, new })
            }
            _ => Poll::Pending,
        })
    }
}

/// The task of [`AbilityCx::wait_at_most`] and [`wait_at_least`](AbilityCx::wait_at_least).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitThreshold {
    pub(crate) actor: Option<ActorId>,
    pub(crate) attribute: Attribute,
    pub(crate) divisor: Option<Attribute>,
    pub(crate) threshold: f32,
    pub(crate) above: bool,
    pub(crate) passed: bool,
}

impl WaitThreshold {
    fn new(attribute: Attribute, threshold: f32, above: bool) -> Self {
        Self {
            actor: None,
            attribute,
            divisor: None,
            threshold,
            above,
            passed: false,
        }
    }
}

impl<A> Wait<'_, '_, A, WaitThreshold> {
    /// Compares the value as a share of another attribute: `wait_at_most(HEALTH, 0.3).of(MAX_HEALTH)`.
    pub fn of(mut self, divisor: Attribute) -> Self {
        self.task.divisor = Some(divisor);
        self
    }
}

impl Task for WaitThreshold {
    const NAME: &str = "gas.threshold";
    type Output = f32;

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (EventKinds::ATTRIBUTES, self.actor)
    }

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<f32>, Error> {
        let Some(actor) = watched(cx, self.actor) else {
            return Ok(Poll::Pending);
        };
        let value = match wake {
            Wake::Start if !self.threshold.is_finite() => {
                return Err(Error::custom("a threshold is NaN or infinite"));
            }
            // The event's own value counts, so that a dip which is over by now is not missed.
            Wake::Event(&Event::AttributeChanged { attribute, new, .. }) => match self.divisor {
                None if attribute == self.attribute => Ok(new),
                Some(by) if [self.attribute, by].contains(&attribute) => {
                    actor.value(self.attribute)
                }
                _ => return Ok(Poll::Pending),
            },
            Wake::Start | Wake::Event(_) => actor.value(self.attribute),
            _ => return Ok(Poll::Pending),
        };
        let divisor = || self.divisor.map_or(Ok(1.0), |divisor| actor.value(divisor));
        let value = match value.and_then(|value| Ok(value / divisor()?)) {
            // The server will see it.
            Err(Error::Hidden { .. }) => return Ok(Poll::Pending),
            other => other?,
        };
        let holds = if self.above {
            value >= self.threshold
        } else {
            value <= self.threshold
        };
        Ok(rising(&mut self.passed, holds).then_some(value).into())
    }
}

/// Waiting for attributes.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Waits for a current value to change.
    pub fn wait_attribute(&mut self, attribute: Attribute) -> Wait<'_, 'a, A, WaitAttribute> {
        self.wait(WaitAttribute {
            actor: None,
            attribute,
            only_falls: false,
        })
    }

    /// Waits until a current value is at or below a threshold, which may be at once, and gives it.
    pub fn wait_at_most(
        &mut self,
        attribute: Attribute,
        threshold: f32,
    ) -> Wait<'_, 'a, A, WaitThreshold> {
        self.wait(WaitThreshold::new(attribute, threshold, false))
    }

    /// Waits until a current value is at or above a threshold, which may be at once, and gives it.
    pub fn wait_at_least(
        &mut self,
        attribute: Attribute,
        threshold: f32,
    ) -> Wait<'_, 'a, A, WaitThreshold> {
        self.wait(WaitThreshold::new(attribute, threshold, true))
    }
}
