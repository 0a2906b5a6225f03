//! A hero's inventory, and drinking from it.

use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

use super::Notice;

const POTION: EffectId = EffectId::new("Potion");

/// Only its owner is sent it, an item at a time.
pub(crate) type Pouch = FastArray<Potion>;

#[derive(Replicate, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Potion {
    /// The tick at which it was picked up.
    pub(super) found: u64,
}

impl ArrayItem for Potion {
    const NAME: &str = "Pouch";

    fn on_add(&self, cx: &mut NotifyCx<'_>, _: ItemId) {
        cx.emit(&Notice::PotionAdded);
    }

    fn on_remove(&self, cx: &mut NotifyCx<'_>, _: ItemId) {
        cx.emit(&Notice::PotionRemoved);
    }
}

/// The oldest potion. Being a cost, it is predicted, and comes back if the drink is rejected.
struct OnePotion;

impl Cost for OnePotion {
    const NAME: &str = "OnePotion";

    fn check(cx: &mut CheckCx<'_>) -> Result<(), Refusal> {
        if cx.owner().component::<Pouch>()?.is_empty() {
            return Err(Refusal::custom("no potion"));
        }
        Ok(())
    }

    fn pay(cx: &mut CostCx<'_>) -> Result<(), Error> {
        cx.update_component(|pouch: &mut Pouch| {
            let oldest = pouch.iter().next().map(|(id, _)| id);
            oldest.and_then(|id| pouch.remove(id));
        })
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(custom_cost(OnePotion))]
pub(crate) struct Drink;

#[ability_steps]
impl Drink {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.apply_self(POTION).map(drop)
    }
}
