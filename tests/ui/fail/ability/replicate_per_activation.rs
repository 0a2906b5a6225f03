use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(instancing = per_activation)]
struct Fireball {
    #[gas(replicate)]
    shots: u32,
}

#[ability_steps]
impl Fireball {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

fn main() {}
