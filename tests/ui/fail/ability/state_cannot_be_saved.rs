use gas_core::prelude::*;

#[derive(Ability, Clone, Default)]
struct Fireball {
    shots: u32,
}

#[ability_steps]
impl Fireball {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

fn main() {}
