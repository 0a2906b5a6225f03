use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Fireball;

#[ability_steps]
impl Fireball {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_target().then(Frostbolt::HIT);
        Ok(())
    }
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Frostbolt;

#[ability_steps]
impl Frostbolt {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }

    fn hit(&mut self, cx: &mut AbilityCx<Self>, _target: TargetData) -> AbilityResult {
        cx.end()
    }
}

fn main() {}
