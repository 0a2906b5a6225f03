use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Volley;

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        self.aim(cx).await;
        Ok(())
    }

    async fn aim(&mut self, cx: &mut AbilityCx<Self>) -> ActorId {
        cx.wait_delay(secs(1.0)).await;
        cx.owner_id()
    }

    async fn fetch(&self) {}

    async fn on_end(&mut self, cx: &mut AbilityCx<Self>, _: bool) -> AbilityResult {
        Ok(())
    }
}

fn main() {}
