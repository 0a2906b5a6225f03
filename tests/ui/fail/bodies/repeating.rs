use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Volley;

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_press().repeat().await;
        for _ in cx.wait_press().repeat().each() {
            cx.wait_delay(secs(1.0)).await;
        }
        Ok(())
    }
}

fn main() {}
