use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(AttributeSet)]
struct Vitals {
    mana: f32,
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cost(Vitals::MANA = -20.0))]
struct Fireball;

#[ability_steps]
impl Fireball {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

fn main() {}
