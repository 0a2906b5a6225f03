use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Volley;

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.wait_press().named("two words").await;
        cx.wait_press().named(NAME).await;
        cx.wait_press().named("again").await;
        cx.wait_press().named("again").await;
        cx.wait_press().named("hit").await;
        self.swing(cx).await;
        Ok(())
    }

    fn hit(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        cx.end()
    }

    #[gas(name = "swing")]
    async fn swing(&mut self, cx: &mut AbilityCx<Self>) {
        cx.wait_delay(secs(1.0)).await;
    }
}

fn main() {}
