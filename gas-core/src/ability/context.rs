//! What an ability's steps, and its tasks, can read, and how they steer their own activation.

mod effects;
mod others;
mod presentation;

use std::marker::PhantomData;

use super::activation::Bound;
use super::{
    AbilityInfo, AbilityResult, Activation, Ending, GameplayEvent, NetPolicy, Side, TargetData,
};
use crate::attribute::AttributeSet;
use crate::cue::Reach;
use crate::effect::EffectRef;
use crate::error::Error;
use crate::handle::{ActivationHandle, ActorId, ActorIndex, GrantHandle};
use crate::host::Request;
use crate::id::Attribute;
use crate::runtime::{ActorRef, Mode, Op, Run};
use crate::schema::Schema;
use crate::time::{Interval, Span};

pub(crate) struct RawCx<'a> {
    pub(crate) run: Run<'a>,
    pub(crate) who: ActorIndex,
    /// The activation's position among the actor's, and in a task that task's among the activation's.
    pub(crate) position: usize,
    pub(crate) task: usize,
    /// An error from a call that cannot return one. It fails the step.
    pub(crate) mistake: &'a mut Option<Error>,
}

impl RawCx<'_> {
    /// Fails the step once it returns.
    pub(crate) fn fail(&mut self, error: Error) {
        self.mistake.get_or_insert(error);
    }
}

/// What a step of the ability `A` can do. The same code runs alone, on a server and on a client:
/// there each change is predicted if it can be, and otherwise left to the server.
///
/// Starting, ending and cancelling abilities, and despawning, take effect after the step.
///
/// ```
#[doc = include_str!("../example_game.txt")]
/// #[derive(Ability, Clone, Default, Serialize, Deserialize)]
/// #[gas(cooldown = "2s")]
/// struct Lunge;
///
/// #[ability_steps]
/// impl Lunge {
///     async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
///         let target = cx.wait_target().await;
///         cx.commit()?; // The cooldown starts only once there is a target.
///         cx.apply(STAB, target)?;
///         cx.end()
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct AbilityCx<'a, A> {
    pub(crate) raw: RawCx<'a>,
    marker: PhantomData<fn() -> A>,
}

/// Reading.
impl<'a, A> AbilityCx<'a, A> {
    #[inline]
    pub(crate) fn new(raw: RawCx<'a>) -> Self {
        Self {
            raw,
            marker: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn this(&self) -> &Activation {
        self.raw.run.activation(self.raw.who, self.raw.position)
    }

    #[inline]
    pub(crate) fn this_mut(&mut self) -> &mut Activation {
        self.raw.run.activation_mut(self.raw.who, self.raw.position)
    }

    #[inline]
    pub(crate) fn info(&self) -> &'a AbilityInfo {
        self.this().grant.info(self.raw.run.schema)
    }

    /// The schema.
    pub fn schema(&self) -> &Schema {
        self.raw.run.shared
    }

    /// The tick at which this step counts as running. It is the same on a client and the server.
    #[allow(
        clippy::misnamed_getters,
        reason = "a late command runs at an earlier tick"
    )]
    pub fn now(&self) -> u64 {
        self.raw.run.store.effective_tick
    }

    /// A span at the schema's tick rate. One that is negative, NaN or absurdly long is an error.
    pub fn interval(&self, span: Span) -> Result<Interval, Error> {
        let (schema, what) = (self.raw.run.schema, || {
            format!("a time in `{}`", self.info().id)
        });
        Ok(schema.interval(span.at_least(0, schema.tick_rate, what)?))
    }

    /// The handle of the actor that has the ability.
    pub fn owner_id(&self) -> ActorId {
        self.raw.run.store.id(self.raw.who)
    }

    /// The actor that has the ability.
    pub fn owner(&self) -> ActorRef<'_> {
        ActorRef {
            watched: self.is_watched(),
            ..self.raw.run.view().actor_at(self.raw.who)
        }
    }

    /// Whether this is the server's copy of an ability that a client runs too.
    #[inline]
    fn is_watched(&self) -> bool {
        self.raw.run.store.window.player.is_some()
    }

    /// Notes a read of something that the client's copy may not have.
    #[inline]
    pub(crate) fn reveal(&self) {
        if self.is_watched() {
            self.raw.run.store.witness.0.raise();
        }
    }

    /// Any actor. If a client cannot see it, that client leaves the rest of the step to the server.
    pub fn actor(&self, actor: ActorId) -> Result<ActorRef<'_>, Error> {
        if actor == self.owner_id() {
            return self.raw.run.view().actor(actor).map(|_| self.owner());
        }
        let store = &self.raw.run.store;
        if self.this().link.side != Side::Solo {
            store.witness.0.raise();
        }
        self.raw
            .run
            .view()
            .actor(actor)
            .inspect_err(|_| _ = store.cannot_know())
    }

    /// The owner's values of one set.
    pub fn get<S: AttributeSet>(&self) -> Result<S::View<'_>, Error> {
        self.owner().get::<S>()
    }

    /// The current value of one of the owner's attributes.
    pub fn value(&self, attribute: Attribute) -> Result<f32, Error> {
        self.owner().value(attribute)
    }

    /// This activation.
    pub fn handle(&self) -> ActivationHandle {
        self.raw.run.activation_handle(self.raw.who, self.this().id)
    }

    /// The grant that it is an activation of.
    pub fn grant_handle(&self) -> GrantHandle {
        let id = self.this().grant.id;
        self.raw.run.grant_handle(self.raw.who, id)
    }

    /// The grant's level.
    pub fn level(&self) -> f32 {
        self.this().grant.level
    }

    /// The game's id for what granted the ability.
    pub fn source_object(&self) -> Option<u64> {
        self.this().grant.details().source_object
    }

    /// The effect that granted the ability, if one did and it is still there.
    pub fn granting_effect(&self) -> Option<EffectRef<'_>> {
        let (owner, effect) = (self.owner(), self.this().grant.details().effect);
        owner.effect_in(owner.state.effects.find_id(effect)?)
    }

    /// The event that it started with.
    pub fn event(&self) -> Option<&GameplayEvent> {
        self.this().event.as_deref()
    }

    /// A copy of that event's target, which is empty if there is none.
    pub fn target(&self) -> TargetData {
        (self.event()).map_or_else(TargetData::new, |event| event.target.clone())
    }

    /// Whether this machine has the last word. Few abilities need to ask.
    pub fn is_authority(&self) -> bool {
        self.reveal();
        self.raw.run.store.is_authority()
    }

    /// Asks the engine something. A request that no host answers is an error that names it.
    pub fn ask<R: Request>(&mut self, request: R) -> Result<R::Answer, Error> {
        if size_of::<R::Answer>() > 0 {
            self.reveal();
        }
        crate::host::ask(self.raw.run.host, request)
    }

    /// A number from 0 up to 1, from the world's seeded generator. A client has none: there this
    /// gives 0.5, and leaves the rest of the step's changes to the server.
    pub fn random(&mut self) -> f32 {
        self.reveal();
        let roll = self.raw.run.store.random();
        self.raw.run.note_unpredictable();
        roll
    }
}

/// Its own life.
impl<A> AbilityCx<'_, A> {
    /// Checks the cooldown and every cost again, then pays all of them or none.
    #[inline]
    pub fn commit(&mut self) -> AbilityResult {
        self.pay(true, true)
    }

    /// Checks and pays the costs alone.
    pub fn commit_cost(&mut self) -> AbilityResult {
        self.pay(true, false)
    }

    /// Checks and starts the cooldown alone.
    pub fn commit_cooldown(&mut self) -> AbilityResult {
        self.pay(false, true)
    }

    #[inline]
    fn pay(&mut self, cost: bool, cooldown: bool) -> AbilityResult {
        let (who, position) = (self.raw.who, self.raw.position);
        self.raw.run.commit(who, position, cost, cooldown)
    }

    /// Ends the ability after this step. It also ends by itself when it has no task left.
    #[inline]
    pub fn end(&mut self) -> AbilityResult {
        self.this_mut().ending.get_or_insert(Ending::own(false));
        Ok(())
    }

    /// Ends the ability after this step, as cancelled.
    pub fn cancel(&mut self) -> AbilityResult {
        self.this_mut().ending.get_or_insert(Ending::own(true));
        Ok(())
    }

    /// Keeps the ability running when it has no task left, until something ends it.
    pub fn stay(&mut self) {
        self.this_mut().stay = true;
    }

    /// Sets whether others can cancel it.
    pub fn set_cancellable(&mut self, cancellable: bool) {
        self.this_mut().cancellable = cancellable;
    }

    /// Sets whether it blocks other abilities, by tag and by exclusive group.
    pub fn set_blocking(&mut self, blocking: bool) -> AbilityResult {
        let op = Op::SetBlocking(self.this().id, blocking);
        if self.reach() == Reach::Local {
            return self.raw.run.perform(self.raw.who, &mut { op }).map(drop);
        }
        self.on_owner(op)
    }

    /// Has a client predict this activation's changes to other actors too, from here on.
    pub fn predict_on_others(&mut self) {
        self.this_mut().predicts_others = true;
        self.raw.run.store.window.others = true;
    }

    /// Makes changes that a client leaves to the server.
    pub fn unpredicted<R>(&mut self, changes: impl FnOnce(&mut Self) -> R) -> R {
        let mode = std::mem::replace(&mut self.raw.run.store.window.mode, Mode::Discard);
        let result = changes(self);
        self.raw.run.store.window.mode = mode;
        result
    }

    pub(super) fn reach(&self) -> Reach {
        if self.info().def.net == NetPolicy::LocalOnly {
            Reach::Local
        } else {
            Reach::Everyone
        }
    }

    fn on_owner(&mut self, op: Op) -> AbilityResult {
        self.raw.run.submit_at(self.raw.who, op).map(drop)
    }

    /// A client leaves an actor that it cannot see to the server.
    fn on(&mut self, actor: ActorId, op: Op) -> AbilityResult {
        match self
            .raw
            .run
            .submit(actor, op)
            .inspect_err(|_| self.reveal())
        {
            Err(Error::StaleActor { .. }) if !self.raw.run.store.sees_all_actors() => Ok(()),
            other => other.map(drop),
        }
    }

    fn bind(&mut self, item: Bound) {
        self.raw.run.bind(self.raw.who, self.raw.position, item);
    }
}
