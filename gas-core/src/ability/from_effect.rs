//! What an effect does to abilities: granting, switching, cancelling and revoking them.

use smallvec::SmallVec;

use super::{Ending, Grant, Granted, Grants, Selection, Trigger};
use crate::effect::{ActiveEffect, OnRemoval, Prepared, Spec, Traits};
use crate::handle::{ActorIndex, Id};
use crate::runtime::{AbilityJob, ActorRef, Label, Run};

impl<'w> ActorRef<'w> {
    /// The effect that gave a grant, if it is inhibited. The grant is off for just as long.
    #[inline]
    pub(super) fn inhibited_giver(self, grant: &Granted) -> Option<&'w ActiveEffect> {
        if grant.effect == Id::NONE {
            return None;
        }
        let switching = self.state.effects.with(Traits::WATCHES_TAGS);
        switching
            .map(|(_, effect)| effect)
            .find(|effect| effect.id == grant.effect && effect.inhibited)
    }
}

impl Run<'_> {
    pub(crate) fn grant_from_effect(
        &mut self,
        who: ActorIndex,
        effect: Id,
        def: &Prepared,
        spec: &Spec,
    ) {
        for (n, given) in (0..).zip(&def.abilities) {
            let grant = Grant {
                level: spec.level(),
                input: given.input,
                source_object: spec.source_object,
                activate: given.activate,
                ..given.ability.into()
            };
            if let Ok(granted) = grant.resolve(self.schema) {
                self.add_grant(
                    who,
                    Granted {
                        id: effect.child(!n),
                        effect,
                        ..granted
                    },
                );
            }
        }
    }

    /// Each grant that an effect gave, with its rule unless the definition no longer lists it.
    pub(crate) fn granted_by(
        &self,
        who: ActorIndex,
        effect: Id,
        def: &Prepared,
    ) -> SmallVec<[(Id, Option<OnRemoval>); 4]> {
        let grants = self.state(who).grants.iter();
        let rule = |grant: &Granted| {
            // Its place in the list tells one ability given twice apart, until the list changes.
            let ability = grant.info(self.schema).id.id;
            let listed = || {
                (0_u64..)
                    .zip(&def.abilities)
                    .filter(move |(_, given)| given.ability == ability)
            };
            let given = listed()
                .find(|(n, _)| effect.child(!n) == grant.id)
                .or(listed().next());
            (grant.id, given.map(|(_, given)| given.on_removal))
        };
        grants
            .filter(|grant| grant.effect == effect)
            .map(rule)
            .collect()
    }

    pub(crate) fn level_from_effect(&mut self, who: ActorIndex, effect: Id, level: f32) {
        let given = self
            .state(who)
            .grants
            .iter()
            .filter(|grant| grant.effect == effect);
        for id in given.map(|grant| grant.id).collect::<SmallVec<[_; 4]>>() {
            _ = self.set_grant_level(who, id, level);
        }
    }

    /// Cancels what an inhibited effect granted, or starts again what a resumed one's grants start by themselves.
    pub(crate) fn switch_from_effect(
        &mut self,
        who: ActorIndex,
        effect: Id,
        def: &Prepared,
        on: bool,
    ) {
        for (id, rule) in self.granted_by(who, effect, def) {
            let Some(grant) = self.granted(who, id) else {
                continue;
            };
            let (ability, triggers) = (grant.ability, &grant.info(self.schema).def.triggers);
            let passive = triggers
                .iter()
                .any(|trigger| matches!(trigger, Trigger::Granted | Trigger::TagPresent(_)));
            let running = self.state(who).holds.iter().any(|hold| hold.grant == id);
            if running && rule == Some(OnRemoval::Finish) && !passive {
                continue;
            }
            if on {
                self.start_if_automatic(who, id);
            } else {
                let job = AbilityJob::End(Selection::Grant(id), Ending::FORCED);
                self.queue_ability(who, Label::Ability(ability), job);
            }
        }
    }

    pub(crate) fn revoke_from_effect(
        &mut self,
        who: ActorIndex,
        effect: &ActiveEffect,
        def: &Prepared,
    ) {
        for (id, rule) in self.granted_by(who, effect.id, def) {
            let running = self.state(who).holds.iter().any(|hold| hold.grant == id);
            match rule.unwrap_or(OnRemoval::Cancel) {
                // Nothing holds it off any longer.
                OnRemoval::Keep if effect.inhibited => self.start_if_automatic(who, id),
                OnRemoval::Keep => {}
                OnRemoval::Finish if running => {
                    self.store
                        .change::<Grants>(who)
                        .0
                        .iter_mut()
                        .filter(|grant| grant.id == id)
                        .for_each(|grant| grant.leaving = true);
                }
                OnRemoval::Finish | OnRemoval::Cancel => _ = self.revoke(who, id),
            }
        }
    }

    pub(crate) fn cancel_by_effect(&mut self, who: ActorIndex, def: &Prepared) {
        if !def.cancels.is_empty() && !self.local(who).running.is_empty() {
            let selection =
                Selection::Tagged(def.cancels.iter().copied().collect(), Default::default());
            self.queue_ability(
                who,
                Label::Effect(def.id.id),
                AbilityJob::End(selection, Ending::RULED),
            );
        }
    }
}

impl Run<'_> {
    /// Revokes what effects granted and, under a new schema, no longer do.
    pub(crate) fn revoke_unlisted(&mut self, who: ActorIndex) {
        let effects = self.state(who).effects.ordered().into_iter();
        let given = effects
            .flat_map(|(_, effect)| self.granted_by(who, effect.id, effect.def(self.schema)));
        for (grant, _) in given.filter(|(_, rule)| rule.is_none()).collect::<Vec<_>>() {
            _ = self.revoke(who, grant);
        }
    }
}
