//! What an effect does to abilities: granting, switching, cancelling and revoking them.

use smallvec::SmallVec;

use super::{Ending, Grant, Granted, Grants, Group, Selection, Trigger};
use crate::delta::Replicate;
use crate::effect::{OnRemoval, Prepared, Spec};
use crate::event::tell_game;
use crate::handle::{ActorIndex, Id};
use crate::runtime::{Label, Run};

/// Why a grant is off. It travels with the grant, since its owner may be sent no effects.
#[derive(Clone, Debug, PartialEq, Replicate)]
pub(super) struct Off {
    /// The name of the inhibited effect that gave it.
    pub(super) effect: String,
    /// Whether a run in progress goes on.
    finishes: bool,
}

impl Run<'_> {
    pub(crate) fn grant_from_effect(
        &mut self,
        who: ActorIndex,
        effect: Id,
        def: &Prepared,
        spec: &Spec,
        inhibited: bool,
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
                if inhibited {
                    granted.switch(Some(self.off(&granted, def, Some(given.on_removal))));
                }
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

    fn off(&self, grant: &Granted, def: &Prepared, rule: Option<OnRemoval>) -> Off {
        let lasts = |it: &Trigger| matches!(it, Trigger::Granted | Trigger::TagPresent(_));
        let triggers = &grant.info(self.schema).def.triggers;
        Off {
            effect: def.id.name().into(),
            finishes: rule == Some(OnRemoval::Finish) && !triggers.iter().any(lasts),
        }
    }

    /// Switches off, with no events, the restored grants whose effects are inhibited.
    pub(super) fn restore_switches(&mut self, who: ActorIndex) {
        let effects = self.state(who).effects.iter().filter(|it| it.1.inhibited);
        let givers: Vec<_> = effects
            .map(|(_, it)| (it.id, it.def_ref(self.schema)))
            .collect();
        for (effect, def) in givers {
            for (id, rule) in self.granted_by(who, effect, &def) {
                let off = self.granted(who, id).map(|it| self.off(it, &def, rule));
                if let Some(grant) = self.store.change::<Grants>(who).0.get_mut(id.0) {
                    grant.switch(off);
                }
            }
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
            let Some(off) = self.granted(who, id).map(|it| self.off(it, def, rule)) else {
                continue;
            };
            let goes_on = off.finishes && self.state(who).holds.runs(id);
            self.switch_grant(who, id, (!on).then_some(off));
            if !on {
                self.cancel_if_off(who, id);
            } else if !goes_on {
                self.start_if_automatic(who, id);
            }
        }
    }

    fn switch_grant(&mut self, who: ActorIndex, id: Id, off: Option<Off>) {
        let grant = self.store.change::<Grants>(who).0.get_mut(id.0);
        if let Some(grant) = grant.filter(|grant| grant.details().off != off) {
            grant.switch(off);
            let ability = grant.info(self.schema).id.id;
            let grant = self.grant_handle(who, id);
            tell_game!(self, who => GrantChanged { ability, grant });
        }
    }

    /// Cancels the runs of a grant that is off, unless they may finish.
    pub(super) fn cancel_if_off(&mut self, who: ActorIndex, id: Id) {
        if let Some(grant) = self.granted(who, id)
            && let Some(off) = &grant.details().off
            && !(off.finishes && self.state(who).holds.runs(id))
        {
            let label = Label::Ability(grant.ability);
            self.end_later(who, label, Selection::Grant(id), Ending::FORCED);
        }
    }

    pub(crate) fn revoke_from_effect(&mut self, who: ActorIndex, effect: Id, def: &Prepared) {
        for (id, rule) in self.granted_by(who, effect, def) {
            let running = self.state(who).holds.runs(id);
            let off = self
                .granted(who, id)
                .is_some_and(|it| it.details().off.is_some());
            match rule.unwrap_or(OnRemoval::Cancel) {
                // Nothing holds it off any longer.
                OnRemoval::Keep if off => {
                    self.switch_grant(who, id, None);
                    self.start_if_automatic(who, id);
                }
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
