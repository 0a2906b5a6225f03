use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Fireball;

#[ability_steps]
impl Fireball {
    fn activate(&mut self, _cx: &mut AbilityCx<Self>) {}
}

fn main() {}
