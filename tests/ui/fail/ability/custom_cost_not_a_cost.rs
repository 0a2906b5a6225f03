use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

struct Ammo;

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(custom_cost(Ammo))]
struct Fireball;

#[ability_steps]
impl Fireball {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

fn main() {}
