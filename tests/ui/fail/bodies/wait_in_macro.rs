use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Volley;

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        assert!(cx.wait_confirm().await);
        Ok(())
    }
}

fn main() {}
