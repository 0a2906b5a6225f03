use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Fireball;

#[ability_steps]
impl Fireball {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_target().then(Self::HIT);
        Ok(())
    }

    fn hit(&mut self, cx: &mut AbilityCx<Self>, _damage: f32) -> AbilityResult {
        cx.end()
    }
}

fn main() {}
