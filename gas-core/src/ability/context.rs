//! What an ability's steps, and its tasks, can do.

use std::marker::PhantomData;

use super::activation::Bound;
use super::{Activation, Ending, Selection};
use crate::component::AnyComponent;
use crate::cue::Reach;
use crate::effect::Captured;
use crate::montage::MontageOp;
use crate::world::{AbilityJob, Label, Mode, Op, Run};
use crate::{
    Ability, AbilityResult, ActivationHandle, ActorId, ActorRef, Applied, Attribute, AttributeSet,
    BundleId, Component, Cue, CueHandle, EffectEdit, EffectHandle, EffectId, EffectQuery,
    EffectRef, Error, GameplayEvent, Grant, GrantHandle, Interval, NetPolicy, Play, PlayHandle,
    Playback, Removal, Request, Schema, Span, Spec, Tag, Targets,
};

pub(crate) struct RawCx<'a> {
    pub(crate) run: Run<'a>,
    pub(crate) at: u32,
    /// The activation's position among the actor's, and in a task that task's among the activation's.
    pub(crate) position: usize,
    pub(crate) task: usize,
    /// An error from a call that cannot return one. It fails the step.
    pub(crate) mistake: &'a mut Option<Error>,
}

/// What a step of the ability `A` can do. The same code runs alone, on a server and on a client:
/// there each change is predicted if it can be, and otherwise left to the server.
///
/// Starting, ending and cancelling abilities, and despawning, take effect after the step.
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
        self.raw.run.activation(self.raw.at, self.raw.position)
    }

    #[inline]
    pub(crate) fn this_mut(&mut self) -> &mut Activation {
        self.raw.run.activation_mut(self.raw.at, self.raw.position)
    }

    /// The schema.
    pub fn schema(&self) -> &Schema {
        self.raw.run.shared
    }

    /// The tick at which this step counts as running. It is the same on a client and the server.
    pub fn now(&self) -> u64 {
        self.raw.run.w.at
    }

    /// A span at the schema's tick rate. One that is negative, NaN or absurdly long is an error.
    pub fn interval(&self, span: Span) -> Result<Interval, Error> {
        let schema = self.raw.run.schema;
        span.at_least(0, schema.tick_rate, || {
            format!("a time in `{}`", self.this().grant.info(schema).id)
        })
        .map(|length| schema.interval(length))
    }

    /// The handle of the actor that has the ability.
    pub fn owner_id(&self) -> ActorId {
        self.raw.run.w.id(self.raw.at)
    }

    /// The actor that has the ability.
    pub fn owner(&self) -> ActorRef<'_> {
        self.raw.run.view().actor_at(self.raw.at)
    }

    /// Any actor.
    pub fn actor(&self, actor: ActorId) -> Result<ActorRef<'_>, Error> {
        self.raw.run.view().actor(actor)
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
        ActivationHandle {
            actor: self.owner_id(),
            id: self.this().id,
        }
    }

    /// The grant that it is an activation of.
    pub fn grant_handle(&self) -> GrantHandle {
        GrantHandle {
            actor: self.owner_id(),
            id: self.this().grant.id,
        }
    }

    /// The grant's level.
    pub fn level(&self) -> f32 {
        self.this().grant.level
    }

    /// The game's id for what granted the ability.
    pub fn source_object(&self) -> Option<u64> {
        self.this().grant.source_object
    }

    /// The effect that granted the ability, if one did and it is still there.
    pub fn granting_effect(&self) -> Option<EffectRef<'_>> {
        self.owner().effect_in(
            self.owner()
                .state
                .more()
                .effects
                .find_id(self.this().grant.effect)?,
        )
    }

    /// The event that it started with.
    pub fn event(&self) -> Option<&GameplayEvent> {
        self.this().event.as_deref()
    }

    /// A copy of that event's target, which is empty if there is none.
    pub fn target(&self) -> crate::TargetData {
        self.event()
            .map(|event| event.target.clone())
            .unwrap_or_default()
    }

    /// Whether this machine has the last word. Few abilities need to ask.
    pub fn is_authority(&self) -> bool {
        !self.raw.run.w.is_client()
    }

    /// Asks the engine something. A request that no host answers is an error that names it.
    pub fn ask<R: Request>(&mut self, request: R) -> Result<R::Answer, Error> {
        crate::host::ask(self.raw.run.host, request)
    }

    /// A number from 0 up to 1, from the world's seeded generator. A client has none: there this
    /// gives 0.5, and leaves the rest of the step's changes to the server.
    pub fn random(&mut self) -> f32 {
        let w = &mut *self.raw.run.w;
        if w.is_client() {
            w.window.mode = Mode::Discard;
        }
        w.random()
    }
}

/// Its own life.
impl<A> AbilityCx<'_, A> {
    /// Checks the cooldown and every cost again, then pays all of them or none.
    #[inline]
    pub fn commit(&mut self) -> AbilityResult {
        self.raw
            .run
            .commit(self.raw.at, self.raw.position, true, true)
    }

    /// Checks and pays the costs alone.
    pub fn commit_cost(&mut self) -> AbilityResult {
        self.raw
            .run
            .commit(self.raw.at, self.raw.position, true, false)
    }

    /// Checks and starts the cooldown alone.
    pub fn commit_cooldown(&mut self) -> AbilityResult {
        self.raw
            .run
            .commit(self.raw.at, self.raw.position, false, true)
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
            return self.raw.run.perform(self.raw.at, &mut { op }).map(drop);
        }
        self.on_owner(op)
    }

    /// Has a client predict this activation's changes to other actors too, from here on.
    pub fn predict_on_others(&mut self) {
        self.this_mut().predicts_others = true;
        self.raw.run.w.window.others = true;
    }

    /// Makes changes that a client leaves to the server.
    pub fn unpredicted<R>(&mut self, changes: impl FnOnce(&mut Self) -> R) -> R {
        let mode = std::mem::replace(&mut self.raw.run.w.window.mode, Mode::Discard);
        let result = changes(self);
        self.raw.run.w.window.mode = mode;
        result
    }

    pub(crate) fn reach(&self) -> Reach {
        if self.this().grant.info(self.raw.run.schema).def.net == NetPolicy::LocalOnly {
            Reach::Local
        } else {
            Reach::Everyone
        }
    }

    fn on_owner(&mut self, op: Op) -> AbilityResult {
        self.raw.run.submit_at(self.raw.at, op).map(drop)
    }

    /// A client leaves an actor that it cannot see to the server.
    fn on(&mut self, actor: ActorId, op: Op) -> AbilityResult {
        match self.raw.run.submit(actor, op) {
            Err(Error::StaleActor { .. }) if !self.is_authority() => Ok(()),
            other => other.map(drop),
        }
    }

    fn bind(&mut self, item: Bound) {
        // What has ended in the meantime is dropped, so that a long activation does not grow.
        let RawCx {
            run, at, position, ..
        } = &mut self.raw;
        let mut bound = std::mem::take(&mut run.activation_mut(*at, *position).bound);
        if bound.len() == bound.capacity() {
            let view = run.view();
            bound.retain(|item| match *item {
                Bound::Effect(handle, _) => view
                    .actor(handle.actor)
                    .is_ok_and(|actor| actor.effect(handle).is_ok()),
                Bound::Cue(cue) => view.actor(cue.actor).is_ok_and(|actor| {
                    actor.state.more().cues.iter().any(|live| live.id == cue.id)
                }),
                Bound::Play(play) => view.playing(play).is_some(),
            });
        }
        bound.push(item);
        run.activation_mut(*at, *position).bound = bound;
    }
}

/// Effects, attributes, tags and components.
impl<A> AbilityCx<'_, A> {
    fn stamped(&self, mut spec: Spec) -> Spec {
        let grant = &self.this().grant;
        if spec.source.is_none() {
            (spec.source, spec.captured) = (Some(self.owner_id()), Captured::No);
        }
        spec.level = spec.level.or(Some(grant.level));
        spec.source_object = spec.source_object.or(grant.source_object);
        if spec.ability == 0 {
            spec.ability = grant.info(self.raw.run.schema).id.hash;
        }
        spec
    }

    /// Captures a spec now, with the owner as its source and at the ability's level, to store and apply later.
    pub fn capture(&self, effect: impl Into<Spec>) -> Result<Spec, Error> {
        self.raw.run.view().capture(self.stamped(effect.into()))
    }

    /// Applies an effect to each target, from the owner and at the ability's level. A target that
    /// refuses it or is gone is skipped.
    pub fn apply(
        &mut self,
        effect: impl Into<Spec>,
        targets: impl Targets,
    ) -> Result<Applied, Error> {
        let (spec, mut all) = (self.capture(effect)?, Applied::default());
        for (actor, hit) in targets.targets() {
            let spec = hit.map_or_else(|| spec.clone(), |hit| spec.clone().with_hit(hit));
            match self.try_apply(spec, actor) {
                Ok(applied) => all.merge(&applied),
                Err(Error::Refused(_) | Error::StaleActor { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(all)
    }

    /// Applies an effect to the owner. A refusal is not an error.
    pub fn apply_self(&mut self, effect: impl Into<Spec>) -> Result<Applied, Error> {
        self.apply(effect, self.owner_id())
    }

    /// Applies an effect to one actor. Unlike in [`apply`](Self::apply), a refusal or a stale handle is an error.
    pub fn try_apply(
        &mut self,
        effect: impl Into<Spec>,
        target: ActorId,
    ) -> Result<Applied, Error> {
        let spec = self.stamped(effect.into());
        let stacks = spec.stacks;
        let applied = self.raw.run.submit(target, Op::Apply(spec))?;
        if let Some(handle) = applied.handle.filter(|_| applied.ends_with_ability) {
            self.bind(Bound::Effect(handle, stacks));
        }
        Ok(applied)
    }

    /// Ends a lasting effect, if it is still there.
    pub fn remove_effect(&mut self, handle: EffectHandle) -> AbilityResult {
        self.remove_effect_with(handle, Removal::new())
    }

    /// Ends a lasting effect or some of its stacks, if it is still there, saying why.
    pub fn remove_effect_with(&mut self, handle: EffectHandle, removal: Removal) -> AbilityResult {
        match self.on(
            handle.actor,
            Op::Remove(
                handle,
                Removal {
                    by: removal.by.or(Some(self.owner_id())),
                    ..removal
                },
            ),
        ) {
            Err(Error::StaleEffect { .. } | Error::StaleActor { .. }) => Ok(()),
            other => other,
        }
    }

    /// Ends an actor's effects that match a query, a tag or an id, and lists them in order.
    pub fn remove_effects(
        &mut self,
        actor: ActorId,
        query: impl Into<EffectQuery>,
    ) -> Result<Vec<EffectId>, Error> {
        self.remove_effects_with(actor, query, Removal::new())
    }

    /// Ends matching effects, or some stacks of each, saying why.
    pub fn remove_effects_with(
        &mut self,
        actor: ActorId,
        query: impl Into<EffectQuery>,
        removal: Removal,
    ) -> Result<Vec<EffectId>, Error> {
        let removal = Removal {
            by: removal.by.or(Some(self.owner_id())),
            ..removal
        };
        self.raw.run.remove_matching(actor, &query.into(), removal)
    }

    /// Changes a lasting effect.
    pub fn edit_effect(&mut self, handle: EffectHandle, edit: EffectEdit) -> AbilityResult {
        self.on(handle.actor, Op::Edit(handle, edit))
    }

    /// Sets the base of one of the owner's attributes.
    pub fn set_base(&mut self, attribute: Attribute, value: f32) -> AbilityResult {
        self.on_owner(Op::SetBase(attribute, value))
    }

    /// Adds to the base of one of the owner's attributes.
    pub fn add_base(&mut self, attribute: Attribute, amount: f32) -> AbilityResult {
        self.on_owner(Op::AddBase(attribute, amount))
    }

    /// Adds a loose tag to the owner. Unlike an owned tag, it outlasts the ability.
    pub fn add_tag(&mut self, tag: Tag) -> AbilityResult {
        self.change_tag(tag, 1)
    }

    /// Takes a loose tag from the owner.
    pub fn remove_tag(&mut self, tag: Tag) -> AbilityResult {
        self.change_tag(tag, -1)
    }

    fn change_tag(&mut self, tag: Tag, by: i64) -> AbilityResult {
        if self.reach() == Reach::Local {
            self.raw.run.change_local_tag(self.raw.at, tag, by)
        } else {
            self.on_owner(Op::LooseTag(tag, by))
        }
    }

    /// Changes a component of the owner.
    pub fn update_component<C: Component, R>(
        &mut self,
        change: impl FnOnce(&mut C) -> R,
    ) -> Result<R, Error> {
        self.raw.run.update_component(self.raw.at, change)
    }

    /// Gives an actor a component, or replaces the one it has.
    pub fn insert_component<C: Component>(
        &mut self,
        actor: ActorId,
        component: C,
    ) -> AbilityResult {
        let value = AnyComponent::new(self.raw.run.schema, component)?;
        self.on(actor, Op::Component(value.kind, Some(value)))
    }
}

/// Other abilities, and actors.
impl<A> AbilityCx<'_, A> {
    /// Grants an actor an ability.
    pub fn grant(&mut self, actor: ActorId, grant: impl Into<Grant>) -> Result<GrantHandle, Error> {
        self.raw.run.grant(actor, &grant.into())
    }

    /// Takes a grant away, this ability's own too.
    pub fn revoke(&mut self, grant: GrantHandle) -> AbilityResult {
        self.on(grant.actor, Op::Revoke(grant.id))
    }

    /// Grants the owner a bundle, unless it has it.
    pub fn grant_bundle(&mut self, bundle: BundleId) -> AbilityResult {
        self.on_owner(Op::GrantBundle(bundle))
    }

    /// Takes a bundle from the owner, if it has it.
    pub fn revoke_bundle(&mut self, bundle: BundleId) -> AbilityResult {
        self.on_owner(Op::RevokeBundle(bundle))
    }

    /// Tries another of the owner's abilities after this step. A refusal is an event. If this
    /// activation is rejected, so is that one.
    pub fn activate<B: Ability>(&mut self) -> AbilityResult {
        self.activate_later(B::ID, None)
    }

    /// Tries another of the owner's abilities after this step, with an event.
    pub fn activate_with<B: Ability>(&mut self, event: impl Into<GameplayEvent>) -> AbilityResult {
        self.activate_later(B::ID, Some(self.instigated(event.into())))
    }

    fn activate_later(
        &mut self,
        ability: crate::AbilityId,
        event: Option<GameplayEvent>,
    ) -> AbilityResult {
        let grant = self.owner().grant_of(ability)?.granted;
        let (id, ability, run) = (grant.id, grant.ability, &mut self.raw.run);
        event
            .as_ref()
            .map_or(Ok(()), |event| event.check(run.schema))?;
        let event = event.map(|event| run.w.share_event(event));
        run.trigger(self.raw.at, id, ability, event);
        Ok(())
    }

    /// Cancels, after this step, an actor's running abilities that have any of `tags` and none of `except`.
    pub fn cancel_tagged(&mut self, actor: ActorId, tags: &[Tag], except: &[Tag]) -> AbilityResult {
        self.cancel_later(actor, Selection::tagged(self.raw.run.schema, tags, except)?);
        Ok(())
    }

    /// Cancels, after this step, all of an actor's running abilities but this one.
    pub fn cancel_others(&mut self, actor: ActorId) {
        self.cancel_later(actor, Selection::Except(self.this().id));
    }

    fn cancel_later(&mut self, actor: ActorId, selection: Selection) {
        if let Some(at) = self.raw.run.w.find(actor) {
            self.raw.run.queue_ability(
                at,
                Label::Ability(self.this().grant.ability),
                AbilityJob::End(selection, Ending::RULED),
            );
        }
    }

    fn instigated(&self, event: GameplayEvent) -> GameplayEvent {
        GameplayEvent {
            instigator: event.instigator.or(Some(self.owner_id())),
            ..event
        }
    }

    /// Sends an actor a gameplay event. What it triggers runs after this step. An actor that is gone is skipped.
    pub fn send_event(&mut self, actor: ActorId, event: impl Into<GameplayEvent>) -> AbilityResult {
        let event = self.instigated(event.into());
        self.raw
            .run
            .w
            .find(actor)
            .map_or(Ok(()), |at| self.raw.run.send_event(at, event))
    }

    /// Despawns an actor after this step, the owner too. A client leaves it to the server.
    pub fn despawn(&mut self, actor: ActorId) {
        self.raw.run.despawn_later(actor);
    }
}

/// Cues and montages.
impl<A> AbilityCx<'_, A> {
    fn own_cue(&self, cue: Cue) -> Cue {
        Cue {
            instigator: cue.instigator.or(Some(self.owner_id())),
            level: cue.level.or(Some(self.level())),
            ..cue
        }
    }

    /// Shows a cue on the owner once.
    pub fn fire_cue(&mut self, cue: impl Into<Cue>) -> AbilityResult {
        self.fire_cue_on(self.owner_id(), cue)
    }

    /// Shows a cue on an actor once. An actor that is gone is skipped.
    pub fn fire_cue_on(&mut self, actor: ActorId, cue: impl Into<Cue>) -> AbilityResult {
        let (cue, reach) = (self.own_cue(cue.into()), self.reach());
        self.raw
            .run
            .w
            .find(actor)
            .map_or(Ok(()), |at| self.raw.run.request_cue(at, cue, reach))
    }

    /// Shows a cue on the owner until it is removed or the ability ends.
    pub fn add_cue(&mut self, cue: impl Into<Cue>) -> Result<CueHandle, Error> {
        let (cue, reach) = (self.own_cue(cue.into()), self.reach());
        self.raw
            .run
            .request_lasting_cue(self.raw.at, cue, reach)
            .inspect(|&cue| self.bind(Bound::Cue(cue)))
    }

    /// Removes a lasting cue, if it is still there.
    pub fn remove_cue(&mut self, cue: CueHandle) -> AbilityResult {
        self.raw.run.request_cue_removal(cue)
    }

    /// Plays a montage on the owner, until it ends or the ability does.
    pub fn play_montage(&mut self, play: impl Into<Play>) -> Result<Playback, Error> {
        let reach = self.reach();
        self.raw
            .run
            .play_montage(self.raw.at, &play.into(), reach)
            .inspect(|playback| self.bind(Bound::Play(playback.handle())))
    }

    /// The montage that this activation played last, if that has not been replaced.
    pub fn montage(&self) -> Option<PlayHandle> {
        let last = self.this().bound.iter().rev().find_map(|item| {
            if let Bound::Play(play) = item {
                Some(*play)
            } else {
                None
            }
        });
        last.filter(|&play| self.raw.run.view().playing(play).is_some())
    }

    fn steer(
        &mut self,
        op: impl FnOnce(&Self, PlayHandle) -> Result<MontageOp, Error>,
    ) -> AbilityResult {
        let Some(play) = self.montage() else {
            return Ok(());
        };
        let op = op(self, play)?;
        self.raw.run.steer_montage(play.actor, op)
    }

    /// Stops its [`montage`](Self::montage), if it has one.
    pub fn stop_montage(&mut self) -> AbilityResult {
        self.steer(|_, play| Ok(MontageOp::Stop(play.id)))
    }

    /// Moves its [`montage`](Self::montage) to the start of a section.
    pub fn jump_to_section(&mut self, section: &str) -> AbilityResult {
        self.steer(|cx, play| cx.raw.run.view().jump_op(play, section))
    }

    /// Changes what follows a section of its [`montage`](Self::montage): another section, or with `None` the end.
    pub fn link_sections(&mut self, from: &str, to: Option<&str>) -> AbilityResult {
        self.steer(|cx, play| cx.raw.run.view().link_op(play, from, to))
    }

    /// Changes the rate of its [`montage`](Self::montage).
    pub fn set_montage_rate(&mut self, rate: f32) -> AbilityResult {
        self.steer(|_, play| Ok(MontageOp::Rate(play.id, rate)))
    }
}
