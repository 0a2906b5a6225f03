use gas_core::prelude::*;
use serde::{Deserialize, Serialize};

static LOCK: std::sync::Mutex<Vec<f64>> = std::sync::Mutex::new(Vec::new());

#[derive(Ability, Clone, Default, Serialize, Deserialize)]
struct Volley;

#[ability_steps]
impl Volley {
    async fn activate(&mut self, cx: &mut AbilityCx<Self>) -> AbilityResult {
        if let Some(&n) = LOCK.lock().unwrap().first() {
            cx.wait_delay(secs(n)).await;
        }
        Ok(())
    }
}

fn main() {}
