use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

const WAIT: u32 = 2;

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
#[gas(cooldown = WAIT)]
struct Fireball;

#[ability_steps]
impl Fireball {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

fn main() {}
