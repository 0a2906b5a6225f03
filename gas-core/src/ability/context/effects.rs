//! A step changing effects, attributes, tags and components.

use super::AbilityCx;
use crate::ability::{AbilityResult, Bound, Targets};
use crate::component::{AnyComponent, Component};
use crate::cue::Reach;
use crate::effect::{Applied, Captured, EffectEdit, EffectQuery, Removal, Spec};
use crate::error::Error;
use crate::handle::{ActorId, EffectHandle};
use crate::id::{Attribute, EffectId, Tag};
use crate::runtime::Op;

/// Effects, attributes, tags and components.
impl<A> AbilityCx<'_, A> {
    fn stamped(&self, mut spec: Spec) -> Spec {
        if spec.source.is_none() {
            (spec.source, spec.captured) = (Some(self.owner_id()), Captured::No);
        }
        spec.level = spec.level.or(Some(self.level()));
        spec.source_object = spec.source_object.or(self.source_object());
        if spec.ability == 0 {
            spec.ability = self.info().id.hash;
        }
        spec
    }

    fn own_removal(&self, mut removal: Removal) -> Removal {
        removal.by.get_or_insert(self.owner_id());
        removal
    }

    /// Captures a spec now, with the owner as its source and at the ability's level, to store and apply later.
    pub fn capture(&self, effect: impl Into<Spec>) -> Result<Spec, Error> {
        self.reveal();
        self.raw.run.view().capture(self.stamped(effect.into()))
    }

    /// Has reading what an application did count as a hidden read, where it is one.
    #[inline]
    fn witnessed(&self, mut applied: Applied, elsewhere: bool) -> Applied {
        if self.is_watched() {
            applied.witness = Some((self.raw.run.store.witness.0.clone(), elsewhere));
        }
        applied
    }

    /// Applies an effect to each target, from the owner and at the ability's level. A target that
    /// refuses it or is gone is skipped.
    pub fn apply(
        &mut self,
        effect: impl Into<Spec>,
        targets: impl Targets,
    ) -> Result<Applied, Error> {
        let spec = self.raw.run.view().capture(self.stamped(effect.into()))?;
        let (mut all, mut elsewhere) = (Applied::default(), false);
        let (mut targets, mut spec) = (targets.targets().peekable(), Some(spec));
        while let Some((actor, hit)) = targets.next()
// The last target is given the spec itself.
&& let Some(spec) = spec.take_if(|_| targets.peek().is_none()).or_else(|| spec.clone())
        {
            elsewhere |= actor.index != self.raw.who;
            match self.apply_stamped(hit.into_iter().fold(spec, Spec::with_hit), actor) {
                Ok(applied) if all.count() == 0 => all = applied,
                Ok(applied) => all.merge(&applied),
                Err(Error::Refused(_) | Error::StaleActor { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(self.witnessed(all, elsewhere))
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
        let elsewhere = target.index != self.raw.who;
        if elsewhere {
            self.reveal();
        }
        let applied = self.apply_stamped(self.stamped(effect.into()), target)?;
        Ok(self.witnessed(applied, elsewhere))
    }

    #[inline]
    fn apply_stamped(&mut self, spec: Spec, target: ActorId) -> Result<Applied, Error> {
        let applied = self.raw.run.submit(target, Op::Apply(spec))?;
        if let Some((handle, stacks)) = applied.lent() {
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
        match self.on(handle.actor, Op::Remove(handle, self.own_removal(removal))) {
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
        if actor.index != self.raw.who {
            self.reveal();
        }
        let removal = self.own_removal(removal);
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
            self.raw.run.change_local_tag(self.raw.who, tag, by)
        } else {
            self.on_owner(Op::LooseTag(tag, by))
        }
    }

    /// Changes a component of the owner.
    ///
    /// A client runs `change` again whenever newer state arrives, until the server has run the step.
    /// So write it with `move`, and make it safe for any value: `saturating_sub`, not `-`.
    pub fn update_component<C: Component, R>(
        &mut self,
        change: impl FnOnce(&mut C) -> R + Clone + Send + Sync + 'static,
    ) -> Result<R, Error> {
        if !C::AUDIENCE.includes(crate::net::Viewer::Owner) {
            self.reveal();
        }
        self.raw.run.predict_change(self.raw.who, change)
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
