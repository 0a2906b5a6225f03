//! Whether an effect may apply: immunity, chance, tags, the game's requirements, then interceptors.

use super::calculation::Function;
use super::{InterceptCx, Prepared, Spec, Traits};
use crate::error::{Error, Refusal};
use crate::handle::ActorIndex;
use crate::runtime::{Run, View};

impl Run<'_> {
    /// Lets an effect through, perhaps rewritten, and gives the factor on its duration.
    pub(super) fn pass_gates(
        &mut self,
        who: ActorIndex,
        def: &Prepared,
        spec: &mut Spec,
    ) -> Result<f32, Error> {
        self.view().check_immunity(who, def, spec)?;
        let chance = def
            .chance
            .as_ref()
            .map(|chance| self.view().calc(who, def, spec).magnitude(chance))
            .transpose()?;
        let rest = self
            .view()
            .check_requirements(who, def, spec)
            .and_then(|()| self.view().intercept(who, def, spec));
        let Some(chance) = chance.filter(|&chance| chance < 1.0) else {
            return rest;
        };

        // The generator moves on only when the roll decides the outcome. If it also stood still
        // after a failed roll, that roll would fail for ever.
        let before = self.store.rng.clone();
        let passed = chance > 0.0 && self.store.random() < chance;
        if rest.is_err() {
            self.store.rng = before;
        }
        if passed {
            rest
        } else {
            Err(Refusal::Chance.into())
        }
    }
}

impl<'w> View<'w> {
    fn guards(self, who: ActorIndex) -> impl Iterator<Item = (u32, &'w super::ActiveEffect)> {
        let guards = self.state(who).effects.with(Traits::GUARDS);
        guards.filter(|(_, guard)| !guard.inhibited)
    }

    /// [`pass_gates`](Run::pass_gates), without the roll.
    pub(crate) fn pass_sure_gates(
        self,
        who: ActorIndex,
        def: &Prepared,
        spec: &mut Spec,
    ) -> Result<f32, Error> {
        self.check_immunity(who, def, spec)?;
        self.check_requirements(who, def, spec)?;
        self.intercept(who, def, spec)
    }

    fn check_immunity(self, who: ActorIndex, def: &Prepared, spec: &Spec) -> Result<(), Refusal> {
        for (_, guard) in self.guards(who) {
            let guard = guard.def(self.schema);
            if guard
                .immune_to
                .iter()
                .filter(|query| query.matches(self.schema, def, spec))
                .any(|query| query.names(self.schema, def) || !self.is_payment(who, spec))
            {
                return Err(Refusal::Immune {
                    effect: guard.id.clone(),
                });
            }
        }
        Ok(())
    }

    fn check_requirements(self, who: ActorIndex, def: &Prepared, spec: &Spec) -> Result<(), Error> {
        let target = self.actor_at(who);
        if !target.matches(&def.requires) {
            return Err(Refusal::TagRequirement.into());
        }
        if !def.removed_by.is_empty() && target.matches(&def.removed_by) {
            return Err(Refusal::RemovalTags.into());
        }
        if def.ends_with_source && self.store.sees_all_actors() && self.lacks_source(spec) {
            return Err(Refusal::SourceGone.into());
        }
        for used in &def.requirements {
            if let Some(Function::Requirement(check)) = used.function(self.schema) {
                check(&self.calc(who, def, spec))?;
            }
        }
        Ok(())
    }

    fn intercept(self, who: ActorIndex, def: &Prepared, spec: &mut Spec) -> Result<f32, Error> {
        let (target, mut duration_scale) = (self.actor_at(who), 1.0);
        for (slot, guard) in self.guards(who) {
            for used in &guard.def(self.schema).interceptors {
                let function = used.function(self.schema);
                if let (Some(Function::Interceptor(intercept)), Some(own)) =
                    (function, target.effect_in(slot))
                {
                    let payment = self.is_payment(who, spec);
                    let verdict = intercept(&mut InterceptCx {
                        own,
                        def,
                        spec,
                        duration_scale: &mut duration_scale,
                    });
                    // Nothing shows whether it meant to refuse a cost or a cooldown, or refuses all.
                    if !payment {
                        verdict?;
                    }
                    self.check_spec(def, spec)?;
                }
            }
        }
        Ok(duration_scale)
    }
}
