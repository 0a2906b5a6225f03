use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Volley;

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.swing(cx).await;
        Ok(())
    }

    async fn swing(&mut self, cx: &mut AbilityCx<Self>) {
        cx.wait_delay(secs(1.0)).await;
        self.swing(cx).await;
    }
}

fn main() {}
