use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Volley(u32);

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        let _ = self.0.max(self.count(cx).await);
        Ok(())
    }

    async fn count(&mut self, cx: &mut AbilityCx<Self>) -> u32 {
        self.0 = cx.wait_repeat(secs(1.0), 2).await;
        0
    }
}

fn main() {}
