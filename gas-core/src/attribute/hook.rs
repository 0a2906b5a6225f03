//! What attribute hooks and executions can do.

use std::cell::OnceCell;
use std::marker::PhantomData;

use super::{AttributeSet, WriteCause};
use crate::error::Error;
use crate::event::Cause;
use crate::handle::{ActorId, ActorIndex};
use crate::id::Attribute;
use crate::runtime::{ActorRef, Label, Op, Run};
use crate::schema::Schema;

pub(crate) struct RawHookCx<'a> {
    pub(crate) run: Run<'a>,
    pub(crate) who: ActorIndex,
    pub(crate) set: u16,
    pub(crate) why: &'a WriteCause<'a>,
}

/// What a hook of the set `S` can do. It has no engine, so a client can replay it.
///
/// Writes to the target's attributes happen at once. Everything else is queued, and happens in
/// order before the call that set the hook off returns. If the hook returns an error, the
/// application that it is part of is undone.
pub struct HookCx<'a, S> {
    pub(crate) raw: RawHookCx<'a>,
    /// The first error of a question whose answer cannot carry one. Only an execution has such questions.
    pub(crate) unanswered: OnceCell<Error>,
    marker: PhantomData<fn() -> S>,
}

impl<S: AttributeSet> HookCx<'_, S> {
    /// The target's values of this set.
    pub fn set(&self) -> S::View<'_> {
        S::__view(self.target().set_ref(self.raw.set))
    }

    /// Why the value is changing.
    pub fn cause(&self) -> Cause {
        self.raw.why.cause()
    }
}

impl<'a, S> HookCx<'a, S> {
    pub(crate) fn new(raw: RawHookCx<'a>) -> Self {
        Self {
            raw,
            unanswered: OnceCell::new(),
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
        self.raw.run.store.effective_tick
    }

    /// The actor whose attributes are changing.
    pub fn target(&self) -> ActorRef<'_> {
        self.raw.run.view().actor_at(self.raw.who)
    }

    /// The handle of the effect's instigator, who may be gone.
    pub fn source_id(&self) -> Option<ActorId> {
        match self.raw.why.cause() {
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
        view.actor(actor)
            .inspect_err(|_| _ = view.store.cannot_know())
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
        let RawHookCx { run, who, why, .. } = &mut self.raw;
        let (info, position) = run.writable(run.schema, *who, attribute)?;
        if info.def.meta {
            return Err(Error::invalid(format!(
                "`{}` is meta, so only a modifier can change it",
                info.attribute
            )));
        }
        let slot = run.slot(position);
        let old = slot.base;
        if old.is_nan() {
            run.store.unpredictable.raise_for(info.place.id);
            return Ok(0.0);
        }
        let sets_off = info.hooked || run.has_dependents(*who, info);
        let write =
            |run: &mut Run<'_>| _ = run.set_base(*who, info, (position, slot), new(old), why);
        run.nested(*who, Label::Attribute(attribute), sets_off, write)?;
        run.store.check_fault()?;
        Ok(run.slot(position).base - old)
    }

    /// A number from 0 up to 1, from the world's seeded generator. What uses it is not predicted.
    pub fn random(&mut self) -> f32 {
        self.raw.run.store.random()
    }

    pub(crate) fn queue(&mut self, actor: ActorId, op: Op) {
        if let Some(who) = self.raw.run.store.find(actor) {
            self.raw.run.queue_op(who, op);
        }
    }

    /// Queues despawning an actor. A client leaves it to the server.
    pub fn despawn(&mut self, actor: ActorId) {
        self.raw.run.despawn_later(actor);
    }
}
