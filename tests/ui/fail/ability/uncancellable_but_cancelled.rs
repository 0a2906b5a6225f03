use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

tags! { mod tag { State.Stunned } }

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(uncancellable, cancelled_by(tag::STATE_STUNNED))]
struct Fireball;

#[ability_steps]
impl Fireball {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

fn main() {}
