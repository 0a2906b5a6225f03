use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Fireball;

#[ability_steps]
impl Fireball {
    fn hit(&mut self, cx: &mut AbilityCx<Self>, _target: TargetData) -> AbilityResult {
        cx.end()
    }
}

fn main() {}
