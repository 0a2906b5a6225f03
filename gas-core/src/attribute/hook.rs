//! What attribute hooks and executions can do.

use std::marker::PhantomData;

use super::Because;
use crate::ability::{Ending, Selection};
use crate::cue::Reach;
use crate::world::{AbilityJob, Label, Op, Run};
use crate::{
    ActorId, ActorRef, Attribute, AttributeSet, Cause, Cue, EffectEdit, EffectHandle, Error,
    GameplayEvent, Grant, GrantHandle, Removal, Schema, Spec, Tag,
};

pub(crate) struct RawHookCx<'a> {
    pub(crate) run: Run<'a>,
    pub(crate) at: u32,
    pub(crate) set: u16,
    pub(crate) because: &'a Because<'a>,
}

/// What a hook of the set `S` can do. It has no engine, so a client can replay it.
///
/// Writes to the target's attributes happen at once. Everything else is queued, and happens in
/// order before the call that set the hook off returns. If the hook returns an error, the
/// application that it is part of is undone.
pub struct HookCx<'a, S> {
    pub(crate) raw: RawHookCx<'a>,
    marker: PhantomData<fn() -> S>,
}

impl<S: AttributeSet> HookCx<'_, S> {
    /// The target's values of this set.
    pub fn set(&self) -> S::View<'_> {
        S::__view(self.target().set_ref(self.raw.set))
    }

    /// The spec that is being executed, if that is the cause.
    pub fn spec(&self) -> Option<&Spec> {
        self.raw.because.acting.map(|acting| acting.spec)
    }

    /// Why the value is changing.
    pub fn cause(&self) -> Cause {
        self.raw.because.cause
    }
}

impl<'a, S> HookCx<'a, S> {
    pub(crate) fn new(raw: RawHookCx<'a>) -> Self {
        Self {
            raw,
            marker: PhantomData,
        }
    }

    /// The schema.
    pub fn schema(&self) -> &Schema {
        self.raw.run.shared
    }

    /// The tick at which this happens.
    #[allow(
        clippy::misnamed_getters,
        reason = "a late command or a replay happens at an earlier tick"
    )]
    pub fn now(&self) -> u64 {
        self.raw.run.w.at
    }

    /// The actor whose attributes are changing.
    pub fn target(&self) -> ActorRef<'_> {
        self.raw.run.view().actor_at(self.raw.at)
    }

    /// The handle of the effect's instigator, who may be gone.
    pub fn source_id(&self) -> Option<ActorId> {
        match self.raw.because.cause {
            Cause::Effect { source, .. } => source,
            _ => None,
        }
    }

    /// The effect's instigator, if there is one and it is not gone.
    pub fn source(&self) -> Option<ActorRef<'_>> {
        self.actor(self.source_id()?).ok()
    }

    /// Any actor.
    pub fn actor(&self, actor: ActorId) -> Result<ActorRef<'_>, Error> {
        let view = self.raw.run.view();
        view.actor(actor).inspect_err(|_| {
            if view.w.is_client() {
                view.w.guessed.raise();
            }
        })
    }

    /// The lasting effect whose period is being executed, if one is.
    pub fn effect_handle(&self) -> Option<EffectHandle> {
        self.raw.because.acting?.handle
    }

    /// Whether the effect being executed has a tag: one that describes it, one that it grants, or its spec's own.
    pub fn effect_has_tag(&self, tag: Tag) -> bool {
        self.raw.because.acting.is_some_and(|acting| {
            acting
                .def
                .carries(self.raw.run.schema, acting.spec, tag, false)
        })
    }

    /// The current value of one of the target's attributes.
    pub fn value(&self, attribute: Attribute) -> Result<f32, Error> {
        self.target().value(attribute)
    }

    /// Sets the base of one of the target's attributes, and returns how much it really changed.
    pub fn set_base(&mut self, attribute: Attribute, value: f32) -> Result<f32, Error> {
        self.write(attribute, |_| value)
    }

    /// Adds to the base of one of the target's attributes, and returns how much it really changed.
    pub fn add_base(&mut self, attribute: Attribute, amount: f32) -> Result<f32, Error> {
        self.write(attribute, |base| base + amount)
    }

    fn write(&mut self, attribute: Attribute, new: impl FnOnce(f32) -> f32) -> Result<f32, Error> {
        let RawHookCx {
            run, at, because, ..
        } = &mut self.raw;
        let (info, position) = run.writable(run.schema, *at, attribute)?;
        if info.def.meta {
            return Err(Error::invalid(format!(
                "`{}` is meta, so only a modifier can change it",
                info.attribute
            )));
        }
        let old = run.slot(*at, position).base;
        if old.is_nan() {
            run.w.guessed.raise();
            return Ok(0.0);
        }
        run.nested(*at, Label::Attribute(attribute), |run| {
            run.set_base(*at, info, position, new(old), because)
        })?;
        run.w
            .fault
            .clone()
            .map_or(Ok(run.slot(*at, position).base - old), Err)
    }

    /// A number from 0 up to 1, from the world's seeded generator. What uses it is not predicted.
    pub fn random(&mut self) -> f32 {
        self.raw.run.w.random()
    }

    fn queue(&mut self, actor: ActorId, op: Op) {
        if let Some(at) = self.raw.run.w.find(actor) {
            self.raw.run.queue_op(at, op);
        }
    }

    /// Queues an effect. Its source defaults to the hook's own actor, or in an execution to the
    /// execution's source. A target that is gone is skipped.
    pub fn apply(&mut self, effect: impl Into<Spec>, target: ActorId) {
        let mut spec = effect.into();
        if spec.source.is_none() {
            spec.source = if self.raw.set == u16::MAX {
                self.source_id()
            } else {
                Some(self.target().id())
            };
            spec.captured = crate::effect::Captured::Linked;
        }
        self.queue(target, Op::Apply(spec));
    }

    /// Queues the end of a lasting effect, or of some of its stacks.
    pub fn remove_effect(&mut self, handle: EffectHandle, removal: Removal) {
        self.queue(handle.actor, Op::Remove(handle, removal));
    }

    /// Queues a change to a lasting effect.
    pub fn edit_effect(&mut self, handle: EffectHandle, edit: EffectEdit) {
        self.queue(handle.actor, Op::Edit(handle, edit));
    }

    /// Queues granting an ability.
    pub fn grant(&mut self, actor: ActorId, grant: impl Into<Grant>) -> Result<GrantHandle, Error> {
        let at = self.actor(actor)?.at;
        let granted = self.raw.run.prepare_grant(at, &grant.into())?;
        let handle = GrantHandle {
            actor,
            id: granted.id,
        };
        self.queue(actor, Op::Grant(granted));
        Ok(handle)
    }

    /// Queues revoking an ability.
    pub fn revoke(&mut self, grant: GrantHandle) {
        self.queue(grant.actor, Op::Revoke(grant.id));
    }

    /// Sends a gameplay event. What it triggers runs after the current step. An actor that is gone is skipped.
    pub fn send_event(
        &mut self,
        actor: ActorId,
        event: impl Into<GameplayEvent>,
    ) -> Result<(), Error> {
        self.raw
            .run
            .w
            .find(actor)
            .map_or(Ok(()), |at| self.raw.run.send_event(at, event.into()))
    }

    /// Shows a cue on the target once. Its instigator defaults to the effect's.
    pub fn fire_cue(&mut self, cue: impl Into<Cue>) -> Result<(), Error> {
        let mut cue: Cue = cue.into();
        cue.check(self.raw.run.schema)?;
        cue.instigator = cue.instigator.or(self.source_id());
        self.raw.run.fire_cue(self.raw.at, cue, Reach::Everyone);
        Ok(())
    }

    /// Queues cancelling all of an actor's abilities that can be cancelled.
    pub fn cancel_all(&mut self, actor: ActorId) {
        if let Some(at) = self.raw.run.w.find(actor) {
            self.raw.run.queue_ability(
                at,
                Label::Other("cancelling"),
                AbilityJob::End(Selection::All, Ending::RULED),
            );
        }
    }

    /// Queues despawning an actor. A client leaves it to the server.
    pub fn despawn(&mut self, actor: ActorId) {
        self.raw.run.despawn_later(actor);
    }
}
