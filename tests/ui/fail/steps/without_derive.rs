use gas_core::prelude::*;

struct Fireball;

#[ability_steps]
impl Fireball {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }
}

fn register() {
    let _ = Schema::builder().ability::<Fireball>();
}

fn main() {}
