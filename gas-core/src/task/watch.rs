//! Waiting for something to happen to an actor: the owner, or another given with `on`.

use serde::{Deserialize, Serialize};

use super::{Poll, Task, TaskCx, Wait, Wake};
use crate::{
    Ability, AbilityCx, AbilityId, ActorId, ActorRef, Attribute, EffectHandle, EffectId,
    EffectQuery, Error, Event, EventKinds, GameplayEvent, Refusal, RemovalReason, Tag, TagQuery,
};

fn watched<'c>(cx: &'c TaskCx<'_>, actor: Option<ActorId>) -> Option<ActorRef<'c>> {
    cx.actor(actor.unwrap_or(cx.owner_id())).ok()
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

/// The task of [`AbilityCx::wait_event`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitEvent {
    actor: Option<ActorId>,
    tag: Tag,
}

impl Task for WaitEvent {
    const NAME: &str = "gas.event";
    type Output = GameplayEvent;

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (EventKinds::GAMEPLAY, self.actor)
    }

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<GameplayEvent>, Error> {
        Ok(match wake {
            Wake::Start => cx.schema().require(self.tag).map(|()| Poll::Pending)?,
            Wake::Event(Event::Gameplay { event, .. })
                if event
                    .tag()
                    .is_some_and(|tag| cx.schema().satisfies(tag, self.tag)) =>
            {
                Poll::Ready(GameplayEvent::clone(event))
            }
            _ => Poll::Pending,
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum TagCondition {
    Added(Tag),
    Removed(Tag),
    Passes(TagQuery),
}

/// The task of [`AbilityCx::wait_tag_added`], [`wait_tag_removed`](AbilityCx::wait_tag_removed)
/// and [`wait_tags`](AbilityCx::wait_tags).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitTags {
    actor: Option<ActorId>,
    condition: TagCondition,
    passed: bool,
}

impl Task for WaitTags {
    const NAME: &str = "gas.tags";
    type Output = ();

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (
            if matches!(self.condition, TagCondition::Passes(_)) {
                EventKinds::TAG_COUNTS
            } else {
                EventKinds::TAGS
            },
            self.actor,
        )
    }

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<()>, Error> {
        let (Some(actor), schema) = (watched(cx, self.actor), cx.schema()) else {
            return Ok(Poll::Pending);
        };
        let fires = match (&self.condition, wake) {
            (TagCondition::Added(tag), Wake::Start) => {
                schema.require(*tag).map(|()| actor.has_tag(*tag))?
            }
            (TagCondition::Removed(tag), Wake::Start) => {
                schema.require(*tag).map(|()| !actor.has_tag(*tag))?
            }
            (TagCondition::Added(wanted), Wake::Event(Event::TagAdded { tag, .. }))
            | (TagCondition::Removed(wanted), Wake::Event(Event::TagRemoved { tag, .. })) => {
                // Each satisfies the other if one is a redirected name of the other.
                schema.satisfies(*tag, *wanted) && schema.satisfies(*wanted, *tag)
            }
            (TagCondition::Passes(query), Wake::Start | Wake::Event(_)) => {
                rising(&mut self.passed, actor.matches(query))
            }
            _ => false,
        };
        Ok(fires.then_some(()).into())
    }
}

/// Whether a condition has just come to hold.
fn rising(held: &mut bool, holds: bool) -> bool {
    !std::mem::replace(held, holds) && holds
}

/// A change of a current value.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    actor: Option<ActorId>,
    attribute: Attribute,
    only_falls: bool,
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
            Wake::Start => cx
                .schema()
                .require(self.attribute)
                .map(|()| Poll::Pending)?,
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
    actor: Option<ActorId>,
    attribute: Attribute,
    divisor: Option<Attribute>,
    threshold: f32,
    above: bool,
    passed: bool,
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
            Wake::Event(&Event::AttributeChanged { attribute, new, .. })
                if attribute == self.attribute && self.divisor.is_none() =>
            {
                Ok(new)
            }
            Wake::Event(Event::AttributeChanged { attribute, .. })
                if *attribute != self.attribute && Some(*attribute) != self.divisor =>
            {
                return Ok(Poll::Pending);
            }
            Wake::Start | Wake::Event(_) => actor.value(self.attribute),
            _ => return Ok(Poll::Pending),
        };
        let value = match value.and_then(|value| {
            Ok(value
                / self
                    .divisor
                    .map_or(Ok(1.0), |divisor| actor.value(divisor))?)
        }) {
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

/// What happened to an effect.
#[derive(Clone, Debug, PartialEq)]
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
enum EffectCondition {
    Applied(EffectQuery),
    Blocked(EffectQuery),
    Removed(EffectHandle),
    Stacked(EffectHandle),
}

/// The task of [`AbilityCx::wait_effect_applied`] and its kin.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitEffect {
    actor: Option<ActorId>,
    condition: EffectCondition,
}

impl Task for WaitEffect {
    const NAME: &str = "gas.effect";
    type Output = EffectNews;

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (EventKinds::EFFECTS, self.actor)
    }

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<EffectNews>, Error> {
        use EffectCondition::{Applied, Blocked, Removed, Stacked};
        let live = |handle: EffectHandle| {
            cx.actor(handle.actor())
                .and_then(|actor| actor.effect(handle))
        };
        let news = |effect, handle, by, stacks, reason| {
            Poll::Ready(EffectNews {
                effect,
                handle,
                by,
                stacks,
                reason,
            })
        };
        Ok(match (&self.condition, wake) {
            (Removed(handle) | Stacked(handle), Wake::Start) => {
                live(*handle).map(|_| Poll::Pending)?
            }
            (
                Applied(query),
                Wake::Event(&Event::EffectApplied {
                    effect,
                    handle,
                    source,
                    ..
                }),
            ) => {
                let live = handle.and_then(|handle| live(handle).ok());
                match live.map_or_else(
                    || query.matches_definition(cx.schema(), effect, source),
                    |live| live.matches(query),
                ) {
                    true => news(
                        effect,
                        handle,
                        source,
                        live.map_or(0, |live| live.stacks()),
                        None,
                    ),
                    false => Poll::Pending,
                }
            }
            (
                Blocked(query),
                Wake::Event(&Event::EffectRefused {
                    effect,
                    source,
                    reason: Refusal::Immune { .. },
                    ..
                }),
            ) if query.matches_definition(cx.schema(), effect, source) => {
                news(effect, None, source, 0, None)
            }
            (
                Stacked(wanted),
                Wake::Event(&Event::EffectStacked {
                    effect,
                    handle,
                    new,
                    ..
                }),
            ) if handle == *wanted => news(effect, Some(handle), None, new, None),
            (
                Removed(wanted) | Stacked(wanted),
                Wake::Event(&Event::EffectRemoved {
                    effect,
                    handle,
                    reason,
                    by,
                    ..
                }),
            ) if handle == *wanted => news(effect, Some(handle), by, 0, Some(reason)),
            _ => Poll::Pending,
        })
    }
}

/// An ability that activated or committed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AbilityNews {
    /// Which ability.
    pub ability: AbilityId,
    /// That run of it.
    pub activation: crate::ActivationHandle,
}

/// The task of [`AbilityCx::wait_ability_activated`] and [`wait_ability_committed`](AbilityCx::wait_ability_committed).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WaitAbility {
    actor: Option<ActorId>,
    tags: TagQuery,
    commit: bool,
}

impl Task for WaitAbility {
    const NAME: &str = "gas.ability";
    type Output = AbilityNews;

    fn listens(&self) -> (EventKinds, Option<ActorId>) {
        (EventKinds::ABILITIES, self.actor)
    }

    fn poll(&mut self, cx: &mut TaskCx<'_>, wake: Wake<'_>) -> Result<Poll<AbilityNews>, Error> {
        Ok(match (self.commit, wake) {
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

/// Waiting for something to happen to an actor.
impl<'a, A: Ability> AbilityCx<'a, A> {
    /// Waits for a gameplay event with this tag, or a descendant of it.
    pub fn wait_event(&mut self, tag: Tag) -> Wait<'_, 'a, A, WaitEvent> {
        self.wait(WaitEvent { actor: None, tag })
    }

    /// Waits until a tag is held, which may be at once.
    pub fn wait_tag_added(&mut self, tag: Tag) -> Wait<'_, 'a, A, WaitTags> {
        self.wait(WaitTags {
            actor: None,
            condition: TagCondition::Added(tag),
            passed: false,
        })
    }

    /// Waits until a tag is not held, which may be at once.
    pub fn wait_tag_removed(&mut self, tag: Tag) -> Wait<'_, 'a, A, WaitTags> {
        self.wait(WaitTags {
            actor: None,
            condition: TagCondition::Removed(tag),
            passed: false,
        })
    }

    /// Waits until a query passes, which may be at once.
    pub fn wait_tags(&mut self, query: impl Into<TagQuery>) -> Wait<'_, 'a, A, WaitTags> {
        self.wait(WaitTags {
            actor: None,
            condition: TagCondition::Passes(query.into()),
            passed: false,
        })
    }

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
        self.wait(WaitThreshold {
            actor: None,
            attribute,
            divisor: None,
            threshold,
            above: false,
            passed: false,
        })
    }

    /// Waits until a current value is at or above a threshold, which may be at once, and gives it.
    pub fn wait_at_least(
        &mut self,
        attribute: Attribute,
        threshold: f32,
    ) -> Wait<'_, 'a, A, WaitThreshold> {
        self.wait(WaitThreshold {
            actor: None,
            attribute,
            divisor: None,
            threshold,
            above: true,
            passed: false,
        })
    }

    /// Waits for a matching effect to be applied. An instant one is matched by its definition and source.
    pub fn wait_effect_applied(
        &mut self,
        query: impl Into<EffectQuery>,
    ) -> Wait<'_, 'a, A, WaitEffect> {
        self.wait(WaitEffect {
            actor: None,
            condition: EffectCondition::Applied(query.into()),
        })
    }

    /// Waits for immunity to block an effect, matched by its definition and source.
    pub fn wait_effect_blocked(
        &mut self,
        query: impl Into<EffectQuery>,
    ) -> Wait<'_, 'a, A, WaitEffect> {
        self.wait(WaitEffect {
            actor: None,
            condition: EffectCondition::Blocked(query.into()),
        })
    }

    /// Waits for a lasting effect to end. One that already has is an error.
    pub fn wait_effect_removed(&mut self, handle: EffectHandle) -> Wait<'_, 'a, A, WaitEffect> {
        self.wait(WaitEffect {
            actor: Some(handle.actor()),
            condition: EffectCondition::Removed(handle),
        })
    }

    /// Waits for the size of a stack to change. Its end is a change to 0.
    pub fn wait_effect_stacked(&mut self, handle: EffectHandle) -> Wait<'_, 'a, A, WaitEffect> {
        self.wait(WaitEffect {
            actor: Some(handle.actor()),
            condition: EffectCondition::Stacked(handle),
        })
    }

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
