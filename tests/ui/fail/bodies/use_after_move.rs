use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Volley;

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let name = String::new();
        drop(name);
        cx.wait_delay(secs(1.0)).await;
        println!("{name}");
        Ok(())
    }
}

fn main() {}
