//! What a hook can do with effects.

use super::{Captured, EffectEdit, Removal, Spec};
use crate::attribute::{AttributeSet, HookCx};
use crate::handle::{ActorId, EffectHandle};
use crate::id::Tag;
use crate::runtime::Op;

impl<S: AttributeSet> HookCx<'_, S> {
    /// The spec that is being executed, if that is the cause.
    pub fn spec(&self) -> Option<&Spec> {
        self.raw.why.acting().map(|acting| acting.spec)
    }
}

/// Effects.
impl<S> HookCx<'_, S> {
    /// The lasting effect whose period is being executed, if one is.
    pub fn effect_handle(&self) -> Option<EffectHandle> {
        self.raw.why.acting()?.handle.copied()
    }

    /// Whether the effect being executed has a tag: one that describes it, one that it grants, or its spec's own.
    pub fn effect_has_tag(&self, tag: Tag) -> bool {
        self.raw.why.acting().is_some_and(|acting| {
            acting
                .def
                .carries(self.raw.run.schema, acting.spec, tag, false)
        })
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
            spec.captured = Captured::Linked;
            if let Some(acting) = self.raw.why.acting()
                && self.raw.run.view().lacks_source(&spec)
            {
                spec.inherit_source(acting.spec, acting.def);
            }
        }
        if let Some(acting) = self
            .raw
            .why
            .acting()
            .filter(|acting| acting.spec.source == spec.source && spec.ability == 0)
        {
            spec.credit = Some(acting.spec.credit())
                .filter(|credit| *credit != spec.credit())
                .map(Into::into);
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
}
