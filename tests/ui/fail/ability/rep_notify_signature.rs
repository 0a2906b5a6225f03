use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Fireball {
    #[gas(replicate, rep_notify = changed)]
    shots: u32,
}

fn changed(_: u32) {}

#[ability_steps]
impl Fireball {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

fn main() {}
