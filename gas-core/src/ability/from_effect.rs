//! What an effect does to abilities: granting, switching, cancelling and revoking them.

use smallvec::SmallVec;

use super::{Ending, Grant, Granted, Grants, Group, Selection, Trigger};
use crate::effect::{ActiveEffect, OnRemoval, Prepared, Spec, Traits};
use crate::handle::{ActorIndex, Id};
use crate::runtime::{ActorRef, Label, Run};

impl<'w> ActorRef<'w> {
    /// The effect that gave a grant, if it is inhibited. The grant is off for just as long.
    #[inline]
    pub(super) fn inhibited_giver(self, grant: &Granted) -> Option<&'w ActiveEffect> {
        let giver = Some(grant.details().effect).filter(|&id| id != Id::NONE)?;
        let switching = self.state.effects.with(Traits::WATCHES_TAGS);
        (switching.map(|it| it.1)).find(|effect| effect.id == giver && effect.inhibited)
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
            if let Ok(mut granted) = grant.resolve(self.schema, effect) {
                granted.id = effect.child(!n);
                self.add_grant(who, granted);
            }
        }
    }

    /// Each grant that an effect gave, with its rule unless the definition no longer lists it.
    pub(super) fn granted_by(
        &self,
        who: ActorIndex,
        effect: Id,
        def: &Prepared,
    ) -> SmallVec<[(Id, Option<OnRemoval>); 4]> {
        let grants = self.state(who).grants.group(Group::GivenBy(effect));
        let rule = |grant: &Granted| {
            // Its place in the list tells one ability given twice apart, until the list changes.
            let ability = grant.info(self.schema).id.id;
            let listed = (0_u64..).zip(&def.abilities);
            let mut listed = listed.filter(|(_, given)| given.ability == ability);
            let given = listed.clone().find(|(n, _)| effect.child(!n) == grant.id);
            (grant.id, given.or(listed.next()).map(|it| it.1.on_removal))
        };
        grants.map(rule).collect()
    }

    pub(crate) fn level_from_effect(&mut self, who: ActorIndex, effect: Id, level: f32) {
        for id in self.grants_in(who, Group::GivenBy(effect), |_| true) {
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
            let lasts = |it: &Trigger| matches!(it, Trigger::Granted | Trigger::TagPresent(_));
            let running = self.state(who).holds.runs(id);
            if running && rule == Some(OnRemoval::Finish) && !triggers.iter().any(lasts) {
                continue;
            }
            if on {
                self.start_if_automatic(who, id);
            } else {
                let label = Label::Ability(ability);
                self.end_later(who, label, Selection::Grant(id), Ending::FORCED);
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
            let running = self.state(who).holds.runs(id);
            match rule.unwrap_or(OnRemoval::Cancel) {
                // Nothing holds it off any longer.
                OnRemoval::Keep if effect.inhibited => self.start_if_automatic(who, id),
                OnRemoval::Keep => {}
                OnRemoval::Finish if running => {
                    if let Some(grant) = self.store.change::<Grants>(who).0.get_mut(id.0) {
                        grant.leaving = true;
                    }
                }
                OnRemoval::Finish | OnRemoval::Cancel => _ = self.revoke(who, id),
            }
        }
    }

    pub(crate) fn cancel_by_effect(&mut self, who: ActorIndex, def: &Prepared) {
        if !def.cancels.is_empty() && !self.local(who).running.is_empty() {
            let selection = Selection::Tagged(def.cancels[..].into(), SmallVec::new());
            self.end_later(who, Label::Effect(def.id.id), selection, Ending::RULED);
        }
    }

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
