use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Volley;

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        #[cfg(unix)]
        cx.wait_delay(secs(1.0)).await;
        let (a, b);
        if cx.is_authority() {
            const GAP: f64 = 1.0;
            cx.wait_delay(secs(GAP)).await;
        }
        Ok(())
    }
}

fn main() {}
