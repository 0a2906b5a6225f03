//! A game's own `gas` command, which knows its Rust ability. Try it on `own_command.toml`:
//!
//! ```sh
//! cargo run -p gas-data --example own_command -- run gas-data/examples/own_command.toml
//! ```

use gas_core::prelude::*;
use gas_data::Loader;
use serde::{Deserialize, Serialize};

#[derive(AttributeSet)]
struct Vitals {
    #[gas(default = 50)]
    health: f32,
}

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Heal {
    amount: f32,
}

#[ability_steps]
impl Heal {
    fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.commit()?;
        cx.add_base(Vitals::HEALTH, self.amount)
    }
}

fn main() -> std::process::ExitCode {
    let game = Schema::builder().set::<Vitals>().ability::<Heal>();
    gas_data::command(Loader::new().configurable::<Heal>(), Some(&game))
}
