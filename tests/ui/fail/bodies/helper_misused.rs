use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Volley;

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.swing(cx);
        self.swing().await;
        self.swing(cx).timeout(secs(1.0)).await;
        Ok(())
    }

    async fn swing(&mut self, cx: &mut AbilityCx<Self>) {
        cx.wait_delay(secs(1.0)).await;
    }
}

fn main() {}
