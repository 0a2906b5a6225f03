//! What an effect does to abilities: granting, cancelling and revoking them.

use super::{Ending, Granted, Selection};
use crate::effect::Prepared;
use crate::handle::Id;
use crate::runtime::{AbilityJob, Dirty, Label, Run};
use crate::{Grant, OnRemoval, Spec};

impl Run<'_> {
    pub(crate) fn grant_from_effect(&mut self, at: u32, effect: Id, def: &Prepared, spec: &Spec) {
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
                    at,
                    Granted {
                        id: effect.child(!n),
                        effect,
                        ..granted
                    },
                );
            }
        }
    }

    pub(crate) fn revoke_from_effect(&mut self, at: u32, effect: Id, def: &Prepared) {
        for (n, given) in (0..).zip(&def.abilities) {
            let id = effect.child(!n);
            let running = self.w.more(at).holds.iter().any(|hold| hold.grant == id);
            match given.on_removal {
                OnRemoval::Keep => {}
                OnRemoval::Finish if running => {
                    self.w
                        .more_mut(at, Dirty::ABILITIES)
                        .grants
                        .iter_mut()
                        .filter(|grant| grant.id == id)
                        .for_each(|grant| grant.leaving = true);
                }
                // The game may have revoked it already.
                OnRemoval::Finish | OnRemoval::Cancel => _ = self.revoke(at, id),
            }
        }
    }

    pub(crate) fn cancel_by_effect(&mut self, at: u32, def: &Prepared) {
        if !def.cancels.is_empty() && !self.w.local(at).running.is_empty() {
            let selection =
                Selection::Tagged(def.cancels.iter().copied().collect(), Default::default());
            self.queue_ability(
                at,
                Label::Effect(def.id.id),
                AbilityJob::End(selection, Ending::RULED),
            );
        }
    }
}
