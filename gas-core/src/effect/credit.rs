//! Who an effect's work counts for.

use serde::{Deserialize, Serialize};

use super::Spec;
use crate::delta::Replicate;
use crate::handle::ActorId;
use crate::id::AbilityId;
use crate::runtime::View;

/// The actor and the ability behind a change, followed back through linked effects, periods,
/// executions that apply other effects, and pets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, Replicate)]
#[repr(C)] // Its padding comes last: see `Cause`.
pub struct Credit {
    /// The hash of its name, or 0.
    #[serde(with = "crate::codec::fixed")]
    ability: u64,
    actor: Option<ActorId>,
}

impl Credit {
    /// The effect's source, or if that is a pet the actor that it serves. It may be gone.
    pub fn actor(self) -> Option<ActorId> {
        self.actor
    }

    /// The ability that applied the first effect of the chain, if one did.
    pub fn ability(self) -> Option<AbilityId> {
        (self.ability != 0).then(|| AbilityId::from_hash(self.ability))
    }
}

impl Spec {
    /// Who its work counts for.
    #[inline(always)]
    pub fn credit(&self) -> Credit {
        let (&actor, &ability) = match &self.credit {
            Some(credit) => {
                std::hint::cold_path();
                (&credit.actor, &credit.ability)
            }
            None => (&self.source, &self.ability),
        };
        Credit { actor, ability }
    }
}

impl View<'_> {
    /// Has a pet's spec count for its master, which it then does even after the pet is gone.
    #[inline(always)]
    pub(super) fn credit_master(self, spec: &mut Spec) {
        if self.store.has_pets
            && let Some(master) = spec.source.and_then(|source| self.first_master(source))
        {
            spec.credit = Some(
                Credit {
                    actor: Some(master),
                    ..spec.credit()
                }
                .into(),
            );
        }
    }
}
